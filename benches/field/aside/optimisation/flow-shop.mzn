% The shortest schedule for 8 jobs that pass through 4 machines, in the same order on each.
include "all_different_int.mzn";
int: n = 8;
int: k = 4;
array[1..k, 1..n] of int: time = [|
  48, 15, 43, 24, 33, 30, 49, 43 |
  10, 5, 46, 43, 23, 47, 24, 42 |
  51, 15, 17, 26, 39, 55, 11, 43 |
  9, 42, 21, 38, 57, 52, 52, 32 |];
array[1..n] of var 1..n: order;
array[0..k, 0..n] of var 0..sum(time): done;
var 0..sum(time): span;
constraint all_different_int(order) :: domain;
constraint forall(m in 0..k)(done[m, 0] = 0) /\ forall(i in 1..n)(done[0, i] = 0);
constraint forall(m in 1..k, i in 1..n)(done[m, i] = max(done[m - 1, i], done[m, i - 1]) + time[m, order[i]]);
constraint span = done[k, n];
solve :: int_search(order, dom_w_deg, indomain_min) minimize span;
%--> span = 373
