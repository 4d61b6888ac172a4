% Differentiates an expression symbolically, many times over.

d(x,n(1)). d(n(_),n(0)).
d(A+B,P+Q) :- d(A,P), d(B,Q).
d(A*B,P*B+A*Q) :- d(A,P), d(B,Q).
d(log(A),P/A) :- d(A,P).
d(A/B,(P*B+n(-1)*(A*Q))/(B*B)) :- d(A,P), d(B,Q).
main :- forall(between(1,300000,_), d(((x+n(1))*x*log(log(x))*x)/(x*x+n(3)),_)), print(done), nl.
%--> done
