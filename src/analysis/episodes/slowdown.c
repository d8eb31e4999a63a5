#include "analysis/episodes/slowdown.h"

#include "analysis/episodes/quick-loop.h"
#include "base/statistics.h"

/* Ranks take their steps together, so a few stand for all. */
#define N_TIMED_PROCESSES 3
#define SHORTEST_WINDOW 10
#define STEPS_PER_WINDOW 12
#define FEWEST_WINDOWS 2
#define MOST_WINDOWS 30
#define MOST_LINES 1000
#define TIMES_SLOWER 1.5
#define LASTING_WINDOWS 3

struct StkSlowdown
{
  StkAlarmBook *book;
  const StkPast *past;
  double longest_window;
  double window;
  double looked;
  GHashTable *lines;   /* for each line of a loop, a GArray of its steps in earlier windows */
  GHashTable *figures; /* likewise for those of a quick loop */
  guint n_slow;        /* windows in a row */
  double slow_since;
  double claimed;
};

static GHashTable *
new_past (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
}

StkSlowdown *
stk_slowdown_new (StkAlarmBook *book, const StkPast *past, double history)
{
  StkSlowdown *self;

  g_return_val_if_fail (book != NULL && past != NULL, NULL);

  self = g_new (StkSlowdown, 1);
  *self = (StkSlowdown){
    .book = book,
    .past = past,
    .longest_window = MAX (history / (LASTING_WINDOWS + 1), SHORTEST_WINDOW),
    .window = SHORTEST_WINDOW,
    .lines = new_past (),
    .figures = new_past (),
  };
  return self;
}

void
stk_slowdown_free (StkSlowdown *self)
{
  g_return_if_fail (self != NULL);

  g_hash_table_unref (self->lines);
  g_hash_table_unref (self->figures);
  g_free (self);
}

/* The usual step of each line, as a double. The whole stack names it, since an evaluation runs the
 * same lines at another pace. */
static GHashTable *
time_lines (const StkProfile *profile)
{
  GHashTable *lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint32 id = 0; id < profile->threads->len; id++)
    {
      g_autoptr (StkLoop) loop = stk_profile_thread (profile, id)->flags & STK_THREAD_IS_MAIN
                                     ? stk_loop_find (profile, id)
                                     : NULL;

      for (guint i = 0; loop != NULL && !stk_loop_serves (loop) && i < loop->lines->len; i++)
        {
          const StkSteps *steps = &g_array_index (loop->lines, StkSteps, i);

          /* A pause among the steps would pass for a slower pace. */
          if (steps->longest < 3 * steps->usual || steps->usual < steps->mean)
            g_hash_table_insert (lines, stk_dup_stack_name (profile, steps->node),
                                 g_memdup2 (&steps->usual, sizeof (double)));
        }
    }
  return lines;
}

static void
remember (GHashTable *past, GHashTable *lines)
{
  GHashTableIter iter;
  gpointer line, step;

  if (g_hash_table_size (past) > MOST_LINES)
    g_hash_table_remove_all (past);
  for (g_hash_table_iter_init (&iter, lines); g_hash_table_iter_next (&iter, &line, &step);)
    {
      GArray *steps = g_hash_table_lookup (past, line);

      if (steps == NULL)
        g_hash_table_insert (past, g_strdup (line),
                             steps = g_array_new (FALSE, FALSE, sizeof (double)));
      /* The early windows stay, or a pace that falls slowly would never be noticed. */
      if (steps->len < MOST_WINDOWS)
        g_array_append_vals (steps, step, 1);
    }
}

/* The median of each that has enough of a past, as a double. */
static GHashTable *
find_usual (GHashTable *past)
{
  GHashTable *usual = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GHashTableIter iter;
  const GArray *values;
  gpointer name;

  for (g_hash_table_iter_init (&iter, past);
       g_hash_table_iter_next (&iter, &name, (gpointer *) &values);)
    if (values->len >= FEWEST_WINDOWS)
      {
        double median = stk_quantile ((const double *) values->data, values->len, 0.5);

        g_hash_table_insert (usual, name, g_memdup2 (&median, sizeof median));
      }
  return usual;
}

