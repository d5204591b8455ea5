/* A filter declares its parameters once, in a table. Its procedure's arguments, its GEGL properties
 * and their range checks are made from that. */
#pragma once

#include <glib-object.h>

/* The comments give the type of the field in the filter's settings. */
typedef enum
{
  ACUITY_PARAM_BOOLEAN, /* gboolean */
  ACUITY_PARAM_INT,     /* int */
  ACUITY_PARAM_DOUBLE,  /* double */
  ACUITY_PARAM_CHOICE,  /* int: the index among the choices, as `initial` is */
  ACUITY_PARAM_TEXT,    /* char *, never NULL */
  ACUITY_PARAM_FILE,    /* GFile *, or NULL, which a script gives as an empty name */
  ACUITY_PARAM_LAYER,   /* No field: the core knows no layers. */
} AcuityParamType;

/* XCF files store a choice's index: only append. */
typedef struct
{
  const char *nick, *label;
  gboolean not_live;
} AcuityChoice;

/* A table ends with an empty row. */
typedef struct
{
  const char *name;
  const char *label, *help; /* Untranslated. */
  AcuityParamType type;
  gboolean measures_again; /* The filter's facts depend on it. */
  gboolean multiline;      /* For text. */
  gboolean same_image; /* For a layer: one of another image is not recalled from saved settings. */
  gsize offset;

  double initial, minimum, maximum;
  double slider_minimum, slider_maximum; /* The usual values. */
  const char *unit;                      /* As GEGL names it. */
  const char *initial_text;
  const AcuityChoice *choices;

  /* If not NULL, it counts only while this choice has one of the values in `for_values`, one bit
   * each. With `implies`, there is one such value, and a command line need not name it. */
  const char *for_choice;
  guint for_values;
  gboolean implies;
} AcuityParam;

/* A live filter stores values, never a path or a layer. */
static inline gboolean
acuity_param_is_live (const AcuityParam *param)
{
  return param->type != ACUITY_PARAM_FILE && param->type != ACUITY_PARAM_LAYER;
}

/* What an arrow key changes a number by, and how many decimals it shows. */
static inline double
acuity_param_step (const AcuityParam *param)
{
  double span = param->slider_maximum - param->slider_minimum;

  if (param->type == ACUITY_PARAM_INT || span > 90)
    return 1.0;
  return span > 2 ? 0.1 : 0.01;
}

static inline int
acuity_param_digits (const AcuityParam *param)
{
  if (param->type == ACUITY_PARAM_INT)
    return 0;
  return acuity_param_step (param) < 1.0 ? 3 : 2;
}

/* A slider over a wide range is finer at its small end. */
static inline double
acuity_param_gamma (const AcuityParam *param)
{
  return param->slider_minimum >= 0 && param->slider_maximum > 20 ? 2.0 : 1.0;
}

const AcuityParam *acuity_params_find (const AcuityParam *params, const char *name);
/* Whether `param`, one of `params`, has any effect with these settings. */
gboolean acuity_param_counts (const AcuityParam *params, const AcuityParam *param,
                              gconstpointer settings);

/* Fills `settings` with the defaults. */
void acuity_params_init (const AcuityParam *params, gpointer settings);
/* Fills `settings` from the properties that `object` has. A choice is an enum or its nick. */
void acuity_params_read (const AcuityParam *params, GObject *object, gpointer settings);
void acuity_params_clear (const AcuityParam *params, gpointer settings);

void acuity_param_set (const AcuityParam *param, gpointer settings, const GValue *value);
/* For parameters of a live filter; a choice is given as an enum. */
void acuity_param_get (const AcuityParam *param, gconstpointer settings, GValue *value);
