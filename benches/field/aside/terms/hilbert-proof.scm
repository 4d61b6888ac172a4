; Fifty proofs in a Hilbert system that implication is transitive.

(define (proveso proof formula)
  (conde
    ((== proof 'weaken) (fresh (a b) (== formula `(imp ,a (imp ,b ,a)))))
    ((== proof 'share) (fresh (a b c) (== formula `(imp (imp ,a (imp ,b ,c)) (imp (imp ,a ,b) (imp ,a ,c))))))
    ((fresh (major minor a)
       (== proof `(detach ,major ,minor)) (proveso major `(imp ,a ,formula)) (proveso minor a)))))

(define (main) (length (run 50 (proof) (proveso proof '(imp (imp q r) (imp (imp p q) (imp p r)))))))
;--> 50
