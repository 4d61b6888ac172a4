% How many subsets of some weights have a given sum.

fills([], 0, []).
fills([W|Rest], Room, [W|Others]) :- W =< Room, Left is Room - W, fills(Rest, Left, Others).
fills([_|Rest], Room, Chosen) :- fills(Rest, Room, Chosen).

main :-
    Weights = [61, 58, 53, 47, 44, 41, 38, 35, 31, 29, 26, 22, 19, 17, 13, 11, 8, 5, 3, 2],
    aggregate_all(count, fills(Weights, 250, _), Count), print(Count), nl.
%--> 5026
