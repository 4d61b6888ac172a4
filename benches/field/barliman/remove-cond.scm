; The last result of a cond that removes the first copy of an item, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (rest)
    (fold-left (lambda (goal n) (fresh () goal (absento n rest))) (== 1 1) (map add1 (iota 9)))
    (evalo `(begin
              (define remove (lambda (x l) (cond ((null? l) '()) ((equal? (car l) x) (cdr l)) (else (cons (car l) ,rest)))))
              (list (remove 1 '(2))
                    (remove 3 '(4 3 5))
                    (remove 6 '(7 8 6 9))))
           '((2) (4 5) (7 8 9)))))
