;; Times a query in Chez Scheme, and reports on standard error as `relish --stats` does.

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

;; Prints each item of the list that `query` gives, and then its cost.
(define (measure query)
  (let ((start (cpu-milliseconds)))
    (for-each (lambda (answer) (write answer) (newline)) (query))
    (let* ((spent (- (cpu-milliseconds) start)) (peak (peak-mib)))
      (fprintf (console-error-port) "stats: ~,3f ms CPU~@[, ~,1f MiB peak memory~]\n" spent peak))))
