% Counts the ways to split 1 to 24 into halves with equal sums and equal sums of squares (CSPLib problem 49).
% flags: -a
include "all_different_int.mzn";
int: n = 24;
array[1..n div 2] of var 1..n: x;
array[1..n div 2] of var 1..n: y;
predicate half(array[int] of var int: h) =
  forall(i in 1..n div 2 - 1)(h[i] < h[i + 1])
  /\ 2 * sum(h) = sum(1..n) /\ 2 * sum(v in h)(v * v) = sum(i in 1..n)(i * i);
constraint half(x) /\ half(y) /\ x[1] = 1;
constraint all_different_int(x ++ y) :: bounds;
solve :: int_search(x ++ y, largest, indomain_reverse_split) satisfy;
output [];
%--> 296
