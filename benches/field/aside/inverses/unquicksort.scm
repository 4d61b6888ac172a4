; How many lists quicksort turns into a given list.

(define (unary n) (if (= n 0) 'z (list 's (unary (- n 1)))))

(define (at-mosto a b)
  (conde
    ((== a 'z))
    ((fresh (m n) (== a `(s ,m)) (== b `(s ,n)) (at-mosto m n)))))

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (partitiono pivot xs low high)
  (conde
    ((== xs '()) (== low '()) (== high '()))
    ((fresh (x rest more)
       (== xs (cons x rest))
       (conde
         ((== low (cons x more)) (at-mosto `(s ,x) pivot) (partitiono pivot rest more high))
         ((== high (cons x more)) (at-mosto pivot x) (partitiono pivot rest low more)))))))

(define (quicksorto xs out)
  (conde
    ((== xs '()) (== out '()))
    ((fresh (pivot rest low high front back)
       (== xs (cons pivot rest))
       (appendo front (cons pivot back) out)
       (quicksorto low front)
       (quicksorto high back)
       (partitiono pivot rest low high)))))

(define (main) (length (run* (xs) (quicksorto xs (map unary (map add1 (iota 7)))))))
;--> 5040
