% Splits a text of 80,000 lines into fields, and sums the sales less the refunds.
:- dynamic text/1.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
line(I, Line) :- mix(I, M), ( M mod 7 =:= 0 -> Kind = refund ; Kind = sale ), Units is 1 + M mod 12, Price is 50 + M mod 4000,
    atomic_list_concat([I, Kind, Units, Price], ',', Line).
setup :- findall(Line, (between(1, 80000, I), line(I, Line)), Lines), atomic_list_concat(Lines, '\n', Text), assertz(text(Text)).

amount(Line, Amount) :- split_string(Line, ",", "", [_, Kind, U, P]), number_string(Units, U), number_string(Price, P),
    ( Kind == "refund" -> Amount is -Units * Price ; Amount is Units * Price ).

main :- text(Text), split_string(Text, "\n", "", Lines), maplist(amount, Lines, Amounts), sum_list(Amounts, Sum), print(Sum), nl.
%--> 756218186
