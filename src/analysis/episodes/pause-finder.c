#include "analysis/episodes/pause-finder.h"

#include "analysis/episodes/thread-follower.h"

/* A job that keeps making new code would fill the memory. Past this it is learned anew. */
#define MAX_STACKS 200000
/* Times are computed anew each time that a trace is read. */
#define ROUNDING 1e-3
/* A thread whose last sample is this much older than its process's has ended. */
#define ENDED_SECONDS 0.3
/* What has not gone back to its usual work by then is in another phase. */
#define RESUME_SECONDS 30

typedef struct
{
  StkFollowedProcess followed;
  GHashTable *threads; /* StkThreadFollower by tid */
  double now;
  guint round;
} Process;

struct StkPauseFinder
{
  StkFollowedJob job;
  GHashTable *processes; /* by StkProcess */
  guint n_processes;
  guint round;
};

/* The capture that is being read. */
typedef struct
{
  const StkProfile *profile;
  const guint32 *nodes;
  const StkStatusClass *status_classes;
} News;

static void
give_up_on_ended (Process *process, double before)
{
  GPtrArray *ended = process->followed.ended;

  for (guint i = ended->len; i-- > 0;)
    if (((StkPause *) ended->pdata[i])->end < before)
      {
        ((StkPause *) ended->pdata[i])->state = STK_PAUSE_MOVED_ON;
        g_ptr_array_remove_index_fast (ended, i);
      }
}

static void
process_free (gpointer data)
{
  Process *self = data;

  g_hash_table_unref (self->threads);
  give_up_on_ended (self, G_MAXDOUBLE);
  g_ptr_array_unref (self->followed.ended);
  g_free (self->followed.id);
  g_free (self);
}

StkPauseFinder *
stk_pause_finder_new (double stall)
{
  StkPauseFinder *self = g_new0 (StkPauseFinder, 1);

  self->job.habits = stk_habits_new ();
  self->job.stall = stall;
  self->job.pauses = g_ptr_array_new_with_free_func (stk_pause_unref);
  self->job.stills = g_ptr_array_new_with_free_func (stk_pause_unref);
  self->processes = g_hash_table_new_full (stk_process_hash, stk_process_equal,
                                           (GDestroyNotify) stk_process_unref, process_free);
  return self;
}

void
stk_pause_finder_free (StkPauseFinder *self)
{
  g_return_if_fail (self != NULL);

  g_hash_table_unref (self->processes);
  g_ptr_array_unref (self->job.pauses);
  g_ptr_array_unref (self->job.stills);
  stk_habits_free (self->job.habits);
  g_free (self);
}

static Process *
get_process (StkPauseFinder *self, StkProcess *info)
{
  Process *process = g_hash_table_lookup (self->processes, info);

  if (process != NULL)
    return process;
  process = g_new0 (Process, 1);
  process->followed = (StkFollowedProcess){ &self->job, stk_process_dup_id (info),
                                            ++self->n_processes,
                                            g_ptr_array_new_with_free_func (stk_pause_unref) };
  process->threads = g_hash_table_new_full (NULL, NULL, NULL,
                                            (GDestroyNotify) stk_thread_follower_free);
  g_hash_table_insert (self->processes, stk_process_ref (info), process);
  return process;
}

static GHashTable *
sort_wakes (const StkCounters *counters)
{
  GHashTable *by_tid = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free);

  for (guint i = 0; i < counters->wakes->len; i++)
    {
      StkWakes *wakes = &g_array_index (counters->wakes, StkWakes, i);
      GQueue *queue = g_hash_table_lookup (by_tid, GINT_TO_POINTER (wakes->tid));

      if (queue == NULL)
        g_hash_table_insert (by_tid, GINT_TO_POINTER (wakes->tid), queue = g_queue_new ());
      g_queue_push_tail (queue, wakes);
    }
  return by_tid;
}

static void
read_thread (StkThreadFollower *follower, const News *news, const GArray *spans, const GList *wakes)
{
  double known = stk_thread_follower_get_time (follower) + ROUNDING;

  for (guint i = 0; i < spans->len; i++)
    {
      StkSpan span = g_array_index (spans, StkSpan, i);

      if (span.end <= known)
        continue;
      span.node = news->nodes[span.node];
      stk_thread_follower_take_span (follower, &span,
                                     stk_profile_status (news->profile, span.status),
                                     news->status_classes[span.status]);
      for (; wakes != NULL && ((StkWakes *) wakes->data)->time <= span.end + ROUNDING;
           wakes = wakes->next)
        if (((StkWakes *) wakes->data)->time > known)
          stk_thread_follower_take_wakes (follower, wakes->data);
    }
}

