% The value, modulo 10007, of an expression of 250 operators, by a left-recursive grammar over a list of tokens.
:- dynamic input/1.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
operand(I, Ts) :- mix(I, M), A is 1 + M mod 9, B is M mod 7,
    ( I mod 4 =:= 0 -> Ts = [open, num(A), plus, num(B), close] ; Ts = [num(A)] ).
operator(I, T) :- mix(I + 5000, M), ( M mod 3 =:= 0 -> T = times ; T = plus ).
setup :- findall(T, (between(1, 250, I), operator(I, O), operand(I, Ts), member(T, [O|Ts])), Tokens),
    assertz(input([num(1)|Tokens])).

:- table expr//1, term//1.
expr(V) --> expr(A), [plus], term(B), { V is (A + B) mod 10007 }.
expr(V) --> term(V).
term(V) --> term(A), [times], factor(B), { V is A * B mod 10007 }.
term(V) --> factor(V).
factor(V) --> [num(V)].
factor(V) --> [open], expr(V), [close].

main :- input(Tokens), findall(V, phrase(expr(V), Tokens), Values), print(Values), nl.
%--> [8401]
