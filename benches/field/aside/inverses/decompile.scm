; The expression that compiles to given code for a stack machine.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (binaryo a b instruction code)
  (fresh (operands left right)
    (appendo operands (list instruction) code) (appendo left right operands) (compileo b right) (compileo a left)))

(define (compileo e code)
  (conde
    ((fresh (n) (== e `(num ,n)) (== code `((push ,n)))))
    ((fresh (a front) (== e `(neg ,a)) (appendo front '(negate) code) (compileo a front)))
    ((fresh (a b) (== e `(sum ,a ,b)) (binaryo a b 'add code)))
    ((fresh (a b) (== e `(product ,a ,b)) (binaryo a b 'multiply code)))))

(define (sample depth)
  (if (= depth 0) '(num 1) `(sum (product (num ,depth) ,(sample (- depth 1))) (neg (num ,depth)))))

(define (code depth)
  (if (= depth 0) '((push 1)) `((push ,depth) ,@(code (- depth 1)) multiply (push ,depth) negate add)))

(define (main) (equal? (run* (e) (compileo e (code 4))) (list (sample 4))))
;--> #t
