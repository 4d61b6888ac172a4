% How many ways there are to halve the water in a jug with two smaller ones, never repeating a state.

pour(From, To, Size, Less, More) :-
    Amount is min(From, Size - To), Amount > 0, Less is From - Amount, More is To + Amount.
move(s(A, B, C), s(X, Y, C)) :- pour(A, B, 19, X, Y).
move(s(A, B, C), s(X, B, Z)) :- pour(A, C, 13, X, Z).
move(s(A, B, C), s(X, Y, C)) :- pour(B, A, 32, Y, X).
move(s(A, B, C), s(A, Y, Z)) :- pour(B, C, 13, Y, Z).
move(s(A, B, C), s(X, B, Z)) :- pour(C, A, 32, Z, X).
move(s(A, B, C), s(A, Y, Z)) :- pour(C, B, 19, Z, Y).
solve(s(16, 16, 0), Seen, Path) :- !, reverse(Seen, Path).
solve(State, Seen, Path) :- move(State, Next), \+ memberchk(Next, Seen), solve(Next, [Next|Seen], Path).

main :- aggregate_all(count, solve(s(32, 0, 0), [s(32, 0, 0)], _), Count), print(Count), nl.
%--> 64
