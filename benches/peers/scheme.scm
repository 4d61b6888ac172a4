;; prelude/std/scheme.rel and benches/workloads/synthesis.rel in standard miniKanren: the same arms and goals, in the same order.
;; The forms that come after `or` there are left out, as no workload needs them.

(define (closure params body env) (list 'procedure params body env))

(define (primitive name) (list 'procedure name))

(define initial-env
  (cons (cons* 'list 'value (closure 'items 'items '()))
        (map (lambda (name) (cons* name 'value (primitive name)))
             '(cdr car null? cons pair? equal? not symbol? number?))))

(define (not-boundo name env)
  (conde
    ((== env '()))
    ((fresh (other binding rest) (== env (cons (cons other binding) rest)) (=/= other name) (not-boundo name rest)))))

(define (bound-too name env value)
  (fresh (other binding rest)
    (== env (cons (cons other binding) rest))
    (conde
      ((== other name)
       (conde
         ((== binding (cons 'value value)))
         ((fresh (params body) (== binding (list 'recursive params body)) (== value (closure params body env))))))
      ((=/= other name) (bound-too name rest value)))))

(define (symbolso names)
  (conde
    ((== names '()))
    ((fresh (name rest) (== names (cons name rest)) (symbolo name) (symbolso rest)))))

(define (paramso params) (conde ((symbolo params)) ((symbolso params))))

(define (extendso env names vs extended)
  (conde
    ((== names '()) (== vs '()) (== env extended))
    ((fresh (name more-names value more-vs)
       (== names (cons name more-names)) (== vs (cons value more-vs)) (symbolo name)
       (extendso (cons (cons* name 'value value) env) more-names more-vs extended)))))

(define (kindo value kind)
  (conde
    ((== kind 'symbol?) (symbolo value))
    ((== kind 'number?) (numbero value))
    ((== kind 'null?) (== value '()))
    ((fresh (first rest) (== kind 'pair?) (== value (cons first rest)) (=/= first 'procedure)))
    ((== kind 'boolean?) (conde ((== value #f)) ((== value #t))))
    ((fresh (rest) (== kind 'procedure?) (== value (cons 'procedure rest))))))

(define (says-equalo a b answer) (conde ((== a b) (== answer #t)) ((=/= a b) (== answer #f))))

(define (evaluates-ino e env value)
  (conde
    ((== e (list 'quote value)) (absento 'procedure value) (not-boundo 'quote env))
    ((numbero e) (== e value))
    ((symbolo e) (bound-too e env value))
    ((fresh (params body)
       (== e (list 'lambda params body)) (== value (closure params body env))
       (paramso params) (not-boundo 'lambda env)))
    ((fresh (f args name vs)
       (== e (cons f args)) (evaluates-ino f env (primitive name))
       (primitive-giveso name vs value) (evaluates-eacho args env vs)))
    ((fresh (f args name body outer vs)
       (== e (cons f args)) (symbolo name) (evaluates-ino f env (closure name body outer))
       (evaluates-ino body (cons (cons* name 'value vs) outer) value) (evaluates-eacho args env vs)))
    ((fresh (f args names body outer vs inner)
       (== e (cons f args)) (evaluates-ino f env (closure names body outer))
       (evaluates-eacho args env vs) (extendso outer names vs inner) (evaluates-ino body inner value)))
    ((fresh (name params body rest)
       (== e `(letrec ((,name (lambda ,params ,body))) ,rest)) (symbolo name) (paramso params)
       (not-boundo 'letrec env) (not-boundo 'lambda (cons (list name 'recursive params body) env))
       (evaluates-ino rest (cons (list name 'recursive params body) env) value)))
    ((conde ((== e #t)) ((== e #f))) (== e value))
    ((fresh (test yes no decided)
       (== e (list 'if test yes no)) (not-boundo 'if env) (evaluates-ino test env decided)
       (conde
         ((=/= decided #f) (evaluates-ino yes env value))
         ((== decided #f) (evaluates-ino no env value)))))
    ((fresh (keyword rest)
       (== e (cons keyword rest))
       (conde
         ((== keyword 'and) (evaluates-ando rest env value))
         ((== keyword 'or) (evaluates-oro rest env value)))
       (not-boundo keyword env)))))

(define (evaluates-eacho es env vs)
  (conde
    ((== es '()) (== vs '()))
    ((fresh (e rest value more)
       (== es (cons e rest)) (== vs (cons value more)) (evaluates-ino e env value) (evaluates-eacho rest env more)))))

(define (evaluates-ando es env value)
  (conde
    ((== es '()) (== value #t))
    ((fresh (e) (== es (list e)) (evaluates-ino e env value)))
    ((fresh (e rest next more first)
       (== es (cons e rest)) (== rest (cons next more))
       (conde
         ((== value #f) (evaluates-ino e env #f))
         ((=/= first #f) (evaluates-ino e env first) (evaluates-ando rest env value)))))))

(define (evaluates-oro es env value)
  (conde
    ((== es '()) (== value #f))
    ((fresh (e) (== es (list e)) (evaluates-ino e env value)))
    ((fresh (e rest next more)
       (== es (cons e rest)) (== rest (cons next more))
       (conde
         ((=/= value #f) (evaluates-ino e env value))
         ((evaluates-ino e env #f) (evaluates-oro rest env value)))))))

(define (primitive-giveso name args value)
  (conde
    ((fresh (first rest) (== name 'cons) (== args (list first rest)) (== value (cons first rest))))
    ((fresh (rest) (== name 'car) (== args (list (cons value rest))) (=/= value 'procedure)))
    ((fresh (first) (== name 'cdr) (== args (list (cons first value))) (=/= first 'procedure)))
    ((fresh (v) (== name 'null?) (== args (list v)) (says-equalo v '() value)))
    ((fresh (v) (== name 'not) (== args (list v)) (says-equalo v #f value)))
    ((fresh (a b) (== name 'equal?) (== args (list a b)) (says-equalo a b value)))
    ((fresh (v kind)
       (conde ((== name 'symbol?)) ((== name 'number?)) ((== name 'pair?)))
       (== args (list v)) (says-equalo kind name value) (kindo v kind)))))

(define (evaluateso e value) (evaluates-ino e initial-env value))

(define (with-append body call) `(letrec ((append (lambda (l s) ,body))) ,call))

(define append-body '(if (null? l) s (cons (car l) (append (cdr l) s))))

(define (appendso body)
  (fresh ()
    (absento 1 body) (absento 2 body) (absento 3 body) (absento 4 body) (absento 5 body) (absento 6 body)
    (evaluateso (with-append body '(list (append '() '()) (append '(1) '(2)) (append '(3 4) '(5 6))))
                '(() (1 2) (3 4 5 6)))))

(define (quineo f) (evaluateso `(,f ',f) `(,f ',f)))
