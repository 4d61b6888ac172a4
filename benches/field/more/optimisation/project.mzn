% The shortest schedule for a project of 10 tasks, with precedences and two cumulative resources (CSPLib problem 61).
include "cumulative.mzn";
int: n = 10;
array[1..n] of int: duration = [5, 1, 2, 6, 7, 4, 3, 2, 7, 7];
array[1..2] of int: capacity = [9, 10];
array[1..2, 1..n] of int: need = [|
  1, 3, 6, 6, 1, 6, 6, 2, 5, 5 |
  3, 2, 6, 0, 6, 0, 2, 0, 5, 3 |];
array[int] of int: first = [2, 2, 2, 2, 3, 3, 4, 4, 5, 6];
array[int] of int: second = [3, 4, 8, 10, 6, 9, 5, 8, 7, 9];
array[1..n] of var 0..sum(duration): start;
var 0..sum(duration): span;
constraint forall(i in 1..n)(start[i] + duration[i] <= span);
constraint forall(p in index_set(first))(start[first[p]] + duration[first[p]] <= start[second[p]]);
constraint forall(r in 1..2)(cumulative(start, duration, need[r, ..], capacity[r]));
solve :: seq_search([
  int_search(start, smallest, indomain_min),
  int_search([span], input_order, indomain_min)]) minimize span;
%--> span = 30
