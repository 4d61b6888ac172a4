% In how many ways the pattern (a|aa|ab|b)*c matches a string of 28 letters, by a backtracking matcher.

matches(char(C),[C|R],R).
matches(seq(A,B),S,R) :- matches(A,S,M), matches(B,M,R).
matches(alt(A,B),S,R) :- matches(A,S,R) ; matches(B,S,R).
matches(star(_),S,S).
matches(star(A),S,R) :- matches(A,S,M), matches(star(A),M,R).
main :- A = char(a), B = char(b), atom_chars(aaaaabaaaaabaaaaabaaaaabaabc,S),
    aggregate_all(count,matches(seq(star(alt(A,alt(seq(A,A),alt(seq(A,B),B)))),char(c)),S,_),N), print(N), nl.
%--> 85683
