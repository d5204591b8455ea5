#include "core/params.h"

#include <gio/gio.h>

#define FIELD(type) G_STRUCT_MEMBER (type, settings, param->offset)

const AcuityParam *
acuity_params_find (const AcuityParam *params, const char *name)
{
  while (params->name && !g_str_equal (params->name, name))
    params++;
  g_return_val_if_fail (params->name, NULL);
  return params;
}

gboolean
acuity_param_counts (const AcuityParam *params, const AcuityParam *param, gconstpointer settings)
{
  const guint values = param->for_values;

  if (!param->for_choice)
    return TRUE;
  param = acuity_params_find (params, param->for_choice);
  return (values >> FIELD (int) & 1) != 0;
}

void
acuity_params_init (const AcuityParam *params, gpointer settings)
{
  for (const AcuityParam *param = params; param->name; param++)
    if (param->type == ACUITY_PARAM_DOUBLE)
      FIELD (double) = param->initial;
    else if (param->type == ACUITY_PARAM_TEXT)
      FIELD (char *) = g_strdup (param->initial_text);
    else if (param->type == ACUITY_PARAM_FILE)
      FIELD (GObject *) = NULL;
    else if (param->type != ACUITY_PARAM_LAYER)
      FIELD (int) = (int)param->initial;
}

void
acuity_params_clear (const AcuityParam *params, gpointer settings)
{
  for (const AcuityParam *param = params; param->name; param++)
    if (param->type == ACUITY_PARAM_TEXT)
      g_clear_pointer (&FIELD (char *), g_free);
    else if (param->type == ACUITY_PARAM_FILE)
      g_clear_object (&FIELD (GObject *));
}

static int
choice_index (const AcuityParam *param, const GValue *value)
{
  if (G_VALUE_HOLDS_ENUM (value))
    return g_value_get_enum (value);
  for (int i = 0; param->choices[i].nick; i++)
    if (g_strcmp0 (param->choices[i].nick, g_value_get_string (value)) == 0)
      return i;
  return (int)param->initial;
}

static GFile *
named_file (GFile *file)
{
  g_autofree char *uri = file ? g_file_get_uri (file) : NULL;

  return uri && *uri ? file : NULL;
}

void
acuity_param_set (const AcuityParam *param, gpointer settings, const GValue *value)
{
  switch (param->type)
    {
    case ACUITY_PARAM_BOOLEAN:
      FIELD (gboolean) = g_value_get_boolean (value);
      break;
    case ACUITY_PARAM_INT:
      FIELD (int) = g_value_get_int (value);
      break;
    case ACUITY_PARAM_DOUBLE:
      FIELD (double) = g_value_get_double (value);
      break;
    case ACUITY_PARAM_CHOICE:
      FIELD (int) = choice_index (param, value);
      break;
    case ACUITY_PARAM_TEXT:
      /* GIMP hands an empty string over as NULL. */
      g_set_str (&FIELD (char *), g_value_get_string (value) ? g_value_get_string (value) : "");
      break;
    case ACUITY_PARAM_FILE:
      g_set_object (&FIELD (GFile *), named_file (g_value_get_object (value)));
      break;
    case ACUITY_PARAM_LAYER:
      break;
    }
}

void
acuity_param_get (const AcuityParam *param, gconstpointer settings, GValue *value)
{
  switch (param->type)
    {
    case ACUITY_PARAM_BOOLEAN:
      g_value_set_boolean (value, FIELD (gboolean));
      break;
    case ACUITY_PARAM_INT:
      g_value_set_int (value, FIELD (int));
      break;
    case ACUITY_PARAM_DOUBLE:
      g_value_set_double (value, FIELD (double));
      break;
    case ACUITY_PARAM_CHOICE:
      g_value_set_enum (value, FIELD (int));
      break;
    case ACUITY_PARAM_TEXT:
      g_value_set_string (value, FIELD (char *));
      break;
    default:
      g_return_if_reached ();
    }
}

void
acuity_params_read (const AcuityParam *params, GObject *object, gpointer settings)
{
  acuity_params_init (params, settings);
  for (const AcuityParam *param = params; param->name; param++)
    if (g_object_class_find_property (G_OBJECT_GET_CLASS (object), param->name))
      {
        g_auto (GValue) value = G_VALUE_INIT;

        g_object_get_property (object, param->name, &value);
        acuity_param_set (param, settings, &value);
      }
}
