% Counts the solutions of a kakuro on a grid of 6 by 6. Its 28 white cells are numbered from 0, row by row.
% flags: -a
include "all_different_int.mzn";
array[int] of set of int: run = [
  {0, 1, 2, 3}, {4, 5}, {6, 7, 8}, {9, 10, 11, 12}, {15, 16, 17, 18}, {19, 20, 21}, {22, 23}, {24, 25, 26, 27},
  {0, 5, 10}, {2, 6, 12, 16}, {3, 7}, {4, 9, 14, 19}, {8, 13, 18, 23}, {11, 15, 21, 25}, {17, 22, 27}, {20, 24}];
array[int] of int: total = [14, 3, 18, 15, 22, 23, 4, 25, 7, 14, 15, 15, 24, 18, 13, 17];
array[0..28 - 1] of var 1..9: x;
constraint forall(k in index_set(run))(
  all_different_int([x[i] | i in run[k]]) :: domain /\ sum(i in run[k])(x[i]) = total[k]);
solve :: int_search(x, dom_w_deg, indomain_split) satisfy;
output [];
%--> 1122
