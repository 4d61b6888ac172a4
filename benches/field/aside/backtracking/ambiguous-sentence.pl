% How many parse trees "I saw the man" has with 10 prepositional phrases after it, by a grammar over difference lists.

word(Ws,W) --> [W], { member(W,Ws) }.
np(i) --> [i].
np(np(D,N,Ps)) --> word([the,a],D), word([man,hill,telescope],N), pps(Ps).
pps([]) --> [].
pps([pp(P,N)|Ps]) --> word([on,with],P), np(N), pps(Ps).
sentence(s(X,saw,Y,Ps)) --> np(X), [saw], np(Y), pps(Ps).
phrase_of(I,P) :- I mod 2 =:= 0 -> P = [on,the,hill] ; P = [with,a,telescope].
main :- numlist(1,10,Is), maplist(phrase_of,Is,Ps), append([[i,saw,the,man]|Ps],S),
    aggregate_all(count,sentence(_,S,[]),N), print(N), nl.
%--> 58786
