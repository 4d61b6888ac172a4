; Many well-typed programs that compute the number two, as a generator of tests would ask for them.

(define (typeo e t)
  (conde
    ((== e 'zero) (== t 'nat))
    ((== e 'yes) (== t 'truth))
    ((fresh (a) (== e `(succ ,a)) (== t 'nat) (typeo a 'nat)))
    ((fresh (a) (== e `(pred ,a)) (== t 'nat) (typeo a 'nat)))
    ((fresh (a) (== e `(zero? ,a)) (== t 'truth) (typeo a 'nat)))
    ((fresh (c a b) (== e `(if ,c ,a ,b)) (typeo c 'truth) (typeo a t) (typeo b t)))))

(define (computeo e out)
  (conde
    ((== e 'zero) (== out 'z))
    ((== e 'yes) (== out #t))
    ((fresh (a n) (== e `(succ ,a)) (== out `(s ,n)) (computeo a n)))
    ((fresh (a n) (== e `(pred ,a)) (computeo a n) (conde ((== n 'z) (== out 'z)) ((== n `(s ,out))))))
    ((fresh (a n) (== e `(zero? ,a)) (computeo a n) (conde ((== n 'z) (== out #t)) ((=/= n 'z) (== out #f)))))
    ((fresh (c a b v)
       (== e `(if ,c ,a ,b)) (computeo c v) (conde ((== v #t) (computeo a out)) ((== v #f) (computeo b out)))))))

(define (main) (length (run 1000 (e) (typeo e 'nat) (computeo e '(s (s z))))))
;--> 1000
