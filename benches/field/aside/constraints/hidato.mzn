% Counts the solutions of a hidato of 6 by 6: the numbers make a path of king's moves through every cell.
% flags: -a
include "all_different_int.mzn";
int: n = 6;
array[int, 1..3] of int: clue = [|
  1, 5, 3 |
  5, 4, 5 |
  9, 2, 4 |
  12, 0, 4 |
  16, 2, 3 |
  20, 0, 2 |
  25, 2, 1 |
  29, 3, 2 |
  32, 5, 2 |
  36, 4, 0 |];
array[1..n * n] of var 0..n - 1: row;
array[1..n * n] of var 0..n - 1: column;
array[1..n * n] of var 0..n * n - 1: cell;
constraint forall(k in 1..n * n)((cell[k] = n * row[k] + column[k]) :: domain);
constraint forall(i in index_set_1of2(clue))(row[clue[i, 1]] = clue[i, 2] /\ column[clue[i, 1]] = clue[i, 3]);
constraint all_different_int(cell) :: domain;
constraint forall(k in 1..n * n - 1)(abs(row[k] - row[k + 1]) <= 1 /\ abs(column[k] - column[k + 1]) <= 1);
solve :: int_search(cell, first_fail, indomain_min) satisfy;
output [];
%--> 17248
