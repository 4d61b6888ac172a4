% Counts the methods that each of 1,500 classes has, its own or inherited and not overridden, with the classes that define them.
:- dynamic extends/2, declares/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
parent_of(C, P) :- mix(C, M), P is M mod C.
parent_of(C, P) :- C mod 4 =:= 0, mix(C + 40000, M), P is M mod C.
setup :- Last is 1500 - 1,
    setof(extends(C, P), (between(1, Last, C), parent_of(C, P)), Parents), maplist(assertz, Parents),
    setof(declares(C, Name), K^M^(between(0, Last, C), between(0, 3, K), mix(4 * C + K + 9, M), Name is M mod 100), Methods),
    maplist(assertz, Methods).

:- table resolves/3.
resolves(C, Name, C) :- declares(C, Name).
resolves(C, Name, Owner) :- extends(C, P), resolves(P, Name, Owner), \+ declares(C, Name).

main :- aggregate_all(count, resolves(_, _, _), Count), print(Count), nl.
%--> 76204
