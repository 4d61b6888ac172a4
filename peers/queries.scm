;; The miniKanren query for each row of the tables in workloads/. Load a miniKanren and the other .scm files here, and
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
