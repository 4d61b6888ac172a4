; Both parts of the pair that map builds, from three examples.

(define (main)
  (allow-incomplete-search)
  (run 1 (first rest)
    (fold-left (lambda (goal n) (fresh () goal (absento n (list first rest)))) (== 1 1) (map add1 (iota 9)))
    (evalo `(begin
              (define map (lambda (f xs) (if (null? xs) '() (cons ,first ,rest))))
              (list (map car '((1 2)))
                    (map cdr '((3 4) (5 6)))
                    (map list '(7 8 9))))
           '((1) ((4) (6)) ((7) (8) (9))))))
