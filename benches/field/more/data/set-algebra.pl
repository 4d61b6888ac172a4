% From three logs of 100,000 visits, counts the visitors on any day, on every day, and on the first day alone.
:- use_module(library(ordsets)).
:- dynamic log/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall(between(0, 2, Day),
    ( findall(V, (between(1, 100000, I), mix(3 * I + Day, M), V is M mod 100000), Visits), assertz(log(Day, Visits)) )).

visitors(Day, Set) :- log(Day, Visits), sort(Visits, Set).

main :- visitors(0, A), visitors(1, B), visitors(2, C),
    ord_union(B, C, Later), ord_union(A, Later, Any), ord_intersection(A, B, Both), ord_intersection(Both, C, Every),
    ord_subtract(A, Later, Alone), maplist(length, [Any, Every, Alone], Counts), format("(~d, ~d, ~d)~n", Counts).
%--> (85049, 25409, 14336)
