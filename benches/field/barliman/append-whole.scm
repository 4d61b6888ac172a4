; All of append, its parameters too, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (params body)
    (fold-left (lambda (goal n) (fresh () goal (absento n (list params body)))) (== 1 1) (map add1 (iota 6)))
    (evalo `(begin
              (define append (lambda ,params ,body))
              (list (append '() '())
                    (append '(1) '(2))
                    (append '(3 4) '(5 6))))
           '(() (1 2) (3 4 5 6)))))
