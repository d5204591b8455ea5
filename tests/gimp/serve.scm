; Keeps GIMP running until its standard input ends. Each form there gives the code of one script.

(define (run-apart code)
  (let* ((usual *error-hook*)
         (problem (call/cc (lambda (leave)
                             (set! *error-hook* (lambda words (leave words)))
                             ; A process of its own, as GIMP gives a batch command.
                             (plug-in-script-fu-eval #:run-mode RUN-NONINTERACTIVE #:script code)
                             #f))))
    (set! *error-hook* usual)
    problem))

(define (serve code)
  (gimp-context-push)
  (let ((problem (run-apart code)))
    (gimp-context-pop)
    (for-each gimp-image-delete (vector->list (car (gimp-get-images))))
    (when problem (display problem))
    (display (if problem "\nserved 70\n" "\nserved 0\n"))))

(define requests (open-input-file "/dev/stdin"))

(let next ((form (read requests)))
  (unless (eof-object? form)
    (serve (eval form))
    (next (read requests))))
