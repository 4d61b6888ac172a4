; How many pairs of unary numbers multiply to a given one.

(define (unary n) (if (= n 0) 'z (list 's (unary (- n 1)))))

(define (addo a b out)
  (conde
    ((== a 'z) (== b out))
    ((fresh (n m) (== a `(s ,n)) (== out `(s ,m)) (addo n b m)))))

(define (timeso a b out)
  (conde
    ((== a 'z) (== out 'z))
    ((fresh (n rest) (== a `(s ,n)) (addo b rest out) (timeso n b rest)))))

(define (main) (length (run* (a b) (timeso `(s ,a) `(s ,b) (unary 240)))))
;--> 20
