% How many walks of 11 steps on the square grid never visit a point twice.

step(X-Y,A-Y) :- A is X+1.
step(X-Y,A-Y) :- A is X-1.
step(X-Y,X-B) :- B is Y+1.
step(X-Y,X-B) :- B is Y-1.
walk(0,_,_) :- !.
walk(N,P,S) :- step(P,Q), \+ memberchk(Q,S), M is N-1, walk(M,Q,[Q|S]).
main :- aggregate_all(count,walk(11,0-0,[0-0]),N), print(N), nl.
%--> 120292
