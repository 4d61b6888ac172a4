% How many ways there are to pay an amount with coins.

pay(0, _, []) :- !.
pay(Amount, [Coin|Smaller], [Coin|Paid]) :- Coin =< Amount, Left is Amount - Coin, pay(Left, [Coin|Smaller], Paid).
pay(Amount, [_|Smaller], Paid) :- pay(Amount, Smaller, Paid).

main :- aggregate_all(count, pay(150, [100, 50, 20, 10, 5, 2, 1], _), Count), print(Count), nl.
%--> 21873
