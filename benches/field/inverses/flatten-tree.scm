; How many binary trees flatten to a given list.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (flatteno t xs)
  (conde
    ((== t 'leaf) (== xs '()))
    ((fresh (l x r left right)
       (== t `(node ,l ,x ,r))
       (appendo left (cons x right) xs)
       (flatteno l left)
       (flatteno r right)))))

(define (main) (length (run* (t) (flatteno t '(1 2 3 4 5 6 7 8)))))
;--> 1430