/* Whether most of the lines that have a past are slower. `episode` gets the quickest of those.
 * Without such lines, the figures of a quick loop decide. */
static gboolean
is_slow (const StkSlowdown *self, GHashTable *lines, GHashTable *figures, StkEpisode *episode)
{
  g_autoptr (GHashTable) usual_steps = find_usual (self->lines);
  g_autoptr (GHashTable) usual_figures = NULL;
  guint n_known = 0, n_slow = 0;
  GHashTableIter iter;
  gpointer line, value;

  for (g_hash_table_iter_init (&iter, lines); g_hash_table_iter_next (&iter, &line, &value);)
    {
      const double *usual = g_hash_table_lookup (usual_steps, line);
      double step = *(double *) value;

      n_known += usual != NULL;
      if (usual == NULL || step < TIMES_SLOWER * *usual)
        continue;
      if (n_slow++ == 0 || *usual < episode->usual_seconds)
        {
          episode->usual_seconds = *usual;
          episode->step_seconds = step;
          episode->times_slower = step / *usual;
        }
    }
  if (n_known > 0)
    return 2 * n_slow > n_known;
  usual_figures = find_usual (self->figures);
  episode->times_slower = stk_quick_loop_compare (usual_figures, figures, TIMES_SLOWER);
  return episode->times_slower >= TIMES_SLOWER;
}

static GHashTable *
measure_quick_loop (const StkCapture *capture)
{
  g_autoptr (StkActivity) activity = stk_activity_new (capture);
  const StkProcessActivity *first = activity->n_processes > 0 ? &activity->processes[0] : NULL;

  return stk_quick_loop_measure (
      activity,
      first != NULL && first->loop != NULL && !stk_loop_serves (first->loop) ? first->lead : NULL);
}

static void
fit_window (StkSlowdown *self, GHashTable *lines)
{
  double shortest = self->window * 2 / STEPS_PER_WINDOW;
  GHashTableIter iter;
  gpointer step;

  for (g_hash_table_iter_init (&iter, lines); g_hash_table_iter_next (&iter, NULL, &step);)
    shortest = MIN (shortest, *(double *) step);
  self->window = CLAMP (STEPS_PER_WINDOW * shortest, SHORTEST_WINDOW, self->longest_window);
}

void
stk_slowdown_look (StkSlowdown *self, double now)
{
  g_autoptr (StkCapture) capture = NULL;
  g_autoptr (GHashTable) lines = NULL;
  g_autoptr (GHashTable) figures = NULL;
  StkEpisode episode = STK_EPISODE_INIT;

  g_return_if_fail (self != NULL);

  if (now < self->looked + self->window)
    return;
  capture = self->past->read (self->looked, N_TIMED_PROCESSES, self->past->user_data);
  lines = time_lines (capture->profile);
  figures = measure_quick_loop (capture);
  if (!is_slow (self, lines, figures, &episode))
    {
      self->n_slow = 0;
      remember (self->lines, lines);
      remember (self->figures, figures);
    }
  else if (self->n_slow++ == 0)
    self->slow_since = self->looked;

  if (self->n_slow == LASTING_WINDOWS && self->slow_since >= self->claimed)
    {
      episode.trigger = STK_TRIGGER_SLOWDOWN;
      episode.ongoing = TRUE;
      stk_alarm_book_raise (self->book, "slowdown", &episode, self->slow_since, now);
    }
  self->looked = now;
  /* Besides the wakes, a quick loop shows two lines or more. */
  if (g_hash_table_size (lines) == 0 && g_hash_table_size (figures) > 2)
    self->window = SHORTEST_WINDOW;
  else
    fit_window (self, lines);
}

gboolean
stk_slowdown_is_in_doubt (const StkSlowdown *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->n_slow > 0 && self->n_slow < LASTING_WINDOWS;
}

gboolean
stk_slowdown_claim (StkSlowdown *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  self->claimed = self->looked + self->window;
  return self->n_slow < LASTING_WINDOWS;
}
