% The number of ways to write 400 as a sum of positive integers, in any order.
% The ways to write N with no part above Most.
:- table ways/3.
ways(N, Most, Ways) :-
    (   N =:= 0 -> Ways = 1
    ;   Most =:= 0 -> Ways = 0
    ;   Most > N -> ways(N, N, Ways)
    ;   Rest is N - Most, Less is Most - 1, ways(Rest, Most, With), ways(N, Less, Without), Ways is With + Without
    ).

main :- ways(400, 400, Ways), print(Ways), nl.
%--> 6727090051741041926
