% Counts the pairs of a statement and a variable that is live before it, in a program of 2,000 statements.
:- dynamic flow/2, defines/2, uses/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
successor(S, T) :- S < 2000, T is S + 1.
successor(S, T) :- S mod 5 =:= 0, mix(S, M), T is max(1, min(2000, S + M mod 41 - 20)).
setup :- forall(between(1, 2000, S),
    (   forall(distinct(T, successor(S, T)), assertz(flow(S, T))),
        mix(S + 10000, A), V is A mod 60, assertz(defines(S, V)),
        forall(distinct(W, (member(K, [20000, 30000]), mix(S + K, B), W is B mod 60)), assertz(uses(S, W))) )).

:- table live_in/2, live_out/2.
live_in(S, V) :- uses(S, V).
live_in(S, V) :- live_out(S, V), \+ defines(S, V).
live_out(S, V) :- live_in(T, V), flow(S, T).

main :- aggregate_all(count, live_in(_, _), Count), print(Count), nl.
%--> 102394
