#include "base/order.h"
#include "formats/limits.h"
#include "model/align-qualnames.h"
#include "model/info-json.h"
#include "store/inputs.h"
#include "store/layout.h"

#include <glib/gi18n.h>
#include <math.h>

#define SAME_RATE 0.01

static guint
get_first_rank (const StkInput *input)
{
  const StkCapture *capture = input->capture;

  if (input->is_report || capture->processes->len == 0)
    return G_MAXUINT;
  return stk_capture_process (capture, 0)->info->rank;
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  guint x = get_first_rank (*(StkInput **) a), y = get_first_rank (*(StkInput **) b);

  return stk_compare_numbers (x, y);
}

static void
add_source (GArray *sources, const StkInput *input, guint32 first_process, double scale)
{
  const StkProfile *profile = input->capture->profile;
  StkReportSource source = {
    .name = g_strdup (input->name),
    .format = input->is_report ? STK_REPORT_FORMAT : profile->format,
    .first_process = first_process,
    .n_processes = input->capture->processes->len,
    .unit = profile->unit,
    .scale = scale,
    .interval = profile->interval,
  };

  g_set_object (&source.file, input->file);
  g_array_append_val (sources, source);
  for (guint32 i = 0; i < source.n_processes; i++)
    {
      StkRecordedProcess *process = stk_capture_process (input->capture, i);

      process->source = g_strdup (input->name);
      process->interval = profile->unit == STK_UNIT_SAMPLES ? scale : profile->interval;
    }
}

/* Samples add up only if they stand for the same time. */
static StkUnit
choose_unit (const GPtrArray *inputs)
{
  double interval = 0;

  for (guint i = 0; i < inputs->len; i++)
    {
      const StkProfile *profile = ((const StkInput *) inputs->pdata[i])->capture->profile;

      if (interval == 0)
        interval = profile->interval;
      if (profile->unit == STK_UNIT_SECONDS
          || (profile->interval > 0 && fabs (profile->interval / interval - 1) > SAME_RATE))
        return STK_UNIT_SECONDS;
    }
  return STK_UNIT_SAMPLES;
}

static double
choose_scale (const StkProfile *profile, StkUnit unit, guint *n_assumed)
{
  if (profile->unit == unit)
    return 1;
  *n_assumed += profile->interval <= 0 && profile->total > 0;
  return profile->interval > 0 ? profile->interval : STK_ASSUMED_INTERVAL;
}

static void
note_assumed_interval (StkOpenContext *context, guint n_files)
{
  if (n_files > 0)
    stk_problems_warn (
        &context->problems,
        ngettext (
            "%u file counts samples and not time. In sums over all files, a sample counts as %d ms.",
            "%u files count samples and not time. In sums over all files, a sample counts as %d ms.",
            n_files),
        n_files, (int) (STK_ASSUMED_INTERVAL * 1000));
}

/* Swaps everything about the processes but their samples. */
static void
move_details (StkRecordedProcess *to, StkRecordedProcess *from)
{
  StkRecordedProcess blank = *to;

  *to = *from;
  *from = blank;
  from->threads = to->threads;
  to->index = blank.index;
  to->threads = blank.threads;
  to->total = blank.total;
}

static gboolean
drops_order (StkOpenContext *context, const GPtrArray *inputs)
{
  guint64 n_spans = 0;

  for (guint i = 0; i < inputs->len; i++)
    if (!((const StkInput *) inputs->pdata[i])->is_report)
      n_spans += ((const StkInput *) inputs->pdata[i])->capture->profile->n_spans;
  if (STK_COST_SPAN * n_spans <= STK_MAX_MEMORY / 2)
    return FALSE;
  stk_problems_warn (&context->problems, "%s",
                     _ ("There are too many events for a timeline. All figures are complete."));
  return TRUE;
}

/* The files of one job share most names and stacks, so only their sum tells what they take. */
static gboolean
has_room (StkOpenContext *context, const StkCapture *all, const StkInput *input)
{
  const StkProfile *profile = input->capture->profile;
  g_autofree char *limit = NULL;

  if (input->is_report
      || stk_limits_count_memory (all->profile) + stk_limits_count_memory (profile)
                 - STK_COST_SPAN * profile->n_spans
             <= STK_MAX_MEMORY)
    return TRUE;
  limit = g_format_size (STK_MAX_MEMORY);
  stk_problems_leave_out (&context->problems,
                          _ ("“%s” was left out: with the other files, it does not fit in the "
                             "limit of %s of memory. Open fewer files at a time."),
                          input->name, limit);
  return FALSE;
}

StkCapture *
stk_inputs_combine (StkOpenContext *context, GPtrArray *inputs, GArray *sources)
{
  g_return_val_if_fail (context != NULL && inputs != NULL, NULL);

  g_autoptr (GPtrArray) usable = g_ptr_array_new ();
  StkUnit unit;
  guint n_assumed = 0;
  gboolean only_dumps = TRUE, drop_order;
  StkCapture *all;

  for (guint i = 0; i < inputs->len; i++)
    {
      StkInput *input = g_ptr_array_index (inputs, i);

      if (input->capture != NULL)
        g_ptr_array_add (usable, input);
    }

  /* The one large file is not copied. */
  if (usable->len == 1)
    {
      StkInput *only = g_ptr_array_index (usable, 0);

      if (!only->is_report)
        add_source (sources, only, 0, 1);
      return g_steal_pointer (&only->capture);
    }

  unit = choose_unit (usable);
  drop_order = drops_order (context, usable);
  all = stk_capture_new (unit);
  g_ptr_array_sort (usable, compare_ranks);
  for (guint i = 0; i < usable->len; i++)
    {
      StkInput *input = g_ptr_array_index (usable, i);
      guint32 first_process = all->processes->len;
      StkMerge how = STK_MERGE_INIT;

      if (!has_room (context, all, input))
        {
          g_clear_pointer (&input->capture, stk_capture_unref);
          continue;
        }
      how.drop_order = drop_order && !input->is_report;
      /* Files have clocks of their own, so each starts at zero. */
      how.time_offset = -input->capture->profile->start;
      how.weight_scale = choose_scale (input->capture->profile, unit, &n_assumed);
      only_dumps &= stk_profile_is_dump (input->capture->profile);
      add_source (sources, input, first_process, how.weight_scale);
      stk_capture_add_processes_of (all, input->capture->profile, &how);
      for (guint32 j = 0; j < input->capture->processes->len; j++)
        move_details (stk_capture_process (all, first_process + j),
                      stk_capture_process (input->capture, j));
      g_clear_pointer (&input->capture, stk_capture_unref);
    }
  if (only_dumps && all->profile->format == NULL)
    all->profile->format = STK_ANY_DUMP_FORMAT;
  note_assumed_interval (context, n_assumed);
  stk_capture_align_qualnames (all);
  return all;
}
