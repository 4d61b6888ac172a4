% How many ways there are to reach a number from five others with the four operations.

combine(A-X, B-Y, N-(X+Y)) :- A >= B, N is A + B.
combine(A-X, B-Y, N-(X-Y)) :- A > B, N is A - B.
combine(A-X, B-Y, N-(X*Y)) :- A >= B, B > 1, N is A * B.
combine(A-X, B-Y, N-(X/Y)) :- B > 1, A mod B =:= 0, N is A // B.
reach(Target, Items, Found) :-
    select(First, Items, Others), select(Second, Others, Rest), combine(First, Second, N-E),
    ( N =:= Target -> Found = E ; reach(Target, [N-E|Rest], Found) ).

main :- aggregate_all(count, reach(147, [2-2, 3-3, 7-7, 10-10, 25-25], _), Count), print(Count), nl.
%--> 51
