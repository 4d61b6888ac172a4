% Counts the invoices, of 150,000, that have no payment and whose customer is not exempt.
:- dynamic invoice/2, payment/2, exempt/1.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(1, 150000, I), mix(I, M), C is M mod 8000), assertz(invoice(I, C))),
    forall((between(1, 150000, P), mix(P + 5, M), I is 1 + M mod 150000), assertz(payment(P, I))),
    forall((between(0, 7999, C), mix(C, M), M mod 5 =:= 0), assertz(exempt(C))).

overdue(I) :- invoice(I, C), \+ payment(_, I), \+ exempt(C).

main :- aggregate_all(count, overdue(_), Count), print(Count), nl.
%--> 49075
