;; prelude/std/binary.rel in standard miniKanren: the same arms and goals, in the same order.

(define (bits n) (if (= n 0) '() (cons (remainder n 2) (bits (quotient n 2)))))

(define (positiveo n) (fresh (x xs) (== n (cons x xs))))

(define (above-oneo n) (fresh (x y rest) (== n (cons* x y rest))))

(define (full-addero carry x y low high)
  (conde
    ((== carry 0) (== x 0) (== y 0) (== low 0) (== high 0))
    ((== carry 1) (== x 0) (== y 0) (== low 1) (== high 0))
    ((== carry 0) (== x 1) (== y 0) (== low 1) (== high 0))
    ((== carry 1) (== x 1) (== y 0) (== low 0) (== high 1))
    ((== carry 0) (== x 0) (== y 1) (== low 1) (== high 0))
    ((== carry 1) (== x 0) (== y 1) (== low 0) (== high 1))
    ((== carry 0) (== x 1) (== y 1) (== low 0) (== high 1))
    ((== carry 1) (== x 1) (== y 1) (== low 1) (== high 1))))

(define (plus-carryo carry a b total)
  (conde
    ((== carry 0) (== b '()) (== a total))
    ((== carry 0) (== a '()) (== b total) (positiveo b))
    ((== carry 1) (== b '()) (plus-carryo 0 a '(1) total))
    ((== carry 1) (== a '()) (positiveo b) (plus-carryo 0 '(1) b total))
    ((== a '(1)) (== b '(1)) (fresh (low high) (== total (list low high)) (full-addero carry 1 1 low high)))
    ((== a '(1)) (plus-wideo carry a b total))
    ((== b '(1)) (above-oneo a) (above-oneo total) (plus-carryo carry '(1) a total))
    ((above-oneo a) (plus-wideo carry a b total))))

(define (plus-wideo carry a b total)
  (fresh (x xs y ys z zs next)
    (== a (cons x xs)) (== b (cons y ys)) (positiveo ys) (== total (cons z zs)) (positiveo zs)
    (full-addero carry x y z next) (plus-carryo next xs ys zs)))

(define (pluso a b total) (plus-carryo 0 a b total))

(define (minuso a b difference) (pluso b difference a))

(define (fits-producto part product a b)
  (conde
    ((== part '()) (positiveo product))
    ((fresh (x parts y products z rest)
       (== part (cons x parts)) (== product (cons y products))
       (conde
         ((== a '()) (== b (cons z rest)) (fits-producto parts products rest '()))
         ((== a (cons z rest)) (fits-producto parts products rest b)))))))

(define (timeso a b product)
  (conde
    ((== a '()) (== product '()))
    ((positiveo a) (== b '()) (== product '()))
    ((== a '(1)) (positiveo b) (== b product))
    ((above-oneo a) (== b '(1)) (== a product))
    ((fresh (xs zs)
       (== a (cons 0 xs)) (positiveo xs) (== product (cons 0 zs)) (positiveo zs) (above-oneo b) (timeso xs b zs)))
    ((fresh (xs ys) (== a (cons 1 xs)) (positiveo xs) (== b (cons 0 ys)) (positiveo ys) (timeso b a product)))
    ((fresh (xs ys part)
       (== a (cons 1 xs)) (positiveo xs) (== b (cons 1 ys)) (positiveo ys)
       (fits-producto part product a b) (timeso xs b part) (pluso (cons 0 part) b product)))))

(define (same-widtho a b)
  (conde
    ((== a '()) (== b '()))
    ((== a '(1)) (== b '(1)))
    ((fresh (x xs y ys) (== a (cons x xs)) (positiveo xs) (== b (cons y ys)) (positiveo ys) (same-widtho xs ys)))))

(define (narrowero a b)
  (conde
    ((== a '()) (positiveo b))
    ((== a '(1)) (above-oneo b))
    ((fresh (x xs y ys) (== a (cons x xs)) (positiveo xs) (== b (cons y ys)) (positiveo ys) (narrowero xs ys)))))

(define (lesso a b) (conde ((narrowero a b)) ((fresh (gap) (same-widtho a b) (positiveo gap) (pluso a gap b)))))

(define (less-or-equalo a b) (conde ((== a b)) ((lesso a b))))

(define (split-bitso n ruler low high)
  (conde
    ((== n '()) (== high '()) (== low '()))
    ((fresh (rest) (== n (cons 0 rest)) (positiveo rest) (== ruler '()) (== high rest) (== low '())))
    ((fresh (rest) (== n (cons 1 rest)) (== ruler '()) (== high rest) (== low '(1))))
    ((fresh (rest mark marks)
       (== n (cons 0 rest)) (positiveo rest) (== ruler (cons mark marks)) (== low '())
       (split-bitso rest marks '() high)))
    ((fresh (rest mark marks)
       (== n (cons 1 rest)) (== ruler (cons mark marks)) (== low '(1)) (split-bitso rest marks '() high)))
    ((fresh (bit rest mark marks lows)
       (== n (cons bit rest)) (== ruler (cons mark marks)) (== low (cons bit lows)) (positiveo lows)
       (split-bitso rest marks lows high)))))

(define (divideo n divisor q r)
  (conde
    ((== r n) (== q '()) (lesso n divisor))
    ((== q '(1)) (same-widtho n divisor) (pluso r divisor n) (lesso r divisor))
    ((fresh (n-low n-high q-low q-high part)
       (narrowero divisor n) (lesso r divisor) (positiveo q)
       (split-bitso n r n-low n-high) (split-bitso q r q-low q-high)
       (conde
         ((== n-high '()) (== q-high '()) (minuso n-low r part) (timeso q-low divisor part))
         ((fresh (covered excess r-high)
            (positiveo n-high) (timeso q-low divisor part) (pluso part r covered) (minuso covered n-low excess)
            (split-bitso excess r '() r-high) (divideo n-high divisor q-high r-high))))))))

(define (double-rulero ruler doubled) (joino ruler (cons 1 ruler) doubled))

(define (highest-bito n ruler exponent)
  (conde
    ((== n '(1)) (== exponent '()))
    ((above-oneo n) (== exponent '(1)) (fresh (low) (split-bitso n ruler low '(1))))
    ((fresh (half doubled)
       (== exponent (cons 0 half)) (positiveo half) (narrowero ruler n)
       (double-rulero ruler doubled) (highest-bito n doubled half)))
    ((fresh (half low high doubled)
       (== exponent (cons 1 half)) (positiveo half) (positiveo high) (split-bitso n ruler low high)
       (double-rulero ruler doubled) (highest-bito high doubled half)))))

(define (times-itselfo base count n)
  (conde
    ((positiveo base) (== count '()) (== n '(1)))
    ((== count '(1)) (== base n))
    ((fresh (fewer part)
       (above-oneo count) (pluso fewer '(1) count) (times-itselfo base fewer part) (timeso part base n)))))

(define (wide-logarithmo n base exponent r)
  (fresh (base-top base-width next limit n-top n-width above least low most spread extra factor reached beyond r1 r2)
    (highest-bito base '() base-top) (pluso base-top '(1) base-width) (narrowero exponent n)
    (pluso exponent '(1) next) (timeso base-width next limit) (lesso n-top limit)
    (highest-bito n '() n-top) (pluso n-top '(1) n-width)
    (divideo n-width base-width above r1) (pluso least '(1) above)
    (conde ((same-widtho least exponent)) ((narrowero least exponent)))
    (times-itselfo base least low)
    (divideo n-width base-top most r2) (pluso least spread most)
    (pluso least extra exponent) (less-or-equalo extra spread)
    (times-itselfo base extra factor) (timeso low factor reached) (timeso base reached beyond)
    (pluso reached r n) (lesso n beyond)))

(define (logarithmo n base exponent r)
  (conde
    ((== n '(1)) (conde ((== base '())) ((== base '(1)))) (== exponent '()) (== r '()))
    ((== exponent '()) (lesso n base) (pluso r '(1) n))
    ((== exponent '(1)) (above-oneo base) (same-widtho n base) (pluso r base n))
    ((== base '(1)) (positiveo exponent) (pluso r '(1) n))
    ((== base '()) (positiveo exponent) (== r n))
    ((fresh (x y ruler high)
       (== base '(0 1)) (== n (cons* x y ruler)) (positiveo ruler)
       (highest-bito n '() exponent) (split-bitso n ruler r high)))
    ((conde ((== base '(1 1))) ((fresh (x y z rest) (== base (cons* x y z rest)))))
     (narrowero base n) (wide-logarithmo n base exponent r))))

(define (powero base exponent n) (logarithmo n base exponent '()))
