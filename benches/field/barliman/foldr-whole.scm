; The whole body of foldr, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (body)
    (fold-left (lambda (goal n) (fresh () goal (absento n body))) (== 1 1) (map add1 (iota 7)))
    (evalo `(begin
              (define foldr (lambda (f acc xs) ,body))
              (list (foldr 1 2 '())
                    (foldr cons 3 '(4))
                    (foldr list 5 '(6 7))))
           '(2 (4 . 3) (6 (7 5))))))
