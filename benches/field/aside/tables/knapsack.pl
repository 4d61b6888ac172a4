% The most that a choice of 80 items is worth within a weight of 600, by a memoised recursion.
:- dynamic item/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(1, 80, I), mix(I, A), mix(I + 500, B), Weight is 3 + A mod 40, Worth is 10 + B mod 90),
                assertz(item(I, Weight, Worth))).

:- table best/3.
best(0, _, 0).
best(I, Room, Best) :- item(I, Weight, Worth), Before is I - 1, best(Before, Room, Without),
    (   Weight > Room -> Best = Without
    ;   Left is Room - Weight, best(Before, Left, With), Best is max(Without, With + Worth)
    ).

main :- best(80, 600, Best), print(Best), nl.
%--> 2751
