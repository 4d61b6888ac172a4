% Counts the nodes that reach one node of a cyclic graph of 100,000, by a right-recursive closure.
:- dynamic edge/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- N = 100000, Last is 3 * N - 1,
    setof(A-B, I^M^(between(0, Last, I), mix(I, M), A is M mod N, B is I mod N), Edges),
    forall(member(A-B, Edges), assertz(edge(A, B))).

:- table reach/2.
reach(A, C) :- edge(A, C).
reach(A, C) :- edge(A, B), reach(B, C).

main :- aggregate_all(count, reach(_, 0), Count), print(Count), nl.
%--> 82759
