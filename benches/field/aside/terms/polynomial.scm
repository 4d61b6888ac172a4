; An arithmetic expression in one variable that goes through given points, on unary numbers.

(define (unary n) (if (= n 0) 'z (list 's (unary (- n 1)))))

(define (addo a b out)
  (conde
    ((== a 'z) (== b out))
    ((fresh (n m) (== a `(s ,n)) (== out `(s ,m)) (addo n b m)))))

(define (timeso a b out)
  (conde
    ((== a 'z) (== out 'z))
    ((fresh (n m) (== a `(s ,n)) (timeso n b m) (addo b m out)))))

(define (valueo e x out)
  (conde
    ((== e 'x) (== out x))
    ((== e 'one) (== out '(s z)))
    ((fresh (a b m n) (== e `(plus ,a ,b)) (valueo a x m) (valueo b x n) (addo m n out)))
    ((fresh (a b m n) (== e `(times ,a ,b)) (valueo a x m) (valueo b x n) (timeso m n out)))))

(define (througho e points)
  (if (null? points)
      (== 1 1)
      (fresh () (valueo e (unary (caar points)) (unary (cadar points))) (througho e (cdr points)))))

(define (main) (run 1 (e) (througho e '((0 2) (1 5) (2 10) (3 17)))))
