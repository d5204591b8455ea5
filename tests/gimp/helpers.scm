; Loaded before each test's script. `folder` is the test's own.

(define (path name) (string-append folder "/" name))

(define (open name) (car (gimp-file-load RUN-NONINTERACTIVE (path name))))

(define (layers image) (vector->list (car (gimp-image-get-layers image))))

(define (top image) (car (layers image)))

(define (name-of item) (car (gimp-item-get-name item)))

(define (say key value)
  (display "\nsaid ") (display key) (display " ") (display value) (newline))

(define (encoded-grey? image)
  (and (= (car (gimp-image-get-base-type image)) GRAY)
       (memv (car (gimp-image-get-precision image))
             (list PRECISION-U8-NON-LINEAR PRECISION-U16-NON-LINEAR PRECISION-U32-NON-LINEAR
                   PRECISION-HALF-NON-LINEAR PRECISION-FLOAT-NON-LINEAR))))

; The values as they are stored. Without a profile, the exporter encodes linear ones. With it, it
; takes encoded grey to linear light and back, by whichever of babl's approximate curves is quickest
; at that moment: a value of 4 moves by up to 2e-4.
(define (export image name)
  (file-tiff-export #:run-mode RUN-NONINTERACTIVE #:image image #:file (path name)
                    #:include-color-profile (if (encoded-grey? image) FALSE TRUE)
                    #:save-transparent-pixels TRUE #:include-thumbnail FALSE))

; One drawable of an image that has no profile of its own.
(define (export-drawable drawable name)
  (let* ((source (car (gimp-item-get-image drawable)))
         (image (car (gimp-image-new-with-precision
                       (car (gimp-drawable-get-width drawable))
                       (car (gimp-drawable-get-height drawable))
                       (car (gimp-image-get-base-type source))
                       (car (gimp-image-get-precision source)))))
         (layer (car (gimp-layer-new-from-drawable drawable image))))
    (gimp-image-insert-layer image layer 0 0)
    (gimp-layer-set-offsets layer 0 0)
    (export image name)
    (gimp-image-delete image)))

; Adds a file as the top layer.
(define (add-layer image name)
  (let ((layer (car (gimp-file-load-layer RUN-NONINTERACTIVE image (path name)))))
    (gimp-image-insert-layer image layer 0 0)
    layer))

; Says the error that `thunk` ends in, and goes on.
(define (say-error key thunk)
  (let ((usual *error-hook*))
    (say key (call/cc (lambda (leave)
                        (set! *error-hook* (lambda words (leave words)))
                        (thunk)
                        "no error")))
    (set! *error-hook* usual)))

(define (open-passes name)
  (car (plug-in-acuity-open-passes #:run-mode RUN-NONINTERACTIVE #:file (path name))))

(define (layer-named image name) (car (gimp-image-get-layer-by-name image name)))
