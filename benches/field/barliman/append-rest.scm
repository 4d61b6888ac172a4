; The recursive call of append, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (rest)
    (fold-left (lambda (goal n) (fresh () goal (absento n rest))) (== 1 1) (map add1 (iota 6)))
    (evalo `(begin
              (define append (lambda (l s) (if (null? l) s (cons (car l) ,rest))))
              (list (append '() '())
                    (append '(1) '(2))
                    (append '(3 4) '(5 6))))
           '(() (1 2) (3 4 5 6)))))
