% Counts the spans of 1,200 letters that a grammar in Chomsky normal form derives: those with as many a's as b's.
:- dynamic letter/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- Last is 1200 - 1, forall((between(0, Last, I), mix(I, M), K is M mod 2, nth0(K, [a, b], L)), assertz(letter(I, L))).

lexical(one_a, a).
lexical(one_b, b).
rule(even, one_a, one_b).
rule(even, one_b, one_a).
rule(even, one_a, then_b).
rule(even, one_b, then_a).
rule(even, even, even).
rule(then_a, even, one_a).
rule(then_b, even, one_b).

:- table derives/3.
derives(X, I, J) :- lexical(X, L), letter(I, L), J is I + 1.
derives(X, I, J) :- rule(X, Y, Z), derives(Y, I, K), derives(Z, K, J).

main :- aggregate_all(count, derives(even, _, _), Count), print(Count), nl.
%--> 29093
