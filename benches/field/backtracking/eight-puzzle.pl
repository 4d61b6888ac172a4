% The fewest moves that solve an 8-puzzle, by iterative deepening.

swap([],_,[]).
swap([X|R],T,[Y|S]) :- (X==0->Y=T;X==T->Y=0;Y=X), swap(R,T,S).
near(I,J) :- nth0(I,[[1,3],[0,2,4],[1,5],[0,4,6],[1,3,5,7],[2,4,8],[3,7],[4,6,8],[5,7]],L), member(J,L).
solve([],[1,2,3,4,5,6,7,8,0],_).
solve([T|P],B,Last) :- once(nth0(I,B,0)), near(I,J), nth0(J,B,T), T\==Last, swap(B,T,C), solve(P,C,T).
main :- length(P,N), solve(P,[7,2,4,5,0,6,8,3,1],0), !, print(N), nl.
%--> 20
