% How many ways there are to place 10 queens, testing each queen as it is placed.

misses([],_,_).
misses([Y|R],Q,D) :- Q =\= Y+D, Q =\= Y-D, E is D+1, misses(R,Q,E).
place([],P,P).
place(L,P,Qs) :- select(Q,L,R), misses(P,Q,1), place(R,[Q|P],Qs).
main :- numlist(1,10,L), aggregate_all(count,place(L,[],_),N), print(N), nl.
%--> 724
