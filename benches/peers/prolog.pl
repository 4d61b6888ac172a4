% The forward and integer workloads of benches/workloads/queries.tsv for SWI-Prolog:
%   swipl -O -g "measure(print_answers('queens-8'))" -t halt measure.pl prolog.pl
:- use_module(library(clpfd)).

fib(N, F) :- ( N < 2 -> F = N ; A is N - 1, B is N - 2, fib(A, FA), fib(B, FB), F is FA + FB ).

tak(X, Y, Z, R) :-
    (   Y < X
    ->  X1 is X - 1, Y1 is Y - 1, Z1 is Z - 1,
        tak(X1, Y, Z, A), tak(Y1, Z, X, B), tak(Z1, X, Y, C), tak(A, B, C, R)
    ;   R = Z
    ).

join([], Ys, Ys).
join([X|Xs], Ys, [X|Zs]) :- join(Xs, Ys, Zs).

slow_reverse([], []).
slow_reverse([X|Xs], Ys) :- slow_reverse(Xs, Front), join(Front, [X], Ys).

reversals(N, Xs, Ys) :- ( N =:= 0 -> Ys = Xs ; slow_reverse(Xs, Zs), M is N - 1, reversals(M, Zs, Ys) ).

money(Ds) :-
    Ds = [S, E, N, D, M, O, R, Y], Ds ins 0..9, all_different(Ds), S #\= 0, M #\= 0,
    1000 * (S + M) + 100 * (E + O) + 10 * (N + R) + D + E #= 10000 * M + 1000 * O + 100 * N + 10 * E + Y,
    labeling([ff], Ds).

misses([], _, _).
misses([O|Os], Q, Gap) :- Q #\= O, Q #\= O + Gap, Q #\= O - Gap, Next is Gap + 1, misses(Os, Q, Next).

peaceful([]).
peaceful([Q|Qs]) :- misses(Qs, Q, 1), peaceful(Qs).

queens(N, Qs) :- length(Qs, N), Qs ins 1..N, peaceful(Qs), labeling([ff], Qs).

box_of(Rows, Top-Left, Box) :-
    foldl({Rows, Top, Left}/[I, [Cell|Rest], Rest]>>(
              R is Top + I // 3, C is Left + I mod 3, nth0(R, Rows, Row), nth0(C, Row, Cell)),
          [0, 1, 2, 3, 4, 5, 6, 7, 8], Box, []).

sudoku(Rows) :-
    Rows = [[8,_,_,_,_,_,_,_,_], [_,_,3,6,_,_,_,_,_], [_,7,_,_,9,_,2,_,_],
            [_,5,_,_,_,7,_,_,_], [_,_,_,_,4,5,7,_,_], [_,_,_,1,_,_,_,3,_],
            [_,_,1,_,_,_,_,6,8], [_,_,8,5,_,_,_,1,_], [_,9,_,_,_,_,4,_,_]],
    append(Rows, Cells), Cells ins 1..9, transpose(Rows, Columns),
    findall(T-L, (member(T, [0, 3, 6]), member(L, [0, 3, 6])), Corners),
    maplist(box_of(Rows), Corners, Boxes),
    append([Rows, Columns, Boxes], Groups), maplist(all_distinct, Groups), labeling([ff], Cells).

answer('fib-30', F) :- fib(30, F).
answer(tak, R) :- tak(24, 16, 8, R).
answer('reverse-100000', Ys) :- numlist(1, 30, Xs), reversals(100000, Xs, Ys).
answer(money, Ds) :- money(Ds).
answer('queens-8', Qs) :- queens(8, Qs).
answer('queens-30', Qs) :- once(queens(30, Qs)).
answer(sudoku, Rows) :- sudoku(Rows).

print_answers(Name) :- forall(answer(Name, Answer), writeln(Answer)).
