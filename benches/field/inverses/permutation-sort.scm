; Sorts a list by finding its ordered permutation.

(define (peano n) (if (= n 0) 'z (list 's (peano (- n 1)))))
(define (unpeano n) (if (eq? n 'z) 0 (+ 1 (unpeano (cadr n)))))

(define (leo a b)
  (conde
    ((== a 'z))
    ((fresh (m n) (== a `(s ,m)) (== b `(s ,n)) (leo m n)))))

(define (selecto x xs rest)
  (fresh (y t)
    (== xs (cons y t))
    (conde
      ((== x y) (== rest t))
      ((fresh (q) (== rest (cons y q)) (selecto x t q))))))

(define (permo xs ys)
  (conde
    ((== xs '()) (== ys '()))
    ((fresh (h t rest) (== ys (cons h t)) (selecto h xs rest) (permo rest t)))))

(define (orderedo xs)
  (conde
    ((== xs '()))
    ((fresh (a) (== xs (list a))))
    ((fresh (a b rest) (== xs `(,a ,b . ,rest)) (leo a b) (orderedo (cons b rest))))))

(define (main)
  (map (lambda (ys) (map unpeano ys))
       (run* (ys) (permo (map peano '(4 7 2 5 1 6 3)) ys) (orderedo ys))))
;--> ((1 2 3 4 5 6 7))
