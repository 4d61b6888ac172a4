% Counts the pairs of a town and the length of a trip to it, of at most 150, from one of 1,000 towns.
:- dynamic road/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- setof(road(A, B, L), I^M^(between(0, 2999, I), mix(I, M), A is I mod 1000, B is M mod 1000, L is 1 + M mod 13), Roads),
    maplist(assertz, Roads).

:- table trip/2.
trip(0, 0).
trip(To, Length) :- trip(Via, Before), road(Via, To, Step), Length is Before + Step, Length =< 150.

main :- aggregate_all(count, trip(_, _), Count), print(Count), nl.
%--> 103480
