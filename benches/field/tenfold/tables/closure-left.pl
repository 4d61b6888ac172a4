% Counts the pairs in the left-recursive transitive closure of a cyclic graph of 1600 nodes.
:- dynamic edge/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- N = 1600, Last is 2 * N - 1,
    setof(A-B, I^M^(between(0, Last, I), mix(I, M), A is I mod N, B is M mod N), Edges),
    forall(member(A-B, Edges), assertz(edge(A, B))).

:- table reach/2.
reach(A, C) :- edge(A, C).
reach(A, C) :- reach(A, B), edge(B, C).

main :- aggregate_all(count, reach(_, _), Count), print(Count), nl.
%--> 2070580
