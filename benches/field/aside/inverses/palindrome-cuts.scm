; How many ways there are to cut a word into palindromes.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (reverseo xs done out)
  (conde
    ((== xs '()) (== done out))
    ((fresh (x rest) (== xs (cons x rest)) (reverseo rest (cons x done) out)))))

(define (cutso pieces text)
  (conde
    ((== pieces '()) (== text '()))
    ((fresh (c more piece others rest)
       (== pieces (cons piece others))
       (== piece (cons c more))
       (appendo piece rest text)
       (reverseo piece '() piece)
       (cutso others rest)))))

(define (main) (length (run* (pieces) (cutso pieces (string->list "abaababaabaababaaba")))))
;--> 1758
