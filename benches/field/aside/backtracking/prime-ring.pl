% How many ways there are to put 1 to 14 in a ring, starting with 1, so that each two neighbours add up to a prime.

prime(3). prime(5). prime(7). prime(11). prime(13). prime(17). prime(19). prime(23).
ring(L,[],[]) :- S is L+1, prime(S).
ring(L,Left,[N|Ns]) :- select(N,Left,R), S is L+N, prime(S), ring(N,R,Ns).
main :- numlist(2,14,L), aggregate_all(count,ring(1,L,_),N), print(N), nl.
%--> 2880
