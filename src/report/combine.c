#include "base/order.h"
#include "profile/qualnames.h"
#include "report/inputs.h"
#include "report/layout.h"

#include <glib/gi18n.h>
#include <math.h>

#define SAME_RATE 0.01

static guint
get_first_rank (const StkInput *input)
{
  const StkEvidence *evidence = input->evidence;

  if (input->is_report || evidence->subjects->len == 0)
    return G_MAXUINT;
  return stk_evidence_subject (evidence, 0)->facts->rank;
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  guint x = get_first_rank (*(StkInput **) a), y = get_first_rank (*(StkInput **) b);

  return stk_compare_numbers (x, y);
}

static void
add_source (GArray *sources, const StkInput *input, guint32 first_subject, double scale)
{
  const StkProfile *profile = input->evidence->profile;
  StkReportSource source = {
    .name = g_strdup (input->name),
    .format = input->is_report ? STK_REPORT_FORMAT : profile->format,
    .first_subject = first_subject,
    .n_subjects = input->evidence->subjects->len,
    .unit = profile->unit,
    .scale = scale,
    .interval = profile->interval,
  };

  g_set_object (&source.file, input->file);
  g_array_append_val (sources, source);
  for (guint32 i = 0; i < source.n_subjects; i++)
    {
      StkSubject *subject = stk_evidence_subject (input->evidence, i);

      subject->source = g_strdup (input->name);
      subject->interval = profile->unit == STK_UNIT_SAMPLES ? scale : profile->interval;
    }
}

/* Samples add up only if they stand for the same time. */
static StkUnit
choose_unit (const GPtrArray *inputs)
{
  double interval = 0;

  for (guint i = 0; i < inputs->len; i++)
    {
      const StkProfile *profile = ((const StkInput *) inputs->pdata[i])->evidence->profile;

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
note_assumed_interval (StkReading *reading, guint n_files)
{
  if (n_files > 0)
    stk_problems_warn (
        &reading->problems,
        ngettext (
            "%u file counts samples and not time. In sums over all files, a sample counts as %d ms.",
            "%u files count samples and not time. In sums over all files, a sample counts as %d ms.",
            n_files),
        n_files, (int) (STK_ASSUMED_INTERVAL * 1000));
}

/* Swaps everything about the subjects but their samples. */
static void
move_details (StkSubject *to, StkSubject *from)
{
  StkSubject blank = *to;

  *to = *from;
  *from = blank;
  from->threads = to->threads;
  to->index = blank.index;
  to->threads = blank.threads;
  to->total = blank.total;
}

StkEvidence *
stk_inputs_combine (StkReading *reading, GPtrArray *inputs, GArray *sources)
{
  g_autoptr (GPtrArray) usable = g_ptr_array_new ();
  StkUnit unit;
  guint n_assumed = 0;
  StkEvidence *all;

  for (guint i = 0; i < inputs->len; i++)
    {
      StkInput *input = g_ptr_array_index (inputs, i);

      if (input->evidence != NULL)
        g_ptr_array_add (usable, input);
    }

  /* The one large file is not copied. */
  if (usable->len == 1)
    {
      StkInput *only = g_ptr_array_index (usable, 0);

      if (!only->is_report)
        add_source (sources, only, 0, 1);
      return g_steal_pointer (&only->evidence);
    }

  unit = choose_unit (usable);
  all = stk_evidence_new (unit);
  g_ptr_array_sort (usable, compare_ranks);
  for (guint i = 0; i < usable->len; i++)
    {
      StkInput *input = g_ptr_array_index (usable, i);
      guint32 first_subject = all->subjects->len;
      StkMerge how = STK_MERGE_INIT;

      /* Files have clocks of their own, so each starts at zero. */
      how.time_offset = -input->evidence->profile->start;
      how.weight_scale = choose_scale (input->evidence->profile, unit, &n_assumed);
      add_source (sources, input, first_subject, how.weight_scale);
      stk_evidence_add_processes (all, input->evidence->profile, &how);
      for (guint32 j = 0; j < input->evidence->subjects->len; j++)
        move_details (stk_evidence_subject (all, first_subject + j),
                      stk_evidence_subject (input->evidence, j));
      g_clear_pointer (&input->evidence, stk_evidence_unref);
    }
  note_assumed_interval (reading, n_assumed);
  stk_evidence_align_qualnames (all);
  return all;
}
