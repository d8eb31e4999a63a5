#include "report/inputs.h"
#include "report/layout.h"

#include <glib/gi18n.h>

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

  return (x > y) - (x < y);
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
    stk_evidence_subject (input->evidence, i)->source = g_strdup (input->name);
}

static double
choose_scale (StkReading *reading, const StkInput *input, StkUnit unit)
{
  const StkProfile *profile = input->evidence->profile;

  if (profile->unit == unit)
    return 1;
  if (profile->interval > 0)
    return profile->interval;
  if (profile->total > 0)
    stk_problems_warn (&reading->problems,
                       _ ("“%s” counts samples without saying how long each took. In the sums "
                          "over all files, one counts as %d ms."),
                       input->name, (int) (STK_ASSUMED_INTERVAL * 1000));
  return STK_ASSUMED_INTERVAL;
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
  StkUnit unit = STK_UNIT_SAMPLES;
  StkEvidence *all;

  for (guint i = 0; i < inputs->len; i++)
    {
      StkInput *input = g_ptr_array_index (inputs, i);

      if (input->evidence != NULL)
        g_ptr_array_add (usable, input);
      if (input->evidence != NULL && input->evidence->profile->unit == STK_UNIT_SECONDS)
        unit = STK_UNIT_SECONDS;
    }

  /* The one large file is not copied. */
  if (usable->len == 1)
    {
      StkInput *only = g_ptr_array_index (usable, 0);

      if (!only->is_report)
        add_source (sources, only, 0, 1);
      return g_steal_pointer (&only->evidence);
    }

  all = stk_evidence_new (unit);
  g_ptr_array_sort (usable, compare_ranks);
  for (guint i = 0; i < usable->len; i++)
    {
      StkInput *input = g_ptr_array_index (usable, i);
      guint32 first_subject = all->subjects->len;
      StkMerge how = STK_MERGE_INIT;

      /* Files have clocks of their own, so each starts at zero. */
      how.time_offset = -input->evidence->profile->start;
      how.weight_scale = choose_scale (reading, input, unit);
      add_source (sources, input, first_subject, how.weight_scale);
      stk_evidence_add_processes (all, input->evidence->profile, &how);
      for (guint32 j = 0; j < input->evidence->subjects->len; j++)
        move_details (stk_evidence_subject (all, first_subject + j),
                      stk_evidence_subject (input->evidence, j));
      g_clear_pointer (&input->evidence, stk_evidence_unref);
    }
  return all;
}
