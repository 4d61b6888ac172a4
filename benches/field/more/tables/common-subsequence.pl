% The length of the longest common subsequence of two sequences of 200 letters, by positions.
:- dynamic first/2, second/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(1, 200, I), mix(I + 3000, M), L is M mod 6), assertz(first(I, L))),
    forall((between(1, 200, I), mix(I + 7000, M), L is M mod 6), assertz(second(I, L))).

:- table common/3.
common(I, J, Length) :-
    (   ( I =:= 0 ; J =:= 0 ) -> Length = 0
    ;   I1 is I - 1, J1 is J - 1,
        (   first(I, L), second(J, L) -> common(I1, J1, A), Length is A + 1
        ;   common(I1, J, A), common(I, J1, B), Length is max(A, B)
        )
    ).

main :- common(200, 200, Length), print(Length), nl.
%--> 117
