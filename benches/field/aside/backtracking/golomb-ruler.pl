% How many Golomb rulers have 7 marks from 0 to at most 31: no two pairs of marks are the same distance apart.

measure(_,[],U,U).
measure(M,[K|R],U,V) :- D is M-K, \+ memberchk(D,U), measure(M,R,[D|U],V).
extend(0,Ms,_,Ms) :- !.
extend(N,[H|T],U,Ms) :- L is H+1, between(L,31,M), measure(M,[H|T],U,V), K is N-1, extend(K,[M,H|T],V,Ms).
main :- aggregate_all(count,extend(6,[0],[],_),N), print(N), nl.
%--> 1716
