% How many paths visit every corner of a dodecahedron, from each of eight corners.

near(1, [2, 5, 6]). near(2, [1, 3, 8]). near(3, [2, 4, 10]). near(4, [3, 5, 12]). near(5, [1, 4, 14]).
near(6, [1, 7, 15]). near(7, [6, 8, 16]). near(8, [2, 7, 9]). near(9, [8, 10, 17]). near(10, [3, 9, 11]).
near(11, [10, 12, 18]). near(12, [4, 11, 13]). near(13, [12, 14, 19]). near(14, [5, 13, 15]). near(15, [6, 14, 20]).
near(16, [7, 17, 20]). near(17, [9, 16, 18]). near(18, [11, 17, 19]). near(19, [13, 18, 20]). near(20, [15, 16, 19]).
edge(A, B) :- near(A, Corners), member(B, Corners).
walk(_, Path, 0, Path) :- !.
walk(Here, Seen, Left, Path) :-
    edge(Here, Next), \+ memberchk(Next, Seen), Less is Left - 1, walk(Next, [Next|Seen], Less, Path).

main :- aggregate_all(count, (between(1, 8, Start), walk(Start, [Start], 19, _)), Count), print(Count), nl.
%--> 1296
