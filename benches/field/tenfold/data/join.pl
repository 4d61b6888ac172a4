% Counts the paths of two steps through a list of 1,000,000 edges.
:- dynamic edge/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- setof(A-B, I^M^(between(1, 1000000, I), mix(I, M), A is I mod 500000, B is M mod 500000), Edges),
    forall(member(A-B, Edges), assertz(edge(A, B))).

main :- findall(A-B-C, (edge(A, B), edge(B, C)), Paths), length(Paths, Count), print(Count), nl.
%--> 1999998
