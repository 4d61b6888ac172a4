% Counts the closed tours of a knight on a board of 6 by 6, in both directions.
% flags: -a
include "circuit.mzn";
int: height = 6;
int: width = 6;
int: n = height * width;
array[0..n - 1] of var 0..n - 1: next;
constraint forall(a in 0..n - 1)(
  next[a] in {b | b in 0..n - 1 where abs(a div width - b div width) * abs(a mod width - b mod width) = 2});
constraint circuit(next);
solve :: int_search(next, first_fail, indomain_min) satisfy;
output [];
%--> 19724
