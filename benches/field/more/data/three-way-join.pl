% Joins 200,000 orders to their customers and products, and counts the different pairs of a city and a maker among the large ones.
:- dynamic order/4, customer/2, product/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(0, 9999, C), mix(C + 11, M), City is M mod 200), assertz(customer(C, City))),
    forall((between(0, 1999, P), mix(P + 17, M), Maker is M mod 150, Price is 1 + M mod 97), assertz(product(P, Maker, Price))),
    forall((between(1, 200000, I), mix(I, A), mix(I + 3, B), C is A mod 10000, P is B mod 2000, Units is 1 + I mod 9),
           assertz(order(I, C, P, Units))).

supplies(Maker, City) :- order(_, C, P, Units), product(P, Maker, Price), Units * Price > 200, customer(C, City).

main :- findall(Maker-City, supplies(Maker, City), Pairs), sort(Pairs, Different), length(Different, Count), print(Count), nl.
%--> 27895
