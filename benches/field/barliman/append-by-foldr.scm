; The body of append where foldr is at hand, from two examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (body)
    (fold-left (lambda (goal n) (fresh () goal (absento n body))) (== 1 1) (map add1 (iota 6)))
    (evalo `(begin
              (define foldr (lambda (f acc xs) (if (null? xs) acc (f (car xs) (foldr f acc (cdr xs))))))
              (define append (lambda (l s) ,body))
              (list (append '(1) '(2))
                    (append '(3 4) '(5 6))))
           '((1 2) (3 4 5 6)))))
