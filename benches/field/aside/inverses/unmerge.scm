; How many pairs of lists merge into a given list.

(define (unary n) (if (= n 0) 'z (list 's (unary (- n 1)))))

(define (at-mosto a b)
  (conde
    ((== a 'z))
    ((fresh (m n) (== a `(s ,m)) (== b `(s ,n)) (at-mosto m n)))))

(define (mergeo xs ys out)
  (conde
    ((== xs '()) (== ys out))
    ((fresh (x more) (== xs (cons x more)) (== ys '()) (== xs out)))
    ((fresh (x more-xs y more-ys rest)
       (== xs (cons x more-xs))
       (== ys (cons y more-ys))
       (conde
         ((== out (cons x rest)) (mergeo more-xs ys rest) (at-mosto x y))
         ((== out (cons y rest)) (mergeo xs more-ys rest) (at-mosto `(s ,y) x)))))))

(define (main) (length (run* (xs ys) (mergeo xs ys (map unary (map add1 (iota 10)))))))
;--> 1024
