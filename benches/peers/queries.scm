;; The miniKanren query for each row of the tables in benches/workloads/. Load a miniKanren and the other .scm files here, and
;; (measure 'quines-100) prints the answers, then the CPU time and peak memory on standard error, as `relish --stats` does.

(define (answers name)
  (case name
    ((quines-1) (run 1 (q) (yields q q)))
    ((quines-100) (run 100 (q) (yields q q)))
    ((quines-1000) (run 1000 (q) (yields q q)))
    ((twines-15) (run 15 (p q) (=/= p q) (yields p q) (yields q p)))
    ((thrines-2) (run 2 (p q r) (=/= p q) (=/= q r) (=/= r p) (yields p q) (yields q r) (yields r p)))
    ((love-1000) (run 1000 (q) (yields q '(I love you))))
    ((splits-2000) (run* (q) (fresh (x y) (joino x y (iota 2000)))))
    ((reverse-back-30) (run 1 (x) (slow-reverseo x (iota 30))))
    ((unsort-6) (run 720 (xs) (sorto xs (map peano (iota 6)))))
    ((unsort-7) (run 5040 (xs) (sorto xs (map peano (iota 7)))))
    ((typed-terms-10000) (run 10000 (e t) (typeo e '() t)))
    ;; ordered.tsv
    ((power-3-5) (run* (n) (powero (bits 3) (bits 5) n)))
    ((logarithm-243) (run* (q r) (logarithmo (bits 243) (bits 3) q r)))
    ((bases-20) (run* (b r) (logarithmo (bits 20) b (bits 2) r)))
    ((factor-720) (run* (a b) (timeso a b (bits 720))))
    ((factor-1001) (run* (a b) (timeso a b (bits 1001))))
    ((divide-1000) (run* (q r) (divideo (bits 1000) (bits 13) q r)))
    ((divisors-100) (run* (m q) (divideo (bits 100) m q (bits 2))))
    ((scheme-quine) (run 1 (f) (quineo f)))
    ((scheme-quines-5) (run 5 (body) (quineo `(lambda (x) ,body))))
    ((scheme-love-200) (run 200 (q) (evaluateso q '(I love you))))
    ((append-holes-2) (run 1 (a b) (appendso `(if (null? l) ,a (cons ,b (append (cdr l) s))))))
    ((append-holes-3) (run 1 (a b c) (appendso `(if (null? l) s (,a (,b l) (append (,c l) s))))))
    ((append-hole-cdr) (run 1 (h) (appendso `(if (null? l) s (cons (car l) (append ,h s))))))
    ((append-hole-test) (run 1 (h) (appendso `(if ,h s (cons (car l) (append (cdr l) s))))))
    ;; aside.tsv
    ((power-5-3) (run* (n) (powero (bits 5) (bits 3) n)))
    ((exponent-81) (run* (q) (powero (bits 3) q (bits 81))))
    ((logarithm-70) (run* (q r) (logarithmo (bits 70) (bits 4) q r)))
    ((factor-437) (run* (a b) (timeso a b (bits 437))))
    ((root-625) (run* (a) (timeso a a (bits 625))))
    ((dividends-21) (run* (n r) (divideo n (bits 21) (bits 29) r)))
    ((scheme-quines-cons) (run 3 (a b) (quineo `(lambda (x) (cons ,a ,b)))))
    ((append-arguments) (run 1 (a b) (appendso `(if (null? ,a) s (cons (car l) (append (cdr ,b) s))))))
    ((append-splits-100) (run* (x y) (evaluateso (with-append append-body `(append ',x ',y)) (iota 100))))
    (else (error 'answers "no such query" name))))

(define (cpu-milliseconds)
  (let ((now (current-time 'time-process)))
    (+ (* 1e3 (time-second now)) (/ (time-nanosecond now) 1e6))))

;; The largest resident size so far, or #f where the system does not tell it.
(define (peak-mib)
  (and (file-exists? "/proc/self/status")
       (call-with-input-file "/proc/self/status"
         (lambda (status)
           (let next ((line (get-line status)))
             (cond
               ((eof-object? line) #f)
               ((string=? "VmHWM:" (substring line 0 (min 6 (string-length line))))
                (/ (read (open-input-string (substring line 6 (string-length line)))) 1024.0))
               (else (next (get-line status)))))))))

(define (measure name)
  (let ((start (cpu-milliseconds)))
    (for-each (lambda (answer) (write answer) (newline)) (answers name))
    (let* ((spent (- (cpu-milliseconds) start)) (peak (peak-mib)))
      (fprintf (console-error-port) "stats: ~,3f ms CPU~@[, ~,1f MiB peak memory~]\n" spent peak))))
