/* One step is under way at a time: a look, a dump, a save or the stop. advance() picks the next. */
#include "config.h"

#include "record/watch/watch.h"

#include "analysis/episodes/lookout.h"
#include "process/command.h"
#include "record/bookkeeping.h"
#include "record/watch/keeping.h"
#include "record/watch/tracer.h"
#include "store/writer-async.h"

#include <glib/gi18n.h>

#define LOOK_SECONDS 2

typedef struct
{
  char *folder;
  guint count;      /* of like episodes */
  guint told_count; /* as last said */
} Report;

struct _StkWatch
{
  GObject parent_instance;

  StkWatchOptions options;
  StkFleet *fleet;
  StkTargets *targets; /* or the next two */
  StkLaunch *launch;
  GStrv argv;
  char *parent;

  GTask *task;
  StkHistory *history;
  StkTracer *tracer;
  StkLookout *lookout; /* a worker thread has it during a look */
  GArray *exits;       /* StkExitNote that it has yet to get */
  GArray *alarms;      /* StkAlarm that are yet to be saved */
  GHashTable *reports; /* by serial */
  guint look_timer;
  guint duration_timer;

  gboolean busy;
  gboolean look_is_due;
  gboolean has_dumped; /* for the first of `alarms` */
  gboolean wants_stop;
  gboolean wants_history;
  gboolean ignores_exits;
  gboolean has_stopped;
  gboolean has_looked_last;
  gboolean has_saved;
  gboolean partial;
};

enum
{
  SAVED,
  REMARK,
  UNSAVED,
  N_SIGNALS,
};

G_DEFINE_FINAL_TYPE (StkWatch, stk_watch, G_TYPE_OBJECT)

static guint signals[N_SIGNALS];

static void advance (StkWatch *self);

static void
end_step (StkWatch *self)
{
  self->busy = FALSE;
  advance (self);
}

static void
step_cb (GObject *source, GAsyncResult *result, gpointer self)
{
  end_step (self);
}

static void
run_in_thread (StkWatch *self, GTaskThreadFunc func, gpointer data, GDestroyNotify destroy,
               GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, self);

  g_task_set_task_data (task, data, destroy);
  g_task_run_in_thread (task, func);
}

/* Looking */

typedef struct
{
  StkLookout *lookout;
  GArray *exits;
  double now;
  gboolean last;
} Look;

static void
clear_exit (gpointer note)
{
  g_clear_pointer (&((StkExitNote *) note)->process, stk_process_unref);
}

static GArray *
new_exits (void)
{
  GArray *exits = g_array_new (FALSE, FALSE, sizeof (StkExitNote));

  g_array_set_clear_func (exits, clear_exit);
  return exits;
}

static void
look_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Look *look = data;
  g_autoptr (GArray) exits = look->exits;

  for (guint i = 0; i < exits->len; i++)
    stk_lookout_note_exit (look->lookout, &g_array_index (exits, StkExitNote, i));
  g_task_return_pointer (task, stk_lookout_look (look->lookout, look->now, look->last),
                         (GDestroyNotify) g_array_unref);
}

static void
add_alarm (StkWatch *self, StkAlarm alarm)
{
  alarm.episode = stk_episode_copy (&alarm.episode);
  g_array_append_val (self->alarms, alarm);
}

static void
ask_for_history (StkWatch *self, StkTrigger trigger)
{
  double now = stk_history_get_time (self->history);
  StkAlarm alarm = { STK_ALARM_NEW, 0, 1, now, now, STK_EPISODE_INIT };

  alarm.episode.trigger = trigger;
  alarm.episode.ongoing = trigger == STK_TRIGGER_REQUEST;
  add_alarm (self, alarm);
}

static void
looked_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GArray) alarms = g_task_propagate_pointer (G_TASK (result), NULL);
  StkWatch *self = data;
  gboolean saves = FALSE;

  for (guint i = 0; i < alarms->len; i++)
    {
      add_alarm (self, g_array_index (alarms, StkAlarm, i));
      saves |= g_array_index (alarms, StkAlarm, i).kind != STK_ALARM_REPEAT;
    }
  if (self->has_looked_last && self->wants_history && !saves
      && stk_tracer_has_sampled (self->tracer))
    ask_for_history (self, STK_TRIGGER_TERMINATION);
  end_step (self);
}

static void
begin_look (StkWatch *self)
{
  Look look = { self->lookout, self->exits, stk_history_get_time (self->history),
                self->has_stopped };

  self->exits = new_exits ();
  self->look_is_due = FALSE;
  self->has_looked_last = look.last;
  run_in_thread (self, look_in_thread, g_memdup2 (&look, sizeof look), g_free, looked_cb);
}

