% Groups 1,000,000 orders by customer, and gives the three customers with most orders, and what they spent.
:- dynamic order/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(1, 1000000, I), mix(I, A), mix(I + 7, B), Customer is A mod 50000, Price is 1 + B mod 200),
                assertz(order(I, Customer, Price))).

summary(Customer-Prices, row(Customer, N, Spent)) :- length(Prices, N), sum_list(Prices, Spent).

main :- findall(Customer-Price, order(_, Customer, Price), Pairs), keysort(Pairs, Sorted), group_pairs_by_key(Sorted, Groups),
    maplist(summary, Groups, Rows), sort(2, @>=, Rows, [row(A, B, C), row(D, E, F), row(G, H, I)|_]),
    format("[(~d, ~d, ~d), (~d, ~d, ~d), (~d, ~d, ~d)]~n", [A, B, C, D, E, F, G, H, I]).
%--> [(217, 36, 3319), (6925, 36, 3813), (29733, 36, 3295)]
