% The cheapest way to supply 25 stores from some of 10 warehouses (CSPLib problem 34).
include "global_cardinality.mzn";
int: warehouses = 10;
int: stores = 25;
int: rent = 50;
array[1..warehouses] of int: capacity = [5, 5, 3, 6, 5, 6, 5, 5, 4, 4];
array[1..stores, 1..warehouses] of int: price = [|
  4, 17, 10, 93, 11, 71, 27, 7, 77, 46 |
  20, 61, 28, 12, 89, 30, 9, 44, 60, 51 |
  61, 17, 76, 43, 17, 95, 54, 73, 97, 41 |
  18, 14, 53, 90, 58, 54, 28, 92, 21, 14 |
  32, 55, 96, 75, 65, 95, 74, 90, 76, 36 |
  82, 3, 58, 40, 12, 79, 78, 85, 4, 77 |
  59, 7, 62, 56, 65, 56, 58, 86, 89, 42 |
  82, 12, 72, 59, 85, 76, 27, 92, 15, 24 |
  97, 45, 57, 21, 68, 64, 35, 65, 10, 31 |
  51, 25, 67, 46, 8, 73, 8, 6, 41, 33 |
  6, 60, 40, 23, 35, 87, 73, 78, 41, 92 |
  46, 69, 97, 80, 71, 93, 75, 33, 96, 15 |
  58, 50, 88, 85, 37, 29, 46, 7, 7, 65 |
  13, 43, 40, 94, 8, 6, 66, 91, 35, 8 |
  45, 64, 78, 19, 19, 67, 66, 20, 41, 24 |
  91, 98, 47, 29, 64, 47, 50, 35, 46, 30 |
  40, 96, 81, 81, 74, 85, 42, 26, 17, 41 |
  83, 59, 28, 14, 66, 52, 64, 54, 53, 10 |
  84, 68, 97, 57, 23, 42, 20, 63, 95, 13 |
  50, 98, 60, 43, 92, 4, 89, 84, 37, 85 |
  65, 7, 79, 60, 25, 93, 75, 49, 24, 34 |
  62, 98, 91, 9, 3, 3, 26, 35, 50, 52 |
  60, 53, 74, 64, 84, 23, 93, 19, 64, 8 |
  86, 33, 11, 99, 70, 25, 73, 95, 99, 6 |
  36, 7, 81, 89, 95, 53, 64, 14, 46, 29 |];
array[1..stores] of var 1..warehouses: supplier;
array[1..warehouses] of var 0..stores: served;
array[1..stores] of var int: paid = [price[s, supplier[s]] | s in 1..stores];
var 0..sum(price) + rent * warehouses: cost;
constraint global_cardinality(supplier, [w | w in 1..warehouses], served);
constraint forall(w in 1..warehouses)(served[w] <= capacity[w]);
constraint cost = sum(paid) + rent * sum(w in 1..warehouses)(served[w] > 0);
solve :: seq_search([
  int_search(paid, max_regret, indomain_min),
  int_search(supplier, first_fail, indomain_min)]) minimize cost;
%--> cost = 604
