; The sample that ./run opens: small bright lights at night, which show a kernel's shape.

(define (sample-new)
  (let* ((image (car (gimp-image-new-with-precision 1200 800 RGB PRECISION-FLOAT-LINEAR)))
         (layer (car (gimp-layer-new image "Lights" 1200 800 RGB-IMAGE 100 LAYER-MODE-NORMAL))))
    (gimp-image-insert-layer image layer 0 0)
    (gimp-context-push)
    (gimp-context-set-foreground '(2 3 6))
    (gimp-drawable-fill layer FILL-FOREGROUND)
    (do ((light 0 (+ light 1))) ((= light 70))
      (gimp-context-set-foreground
        (list (+ 120 (modulo (* light 53) 135)) (+ 90 (modulo (* light 29) 140)) (modulo (* light 97) 255)))
      (gimp-image-select-ellipse image CHANNEL-OP-REPLACE
                                 (modulo (* light light 367) 1193) (modulo (* light 491) 787) 6 6)
      (gimp-drawable-edit-fill layer FILL-FOREGROUND))
    (gimp-selection-none image)
    (gimp-context-pop)
    ; Real lights are far brighter than white.
    (gimp-drawable-merge-new-filter layer "gegl:exposure" "" LAYER-MODE-REPLACE 1.0 #:exposure 5.0)
    image))

(define (sample-show)
  (let ((image (sample-new)))
    (gimp-image-clean-all image)
    (gimp-display-new image)))

(define (sample-filter file)
  (let* ((image (sample-new))
         (devices (plug-in-acuity-devices #:run-mode RUN-NONINTERACTIVE))
         (device (if (= (cadr devices) TRUE) "cuda" "cpu")))
    (plug-in-acuity-convolve #:run-mode RUN-NONINTERACTIVE #:image image
                             #:drawables (car (gimp-image-get-layers image))
                             #:shape "polygon" #:radius 40 #:angle 15 #:device device #:output "replace")
    (gimp-image-convert-precision image PRECISION-U8-NON-LINEAR)
    (gimp-file-save RUN-NONINTERACTIVE image file)
    (gimp-image-delete image)
    (for-each display (list (car devices) "\nDevice used: " device "\n"))))
