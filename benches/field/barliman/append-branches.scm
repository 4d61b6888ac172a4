; Both branches of append, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (base step)
    (fold-left (lambda (goal n) (fresh () goal (absento n (list base step)))) (== 1 1) (map add1 (iota 6)))
    (evalo `(begin
              (define append (lambda (l s) (if (null? l) ,base ,step)))
              (list (append '() '())
                    (append '(1) '(2))
                    (append '(3 4) '(5 6))))
           '(() (1 2) (3 4 5 6)))))
