; A proof in the intuitionistic sequent calculus that a disjunction of negations refutes a conjunction.

(define (membero x xs)
  (fresh (y rest) (== xs (cons y rest)) (conde ((== x y)) ((=/= x y) (membero x rest)))))

(define (selecto xs x others)
  (fresh (y rest)
    (== xs (cons y rest))
    (conde
      ((== x y) (== others rest))
      ((fresh (more) (== others (cons y more)) (selecto rest x more))))))

(define (deriveso left goal proof)
  (conde
    ((== proof 'axiom) (membero goal left))
    ((fresh (a b p) (== goal `(imp ,a ,b)) (== proof `(impr ,p)) (deriveso (cons a left) b p)))
    ((fresh (a b p q) (== goal `(and ,a ,b)) (== proof `(andr ,p ,q)) (deriveso left a p) (deriveso left b q)))
    ((fresh (a b p) (== goal `(or ,a ,b)) (== proof `(orr ,p)) (conde ((deriveso left a p)) ((deriveso left b p)))))
    ((fresh (a b rest p) (== proof `(andl ,p)) (selecto left `(and ,a ,b) rest) (deriveso `(,a ,b . ,rest) goal p)))
    ((fresh (a b rest p q)
       (== proof `(orl ,p ,q)) (selecto left `(or ,a ,b) rest)
       (deriveso (cons a rest) goal p) (deriveso (cons b rest) goal q)))
    ((fresh (a b rest p q)
       (== proof `(impl ,p ,q)) (selecto left `(imp ,a ,b) rest)
       (deriveso left a p) (deriveso (cons b rest) goal q)))))

(define (main)
  (run 1 (proof)
    (deriveso '()
              '(imp (or (imp p f) (or (imp q f) (or (imp r f) (imp s f)))) (imp (and (and p q) (and r s)) f))
              proof)))
