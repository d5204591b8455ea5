#include "core/error.h"
#include "plugin/gegl/operations.h"

#define FLAGS (G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT)

/* The class may be made more than once, and its enums last for the process. */
static GType
choice_type (const AcuityParam *param, const char *prefix)
{
  g_autofree char *name = g_strconcat ("Acuity-", prefix, "-", param->name, NULL);
  GArray *values;

  if (g_type_from_name (name))
    return g_type_from_name (name);
  values = g_array_new (TRUE, TRUE, sizeof (GEnumValue));
  for (int i = 0; param->choices[i].nick; i++)
    if (!param->choices[i].not_live)
      g_array_append_val (values,
                          ((GEnumValue){ i, _ (param->choices[i].label), param->choices[i].nick }));
  return g_enum_register_static (name, (gpointer)g_array_free (values, FALSE));
}

static GParamSpec *
number_spec (const AcuityParam *param, const char *label, const char *help)
{
  double gamma = acuity_param_gamma (param);
  GParamSpec *spec;

  if (param->type == ACUITY_PARAM_INT)
    return gegl_param_spec_int (param->name, label, help, (int)param->minimum, (int)param->maximum,
                                (int)param->initial, (int)param->slider_minimum,
                                (int)param->slider_maximum, gamma, FLAGS);
  spec = gegl_param_spec_double (param->name, label, help, param->minimum, param->maximum,
                                 param->initial, param->slider_minimum, param->slider_maximum,
                                 gamma, FLAGS);
  gegl_param_spec_double_set_digits (GEGL_PARAM_SPEC_DOUBLE (spec), acuity_param_digits (param));
  gegl_param_spec_double_set_steps (GEGL_PARAM_SPEC_DOUBLE (spec), acuity_param_step (param),
                                    10 * acuity_param_step (param));
  if (param->unit)
    gegl_param_spec_set_property_key (spec, "unit", param->unit);
  if (g_strcmp0 (param->unit, "degree") == 0)
    gegl_param_spec_set_property_key (spec, "direction", "cw");
  return spec;
}

static GParamSpec *
param_spec (const AcuityParam *param, const char *prefix)
{
  /* GIMP's own dialog has its own mnemonics. */
  g_auto (GStrv) pieces = g_strsplit (_ (param->label), "_", -1);
  g_autofree char *label = g_strjoinv ("", pieces);
  const char *help = _ (param->help);
  GParamSpec *spec;

  switch (param->type)
    {
    case ACUITY_PARAM_BOOLEAN:
      return g_param_spec_boolean (param->name, label, help, param->initial != 0, FLAGS);
    case ACUITY_PARAM_CHOICE:
      /* Scripts can name the values of this kind of enum, and of no other. */
      return gegl_param_spec_enum (param->name, label, help, choice_type (param, prefix),
                                   (int)param->initial, FLAGS);
    case ACUITY_PARAM_TEXT:
      spec = g_param_spec_string (param->name, label, help, param->initial_text, FLAGS);
      if (param->multiline)
        {
          gegl_param_spec_set_property_key (spec, "multiline", "true");
          /* GIMP would leave the label behind when it hides the editor. */
          gegl_param_spec_set_property_key (spec, "label", "''");
        }
      return spec;
    default:
      return number_spec (param, label, help);
    }
}

/* GIMP's dialog shows a property only while its rule holds: "shape {box, disc}". */
static void
add_rule (GParamSpec *spec, const AcuityParam *choice, guint values)
{
  g_autoptr (GString) rule = g_string_new (choice->name);
  const char *before = " {";

  for (int i = 0; choice->choices[i].nick; i++)
    if (values & 1U << i)
      {
        g_string_append_printf (rule, "%s%s", before, choice->choices[i].nick);
        before = ", ";
      }
  gegl_param_spec_set_property_key (spec, "visible", g_string_append_c (rule, '}')->str);
}

void
acuity_live_install_properties (GObjectClass *class, const AcuityFilter *filter)
{
  GParamSpec *spec;

  for (const AcuityParam *param = filter->params; param->name; param++)
    if (acuity_param_is_live (param))
      {
        spec = param_spec (param, filter->name);
        if (param->for_choice)
          add_rule (spec, acuity_params_find (filter->params, param->for_choice),
                    param->for_values);
        g_object_class_install_property (class, ACUITY_PROP_FIRST_PARAM + (param - filter->params),
                                         spec);
      }
  spec = g_param_spec_string ("error", _ ("Error"), _ ("What is wrong with the settings"), "",
                              FLAGS);
  gegl_param_spec_set_property_key (spec, "error", "true");
  gegl_param_spec_set_property_key (spec, "visible", "has-error");
  g_object_class_install_property (class, ACUITY_PROP_ERROR, spec);

  /* Without a rule, GIMP 3.0 opens its dialog with an empty error box; rules cannot read text. */
  spec = g_param_spec_boolean ("has-error", _ ("Has an error"), _ ("Whether the error is shown"),
                               FALSE, FLAGS);
  gegl_param_spec_set_property_key (spec, "visible", "0");
  g_object_class_install_property (class, ACUITY_PROP_HAS_ERROR, spec);
}
