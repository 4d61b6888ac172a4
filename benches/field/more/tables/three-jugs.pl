% Counts the states that filling, emptying and pouring reach with three jugs, of which the smallest holds 80.
capacities(80, 91, 103).

pour(From, To, Capacity, From1, To1) :- Amount is min(From, Capacity - To), From1 is From - Amount, To1 is To + Amount.

move(s(A, B, C), Next) :- capacities(X, Y, Z),
    (   member(Next, [s(X, B, C), s(A, Y, C), s(A, B, Z), s(0, B, C), s(A, 0, C), s(A, B, 0)])
    ;   pour(A, B, Y, P, Q), Next = s(P, Q, C)
    ;   pour(A, C, Z, P, Q), Next = s(P, B, Q)
    ;   pour(B, A, X, P, Q), Next = s(Q, P, C)
    ;   pour(B, C, Z, P, Q), Next = s(A, P, Q)
    ;   pour(C, A, X, P, Q), Next = s(Q, B, P)
    ;   pour(C, B, Y, P, Q), Next = s(A, Q, P)
    ).

:- table reachable/1.
reachable(s(0, 0, 0)).
reachable(Next) :- reachable(State), move(State, Next).

main :- aggregate_all(count, reachable(_), Count), print(Count), nl.
%--> 49788
