% How many tours a knight has of a board of 4 by 5 squares, from a corner.

jump(X-Y, U-V) :-
    member(DX/DY, [1/2, 2/1, 2/(-1), 1/(-2), -1/(-2), -2/(-1), -2/1, -1/2]),
    U is X + DX, U >= 1, U =< 4, V is Y + DY, V >= 1, V =< 5.
tour(0, Path, Path) :- !.
tour(Left, [Here|Path], Tour) :-
    jump(Here, Next), \+ memberchk(Next, Path), Less is Left - 1, tour(Less, [Next, Here|Path], Tour).

main :- aggregate_all(count, tour(19, [1-1], _), Count), print(Count), nl.
%--> 32
