/* speedscope's JSON, sampled (py-spy) and evented (pyinstrument). */
#include "config.h"

#include "formats/input/calls.h"
#include "formats/input/thread-keys.h"
#include "formats/input/units.h"
#include "formats/limits.h"
#include "formats/readers/readers.h"
#include "formats/readers/speedscope-document.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* Events without a unit of time keep this many steps to a count. */
#define STEPS_PER_COUNT 1000

typedef struct
{
  StkReader *reader;
  StkSpeedscope *document;
  StkPath *paths; /* for each of the document's stacks; node STK_NONE if a frame is missing */
  GRegex *thread_title;
  gboolean count_samples;
  StkNesting nesting;
} Builder;

gboolean
stk_is_speedscope (StkHead head)
{
  if (stk_head_json_opener (head) != '{')
    return FALSE;
  if (stk_head_has_key (head, "$schema") && strstr (head.text, "speedscope.app/") != NULL)
    return TRUE;
  return stk_head_has_key (head, "profiles")
         && (stk_head_has_key (head, "shared") || stk_head_has_key (head, "endValue"));
}

static void
resolve_stacks (Builder *builder)
{
  StkSpeedscope *document = builder->document;
  StkPath *paths = builder->paths = g_new0 (StkPath, document->stacks.n_nodes);

  for (guint32 i = 1; i < document->stacks.n_nodes; i++)
    {
      StkTrieNode node = document->stacks.nodes[i];

      if (node.key >= document->frames->len || paths[node.parent].node == STK_NONE)
        paths[i].node = STK_NONE;
      else
        paths[i] = stk_path_follow (paths[node.parent], builder->reader->profile,
                                    g_array_index (document->frames, StkLabel, node.key));
    }
}

/* py-spy's titles are `Process 12 Thread 13 "name"`. Other titles are just a name. */
static guint32
add_thread (Builder *builder, const char *title, StkPath path)
{
  StkReader *reader = builder->reader;
  g_autofree char *valid = g_utf8_make_valid (title != NULL ? title : "", -1);
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) parts = NULL;
  guint32 process;

  if (!g_regex_match (builder->thread_title, valid, 0, &match))
    return stk_profile_add_thread (
        reader->profile, stk_labels_get_process (builder->document->labels, path), -1, valid);

  parts = g_match_info_fetch_all (match);
  if (path.process != 0)
    process = stk_labels_get_process (builder->document->labels, path);
  else
    process = stk_reader_find_process (reader, stk_labels_parse_id (parts[1]), parts[2]);
  return stk_profile_add_thread (reader->profile, process, stk_labels_parse_id (parts[3]),
                                 parts[4]);
}

static void
skip_entry (Builder *builder, const StkSpeedscopeThread *lane, guint index, gboolean lacks_frame)
{
  g_autofree char *cause = NULL;

  /* Where the file breaks off, that is the cause to name. */
  if (builder->reader->error != NULL)
    return;

  /* Translators: the position of a sample or event, then the name of a thread. */
  cause = g_strdup_printf (lacks_frame ? _ ("Entry %u of “%s” names a frame that is not listed.")
                                       : _ ("Entry %u of “%s” has no valid stack or weight."),
                           index + 1, lane->name != NULL ? lane->name : "");
  stk_reader_skip (builder->reader, cause);
}

static void
add_samples (Builder *builder, const StkSpeedscopeThread *lane, double per_second)
{
  StkProfile *profile = builder->reader->profile;
  gboolean is_one_thread = lane->name != NULL
                           && (strstr (lane->name, "Thread ") || strstr (lane->name, "thread "));
  gboolean keep_order = !builder->reader->options.skip_order && !lane->unordered;
  double time_scale = per_second > 0          ? 1 / per_second
                      : profile->interval > 0 ? profile->interval
                                              : 1;
  guint32 thread = STK_NONE;
  double now = 0;

  for (guint i = 0; i < MAX (lane->samples->len, lane->weights->len); i++)
    {
      guint32 stack = i < lane->samples->len ? g_array_index (lane->samples, guint32, i) : STK_NONE;
      double stated = i < lane->weights->len ? g_array_index (lane->weights, double, i) : NAN;
      double weight = builder->count_samples ? 1 : per_second > 0 ? stated / per_second : stated;
      StkPath path;

      if (stack == STK_NONE || !(stated >= 0 && stated < 1e18)
          || (path = builder->paths[stack]).node == STK_NONE)
        {
          skip_entry (builder, lane, i, stack != STK_NONE && stated >= 0 && stated < 1e18);
          continue;
        }

      /* A file made from collapsed stacks has all threads in one lane. */
      if (path.thread != 0 && !is_one_thread)
        {
          stk_profile_add_weight (profile, stk_labels_get_thread (builder->document->labels, path),
                                  path.node, weight, 0);
          continue;
        }

      if (thread == STK_NONE)
        thread = add_thread (builder, lane->name, path);
      if (keep_order)
        stk_profile_add_span (profile, thread, path.node, now, now + stated * time_scale, weight);
      else
        stk_profile_add_weight (profile, thread, path.node, weight, 0);
      now += stated * time_scale;
    }

  if (thread != STK_NONE && !lane->unordered)
    profile->caveats |= STK_CAVEAT_APPROXIMATE_TIME;
}

