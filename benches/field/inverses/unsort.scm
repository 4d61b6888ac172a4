; How many lists insertion sort turns into a given list.

(define (peano n) (if (= n 0) 'z (list 's (peano (- n 1)))))

(define (leo a b)
  (conde
    ((== a 'z))
    ((fresh (m n) (== a `(s ,m)) (== b `(s ,n)) (leo m n)))))

(define (inserto x xs out)
  (conde
    ((== xs '()) (== out (list x)))
    ((fresh (y rest) (== xs (cons y rest)) (== out (cons x xs)) (leo x y)))
    ((fresh (y rest more) (== xs (cons y rest)) (== out (cons y more)) (inserto x rest more) (leo `(s ,y) x)))))

(define (sorto xs out)
  (conde
    ((== xs '()) (== out '()))
    ((fresh (x rest sorted) (== xs (cons x rest)) (inserto x sorted out) (sorto rest sorted)))))

(define (main) (length (run* (xs) (sorto xs (map peano '(1 2 3 4 5 6 7))))))
;--> 5040
