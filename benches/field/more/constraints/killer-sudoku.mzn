% Counts the solutions of a killer sudoku. Cells are numbered from 0, row by row.
% flags: -a
include "all_different_int.mzn";
array[int] of set of int: cage = [
  {0, 9, 10}, {1, 2, 3}, {4, 5, 6, 13}, {7, 8, 16}, {11, 19, 20, 29}, {12, 21, 30}, {14, 15, 24, 25},
  {17, 26, 34, 35}, {18, 27, 28, 37}, {22, 23, 31, 32}, {33, 42}, {36, 45}, {38, 39, 47}, {40, 41}, {43, 44},
  {46, 55, 64, 73}, {48, 49, 57}, {50, 51}, {52, 53, 62}, {54, 63}, {56, 65, 74, 75}, {58, 66, 67}, {59, 60, 61},
  {68, 77}, {69, 70, 79, 80}, {71}, {72}, {76}, {78}];
array[int] of int: total = [
  12, 15, 22, 18, 15, 18, 14, 20, 25, 22, 11, 6, 19, 13, 8, 19, 6, 11, 13, 11, 25, 14, 21, 6, 19, 3, 3, 9, 7];
array[0..80] of var 1..9: x;
predicate group(array[int] of var int: xs, int: s) = all_different_int(xs) :: domain /\ sum(xs) = s;
constraint forall(i in 0..8)(group([x[9 * i + j] | j in 0..8], 45) /\ group([x[9 * j + i] | j in 0..8], 45));
constraint forall(r, c in {0, 3, 6})(group([x[9 * (r + i) + c + j] | i, j in 0..2], 45));
constraint forall(k in index_set(cage))(group([x[i] | i in cage[k]], total[k]));
solve :: int_search(x, dom_w_deg, indomain_min) satisfy;
output [];
%--> 1
