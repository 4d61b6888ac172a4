% Counts the solutions of a futoshiki of size 9. Cells are numbered from 0, row by row.
% flags: -a
include "all_different_int.mzn";
int: n = 9;
array[1..n, 1..n] of 0..n: given = [|
  0, 0, 5, 7, 0, 0, 0, 0, 0 |
  0, 0, 0, 0, 0, 0, 0, 0, 0 |
  0, 0, 0, 0, 0, 0, 5, 0, 0 |
  0, 0, 0, 0, 0, 0, 0, 2, 3 |
  0, 4, 0, 0, 0, 0, 0, 0, 0 |
  0, 0, 8, 0, 0, 1, 0, 0, 0 |
  0, 2, 0, 0, 0, 0, 3, 0, 0 |
  0, 0, 0, 0, 0, 9, 0, 0, 0 |
  0, 0, 0, 0, 0, 8, 0, 3, 0 |];
array[int] of int: low = [
  0, 4, 5, 7, 8, 8, 10, 12, 12, 15, 15, 15, 16, 17, 17, 18, 18, 18, 20, 20, 20, 20, 21, 21, 22, 23, 24, 25, 28, 28,
  28, 29, 32, 33, 34, 34, 35, 36, 36, 37, 37, 39, 39, 40, 40, 43, 45, 45, 47, 48, 48, 50, 50, 51, 51, 53, 53, 55,
  55, 55, 55, 56, 58, 59, 60, 61, 61, 61, 61, 63, 63, 64, 64, 66, 67, 69, 70, 72, 74, 76, 77, 79, 79];
array[int] of int: high = [
  1, 3, 14, 6, 7, 17, 9, 11, 21, 6, 14, 24, 25, 16, 26, 9, 19, 27, 11, 19, 21, 29, 22, 30, 13, 24, 33, 26, 19, 27,
  37, 38, 31, 42, 35, 43, 26, 27, 45, 38, 46, 30, 38, 41, 49, 52, 46, 54, 38, 47, 57, 41, 59, 52, 60, 52, 62, 46,
  54, 56, 64, 57, 67, 68, 69, 52, 60, 62, 70, 54, 72, 63, 73, 75, 68, 68, 69, 73, 73, 77, 68, 70, 78];
array[1..n, 1..n] of var 1..n: x;
constraint forall(r, c in 1..n where given[r, c] > 0)(x[r, c] = given[r, c]);
constraint forall(i in 1..n)(all_different_int(x[i, ..]) :: domain /\ all_different_int(x[.., i]) :: domain);
constraint forall(s in index_set(low))(array1d(x)[low[s] + 1] < array1d(x)[high[s] + 1]);
solve :: int_search(array1d(x), dom_w_deg, indomain_min) satisfy;
output [];
%--> 1422