/* Saving */

typedef struct
{
  StkKeeping what;
  char *summary;
} Save;

static void
save_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Save *save = data;
  GError *error = NULL;
  char *folder = stk_keep_episode (&save->what, &save->summary, &error);

  if (folder != NULL)
    g_task_return_pointer (task, folder, g_free);
  else
    g_task_return_error (task, error);
}

static void
drop_first_alarm (StkWatch *self)
{
  g_array_remove_index (self->alarms, 0);
  self->has_dumped = FALSE;
}

static void
emit_text (StkWatch *self, guint signal, char *text)
{
  g_signal_emit (self, signals[signal], 0, text);
  g_free (text);
}

static void
note_saved (StkWatch *self, const StkAlarm *alarm, const char *folder, const char *summary)
{
  g_autofree char *name = g_filename_display_name (folder);

  if (g_hash_table_contains (self->reports, GUINT_TO_POINTER (alarm->serial)))
    {
      /* Translators: a folder, and the verdict of its report. */
      emit_text (self, REMARK, g_strdup_printf (_ ("%s is up to date: %s"), name, summary));
      return;
    }
  if (alarm->serial != 0)
    g_hash_table_insert (self->reports, GUINT_TO_POINTER (alarm->serial),
                         g_memdup2 (&(Report){ g_strdup (folder), 1, 1 }, sizeof (Report)));
  self->has_saved = TRUE;
  g_signal_emit (self, signals[SAVED], 0, folder, summary,
                 stk_trigger_to_string (alarm->episode.trigger));
}

static void
saved_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  StkWatch *self = data;
  const Save *save = g_task_get_task_data (G_TASK (result));
  g_autofree char *summary = save->summary;
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = g_task_propagate_pointer (G_TASK (result), &error);

  if (folder != NULL)
    note_saved (self, &save->what.alarm, folder, summary);
  else
    {
      if (save->what.replaces == NULL)
        stk_lookout_forget (self->lookout, save->what.alarm.serial);
      /* Translators: a verdict, and why there is no report on it. */
      emit_text (self, UNSAVED,
                 g_strdup_printf (_ ("%s\nThis was not saved. %s"), summary, error->message));
    }
  drop_first_alarm (self);
  end_step (self);
}

static void
begin_save (StkWatch *self, const StkAlarm *alarm)
{
  const Report *report = g_hash_table_lookup (self->reports, GUINT_TO_POINTER (alarm->serial));
  double oldest = stk_history_get_time (self->history) - self->options.history;
  Save save = { {
      .history = self->history,
      .parent = self->parent,
      .max_bytes = self->options.max_bytes,
      /* A straggler's finding comes from the rules, and a healthy past would water it down. */
      .since = alarm->episode.trigger == STK_TRIGGER_STRAGGLER ? MAX (alarm->start, oldest)
                                                               : oldest,
      .alarm = *alarm,
      .replaces = report != NULL ? report->folder : NULL,
      .wait_status = self->launch != NULL ? stk_launch_get_state (self->launch)->wait_status : -1,
  } };

  run_in_thread (self, save_in_thread, g_memdup2 (&save, sizeof save), g_free, saved_cb);
}

static void
tell_count (gpointer serial, gpointer value, gpointer self)
{
  Report *report = value;
  g_autofree char *name = g_filename_display_name (report->folder);

  if (report->count > report->told_count)
    emit_text (self, REMARK,
               g_strdup_printf (ngettext ("What %s shows has happened %u time.",
                                          "What %s shows has happened %u times.", report->count),
                                name, report->count));
  report->told_count = report->count;
}

static void
tell_end (StkWatch *self, const Report *report, const StkAlarm *alarm)
{
  g_autofree char *name = g_filename_display_name (report->folder);

  emit_text (
      self, REMARK,
      g_strdup_printf (_ ("The standstill that %s shows lasted to the last sample, %.0f s in all."),
                       name, alarm->end - alarm->start));
}

/* Takes the first alarm if it needs no folder. */
static gboolean
tell_only (StkWatch *self)
{
  const StkAlarm *alarm = &g_array_index (self->alarms, StkAlarm, 0);
  Report *report = g_hash_table_lookup (self->reports, GUINT_TO_POINTER (alarm->serial));

  if (alarm->kind == STK_ALARM_END && report != NULL)
    tell_end (self, report, alarm);
  else if (alarm->kind != STK_ALARM_REPEAT)
    return FALSE;
  else if (report != NULL)
    report->count = alarm->count;
  /* A fault that repeats must not fill the log either. */
  if (report != NULL && report->count >= 2 * report->told_count)
    tell_count (NULL, report, self);
  drop_first_alarm (self);
  return TRUE;
}

