% Counts the winning positions of a game on an acyclic graph of 40,000 positions.
:- dynamic move/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- setof(A-B, K^M^(between(1, 40000, A), between(0, 2, K), mix(3 * A + K, M), B is A - 1 - M mod 50, B >= 1), Moves),
    forall(member(A-B, Moves), assertz(move(A, B))).

:- table wins/1.
wins(A) :- move(A, B), tnot(wins(B)).

main :- aggregate_all(count, (between(1, 40000, A), wins(A)), Count), print(Count), nl.
%--> 27243
