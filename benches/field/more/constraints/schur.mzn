% Counts the ways to put 1 to 23 in 3 boxes, so that no box holds two different numbers and their sum
% (the weak form of CSPLib problem 15).
% flags: -a
int: n = 23;
int: k = 3;
array[1..n] of var 1..k: box;
constraint forall(x in 1..n, y in x + 1..n - x)(box[x] != box[y] \/ box[x] != box[x + y]);
solve :: int_search(box, first_fail, indomain_min) satisfy;
output [];
%--> 18
