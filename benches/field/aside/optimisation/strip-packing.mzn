% The least height of a strip of width 12 that holds 11 rectangles, which may not be turned.
include "cumulative.mzn";
include "diffn.mzn";
int: n = 11;
int: width = 12;
array[1..n] of int: w = [7, 7, 5, 6, 4, 4, 3, 4, 2, 2, 3];
array[1..n] of int: h = [6, 6, 7, 5, 7, 7, 7, 5, 5, 4, 2];
array[1..n] of var 0..width: x;
array[1..n] of var 0..sum(h): y;
var 0..sum(h): height;
constraint forall(i in 1..n)(x[i] + w[i] <= width /\ y[i] + h[i] <= height);
constraint width * height >= sum(i in 1..n)(w[i] * h[i]);
constraint diffn(x, y, w, h) /\ cumulative(y, h, w, width) /\ cumulative(x, w, h, height);
solve :: seq_search([
  int_search([height], input_order, indomain_min),
  int_search(x ++ y, dom_w_deg, indomain_split)]) minimize height;
%--> height = 24
