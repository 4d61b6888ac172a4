; A chain of rewrites by the laws of a commutative ring that proves an equation.

(define (rewriteo rule e out)
  (conde
    ((fresh (sign a b) (== rule 'commute) (== e `(,sign ,a ,b)) (== out `(,sign ,b ,a))))
    ((fresh (sign a b c) (== rule 'associate) (== e `(,sign (,sign ,a ,b) ,c)) (== out `(,sign ,a (,sign ,b ,c)))))
    ((fresh (a b c) (== rule 'distribute) (== e `(* ,a (+ ,b ,c))) (== out `(+ (* ,a ,b) (* ,a ,c)))))
    ((fresh (r sign a b x) (== rule `(left ,r)) (== e `(,sign ,a ,b)) (== out `(,sign ,x ,b)) (rewriteo r a x)))
    ((fresh (r sign a b x) (== rule `(right ,r)) (== e `(,sign ,a ,b)) (== out `(,sign ,a ,x)) (rewriteo r b x)))))

(define (showso rules from to)
  (conde
    ((== rules '()) (== from to))
    ((fresh (r rest next) (== rules (cons r rest)) (rewriteo r from next) (showso rest next to)))))

(define (main) (run 1 (rules) (showso rules '(* (+ a (+ b c)) d) '(+ (* a d) (+ (* d b) (* c d))))))
