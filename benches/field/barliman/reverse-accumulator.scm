; What an accumulating reverse passes on, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (more)
    (fold-left (lambda (goal n) (fresh () goal (absento n more))) (== 1 1) (map add1 (iota 6)))
    (evalo `(begin
              (define onto (lambda (xs acc) (if (null? xs) acc (onto (cdr xs) ,more))))
              (define reverse (lambda (xs) (onto xs '())))
              (list (reverse '(1))
                    (reverse '(2 3))
                    (reverse '(4 5 6))))
           '((1) (3 2) (6 5 4)))))
