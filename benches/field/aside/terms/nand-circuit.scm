; A formula of NAND gates with a given truth table.

(define (nando a b out)
  (let ((row (list a b out)))
    (conde ((== row '(0 0 1))) ((== row '(0 1 1))) ((== row '(1 0 1))) ((== row '(1 1 0))))))

(define (outputso circuit x y z out)
  (conde
    ((== circuit 'x) (== out x))
    ((== circuit 'y) (== out y))
    ((== circuit 'z) (== out z))
    ((fresh (l r a b) (== circuit `(nand ,l ,r)) (nando a b out) (outputso l x y z a) (outputso r x y z b)))))

(define (fitso circuit rows)
  (if (null? rows) (== 1 1) (fresh () (apply outputso circuit (car rows)) (fitso circuit (cdr rows)))))

(define table '((0 0 0 0) (0 0 1 1) (0 1 0 0) (0 1 1 1) (1 0 0 0) (1 0 1 0) (1 1 0 1) (1 1 1 1)))

(define (main) (run 1 (circuit) (fitso circuit table)))
