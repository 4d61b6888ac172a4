; A term that distributes a product over a sum, from a type checker with de Bruijn indices.

(define (ato index context t)
  (fresh (first rest)
    (== context (cons first rest))
    (conde
      ((== index 'z) (== first t))
      ((fresh (n) (== index `(s ,n)) (ato n rest t))))))

(define (typedo context e t)
  (conde
    ((fresh (n) (== e `(var ,n)) (ato n context t)))
    ((fresh (body a b) (== e `(lam ,body)) (== t `(fun ,a ,b)) (typedo (cons a context) body b)))
    ((fresh (x y a b) (== e `(pair ,x ,y)) (== t `(both ,a ,b)) (typedo context x a) (typedo context y b)))
    ((fresh (x a b) (== e `(left ,x)) (== t `(sum ,a ,b)) (typedo context x a)))
    ((fresh (x a b) (== e `(right ,x)) (== t `(sum ,a ,b)) (typedo context x b)))
    ((fresh (x l r a b)
       (== e `(case ,x ,l ,r))
       (typedo context x `(sum ,a ,b)) (typedo (cons a context) l t) (typedo (cons b context) r t)))
    ((fresh (f x a) (== e `(app ,f ,x)) (typedo context f `(fun ,a ,t)) (typedo context x a)))))

(define (main) (run 1 (e) (typedo '() e '(fun a (fun (sum b c) (sum (both a b) (both a c)))))))
