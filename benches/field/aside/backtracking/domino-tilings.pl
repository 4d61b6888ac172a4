% How many ways there are to tile a 6 by 7 board with dominoes, always covering the first free square.

without(X,[X|R],R) :- !.
without(X,[Y|R],[Y|S]) :- without(X,R,S).
other(R-C,R-D) :- D is C+1.
other(R-C,S-C) :- S is R+1.
tile([],[]).
tile([P|Ps],[P/Q|Ds]) :- other(P,Q), without(Q,Ps,Rest), tile(Rest,Ds).
main :- findall(R-C,(between(1,7,R),between(1,6,C)),B), aggregate_all(count,tile(B,_),N), print(N), nl.
%--> 31529
