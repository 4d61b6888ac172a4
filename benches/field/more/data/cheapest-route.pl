% The cost of the cheapest route between the ends of a network of 10,000 towns, by Dijkstra's algorithm.
:- use_module(library(assoc)).
:- use_module(library(heaps)).
:- dynamic road/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- N = 10000, Last is N - 1,
    forall((between(0, Last, A), between(0, 3, K), mix(4 * A + K, M), B is max(0, min(Last, A + M mod 101 - 40)), Cost is 1 + M mod 29),
           assertz(road(A, B, Cost))).

push(Cost-Town, Heap, Heap1) :- add_to_heap(Heap, Cost, Town, Heap1).

search(Heap, Done, Goal, Best) :- get_from_heap(Heap, Cost, Town, Rest),
    (   Town == Goal -> Best = Cost
    ;   get_assoc(Town, Done, _) -> search(Rest, Done, Goal, Best)
    ;   put_assoc(Town, Done, Cost, Done1),
        findall(Total-To, (road(Town, To, Step), \+ get_assoc(To, Done1, _), Total is Cost + Step), Next),
        foldl(push, Next, Rest, Heap1), search(Heap1, Done1, Goal, Best)
    ).

main :- Last is 10000 - 1, singleton_heap(Heap, 0, 0), empty_assoc(Done), search(Heap, Done, Last, Best), print(Best), nl.
%--> 1642
