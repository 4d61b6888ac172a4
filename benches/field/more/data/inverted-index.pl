% Indexes 3,000 documents of 30 words, and counts the hits of 500 searches for two words.
:- use_module(library(assoc)).
:- use_module(library(ordsets)).
:- dynamic document/2.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
word(N, Word) :- string_concat("w", N, Word).
setup :- forall(between(1, 3000, D),
    (   findall(W, (between(1, 30, K), mix(30 * D + K, M), N is M mod (1 + 100 * K), word(N, W)), Words),
        atomic_list_concat(Words, ' ', Text), assertz(document(D, Text)) )).

index(Index) :- findall(W-D, (document(D, Text), split_string(Text, " ", "", Words), member(W, Words)), Pairs),
    sort(Pairs, Sorted), group_pairs_by_key(Sorted, Groups), list_to_assoc(Groups, Index).
postings(Index, N, Ds) :- word(N, W), ( get_assoc(W, Index, Found) -> Ds = Found ; Ds = [] ).
hits(Index, Q, Count) :- Other is 500 + Q, postings(Index, Q, A), postings(Index, Other, B),
    ord_intersection(A, B, Both), length(Both, Count).

main :- index(Index), aggregate_all(sum(Count), (between(1, 500, Q), hits(Index, Q, Count)), Sum), print(Sum), nl.
%--> 546
