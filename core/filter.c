#include "core/filter.h"

const AcuityFilter *
acuity_filter_find (const char *name)
{
  for (const AcuityFilter *const *first = acuity_filters; *first; first++)
    for (const AcuityFilter *filter = *first; filter; filter = filter->second_step)
      if (g_str_equal (filter->name, name))
        return filter;
  return NULL;
}

gpointer
acuity_settings_new (const AcuityFilter *filter, GObject *source)
{
  gpointer settings = g_malloc0 (filter->settings_size);

  if (source)
    acuity_params_read (filter->params, source, settings);
  else
    acuity_params_init (filter->params, settings);
  return settings;
}

gpointer
acuity_settings_copy (const AcuityFilter *filter, gconstpointer settings)
{
  gpointer copy = g_memdup2 (settings, filter->settings_size);

  for (const AcuityParam *param = filter->params; param->name; param++)
    {
      gpointer *field = G_STRUCT_MEMBER_P (copy, param->offset);

      if (param->type == ACUITY_PARAM_TEXT)
        *field = g_strdup (*field);
      else if (param->type == ACUITY_PARAM_FILE && *field)
        g_object_ref (*field);
    }
  return copy;
}

void
acuity_settings_free (const AcuityFilter *filter, gpointer settings)
{
  if (settings)
    acuity_params_clear (filter->params, settings);
  g_free (settings);
}

void
acuity_task_clear (AcuityTask *task)
{
  g_clear_pointer (&task->facts, g_bytes_unref);
  g_clear_pointer (&task->reports, g_ptr_array_unref);
}

void
acuity_task_report (AcuityTask *task, GBytes *report)
{
  if (!task->reports)
    task->reports = g_ptr_array_new_with_free_func ((GDestroyNotify)g_bytes_unref);
  g_ptr_array_add (task->reports, report);
}

/* Layers mostly share a format, whose tables take time to make. */
const AcuityFormat *
acuity_work_format (AcuityWork *work, const Babl *stored, gboolean is_color, AcuitySpace space)
{
  if (!is_color)
    space = acuity_stored_space (stored);
  for (guint i = 0; i < work->formats->len; i++)
    {
      const AcuityFormat *format = work->formats->pdata[i];

      if (format->stored == stored && format->space == space)
        return format;
    }
  g_ptr_array_add (work->formats, acuity_format_new (stored, space));
  return work->formats->pdata[work->formats->len - 1];
}
