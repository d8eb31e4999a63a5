#include "config.h"

#include "analysis/source/source-doubt.h"

#include <glib/gi18n.h>

static gboolean
is_here (const StkProcess *info)
{
  return g_strcmp0 (info->host, g_get_host_name ()) == 0;
}

static const char *
doubt_place (const StkCapture *capture, const StkQuery *query)
{
  g_autoptr (GArray) threads = stk_query_select_threads (query, capture->profile);

  /* Dumps have no threads in the profile, so all their processes count. */
  for (guint32 i = 0; i < (threads->len > 0 ? threads->len : capture->processes->len); i++)
    {
      guint32 process =
          threads->len == 0
              ? i
              : stk_profile_thread (capture->profile, g_array_index (threads, guint32, i))->process;
      const StkProcess *info = stk_capture_process (capture, process)->info;

      if (info->container != NULL)
        return _ ("The program ran in a container, so this may not be the file that ran.");
      if (info->host == NULL)
        return _ (
            "The profile does not say where the program ran, so this may not be the file that ran.");
      if (!is_here (info))
        return _ ("The program ran on another computer, so this may not be the file that ran.");
    }
  return NULL;
}

static gboolean
has_process (const StkCapture *capture, int pid)
{
  for (guint32 i = 0; i < capture->processes->len; i++)
    if (stk_capture_process (capture, i)->info->pid == pid)
      return TRUE;
  return FALSE;
}

/* For how long the job had run when the recording began; -1 if unknown. The oldest process counts,
 * since a forked worker runs what its parent read. */
static double
find_age (const StkCapture *capture)
{
  double age = 0;

  if (g_strcmp0 (capture->recording->kind, "command") == 0)
    return 0;
  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkProcess *info = stk_capture_process (capture, i)->info;

      if (!is_here (info))
        continue;
      if (info->age < 0)
        return -1;
      age = MAX (age, info->age);
      if (info->role != STK_ROLE_WORKER || has_process (capture, stk_process_get_parent_pid (info)))
        continue;
      if (capture->recording->job_age <= 0)
        return -1;
      age = MAX (age, capture->recording->job_age);
    }
  return age;
}

static double
to_seconds (struct timespec time)
{
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

/* `mv` and `rsync` can put another file in its place and keep an old time of modification, but not
 * of change. That one also moves when conda or uv link the file into another environment. */
static double
find_last_change (const struct stat *about)
{
  return MAX (to_seconds (about->st_mtim), about->st_nlink == 1 ? to_seconds (about->st_ctim) : 0);
}

static const char *
doubt_time (const StkCapture *capture, const struct stat *about)
{
  GDateTime *started = capture->recording->started;
  double age = find_age (capture);

  if (started != NULL
      && find_last_change (about) > (double) g_date_time_to_unix (started)
                                        + g_date_time_get_microsecond (started) / 1e6
                                        - MAX (age, 0))
    return _ (
        "This file has changed since the program started, so it may not be the one that ran.");
  if (started == NULL || age < 0)
    return _ (
        "The profile does not say when the program started, so this file may have changed since.");
  return NULL;
}

const char *
stk_source_find_doubt (const StkReport *report, const StkQuery *query, const char *name,
                       const struct stat *about)
{
  const char *doubt;

  g_return_val_if_fail (report != NULL && name != NULL && about != NULL, NULL);

  doubt = doubt_place (report->capture, query);
  if (doubt != NULL)
    return doubt;
  if (!g_path_is_absolute (name))
    return _ ("The profile does not give the whole path, so this may not be the file that ran.");
  return doubt_time (report->capture, about);
}
