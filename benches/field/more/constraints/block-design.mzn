% Counts the balanced incomplete block designs (8, 14, 7, 4, 3) with rows and columns in falling order
% (CSPLib problem 28).
% flags: -a
include "lex_lesseq_bool.mzn";
int: v = 8;
int: b = 14;
int: r = 7;
int: k = 4;
int: lambda = 3;
array[1..v, 1..b] of var bool: m;
constraint forall(i in 1..v)(sum(m[i, ..]) = r) /\ forall(j in 1..b)(sum(m[.., j]) = k);
constraint forall(i, j in 1..v where i < j)(sum(c in 1..b)(m[i, c] /\ m[j, c]) = lambda);
constraint forall(i in 1..v - 1)(lex_lesseq_bool(m[i + 1, ..], m[i, ..]));
constraint forall(j in 1..b - 1)(lex_lesseq_bool(m[.., j + 1], m[.., j]));
solve :: bool_search(array1d(m), input_order, indomain_max) satisfy;
output [];
%--> 92
