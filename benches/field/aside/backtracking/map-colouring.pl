% How many ways there are to colour a map of South America with four colours, counted five times.

colour(red). colour(green). colour(blue). colour(yellow).
colouring(Br, Ar, Bo, Pe, Co, Ve, Gy, Sr, Gf, Ec, Cl, Py, Uy) :-
    colour(Br), colour(Ar), Ar \== Br, colour(Bo), Bo \== Br, Bo \== Ar,
    colour(Pe), Pe \== Br, Pe \== Bo, colour(Co), Co \== Br, Co \== Pe,
    colour(Ve), Ve \== Br, Ve \== Co, colour(Gy), Gy \== Br, Gy \== Ve,
    colour(Sr), Sr \== Br, Sr \== Gy, colour(Gf), Gf \== Br, Gf \== Sr,
    colour(Ec), Ec \== Co, Ec \== Pe, colour(Cl), Cl \== Ar, Cl \== Bo, Cl \== Pe,
    colour(Py), Py \== Br, Py \== Ar, Py \== Bo, colour(Uy), Uy \== Br, Uy \== Ar.

main :-
    aggregate_all(count, (between(1, 5, _), colouring(_, _, _, _, _, _, _, _, _, _, _, _, _)), Count), print(Count), nl.
%--> 46080
