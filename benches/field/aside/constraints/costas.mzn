% Counts the Costas arrays of order 9 (CSPLib problem 76).
% flags: -a
include "all_different_int.mzn";
int: n = 9;
array[1..n] of var 1..n: x;
constraint all_different_int(x);
constraint forall(gap in 1..n - 2)(all_different_int([x[i + gap] - x[i] | i in 1..n - gap]));
solve :: int_search(x, input_order, indomain_min) satisfy;
output [];
%--> 760
