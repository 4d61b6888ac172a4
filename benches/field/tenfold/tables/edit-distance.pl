% The edit distance between two sequences of 380 bases.
:- set_prolog_flag(table_space, 8_000_000_000).
:- dynamic sequences/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
bases(From, Bases) :- To is From + 380 - 1,
    findall(B, (between(From, To, I), mix(I, M), K is M mod 4, nth0(K, [a, c, g, t], B)), Bases).
setup :- bases(1000, First), bases(2000, Second), assertz(sequences(First, Second)).

:- table distance/3.
distance([], Ys, D) :- length(Ys, D).
distance([X|Xs], [], D) :- length([X|Xs], D).
distance([X|Xs], [Y|Ys], D) :-
    distance(Xs, Ys, A), distance(Xs, [Y|Ys], B), distance([X|Xs], Ys, C),
    ( X == Y -> Change = 0 ; Change = 1 ),
    D is min(A + Change, 1 + min(B, C)).

main :- sequences(First, Second), distance(First, Second, D), print(D), nl.
%--> 157
