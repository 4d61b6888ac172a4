% Counts the prefixes of 1,205 tokens that an ambiguous, left-recursive grammar of sums and products accepts.
:- dynamic token_at/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
operand(I, Ts) :- ( I mod 5 =:= 0 -> Ts = ['(', n, +, n, ')'] ; Ts = [n] ).
operator(I, T) :- mix(I, M), ( M mod 2 =:= 0 -> T = (+) ; T = (*) ).
setup :- findall(T, (between(1, 430, I), operator(I, O), operand(I, Ts), member(T, [O|Ts])), Input),
    forall(nth0(I, [n|Input], T), assertz(token_at(I, T))).

token(T, I, J) :- token_at(I, T), J is I + 1.

:- table expr/2.
expr(I, J) :- expr(I, A), token(+, A, B), expr(B, J).
expr(I, J) :- expr(I, A), token(*, A, B), expr(B, J).
expr(I, J) :- token('(', I, A), expr(A, B), token(')', B, J).
expr(I, J) :- token(n, I, J).

main :- aggregate_all(count, expr(0, _), Count), print(Count), nl.
%--> 431
