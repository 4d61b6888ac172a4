% Counts the pairs that both a walk of even length and one of odd length join, in a graph of 200 nodes.
:- dynamic edge/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- N = 200, Last is 3 * N // 2,
    setof(edge(A, B), I^M^(between(0, Last, I), mix(I + 77, M), A is I mod N, B is M mod N), Edges), maplist(assertz, Edges).

:- table odd/2, even/2.
odd(A, C) :- edge(A, C).
odd(A, C) :- even(A, B), edge(B, C).
even(A, C) :- odd(A, B), edge(B, C).

main :- Last is 200 - 1,
    aggregate_all(count, (between(0, Last, A), odd(A, C), even(A, C)), Count), print(Count), nl.
%--> 19606