/* The steps in their order */

static void
finish (StkWatch *self)
{
  g_autoptr (GTask) task = g_steal_pointer (&self->task);
  g_autoptr (StkCapture) capture = NULL;
  GError *error = NULL;

  g_clear_handle_id (&self->look_timer, g_source_remove);
  g_clear_handle_id (&self->duration_timer, g_source_remove);
  g_hash_table_foreach (self->reports, tell_count, self);
  if (self->partial && !stk_tracer_has_sampled (self->tracer))
    capture = stk_history_excerpt (self->history, (StkExcerpt){ 0 });
  g_clear_object (&self->tracer);
  if (capture == NULL || stk_record_check_any_read (capture, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
advance (StkWatch *self)
{
  const StkAlarm *alarm;

  if (self->busy || self->tracer == NULL)
    return;
  while (self->alarms->len > 0 && tell_only (self))
    continue;
  alarm = self->alarms->len > 0 ? &g_array_index (self->alarms, StkAlarm, 0) : NULL;
  self->busy = TRUE;
  if ((self->options.once && self->has_saved) || (alarm == NULL && self->has_looked_last))
    finish (self);
  else if (alarm != NULL && alarm->kind == STK_ALARM_NEW && alarm->episode.ongoing
           && !self->has_dumped)
    {
      self->has_dumped = TRUE;
      stk_tracer_dump_async (self->tracer, step_cb, self);
    }
  else if (alarm != NULL)
    begin_save (self, alarm);
  else if (self->wants_stop && !self->has_stopped)
    {
      self->has_stopped = self->look_is_due = TRUE;
      stk_tracer_stop_async (self->tracer, step_cb, self);
    }
  else if (self->look_is_due)
    begin_look (self);
  else
    self->busy = FALSE;
}

static gboolean
look_cb (gpointer data)
{
  StkWatch *self = data;

  self->look_is_due = TRUE;
  advance (self);
  return G_SOURCE_CONTINUE;
}

static void
wind_down (StkWatch *self)
{
  self->wants_stop = TRUE;
  advance (self);
}

static void
duration_over_cb (gpointer data)
{
  StkWatch *self = data;

  self->duration_timer = 0;
  wind_down (self);
}

static void
exited_cb (StkWatch *self, const StkExitNote *note)
{
  if (self->ignores_exits)
    return;
  g_array_append_vals (self->exits, note, 1);
  if (note->process == NULL)
    return;
  stk_process_ref (note->process);
  if (self->launch != NULL && note->process->pid == stk_launch_get_state (self->launch)->pid)
    g_array_index (self->exits, StkExitNote, self->exits->len - 1).chosen = TRUE;
}

static void
failed_cb (StkWatch *self, StkProcess *process, const StkSamplerRun *run)
{
  g_autofree char *message = stk_outcome_dup_message (run->outcome, run->detail);

  self->partial = TRUE;
  emit_text (self, REMARK,
             g_strdup_printf (_ ("Process %d is not watched: %s"), process->pid, message));
}

static void
remark_cb (StkWatch *self, const char *text)
{
  g_signal_emit (self, signals[REMARK], 0, text);
}

static void
launch_changed_cb (StkWatch *self)
{
  const StkLaunchState *state = stk_launch_get_state (self->launch);

  if (self->wants_stop || (state->wait_status < 0 && !state->out_of_touch))
    return;
  if (state->wait_status >= 0)
    exited_cb (self, &(StkExitNote){ .wait_status = state->wait_status,
                                     .time = stk_history_get_time (self->history) });
  wind_down (self);
}

static void
begin (StkWatch *self)
{
  const StkWatchOptions *options = &self->options;
  g_autofree char *name = self->argv != NULL
                              ? stk_command_dup_name ((const char *const *) self->argv)
                              : g_strdup (self->targets->name);
  StkRecordingInfo *recording = stk_recording_info_begin (
      "watch", name,
      &(StkRecordOptions){ options->duration, options->rate, STK_MODE_WALL,
                           .save_arguments = options->save_arguments });

  recording->command = g_strdupv (self->argv);
  if (self->targets != NULL)
    stk_recording_info_note_hosts (recording, self->fleet, self->targets);
  self->history = stk_history_new (recording, options->history);
  self->lookout = stk_lookout_new (stk_history_get_past (self->history), options->stall,
                                   options->history);
  self->tracer = stk_tracer_new (self->fleet, self->targets,
                                 self->targets != NULL ? STK_TRACER_JOB : STK_TRACER_FLEET,
                                 options->rate, self->history);
  g_signal_connect_object (self->tracer, "exited", G_CALLBACK (exited_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tracer, "failed", G_CALLBACK (failed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tracer, "remark", G_CALLBACK (remark_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tracer, "over", G_CALLBACK (wind_down), self, G_CONNECT_SWAPPED);
  self->look_timer = g_timeout_add_seconds (LOOK_SECONDS, look_cb, self);
  if (options->duration > 0)
    self->duration_timer = g_timeout_add_once ((guint) (options->duration * 1000), duration_over_cb,
                                               self);
  if (self->launch != NULL)
    {
      g_signal_connect_object (self->launch, "changed", G_CALLBACK (launch_changed_cb), self,
                               G_CONNECT_SWAPPED);
      launch_changed_cb (self);
    }
  advance (self);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  StkWatch *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (!stk_destination_check_finish (result, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  self->task = g_steal_pointer (&task);
  begin (self);
}

void
stk_watch_run_async (StkWatch *self, const char *parent, GAsyncReadyCallback callback,
                     gpointer user_data)
{
  GTask *task;

  g_return_if_fail (STK_IS_WATCH (self) && self->parent == NULL && parent != NULL);

  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (task, stk_watch_run_async);
  self->parent = g_canonicalize_filename (parent, NULL);
  stk_destination_check_async (parent, 1, checked_cb, task);
}

gboolean
stk_watch_run_finish (StkWatch *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

void
stk_watch_save_now (StkWatch *self)
{
  g_return_if_fail (STK_IS_WATCH (self));

  if (self->tracer == NULL || self->wants_stop || !stk_tracer_has_sampled (self->tracer))
    return;
  ask_for_history (self, STK_TRIGGER_REQUEST);
  advance (self);
}

void
stk_watch_stop (StkWatch *self, gboolean keep_history)
{
  g_return_if_fail (STK_IS_WATCH (self));

  /* The job most likely gets the same signal, and its end is then no news. */
  self->ignores_exits = TRUE;
  self->wants_history |= keep_history;
  wind_down (self);
}

gboolean
stk_watch_is_partial (StkWatch *self)
{
  g_return_val_if_fail (STK_IS_WATCH (self), FALSE);

  return self->partial || (self->targets != NULL && stk_targets_lack_hosts (self->targets));
}

/* The object */

static void
report_free (gpointer report)
{
  g_free (((Report *) report)->folder);
  g_free (report);
}

static void
clear_alarm (gpointer alarm)
{
  stk_episode_clear (&((StkAlarm *) alarm)->episode);
}

static void
stk_watch_finalize (GObject *object)
{
  StkWatch *self = STK_WATCH (object);

  g_clear_pointer (&self->lookout, stk_lookout_free);
  g_clear_pointer (&self->history, stk_history_unref);
  g_clear_pointer (&self->targets, stk_targets_unref);
  g_clear_object (&self->launch);
  g_object_unref (self->fleet);
  g_array_unref (self->exits);
  g_array_unref (self->alarms);
  g_hash_table_unref (self->reports);
  g_strfreev (self->argv);
  g_free (self->parent);
  G_OBJECT_CLASS (stk_watch_parent_class)->finalize (object);
}

static void
stk_watch_class_init (StkWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_watch_finalize;
  signals[SAVED] = g_signal_new ("saved", STK_TYPE_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);
  signals[REMARK] = g_signal_new ("remark", STK_TYPE_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[UNSAVED] = g_signal_new ("unsaved", STK_TYPE_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
stk_watch_init (StkWatch *self)
{
  self->exits = new_exits ();
  self->alarms = g_array_new (FALSE, FALSE, sizeof (StkAlarm));
  g_array_set_clear_func (self->alarms, clear_alarm);
  self->reports = g_hash_table_new_full (NULL, NULL, NULL, report_free);
}

StkWatch *
stk_watch_new (StkFleet *fleet, StkTargets *targets, const StkWatchOptions *options)
{
  StkWatch *self;

  g_return_val_if_fail (STK_IS_FLEET (fleet) && targets != NULL && options != NULL, NULL);

  self = g_object_new (STK_TYPE_WATCH, NULL);
  self->options = *options;
  self->fleet = g_object_ref (fleet);
  self->targets = stk_targets_ref (targets);
  return self;
}

StkWatch *
stk_watch_new_for_command (StkLaunch *launch, const char *const *argv,
                           const StkWatchOptions *options)
{
  StkWatch *self;

  g_return_val_if_fail (STK_IS_LAUNCH (launch) && argv != NULL && options != NULL, NULL);

  self = g_object_new (STK_TYPE_WATCH, NULL);
  self->options = *options;
  self->fleet = stk_launch_take_fleet (launch);
  self->launch = g_object_ref (launch);
  self->argv = g_strdupv ((char **) argv);
  return self;
}
