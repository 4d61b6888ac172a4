% Sorts the different words among 80,000 into classes of anagrams, and gives their number and the size of the largest.
:- dynamic word/1.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
letter(I, K, L) :- mix(7 * I + K, Seed), mix(Seed, M), J is M mod 12, nth0(J, [a, e, i, o, d, l, m, n, p, r, s, t], L).
setup :- forall(between(1, 80000, I),
    ( Size is 4 + I mod 3, findall(L, (between(1, Size, K), letter(I, K, L)), Ls), string_chars(W, Ls), assertz(word(W)) )).

signature(Word, Key) :- string_chars(Word, Letters), msort(Letters, Key).

main :- findall(W, word(W), All), sort(All, Words), map_list_to_pairs(signature, Words, Pairs), keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups), pairs_values(Groups, Classes), maplist(length, Classes, Sizes),
    length(Sizes, Count), max_list(Sizes, Largest), format("(~d, ~d)~n", [Count, Largest]).
%--> (14624, 24)
