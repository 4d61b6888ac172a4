% Finds the three best paid in each of 1,000 departments, among 150,000 employees, and sums their numbers.
:- dynamic employee/3.
mix(I, M) :- M is (I * I * 7919 + I * 104729 + 13) mod 1000003.
setup :- forall((between(1, 150000, I), mix(I, A), mix(I + 13, B), Department is A mod 1000, Pay is 20000 + B mod 70000),
                assertz(employee(I, Department, Pay))).

best_paid(Department, Ids) :- findall(Pay-Id, employee(Id, Department, Pay), Staff), sort(1, @>=, Staff, Ranked),
    findall(Id, limit(3, member(_-Id, Ranked)), Ids).

main :- aggregate_all(sum(Id), (between(0, 999, Department), best_paid(Department, Ids), member(Id, Ids)), Sum), print(Sum), nl.
%--> 220051075
