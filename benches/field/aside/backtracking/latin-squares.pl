% How many Latin squares of order five have a given first row.

differs([], _).
differs([Above|Rest], N) :- Above =\= N, differs(Rest, N).
row_below([], _, []).
row_below([Column|Others], Unused, [[N|Column]|Longer]) :-
    select(N, Unused, Rest), differs(Column, N), row_below(Others, Rest, Longer).
complete(0, Columns, Columns) :- !.
complete(Rows, Columns, Square) :-
    numlist(1, 5, Numbers), row_below(Columns, Numbers, Longer), Less is Rows - 1, complete(Less, Longer, Square).

main :- aggregate_all(count, complete(4, [[1], [2], [3], [4], [5]], _), Count), print(Count), nl.
%--> 1344
