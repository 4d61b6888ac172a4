% The fewest bins of capacity 100 that hold 32 items.
include "bin_packing_load.mzn";
include "value_precede_int.mzn";
int: n = 32;
int: capacity = 100;
array[1..n] of int: size = [
  62, 55, 55, 53, 51, 48, 48, 47, 47, 44, 44, 43, 39, 39, 37, 36, 35, 35, 35, 35, 32, 32, 32, 28, 27, 26, 25, 25,
  23, 22, 18, 18];
array[1..n] of var 1..n: bin;
array[1..n] of var 0..capacity: load;
var 1..n: used;
constraint bin_packing_load(load, bin, size);
constraint forall(b in 1..n - 1)(value_precede_int(b, b + 1, bin));
constraint used = max(bin) /\ used * capacity >= sum(size);
solve :: seq_search([
  int_search([used], input_order, indomain_min),
  int_search(bin, input_order, indomain_min)]) minimize used;
%--> used = 13
