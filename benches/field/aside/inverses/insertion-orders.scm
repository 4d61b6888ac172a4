; How many orders of insertion build a given search tree.

(define (unary n) (if (= n 0) 'z (list 's (unary (- n 1)))))

(define (at-mosto a b)
  (conde
    ((== a 'z))
    ((fresh (m n) (== a `(s ,m)) (== b `(s ,n)) (at-mosto m n)))))

(define (inserto x t out)
  (conde
    ((== t 'tip) (== out `(fork tip ,x tip)))
    ((fresh (l y r grown)
       (== t `(fork ,l ,y ,r))
       (conde
         ((== out `(fork ,grown ,y ,r)) (inserto x l grown) (at-mosto `(s ,x) y))
         ((== out `(fork ,l ,y ,grown)) (inserto x r grown) (at-mosto y x)))))))

(define (buildo keys t)
  (conde
    ((== keys '()) (== t 'tip))
    ((fresh (x rest smaller) (== keys (cons x rest)) (inserto x smaller t) (buildo rest smaller)))))

(define tree
  (fold-right (lambda (x t) (car (run 1 (out) (inserto (unary x) t out)))) 'tip '(1 3 5 7 9 2 8 4 6)))

(define (main) (length (run* (keys) (buildo keys tree))))
;--> 896
