% The least weighted tardiness of 11 jobs on one machine.
include "disjunctive.mzn";
int: n = 11;
array[1..n] of int: duration = [18, 5, 11, 17, 14, 16, 2, 5, 6, 15, 17];
array[1..n] of int: due = [45, 67, 46, 25, 69, 29, 69, 36, 37, 70, 72];
array[1..n] of int: weight = [1, 6, 1, 6, 2, 5, 3, 6, 5, 5, 6];
int: horizon = sum(duration);
array[1..n] of var 0..horizon: start;
var 0..horizon * sum(weight): cost;
constraint forall(j in 1..n)(start[j] + duration[j] <= horizon) /\ disjunctive(start, duration);
constraint cost = sum(j in 1..n)(weight[j] * max(0, start[j] + duration[j] - due[j]));
solve :: int_search(start, largest, indomain_max) minimize cost;
%--> cost = 331