static double
get_steps_per_unit (double per_second)
{
  return per_second > 0 ? 1e9 / per_second : STEPS_PER_COUNT;
}

static gint64
to_steps (double at, double per_second)
{
  double steps = at * get_steps_per_unit (per_second);

  return fabs (steps) < (double) STK_MAX_TIME ? llround (steps) : G_MAXINT64;
}

static void
add_events (Builder *builder, const StkSpeedscopeThread *lane, double per_second)
{
  const GArray *frames = builder->document->frames;
  g_autoptr (StkCalls) calls = stk_calls_new (builder->reader);

  for (guint i = 0; i < lane->events->len; i++)
    {
      StkSpeedscopeEvent event = g_array_index (lane->events, StkSpeedscopeEvent, i);
      StkLabel label;

      if (event.frame >= frames->len)
        skip_entry (builder, lane, i, TRUE);
      else if ((label = g_array_index (frames, StkLabel, event.frame)).kind != STK_LABEL_FRAME)
        continue;
      else if (event.opens)
        stk_calls_begin (calls, label.index, to_steps (event.at, per_second));
      else
        stk_calls_end (calls, label.index, to_steps (event.at, per_second));
    }

  if (stk_calls_get_start (calls) != G_MAXINT64)
    stk_calls_nest (calls, add_thread (builder, lane->name, (StkPath){ 0 }), &builder->nesting);
}

/* The seconds that every sample of the file weighs, or 0. */
static double
find_common_weight (const GArray *lanes)
{
  double common = 0;

  for (guint i = 0; i < lanes->len; i++)
    {
      const StkSpeedscopeThread *lane = &g_array_index (lanes, StkSpeedscopeThread, i);
      double per_second = stk_units_per_second (lane->unit);

      if (per_second == 0 || lane->events->len > 0 || lane->unordered)
        return 0;
      for (guint j = 0; j < lane->weights->len; j++)
        {
          double weight = g_array_index (lane->weights, double, j) / per_second;

          if (common != 0 && weight != common)
            return 0;
          common = weight;
        }
    }
  return common > 0 && isfinite (common) ? common : 0;
}

static gboolean
is_timed (const GArray *lanes)
{
  for (guint i = 0; i < lanes->len; i++)
    if (stk_units_per_second (g_array_index (lanes, StkSpeedscopeThread, i).unit) > 0)
      return TRUE;
  return FALSE;
}

static void
add_lane (Builder *builder, const StkSpeedscopeThread *lane, gboolean timed)
{
  double per_second = stk_units_per_second (lane->unit);
  const char *name = lane->name != NULL ? lane->name : "";

  if (timed && per_second == 0)
    {
      if (builder->reader->error == NULL)
        (g_strcmp0 (lane->unit, "bytes") == 0 ? stk_reader_warn : stk_reader_leave_out) (
            builder->reader, _ ("“%s” is left out: it does not measure time."), name);
      return;
    }
  if (g_strcmp0 (lane->unit, "bytes") == 0)
    stk_reader_warn (builder->reader, _ ("The figures of “%s” are bytes, not samples."), name);

  if (lane->events->len > 0)
    add_events (builder, lane, per_second);
  else
    add_samples (builder, lane, per_second);
}

void
stk_read_speedscope (StkReader *reader)
{
  g_autoptr (StkSpeedscope) document = stk_speedscope_parse (reader);
  g_autoptr (GRegex) thread_title = g_regex_new (
      "^(?:Process (\\S+) (?:\\((.*?)\\) )?)?Thread (\\S+) \"(.*)\"$", G_REGEX_DOTALL, 0, NULL);
  StkProfile *profile = reader->profile;
  gboolean timed = is_timed (document->lanes);
  double common_weight = find_common_weight (document->lanes);
  Builder builder = { reader, document, .thread_title = thread_title };

  builder.count_samples = reader->options.count_samples && common_weight > 0;
  builder.nesting.per_unit = timed ? 1e9 : STEPS_PER_COUNT;
  profile->unit = timed && !builder.count_samples ? STK_UNIT_SECONDS : STK_UNIT_SAMPLES;
  profile->interval = document->interval > 0 && document->interval < 1e9 ? document->interval
                                                                         : common_weight;

  resolve_stacks (&builder);
  for (guint i = 0; i < document->lanes->len; i++)
    add_lane (&builder, &g_array_index (document->lanes, StkSpeedscopeThread, i), timed);
  g_free (builder.paths);

  stk_labels_finish (document->labels);
  stk_nesting_warn (&builder.nesting, reader);
}
