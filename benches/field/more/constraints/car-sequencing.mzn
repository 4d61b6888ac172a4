% Counts the orders of 12 cars on an assembly line that overload no station (CSPLib problem 1).
% flags: -a
include "global_cardinality.mzn";
int: cars = 12;
int: classes = 9;
array[1..classes] of int: demand = [1, 2, 1, 2, 1, 2, 1, 1, 1];
array[1..5] of int: most = [1, 2, 1, 2, 1];
array[1..5] of int: span = [2, 3, 3, 5, 5];
array[1..5, 1..classes] of 0..1: needs = [|
  0, 0, 0, 0, 1, 1, 1, 1, 1 |
  0, 0, 1, 1, 0, 1, 1, 1, 1 |
  0, 0, 0, 1, 0, 0, 0, 1, 1 |
  0, 1, 0, 0, 1, 0, 1, 0, 1 |
  0, 1, 0, 0, 0, 0, 0, 0, 1 |];
array[1..cars] of var 1..classes: line;
array[1..5, 1..cars] of var 0..1: has = array2d(1..5, 1..cars, [needs[o, line[i]] | o in 1..5, i in 1..cars]);
constraint global_cardinality(line, [c | c in 1..classes], demand);
constraint forall(o in 1..5, i in 1..cars - span[o] + 1)(sum(j in i..i + span[o] - 1)(has[o, j]) <= most[o]);
solve :: int_search(line, input_order, indomain_min) satisfy;
output [];
%--> 16
