% How many ways there are to end a game of triangular peg solitaire with one peg.

row(1, 2, 4). row(2, 4, 7). row(4, 7, 11). row(3, 5, 8). row(5, 8, 12). row(6, 9, 13).
row(1, 3, 6). row(3, 6, 10). row(6, 10, 15). row(2, 5, 9). row(5, 9, 14). row(4, 8, 13).
row(4, 5, 6). row(7, 8, 9). row(8, 9, 10). row(11, 12, 13). row(12, 13, 14). row(13, 14, 15).
line(A, B, C) :- row(A, B, C) ; row(C, B, A).
wins([_], []).
wins(Pegs, [From-To|Later]) :-
    select(From, Pegs, Others), line(From, Over, To), select(Over, Others, Rest), \+ memberchk(To, Rest),
    wins([To|Rest], Later).

main :- aggregate_all(count, wins([4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], _), Count), print(Count), nl.
%--> 1402
