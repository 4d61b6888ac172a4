% Counts the rosters of 5 nurses over 6 days. Each day has one early, one late and one night shift. Nobody works
% four days running, or an earlier shift than the day before, and the work is shared fairly.
% flags: -a
include "global_cardinality.mzn";
include "regular.mzn";
int: nurses = 5;
int: days = 6;
array[int] of int: leave_nurse = [3, 3, 5, 5];
array[int] of int: leave_day = [2, 5, 4, 6];
% Shifts are off, early, late and night. A state is rest, or the last shift and the days worked in a row.
array[1..10, 1..4] of 0..10: step = [|
  1, 2, 5, 8 |
  1, 3, 6, 9 |
  1, 4, 7, 10 |
  1, 0, 0, 0 |
  1, 0, 6, 9 |
  1, 0, 7, 10 |
  1, 0, 0, 0 |
  1, 0, 0, 9 |
  1, 0, 0, 10 |
  1, 0, 0, 0 |];
array[1..nurses, 1..days] of var 1..4: x;
constraint forall(n in 1..nurses)(
  regular(x[n, ..], 10, 4, step, 1, 1..10)
  /\ sum(d in 1..days)(x[n, d] = 1) in 2..3 /\ sum(d in 1..days)(x[n, d] = 4) <= 2);
constraint forall(n in 1..3)(x[n, 1] = n + 1);
constraint forall(d in 1..days)(global_cardinality(x[.., d], [1, 2, 3, 4], [nurses - 3, 1, 1, 1]));
constraint forall(l in index_set(leave_day))(x[leave_nurse[l], leave_day[l]] = 1);
solve :: int_search([x[n, d] | d in 1..days, n in 1..nurses], first_fail, indomain_min) satisfy;
output [];
%--> 39754
