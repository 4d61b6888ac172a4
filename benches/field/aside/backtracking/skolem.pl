% How many Skolem sequences of order 9 there are: the two copies of each k stand k places apart.

at(0,X,[X|_]) :- !.
at(I,X,[_|R]) :- I > 0, J is I-1, at(J,X,R).
pair(K,[K|R]) :- I is K-1, at(I,K,R).
pair(K,[_|R]) :- pair(K,R).
fill(0,_) :- !.
fill(K,L) :- pair(K,L), J is K-1, fill(J,L).
main :- length(L,18), aggregate_all(count,fill(9,L),N), print(N), nl.
%--> 2656
