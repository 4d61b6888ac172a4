; The length of the list whose naive reverse is a given list.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (reverseo xs out)
  (conde
    ((== xs '()) (== out '()))
    ((fresh (x rest front) (== xs (cons x rest)) (appendo front (list x) out) (reverseo rest front)))))

(define (main) (map length (run* (xs) (reverseo xs (map add1 (iota 200))))))
;--> (200)
