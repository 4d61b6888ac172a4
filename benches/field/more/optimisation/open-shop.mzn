% The shortest schedule for an open shop of 7 jobs on 7 machines. A job visits the machines in any order.
include "disjunctive.mzn";
int: n = 7;
array[1..n, 1..n] of int: time = [|
  24, 80, 91, 22, 55, 32, 89 |
  17, 85, 67, 52, 69, 93, 17 |
  15, 83, 57, 89, 44, 42, 6 |
  55, 56, 55, 60, 31, 68, 62 |
  17, 45, 55, 59, 95, 54, 91 |
  80, 44, 79, 69, 62, 42, 41 |
  66, 67, 19, 7, 76, 69, 11 |];
array[1..n, 1..n] of var 0..sum(time): start;
var 0..sum(time): span;
constraint forall(j, m in 1..n)(start[j, m] + time[j, m] <= span);
constraint forall(i in 1..n)(disjunctive(start[i, ..], time[i, ..]) /\ disjunctive(start[.., i], time[.., i]));
% The search orders the pairs of tasks that share a job or a machine.
array[int] of var bool: before = [start[j, m] + time[j, m] <= start[k, p]
  | j, k, m, p in 1..n where (j = k /\ m < p) \/ (j < k /\ m = p)];
array[int] of var bool: after = [start[k, p] + time[k, p] <= start[j, m]
  | j, k, m, p in 1..n where (j = k /\ m < p) \/ (j < k /\ m = p)];
constraint forall(p in index_set(before))(before[p] != after[p]);
solve :: seq_search([
  int_search([span], input_order, indomain_split),
  bool_search(before, dom_w_deg, indomain_max),
  int_search(array1d(start), smallest, indomain_min)]) minimize span;
%--> span = 460
