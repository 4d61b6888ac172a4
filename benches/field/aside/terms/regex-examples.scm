; A regular expression that accepts some words and rejects others, from a matcher by derivatives.

(define (nullableo r out)
  (conde
    ((== r 'never) (== out #f))
    ((fresh (c) (== r `(letter ,c)) (== out #f)))
    ((fresh (a) (== r `(star ,a)) (== out #t)))
    ((fresh (a b) (== r `(alt ,a ,b)) (conde ((== out #t) (nullableo a #t)) ((nullableo a #f) (nullableo b out)))))
    ((fresh (a b) (== r `(seq ,a ,b)) (conde ((nullableo a #t) (nullableo b out)) ((== out #f) (nullableo a #f)))))))

(define (aftero c r out)
  (conde
    ((== r 'never) (== out 'never))
    ((fresh (d) (== r `(letter ,d)) (conde ((== c d) (== out '(star never))) ((=/= c d) (== out 'never)))))
    ((fresh (a x) (== r `(star ,a)) (== out `(seq ,x ,r)) (aftero c a x)))
    ((fresh (a b x y) (== r `(alt ,a ,b)) (== out `(alt ,x ,y)) (aftero c a x) (aftero c b y)))
    ((fresh (a b x y)
       (== r `(seq ,a ,b))
       (conde
         ((== out `(alt (seq ,x ,b) ,y)) (nullableo a #t) (aftero c a x) (aftero c b y))
         ((== out `(seq ,x ,b)) (nullableo a #f) (aftero c a x)))))))

(define (acceptso r word out)
  (conde
    ((== word '()) (nullableo r out))
    ((fresh (c rest next) (== word (cons c rest)) (aftero c r next) (acceptso next rest out)))))

(define (eacho r words out)
  (if (null? words) (== 1 1) (fresh () (acceptso r (car words) out) (eacho r (cdr words) out))))

(define (main) (run 1 (r) (eacho r '(() (a b) (a b a b)) #t) (eacho r '((a) (b) (b a)) #f)))
