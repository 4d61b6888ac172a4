; The clause of a match that doubles each item of a list, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (rest)
    (fold-left (lambda (goal n) (fresh () goal (absento n rest))) (== 1 1) (map add1 (iota 6)))
    (evalo `(begin
              (define stutter (lambda (l) (match l ('() '()) (,'`(,a . ,d) (cons a ,rest)))))
              (list (stutter '(1))
                    (stutter '(2 3))
                    (stutter '(4 5 6))))
           '((1 1) (2 2 3 3) (4 4 5 5 6 6)))))
