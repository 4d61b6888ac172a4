% How many right triangles have whole sides of at most 150, by trying them all.

triangle(Limit, A-B-C) :- between(1, Limit, A), between(A, Limit, B), between(B, Limit, C), A * A + B * B =:= C * C.

main :- aggregate_all(count, triangle(150, _), Count), print(Count), nl.
%--> 89
