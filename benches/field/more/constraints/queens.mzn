% Counts the ways to put 11 queens on a board of that size, with no two in line.
% flags: -a
include "all_different_int.mzn";
int: n = 11;
array[1..n] of var 1..n: q;
constraint all_different_int(q);
constraint all_different_int([q[i] + i | i in 1..n]) /\ all_different_int([q[i] - i | i in 1..n]);
solve :: int_search(q, first_fail, indomain_min) satisfy;
output [];
%--> 2680
