; The tree that has a given preorder and a given inorder.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (same-lengtho xs ys)
  (conde
    ((== xs '()) (== ys '()))
    ((fresh (x y a b) (== xs (cons x a)) (== ys (cons y b)) (same-lengtho a b)))))

(define (traversalso t pre in)
  (conde
    ((== t 'tip) (== pre '()) (== in '()))
    ((fresh (l x r below pre-l pre-r in-l in-r)
       (== t `(fork ,l ,x ,r))
       (== pre (cons x below))
       (appendo in-l (cons x in-r) in)
       (same-lengtho in-l pre-l)
       (appendo pre-l pre-r below)
       (traversalso l pre-l in-l)
       (traversalso r pre-r in-r)))))

(define (grow lo hi)
  (if (> lo hi) 'tip (let ((x (quotient (+ lo lo hi) 3))) `(fork ,(grow lo (- x 1)) ,x ,(grow (+ x 1) hi)))))

(define (preorder t) (if (eq? t 'tip) '() `(,(caddr t) ,@(preorder (cadr t)) ,@(preorder (cadddr t)))))

(define tree (grow 1 400))

(define (main) (equal? (run* (t) (traversalso t (preorder tree) (map add1 (iota 400)))) (list tree)))
;--> #t
