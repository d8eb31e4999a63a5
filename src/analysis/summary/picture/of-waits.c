#include "config.h"

#include "analysis/summary/picture/of-waits.h"

#include "analysis/naming.h"
#include "analysis/summary/stack-groups.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define MOST_PLACES 4

StkPicture *
stk_picture_of_chain (const StkFinding *finding)
{
  g_return_val_if_fail (finding != NULL, NULL);

  StkPicture *self = stk_picture_new (STK_PICTURE_CHAIN, _ ("Who Waits for Whom"));
  guint n_links = finding->chain->len > 1 ? finding->chain->len : 0;

  for (guint i = 0; i < n_links; i++)
    {
      const StkChainLink *link = &g_array_index (finding->chain, StkChainLink, i);

      stk_picture_add_row (self, g_strdup (link->who), g_strdup (link->sentence))->at_fault =
          !finding->chain_is_cycle && i + 1 == n_links;
    }
  if (finding->chain_is_cycle)
    self->footnote = g_strdup (_ ("The last waits for the first, so none of them can go on."));
  return self;
}

static gboolean
passes_line (const GArray *frames, const StkFinding *finding)
{
  for (guint i = 0; finding != NULL && finding->file != NULL && i < frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (frames, StkDumpFrame, i);

      if (frame->line == finding->line && g_str_equal (frame->file, finding->file))
        return TRUE;
    }
  return FALSE;
}

/* The innermost of the user's own, else the innermost. */
static const StkDumpFrame *
find_own_frame (const GArray *frames)
{
  for (guint i = 0; i < frames->len; i++)
    if (!stk_dump_frame_is_library (&g_array_index (frames, StkDumpFrame, i)))
      return &g_array_index (frames, StkDumpFrame, i);
  return &g_array_index (frames, StkDumpFrame, 0);
}

/* Peers may stand at the same line as the process that they wait for. */
static gboolean
is_blamed (const StkFinding *finding, guint32 process)
{
  for (guint i = 0; i < finding->processes->len; i++)
    if (g_array_index (finding->processes, guint32, i) == process)
      return TRUE;
  return finding->processes->len == 0;
}

static char *
name_part (const StkCapture *capture, const StkStackGroup *group, const GArray *processes)
{
  g_autofree char *who = stk_name_processes (capture, processes, STK_NAME_OPENING);
  g_autofree char *function = NULL;

  if (group->frames->len == 0)
    return g_strdup (group->title);
  function = stk_text_printable (
      g_array_index (group->frames, StkDumpFrame, group->title_frame).name);
  return g_strdup_printf (C_ ("processes in a function", "%s in %s"), who, function);
}

/* Adds the members of the group that are at fault, or the others. FALSE if there are none. */
static gboolean
add_part (StkPicture *self, const StkCapture *capture, const StkStackGroup *group,
          const StkFinding *finding, gboolean at_fault)
{
  g_autoptr (GArray) processes = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean at_line = passes_line (group->frames, finding);
  const StkStackMember *first = NULL;

  for (guint i = 0; i < group->members->len; i++)
    {
      const StkStackMember *member = &g_array_index (group->members, StkStackMember, i);
      guint32 process = member->process->index;

      if ((at_line && is_blamed (finding, process)) != at_fault)
        continue;
      if (first == NULL || g_array_index (processes, guint32, processes->len - 1) != process)
        g_array_append_val (processes, process);
      first = first != NULL ? first : member;
    }
  if (first != NULL && self->rows->len < MOST_PLACES)
    stk_picture_add_row (self, name_part (capture, group, processes),
                         stk_stack_member_describe (first))
        ->at_fault = at_fault;
  return first != NULL;
}

/* These two return how many rows they had to offer. */
static guint
add_threads (StkPicture *self, const StkStackGroups *dump, const StkFinding *finding,
             gboolean at_fault)
{
  guint count = 0;

  for (guint i = 0; i < dump->groups->len; i++)
    {
      const StkStackGroup *group = g_ptr_array_index (dump->groups, i);

      if (!group->parked || at_fault || i == 0)
        count += add_part (self, dump->capture, group, finding, at_fault);
    }
  return count;
}

static guint
add_tasks (StkPicture *self, const StkStackGroups *dump, const StkFinding *finding,
           gboolean at_fault)
{
  guint count = 0;

  for (guint i = 0; i < dump->tasks->len; i++)
    {
      const StkTaskGroup *group = g_ptr_array_index (dump->tasks, i);
      g_autofree char *frame = NULL;

      if (group->frames->len == 0 || passes_line (group->frames, finding) != at_fault)
        continue;
      count++;
      frame = stk_dump_frame_describe (find_own_frame (group->frames));
      if (self->rows->len < MOST_PLACES)
        stk_picture_add_row (self, g_strdup (group->title), stk_text_printable (frame))->at_fault =
            at_fault;
    }
  return count;
}

StkPicture *
stk_picture_of_places (const StkAnalysis *analysis, const StkFinding *finding)
{
  g_return_val_if_fail (analysis != NULL, NULL);

  StkPicture *self = stk_picture_new (STK_PICTURE_PLACES, _ ("Where Everything Stands"));
  g_autoptr (StkStackGroups) dump = stk_stack_groups_new (analysis->capture);
  guint n_wanted = add_threads (self, dump, finding, TRUE);

  n_wanted += add_tasks (self, dump, finding, TRUE);
  n_wanted += add_threads (self, dump, finding, FALSE);
  n_wanted += add_tasks (self, dump, finding, FALSE);
  stk_picture_note_omitted (self, n_wanted);
  return self;
}
