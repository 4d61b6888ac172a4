% The fewest steps across a maze of 440 by 440 cells, by breadth-first search.
:- use_module(library(assoc)).
:- dynamic floor/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- N = 440, Last is N - 1,
    forall((between(0, Last, R), between(0, Last, C), mix(R * N + C + 23, M), M mod 10 >= 3), assertz(floor(R, C))).

neighbour(R-C, R1-C1) :-
    ( R1 is R - 1, C1 = C ; R1 is R + 1, C1 = C ; R1 = R, C1 is C - 1 ; R1 = R, C1 is C + 1 ),
    floor(R1, C1).
visit(Cell, Seen-Next, State) :-
    ( get_assoc(Cell, Seen, _) -> State = Seen-Next ; put_assoc(Cell, Seen, true, Seen1), State = Seen1-[Cell|Next] ).

search(_, _, _, [], 'None') :- !.
search(Goal, Steps, _, Frontier, 'Some'(Steps)) :- memberchk(Goal, Frontier), !.
search(Goal, Steps, Seen, Frontier, Result) :-
    findall(To, (member(From, Frontier), neighbour(From, To)), Cells),
    foldl(visit, Cells, Seen-[], Seen1-Next),
    Steps1 is Steps + 1,
    search(Goal, Steps1, Seen1, Next, Result).

main :- Last is 440 - 1, list_to_assoc([(0-0)-true], Seen), search(Last-Last, 0, Seen, [0-0], Result), write(Result), nl.
%--> Some(898)
