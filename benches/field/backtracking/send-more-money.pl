% SEND + MORE = MONEY, by trying every choice of distinct digits.

num([],A,A).
num([D|R],A,N) :- B is A*10+D, num(R,B,N).
solve([S,E,N,D,M,O,R,Y]) :- numlist(0,9,L), select(S,L,A),select(E,A,B),select(N,B,C),select(D,C,F),select(M,F,G),select(O,G,H),select(R,H,I),select(Y,I,_),
 S=\=0, M=\=0, num([S,E,N,D],0,P), num([M,O,R,E],0,Q), num([M,O,N,E,Y],0,T), P+Q=:=T.
main :- forall(solve(X),(print(X),nl)).
%--> [9,5,6,7,1,0,8,2]
