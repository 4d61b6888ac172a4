% Counts the triangles in a graph of 4,000 nodes, each with up to 12 edges to later ones.
:- dynamic edge/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- setof(edge(A, B), K^M^(between(1, 4000, A), between(0, 11, K), mix(12 * A + K, M), B is A + 1 + M mod 150, B =< 4000), Edges),
    maplist(assertz, Edges).

main :- aggregate_all(count, (edge(A, B), edge(B, C), edge(A, C)), Count), print(Count), nl.
%--> 18574
