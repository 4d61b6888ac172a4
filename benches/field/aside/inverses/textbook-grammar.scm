; How many ways a sentence parses, by a left-recursive grammar that joins its parts last.

(define (appendo xs ys zs)
  (conde
    ((== xs '()) (== ys zs))
    ((fresh (x rest more) (== xs (cons x rest)) (== zs (cons x more)) (appendo rest ys more)))))

(define (nouno words)
  (conde ((== words '(she))) ((== words '(stars))) ((== words '(hills))) ((== words '(lenses)))))

(define (noun-phraseo words)
  (conde
    ((nouno words))
    ((fresh (w a b) (appendo (cons w a) b words) (placeo b) (noun-phraseo (cons w a))))))

(define (placeo words)
  (fresh (p rest) (== words (cons p rest)) (conde ((== p 'on)) ((== p 'with))) (noun-phraseo rest)))

(define (verb-phraseo words)
  (conde
    ((fresh (object) (== words (cons 'sees object)) (noun-phraseo object)))
    ((fresh (a b) (appendo a b words) (placeo b) (verb-phraseo a)))))

(define (sentenceo words) (fresh (a b) (appendo a b words) (noun-phraseo a) (verb-phraseo b)))

(define words (apply append '(she sees stars) (make-list 3 '(on hills with lenses))))

(define (main) (length (run* (q) (sentenceo words))))
;--> 429
