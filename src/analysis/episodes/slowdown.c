#include "analysis/episodes/slowdown.h"

#include "base/statistics.h"
#include "model/profile/steps.h"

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
  GHashTable *lines; /* for each line of a loop, a GArray of its steps in earlier windows */
  guint n_slow;      /* windows in a row */
  double slow_since;
  double claimed;
};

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
    .lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                    (GDestroyNotify) g_array_unref),
  };
  return self;
}

void
stk_slowdown_free (StkSlowdown *self)
{
  g_return_if_fail (self != NULL);

  g_hash_table_unref (self->lines);
  g_free (self);
}

/* The whole stack counts, since an evaluation runs the same lines at another pace. */
static char *
dup_line (const StkProfile *profile, guint32 node)
{
  GString *text = g_string_new (NULL);

  for (; node != STK_ROOT; node = stk_profile_parent (profile, node))
    {
      StkFrame frame = stk_profile_leaf (profile, node);

      g_string_append_printf (text, "%s:%u\n", stk_profile_function (profile, frame.function)->name,
                              frame.line);
    }
  return g_string_free (text, FALSE);
}

/* The usual step of each line, as a double. */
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
            g_hash_table_insert (lines, dup_line (profile, steps->node),
                                 g_memdup2 (&steps->usual, sizeof (double)));
        }
    }
  return lines;
}

static void
remember (StkSlowdown *self, GHashTable *lines)
{
  GHashTableIter iter;
  gpointer line, step;

  if (g_hash_table_size (self->lines) > MOST_LINES)
    g_hash_table_remove_all (self->lines);
  for (g_hash_table_iter_init (&iter, lines); g_hash_table_iter_next (&iter, &line, &step);)
    {
      GArray *steps = g_hash_table_lookup (self->lines, line);

      if (steps == NULL)
        g_hash_table_insert (self->lines, g_strdup (line),
                             steps = g_array_new (FALSE, FALSE, sizeof (double)));
      /* The early windows stay, or a pace that falls slowly would never be noticed. */
      if (steps->len < MOST_WINDOWS)
        g_array_append_vals (steps, step, 1);
    }
}

/* Whether most of the lines that have a past are slower. `episode` gets the quickest of those. */
static gboolean
is_slow (const StkSlowdown *self, GHashTable *lines, StkEpisode *episode)
{
  guint n_known = 0, n_slow = 0;
  GHashTableIter iter;
  gpointer line, value;

  for (g_hash_table_iter_init (&iter, lines); g_hash_table_iter_next (&iter, &line, &value);)
    {
      const GArray *steps = g_hash_table_lookup (self->lines, line);
      double step = *(double *) value, usual;

      if (steps == NULL || steps->len < FEWEST_WINDOWS)
        continue;
      usual = stk_quantile ((const double *) steps->data, steps->len, 0.5);
      n_known++;
      if (step < TIMES_SLOWER * usual)
        continue;
      if (n_slow++ == 0 || usual < episode->usual_seconds)
        {
          episode->usual_seconds = usual;
          episode->step_seconds = step;
        }
    }
  return 2 * n_slow > n_known;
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
  StkEpisode episode = STK_EPISODE_INIT;

  g_return_if_fail (self != NULL);

  if (now < self->looked + self->window)
    return;
  capture = self->past->read (self->looked, N_TIMED_PROCESSES, self->past->user_data);
  lines = time_lines (capture->profile);
  if (!is_slow (self, lines, &episode))
    {
      self->n_slow = 0;
      remember (self, lines);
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
