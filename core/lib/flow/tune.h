#include <stdlib.h>
extern int tune_epoch __attribute__((weak));
#define T(name, v) ({ static float t_; static int e_ = -1; int n_ = &tune_epoch ? tune_epoch : 0; if (e_ != n_) { t_ = getenv (#name) ? atof (getenv (#name)) : (v); e_ = n_; } t_; })
