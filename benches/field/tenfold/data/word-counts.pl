% The three commonest of the 1,000,000 words of a text, with their counts.
:- dynamic text/1.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
syllable(N, S) :- nth0(N, ["ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru"], S).
spell(N, Word) :- N < 10, !, syllable(N, Word).
spell(N, Word) :- Rest is N // 10, Digit is N mod 10, spell(Rest, Front), syllable(Digit, S), string_concat(Front, S, Word).
setup :-
    findall(Word, (between(1, 1000000, I), mix(I, A), mix(I + 1, B), N is 5000 // (1 + A mod 5000) * (B mod 997) // 100, spell(N, Word)), Words),
    atomic_list_concat(Words, ' ', Text), assertz(text(Text)).

main :- text(Text), split_string(Text, " ", "", Words), msort(Words, Sorted), clumped(Sorted, Counts),
    sort(2, @>=, Counts, [A-I, B-J, C-K|_]), format("[(~q, ~d), (~q, ~d), (~q, ~d)]~n", [A, I, B, J, C, K]).
%--> [("go", 64989), ("la", 64788), ("de", 64778)]
