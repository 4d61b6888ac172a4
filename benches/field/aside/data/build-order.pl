% Puts 12,000 tasks in a topological order, by depth-first search, and gives a checksum of that order.
:- use_module(library(assoc)).
:- dynamic needs/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
task(Rank, Task) :- Task is Rank * 7919 mod 12000.
setup :- Last is 12000 - 1,
    forall((between(1, Last, R), between(0, 2, K), mix(3 * R + K, M), task(R, A), task(M mod R, B)), assertz(needs(A, B))).

visit(Task, Seen-Order, State) :-
    (   get_assoc(Task, Seen, _) -> State = Seen-Order
    ;   put_assoc(Task, Seen, true, Seen1), findall(B, needs(Task, B), Needed), sort(Needed, Sorted),
        foldl(visit, Sorted, Seen1-Order, Seen2-Order1), State = Seen2-[Task|Order1]
    ).
check(Task, Sum, Sum1) :- Sum1 is (Sum * 31 + Task) mod 1000003.

main :- Last is 12000 - 1, numlist(0, Last, Tasks), empty_assoc(Seen), foldl(visit, Tasks, Seen-[], _-Reversed),
    reverse(Reversed, Order), foldl(check, Order, 0, Sum), print(Sum), nl.
%--> 682712
