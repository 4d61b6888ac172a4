; A program for a stack machine that rearranges the top of the stack.

(define (performo word stack out)
  (fresh (a b c rest)
    (conde
      ((== word 'join) (== stack `(,a ,b . ,rest)) (== out `((joined ,a ,b) . ,rest)))
      ((== word 'swap) (== stack `(,a ,b . ,rest)) (== out `(,b ,a . ,rest)))
      ((== word 'rot) (== stack `(,a ,b ,c . ,rest)) (== out `(,c ,a ,b . ,rest)))
      ((== word 'over) (== stack `(,a ,b . ,rest)) (== out `(,b ,a ,b . ,rest)))
      ((== word 'drop) (== stack `(,a . ,rest)) (== out rest))
      ((== word 'dup) (== stack `(,a . ,rest)) (== out `(,a ,a . ,rest))))))

(define (executeo program stack out)
  (conde
    ((== program '()) (== out stack))
    ((fresh (word rest next) (== program (cons word rest)) (performo word stack next) (executeo rest next out)))))

(define (main) (run 1 (program) (executeo program '(1 2 3) '((joined 1 (joined 3 1)) 2))))
