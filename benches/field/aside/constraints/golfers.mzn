% Counts the plans for 4 groups of 2 golfers over 4 weeks, in which no two meet twice (CSPLib problem 10).
% flags: -a
include "global_cardinality.mzn";
include "lex_less_int.mzn";
int: groups = 4;
int: size = 2;
int: weeks = 4;
int: golfers = groups * size;
array[1..weeks, 1..golfers] of var 0..groups - 1: x;
constraint forall(w in 1..weeks)(global_cardinality(x[w, ..], [g | g in 0..groups - 1], [size | g in 1..groups]));
constraint forall(p in 1..golfers)(x[1, p] = (p - 1) div size);
constraint forall(w in 2..weeks, p in 1..size)(x[w, p] = p - 1);
constraint forall(w in 1..weeks - 1)(lex_less_int(x[w, ..], x[w + 1, ..]));
constraint forall(p, q in 1..golfers where p < q)(sum(w in 1..weeks)(x[w, p] = x[w, q]) <= 1);
solve :: int_search(array1d(x), first_fail, indomain_min) satisfy;
output [];
%--> 36608
