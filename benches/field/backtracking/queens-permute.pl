% How many ways there are to place 9 queens, by generating permutations and testing them.

perm([],[]).
perm(L,[X|P]) :- select(X,L,R), perm(R,P).
misses([],_,_).
misses([Y|R],Q,D) :- Q =\= Y+D, Q =\= Y-D, E is D+1, misses(R,Q,E).
safe([]).
safe([Q|R]) :- misses(R,Q,1), safe(R).
main :- numlist(1,9,L), aggregate_all(count,(perm(L,P),safe(P)),N), print(N), nl.
%--> 352
