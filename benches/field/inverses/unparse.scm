; How many sums print as the same text without parentheses.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (unparseo t text)
  (conde
    ((== t 'n) (== text '(n)))
    ((fresh (a b left right)
       (== t `(add ,a ,b))
       (appendo left `(+ . ,right) text)
       (unparseo a left)
       (unparseo b right)))))

(define (main) (length (run* (t) (unparseo t '(n + n + n + n + n + n + n + n + n)))))
;--> 1430
