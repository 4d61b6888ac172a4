; How many pairs of words of bits, the lowest first, a ripple-carry adder turns into a given sum.

(define (full-addero carry x y low high)
  (let ((row (list carry x y low high)))
    (conde
      ((== row '(0 0 0 0 0))) ((== row '(0 0 1 1 0))) ((== row '(0 1 0 1 0))) ((== row '(0 1 1 0 1)))
      ((== row '(1 0 0 1 0))) ((== row '(1 0 1 0 1))) ((== row '(1 1 0 0 1))) ((== row '(1 1 1 1 1))))))

(define (addo carry xs ys total)
  (conde
    ((== xs '()) (== ys '()) (== total (list carry)))
    ((fresh (x y more-xs more-ys low high rest)
       (== total (cons low rest)) (== xs (cons x more-xs)) (== ys (cons y more-ys))
       (full-addero carry x y low high)
       (addo high more-xs more-ys rest)))))

(define (main) (length (run* (xs ys) (addo 0 xs ys '(1 0 1 1 0 1 0 0 1 0 1 1 0)))))
;--> 3374
