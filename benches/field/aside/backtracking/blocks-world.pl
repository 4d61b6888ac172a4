% The length of a shortest plan that turns a tower of five blocks into another on three places, by iterative deepening.

move(s([X|A],B,C),s(A,[X|B],C)).
move(s([X|A],B,C),s(A,B,[X|C])).
move(s(A,[X|B],C),s([X|A],B,C)).
move(s(A,[X|B],C),s(A,B,[X|C])).
move(s(A,B,[X|C]),s([X|A],B,C)).
move(s(A,B,[X|C]),s(A,[X|B],C)).
plan(0,S,G,_) :- !, S = G.
plan(N,S,G,Seen) :- move(S,T), \+ memberchk(T,Seen), M is N-1, plan(M,T,G,[T|Seen]).
main :- S = s([a,b,c,d,e],[],[]), between(0,inf,N), plan(N,S,s([c,a,e,b,d],[],[]),[S]), !, print(N), nl.
%--> 10
