; How many lists of runs expand to a given text.

(define (copieso n c rest text)
  (fresh (more)
    (== text (cons c more))
    (conde
      ((== n 'one) (== more rest))
      ((fresh (m) (== n `(more ,m)) (copieso m c rest more))))))

(define (expando runs text)
  (conde
    ((== runs '()) (== text '()))
    ((fresh (n c others rest) (== runs `((,n . ,c) . ,others)) (copieso n c rest text) (expando others rest)))))

(define (main) (length (run* (runs) (expando runs (string->list "aaaabbbbbaaccccd")))))
;--> 2048
