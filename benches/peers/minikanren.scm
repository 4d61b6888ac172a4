;; The search workloads of benches/workloads/ in standard miniKanren, with goals in the best order known for it.
;; queries.scm asks the questions.

(define (unboundo x env)
  (conde
    ((fresh (y v rest) (== env (cons (cons y v) rest)) (=/= y x) (unboundo x rest)))
    ((== env '()))))

(define (boundo x env value)
  (fresh (y v rest)
    (== env (cons (cons y v) rest))
    (conde
      ((== y x) (== v value))
      ((=/= y x) (boundo x rest value)))))

(define (evalo e env value)
  (conde
    ((fresh (v) (== e (list 'quote v)) (unboundo 'quote env) (absento 'closure v) (== v value)))
    ((fresh (args) (== e (cons 'list args)) (unboundo 'list env) (absento 'closure args) (eacho args env value)))
    ((symbolo e) (boundo e env value))
    ((fresh (f a x body outer arg)
       (== e (list f a))
       (evalo f env (list 'closure x body outer))
       (evalo a env arg)
       (evalo body (cons (cons x arg) outer) value)))
    ((fresh (x body)
       (== e (list 'lambda (list x) body))
       (symbolo x)
       (unboundo 'lambda env)
       (== value (list 'closure x body env))))))

(define (eacho es env vs)
  (conde
    ((== es '()) (== vs '()))
    ((fresh (e rest v more) (== es (cons e rest)) (== vs (cons v more)) (evalo e env v) (eacho rest env more)))))

(define (yields e value) (evalo e '() value))

(define (joino xs ys out)
  (conde
    ((== xs '()) (== ys out))
    ((fresh (x rest more) (== xs (cons x rest)) (== out (cons x more)) (joino rest ys more)))))

(define (slow-reverseo xs out)
  (conde
    ((== xs '()) (== out '()))
    ((fresh (x rest front) (== xs (cons x rest)) (joino front (list x) out) (slow-reverseo rest front)))))

(define (at-mosto a b result)
  (conde
    ((== a 'z) (== result #t))
    ((fresh (m) (== a (list m)) (== b 'z) (== result #f)))
    ((fresh (m n) (== a (list m)) (== b (list n)) (at-mosto m n result)))))

(define (inserto x ys out)
  (conde
    ((== ys '()) (== out (list x)))
    ((fresh (y rest)
       (== ys (cons y rest))
       (conde
         ((== out (cons x ys)) (at-mosto x y #t))
         ((fresh (more) (== out (cons y more)) (inserto x rest more) (at-mosto x y #f))))))))

(define (sorto xs out)
  (conde
    ((== xs '()) (== out '()))
    ((fresh (x rest sorted) (== xs (cons x rest)) (inserto x sorted out) (sorto rest sorted)))))

(define (typeo e env type)
  (conde
    ((fresh (x) (== e (list 'var x)) (symbolo x) (boundo x env type)))
    ((fresh (x body from to)
       (== e (list 'lam x body)) (symbolo x) (== type (list 'arrow from to))
       (typeo body (cons (cons x from) env) to)))
    ((fresh (f a from) (== e (list 'app f a)) (typeo f env (list 'arrow from type)) (typeo a env from)))))

(define (peano n) (if (= n 0) 'z (list (peano (- n 1)))))
