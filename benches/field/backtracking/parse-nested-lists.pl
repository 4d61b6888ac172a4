% Parses the text of nested lists of numbers, and adds the numbers up.

text(0, N, Codes) :- !, V is N*7919 mod 10000, number_codes(V, Codes).
text(Depth, N, Codes) :-
    part(Depth, N, 1, A), part(Depth, N, 2, B), part(Depth, N, 3, C),
    append([`[`, A, `,`, B, `,`, C, `]`], Codes).
part(Depth, N, I, Codes) :- D is Depth-1, M is N*3+I, text(D, M, Codes).

digit(D) --> [C], {C >= 0'0, C =< 0'9, D is C-0'0}.
digits(A, N) --> digit(D), {B is A*10+D}, digits(B, N).
digits(N, N) --> [].
value(N) --> digit(D), digits(D, N).
value(N) --> "[", items(Vs), "]", {sum_list(Vs, N)}.
items([V|Vs]) --> value(V), ( ",", items(Vs) ; {Vs = []} ).

main :- text(8, 0, Text), forall(phrase(value(N), Text), (print(N), nl)).
%--> 32807040
