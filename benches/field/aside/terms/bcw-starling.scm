; The combinator S from B, C and W, by running a machine for head reduction backwards.

(define (reduceso t stack result)
  (conde
    ((fresh (f x) (== t `(,f . ,x)) (reduceso f (cons x stack) result)))
    ((fresh (f g x rest) (== t 'b) (== stack `(,f ,g ,x . ,rest)) (reduceso f `((,g . ,x) . ,rest) result)))
    ((fresh (f x y rest) (== t 'c) (== stack `(,f ,x ,y . ,rest)) (reduceso f `(,y ,x . ,rest) result)))
    ((fresh (f x rest) (== t 'w) (== stack `(,f ,x . ,rest)) (reduceso f `(,x ,x . ,rest) result)))
    ((== result (cons t stack)))))

(define (main) (run 1 (t) (absento 'f t) (absento 'g t) (absento 'x t) (reduceso t '(f g x) '(f x (g . x)))))
