% Counts the solutions of a skyscrapers puzzle of size 6. A clue says how many towers are seen from there.
% flags: -a
include "all_different_int.mzn";
int: n = 6;
array[1..n] of int: left = [4, 2, 3, 4, 2, 1];
array[1..n] of int: right = [1, 4, 2, 3, 3, 2];
array[1..n] of int: top = [3, 2, 3, 3, 2, 1];
array[1..n] of int: bottom = [1, 3, 2, 3, 3, 2];
array[1..n, 1..n] of var 1..n: x;
predicate seen(array[int] of var int: h, int: clue) = 1 + sum(i in 2..n)(h[i] > max(h[1..i - 1])) = clue;
constraint forall(i in 1..n)(all_different_int(x[i, ..]) :: domain /\ all_different_int(x[.., i]) :: domain);
constraint forall(i in 1..n)(
  seen(x[i, ..], left[i]) /\ seen(reverse(x[i, ..]), right[i])
  /\ seen(x[.., i], top[i]) /\ seen(reverse(x[.., i]), bottom[i]));
solve :: int_search(array1d(x), dom_w_deg, indomain_max) satisfy;
output [];
%--> 16
