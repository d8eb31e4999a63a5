#include "config.h"

#include "formats/readers/scope-run.h"

#include "formats/input/calls.h"
#include "formats/input/frames.h"
#include "formats/limits.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>

/* Calls nest within one thread of a rank, or within one asyncio task of that. */
typedef struct
{
  gint64 rank, thread, task;
  StkCalls *calls;
  GArray *sums; /* Sum */
} Lane;

typedef struct
{
  guint32 frame;
  gint64 count, total, exclusive;
} Sum;

struct StkScopeRun
{
  StkReader *reader;
  GTree *lanes;
  GHashTable *frames; /* by region name: ranks may differ in what they know of its source */
  GHashTable *files;  /* by region name, from line timings */
};

static int
compare_lanes (gconstpointer data_a, gconstpointer data_b, gpointer unused)
{
  const Lane *a = data_a, *b = data_b;

  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  if (a->thread != b->thread)
    return a->thread < b->thread ? -1 : 1;
  return (a->task > b->task) - (a->task < b->task);
}

static void
free_lane (gpointer data)
{
  Lane *lane = data;

  stk_calls_free (lane->calls);
  g_array_unref (lane->sums);
  g_free (lane);
}

StkScopeRun *
stk_scope_run_new (StkReader *reader)
{
  StkScopeRun *self = g_new0 (StkScopeRun, 1);

  self->reader = reader;
  self->lanes = g_tree_new_full (compare_lanes, NULL, free_lane, NULL);
  self->frames = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
stk_scope_run_free (StkScopeRun *self)
{
  g_tree_unref (self->lanes);
  g_hash_table_unref (self->frames);
  g_hash_table_unref (self->files);
  g_free (self);
}

static Lane *
find_lane (StkScopeRun *self, gint64 rank, gint64 thread, gint64 task)
{
  Lane key = { rank, MAX (thread, 0), MAX (task, -1) };
  Lane *lane = g_tree_lookup (self->lanes, &key);

  if (lane == NULL)
    {
      lane = g_memdup2 (&key, sizeof key);
      stk_reader_reserve (self->reader, STK_COST_THREAD);
      lane->calls = stk_calls_new (self->reader);
      lane->sums = g_array_new (FALSE, FALSE, sizeof (Sum));
      g_tree_insert (self->lanes, lane, lane);
    }
  return lane;
}

static guint32
find_frame (StkScopeRun *self, const StkScopeRegion *region)
{
  StkProfile *profile = self->reader->profile;
  const char *file = region->file;
  gpointer frame;

  if (!g_hash_table_lookup_extended (self->frames, region->name, NULL, &frame))
    {
      if (file == NULL || *file == '\0')
        file = g_hash_table_lookup (self->files, region->name);
      frame = GUINT_TO_POINTER (stk_profile_add_frame (
          profile, stk_profile_add_function (profile, region->name, file, FALSE),
          stk_frames_line (region->line)));
      g_hash_table_insert (self->frames, g_strdup (region->name), frame);
    }
  return GPOINTER_TO_UINT (frame);
}

void
stk_scope_run_add_region (StkScopeRun *self, const StkScopeRegion *region)
{
  guint32 frame;

  if (region->name == NULL || region->rank < 0 || region->rank > G_MAXINT)
    {
      stk_reader_skip (self->reader, _ ("A region lacks its name or rank."));
      return;
    }

  frame = find_frame (self, region);
  for (gsize i = 0; i < region->n_calls && stk_reader_check_memory (self->reader); i++)
    {
      Lane *lane = find_lane (self, region->rank, region->threads ? region->threads[i] : 0,
                              region->tasks ? region->tasks[i] : -1);

      stk_calls_add (lane->calls, frame, region->starts[i], region->ends[i]);
    }

  if (region->n_calls == 0 && region->count > 0 && stk_reader_reserve (self->reader, STK_COST_CALL))
    {
      Sum sum = { frame, region->count, MAX (region->total, 0),
                  region->exclusive >= 0 ? region->exclusive : MAX (region->total, 0) };

      g_array_append_val (find_lane (self, region->rank, 0, -1)->sums, sum);
    }
}

void
stk_scope_run_add_lines (StkScopeRun *self, const StkScopeLines *lines)
{
  StkProfile *profile = self->reader->profile;
  guint32 function;

  if (lines->file == NULL || lines->lines->len != lines->hits->len
      || lines->lines->len != lines->times->len)
    {
      stk_reader_skip (self->reader, _ ("The line timings of a function are incomplete."));
      return;
    }

  if (lines->region != NULL)
    g_hash_table_insert (self->files, g_strdup (lines->region), g_strdup (lines->file));
  function = stk_profile_add_function (profile, lines->function, lines->file, FALSE);
  for (guint i = 0; i < lines->lines->len; i++)
    {
      StkStatedLine line = {
        .function = function,
        .line = stk_frames_line (g_array_index (lines->lines, gint64, i)),
        .calls = MAX (g_array_index (lines->hits, gint64, i), 0),
        .total = g_array_index (lines->times, double, i) * lines->unit,
      };

      if (line.total >= 0 && line.total < 1e18 && stk_reader_reserve (self->reader, STK_COST_EVENT))
        g_array_append_val (profile->stated_lines, line);
    }
}

static guint32
add_thread (StkProfile *profile, const Lane *lane)
{
  guint32 count = profile->processes->len;
  g_autofree char *name = NULL;

  if (count == 0 || stk_profile_process (profile, count - 1)->rank != lane->rank)
    {
      g_autofree char *label = g_strdup_printf ("Rank %d", (int) lane->rank);

      stk_profile_add_process (profile, NULL, -1, lane->rank, label);
    }

  if (lane->task >= 0)
    name = g_strdup_printf ("Thread %" G_GINT64_FORMAT ", task %" G_GINT64_FORMAT, lane->thread,
                            lane->task);
  else if (lane->thread > 0)
    name = g_strdup_printf ("Thread %" G_GINT64_FORMAT, lane->thread);
  return stk_profile_add_thread (profile, profile->processes->len - 1, -1, name);
}

/* Sums say nothing of nesting, so each region stands alone with its own time. */
static void
add_sums (StkProfile *profile, guint32 thread, const GArray *sums)
{
  for (guint i = 0; i < sums->len; i++)
    {
      Sum sum = g_array_index (sums, Sum, i);
      StkStatedCall row = {
        .caller = STK_NONE,
        .callee = stk_profile_frame (profile, sum.frame).function,
        .calls = sum.count,
        .self = sum.exclusive / 1e9,
        .total = sum.total / 1e9,
        .thread = thread,
      };

      g_array_append_val (profile->stated, row);
      stk_profile_add_weight (profile, thread, stk_profile_add_node (profile, STK_ROOT, sum.frame),
                              row.self, MIN (sum.count, G_MAXUINT32));
      profile->caveats |= STK_CAVEAT_ESTIMATED_STACKS;
    }
}

void
stk_scope_run_finish (StkScopeRun *self)
{
  StkProfile *profile = self->reader->profile;
  StkNesting nesting = { .origin = G_MAXINT64, .per_unit = 1e9, .counted = TRUE };
  GTreeNode *first = g_tree_node_first (self->lanes);

  for (GTreeNode *node = first; node != NULL; node = g_tree_node_next (node))
    {
      const Lane *lane = g_tree_node_key (node);

      nesting.origin = MIN (nesting.origin, stk_calls_get_start (lane->calls));
    }

  for (GTreeNode *node = first; node != NULL; node = g_tree_node_next (node))
    {
      const Lane *lane = g_tree_node_key (node);
      guint32 thread = add_thread (profile, lane);

      stk_calls_nest (lane->calls, thread, &nesting);
      add_sums (profile, thread, lane->sums);
    }

  profile->unit = STK_UNIT_SECONDS;
  stk_nesting_warn (&nesting, self->reader);
}

gboolean
stk_scope_check_version (StkReader *reader, gint64 version, int newest)
{
  if (version <= newest)
    return TRUE;
  stk_reader_stop (reader, STK_FORMAT_ERROR_UNSUPPORTED,
                   _ ("This is version %ld of scope-profiler’s format, and Stakeout reads up to "
                      "version %d. Export it from scope-profiler as speedscope."),
                   (glong) version, newest);
  return FALSE;
}

gboolean
stk_is_scope_hdf5 (StkHead head)
{
  return g_str_has_prefix (head.text, "\x89HDF\r\n\x1a\n");
}
