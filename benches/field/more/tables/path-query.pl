% Counts the pairs that a path of the form road (rail | ferry road)* ferry joins, from 40 of 2,000 towns.
:- dynamic link/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- N = 2000, Last is 5 * N - 1,
    setof(link(A, L, B), I^M^K^J^(between(0, Last, I), mix(I, M), mix(I + 70000, K), J is K mod 3,
                                  nth0(J, [road, rail, ferry], L), A is I mod N, B is M mod N), Links),
    maplist(assertz, Links).

step(0, road, 1).
step(1, rail, 1).
step(1, ferry, 2).
step(2, road, 1).

% From the town From, the automaton can be in State at the town To.
:- table run/3.
run(From, 0, From).
run(From, State, To) :- run(From, Before, Via), step(Before, Label, State), link(Via, Label, To).

main :- aggregate_all(count, (between(0, 39, From), run(From, 2, _)), Count), print(Count), nl.
%--> 50624
