% Counts the solutions of a binary puzzle of size 14: each line is half ones, has no three alike in a row, and
% differs from those parallel to it.
% flags: -a
int: n = 14;
% A blank is 2.
array[1..n, 1..n] of 0..2: given = [|
  2, 2, 2, 2, 2, 0, 2, 2, 2, 2, 2, 0, 2, 1 |
  0, 1, 2, 2, 2, 2, 0, 2, 0, 2, 2, 0, 2, 2 |
  2, 2, 2, 1, 2, 1, 1, 0, 2, 2, 2, 2, 0, 2 |
  2, 2, 2, 2, 2, 2, 1, 2, 1, 2, 0, 2, 2, 2 |
  1, 1, 2, 2, 2, 2, 0, 2, 0, 2, 2, 0, 0, 1 |
  2, 1, 2, 2, 0, 2, 0, 2, 0, 0, 1, 2, 0, 2 |
  2, 0, 1, 1, 0, 1, 2, 2, 2, 0, 2, 2, 1, 2 |
  2, 2, 2, 2, 2, 0, 2, 0, 2, 2, 2, 0, 2, 2 |
  2, 1, 2, 2, 1, 2, 2, 2, 2, 2, 1, 2, 2, 1 |
  1, 1, 2, 2, 0, 1, 0, 2, 1, 2, 0, 2, 2, 2 |
  2, 0, 2, 0, 1, 2, 2, 2, 2, 1, 2, 2, 1, 2 |
  0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 1, 2, 1, 2 |
  1, 0, 2, 2, 0, 2, 2, 2, 2, 0, 0, 2, 2, 0 |
  0, 2, 2, 2, 0, 2, 2, 1, 1, 0, 0, 1, 1, 0 |];
array[1..n, 1..n] of var 0..1: x;
predicate fair(array[int] of var int: l) = sum(l) = n div 2 /\ forall(i in 1..n - 2)(l[i] + l[i + 1] + l[i + 2] in 1..2);
constraint forall(r, c in 1..n where given[r, c] < 2)(x[r, c] = given[r, c]);
constraint forall(i in 1..n)(fair(x[i, ..]) /\ fair(x[.., i]));
constraint forall(i, j in 1..n where i < j)(exists(k in 1..n)(x[i, k] != x[j, k]) /\ exists(k in 1..n)(x[k, i] != x[k, j]));
solve :: int_search(array1d(x), dom_w_deg, indomain_min) satisfy;
output [];
%--> 1687
