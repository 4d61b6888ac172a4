% The fewest multiplications for the product of a chain of 100 matrices.
:- dynamic side/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(0, 100, I), mix(I, M), S is 5 + M mod 60), assertz(side(I, S))).

:- table cost/3.
cost(I, I, 0).
cost(I, J, Cost) :- I < J, aggregate_all(min(C), split_cost(I, J, C), Cost).

split_cost(I, J, Cost) :- Before is I - 1, Last is J - 1, side(Before, P), side(J, R),
    between(I, Last, K), Next is K + 1, side(K, Q),
    cost(I, K, A), cost(Next, J, B), Cost is A + B + P * Q * R.

main :- cost(1, 100, Cost), print(Cost), nl.
%--> 661974
