% Counts the facts of Andersen's points-to analysis, with fields, for a program of 300 variables.
:- dynamic new/2, assign/2, load/3, store/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
var_at(I, V) :- mix(I, M), V is M mod 300.
facts(Count, I, Goal, Fact) :- setof(Fact, Goal^(between(1, Count, I), Goal), Facts), maplist(assertz, Facts).
setup :- N = 300, Quarter is N // 4,
    facts(Quarter, I, var_at(I, V), new(V, I)),
    facts(N, I, (var_at(I + 10000, V), var_at(I + 20000, W)), assign(V, W)),
    facts(Quarter, I, (var_at(I + 30000, V), var_at(I + 40000, W), F is I mod 4), load(V, W, F)),
    facts(Quarter, I, (var_at(I + 50000, V), var_at(I + 60000, W), F is I mod 4), store(V, F, W)).

:- table points_to/2, field_points_to/3.
points_to(V, O) :- new(V, O).
points_to(V, O) :- assign(V, W), points_to(W, O).
points_to(V, O) :- load(V, W, F), points_to(W, Base), field_points_to(Base, F, O).
field_points_to(Base, F, O) :- store(V, F, W), points_to(V, Base), points_to(W, O).

main :- aggregate_all(count, points_to(_, _), Count), print(Count), nl.
%--> 1372
