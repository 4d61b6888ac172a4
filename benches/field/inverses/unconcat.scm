; How many lists of non-empty pieces join up to a given list.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (pieceso pieces xs)
  (conde
    ((== pieces '()) (== xs '()))
    ((fresh (x piece others rest)
       (== pieces `((,x . ,piece) . ,others))
       (appendo (cons x piece) rest xs)
       (pieceso others rest)))))

(define (main) (length (run* (pieces) (pieceso pieces (map add1 (iota 14))))))
;--> 8192