static void
review_threads (Process *process, double now)
{
  GHashTableIter iter;
  gpointer follower;

  for (g_hash_table_iter_init (&iter, process->threads);
       g_hash_table_iter_next (&iter, NULL, &follower);)
    if (stk_thread_follower_get_time (follower) >= now - ENDED_SECONDS)
      stk_thread_follower_review (follower);
    else
      {
        stk_thread_follower_end (follower);
        g_hash_table_iter_remove (&iter);
      }
  give_up_on_ended (process, now - RESUME_SECONDS);
}

static void
read_process (Process *process, const News *news, const StkRecordedProcess *recorded, double since)
{
  g_autoptr (GHashTable) wakes = sort_wakes (recorded->counters);

  for (guint i = 0; i < recorded->threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (news->profile,
                                                    g_array_index (recorded->threads, guint32, i));
      gpointer tid = GINT_TO_POINTER (thread->tid);
      StkThreadFollower *follower = g_hash_table_lookup (process->threads, tid);
      const GQueue *queue = g_hash_table_lookup (wakes, tid);

      /* One that has ended was read to its end before. */
      if (thread->spans->len == 0
          || g_array_index (thread->spans, StkSpan, thread->spans->len - 1).end <= since + ROUNDING)
        continue;
      if (follower == NULL)
        g_hash_table_insert (process->threads, tid,
                             follower = stk_thread_follower_new (&process->followed, thread->tid));
      read_thread (follower, news, thread->spans, queue != NULL ? queue->head : NULL);
    }
}

static gboolean
is_missing (gpointer info, gpointer process, gpointer self)
{
  return ((Process *) process)->round != ((StkPauseFinder *) self)->round;
}

static void
forget_all (StkPauseFinder *self)
{
  g_hash_table_remove_all (self->processes);
  stk_habits_free (self->job.habits);
  self->job.habits = stk_habits_new ();
  self->job.generation++;
}

static StkStatusClass *
classify_statuses (const StkProfile *profile)
{
  g_autoptr (GHashTable) no_pids = g_hash_table_new (NULL, NULL);
  StkStatusClass *classes = g_new0 (StkStatusClass, profile->statuses->len);

  for (guint32 i = 1; i < profile->statuses->len; i++)
    classes[i] = stk_status_classify (stk_profile_status (profile, i), no_pids);
  return classes;
}

StkPauseNews
stk_pause_finder_read (StkPauseFinder *self, const StkCapture *capture)
{
  g_autofree guint32 *nodes = NULL;
  g_autofree StkStatusClass *status_classes = NULL;

  g_return_val_if_fail (self != NULL && capture != NULL, (StkPauseNews){ 0 });

  if (self->job.habits->stacks->trie.n_nodes > MAX_STACKS)
    forget_all (self);
  g_ptr_array_set_size (self->job.pauses, 0);
  g_ptr_array_set_size (self->job.stills, 0);
  self->job.still_is_news = FALSE;
  self->round++;
  nodes = stk_habits_import (self->job.habits, capture->profile);
  status_classes = classify_statuses (capture->profile);

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *recorded = stk_capture_process (capture, i);
      StkRole role = recorded->info->role;
      Process *process;

      if (recorded->counters == NULL || role == STK_ROLE_LAUNCHER || role == STK_ROLE_HELPER)
        continue;
      process = get_process (self, recorded->info);
      read_process (process, &(News){ capture->profile, nodes, status_classes }, recorded,
                    process->now);
      process->now = recorded->offset + recorded->seconds;
      review_threads (process, process->now);
      if (!recorded->exited && recorded->outcome != STK_OUTCOME_HOST_LOST)
        process->round = self->round;
    }
  g_hash_table_foreach_remove (self->processes, is_missing, self);
  return (StkPauseNews){ self->job.pauses, self->job.stills, self->job.still_is_news };
}

void
stk_pause_finder_excuse (StkPauseFinder *self, const StkPause *pause)
{
  StkHabits *habits;
  float length;

  g_return_if_fail (self != NULL && pause != NULL);

  if (pause->generation != self->job.generation)
    return;
  habits = self->job.habits;
  length = (float) stk_pause_get_length (pause);
  if (pause->kind == STK_PAUSE_SLEEP)
    stk_habits_get (habits, pause->node)->sleeps.excused = length;
  for (guint32 node = pause->node; node != STK_ROOT;
       node = stk_profile_parent (habits->stacks, node))
    {
      StkDurations *stays = &stk_habits_get (habits, node)->stays;

      stays->excused = MAX (stays->excused, length);
    }
}
