% The cheapest way to put 9 departments on as many sites, where each flow costs its amount times its distance.
include "all_different_int.mzn";
int: n = 9;
array[0..n - 1, 0..n - 1] of int: distance = array2d(0..n - 1, 0..n - 1, [|
  0, 5, 2, 2, 4, 3, 4, 6, 1 |
  5, 0, 3, 5, 1, 6, 7, 1, 4 |
  2, 3, 0, 2, 4, 3, 4, 4, 1 |
  2, 5, 2, 0, 6, 1, 2, 4, 1 |
  4, 1, 4, 6, 0, 7, 8, 2, 5 |
  3, 6, 3, 1, 7, 0, 1, 5, 2 |
  4, 7, 4, 2, 8, 1, 0, 6, 3 |
  6, 1, 4, 4, 2, 5, 6, 0, 5 |
  1, 4, 1, 1, 5, 2, 3, 5, 0 |]);
array[int] of int: from = [0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6];
array[int] of int: to = [2, 4, 5, 6, 8, 3, 6, 8, 4, 5, 4, 6, 7, 8, 5, 6, 7, 8, 6, 7, 7, 8];
array[int] of int: amount = [2, 4, 9, 5, 6, 8, 6, 2, 2, 7, 5, 5, 5, 3, 2, 5, 4, 9, 3, 7, 7, 4];
array[0..n - 1] of var 0..n - 1: site;
var 0..sum(amount) * max(distance): cost;
constraint all_different_int(site) :: domain;
constraint cost = sum(f in index_set(amount))(amount[f] * distance[site[from[f]], site[to[f]]]);
solve :: int_search(site, dom_w_deg, indomain_min) minimize cost;
%--> cost = 255
