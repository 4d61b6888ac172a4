% Counts the pairs of cousins of the same generation in a pedigree of 16 generations of 190.
:- dynamic parent/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- W = 190, Last is 16 * W - 1,
    setof(P-C, K^M^(between(W, Last, C), between(0, 1, K), mix(2 * C + K, M), P is (C // W - 1) * W + M mod W), Pairs),
    forall(member(P-C, Pairs), assertz(parent(P, C))).

:- table same_generation/2.
same_generation(X, Y) :- parent(P, X), parent(P, Y).
same_generation(X, Y) :- parent(P, X), same_generation(P, Q), parent(Q, Y).

main :- aggregate_all(count, same_generation(_, _), Count), print(Count), nl.
%--> 443220
