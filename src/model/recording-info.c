#include "model/recording-info.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

static const char *const mode_names[] = { NULL, "wall", "cpu", "gil" };

const char *
stk_mode_to_string (StkMode mode)
{
  return mode_names[mode];
}

StkMode
stk_mode_from_string (const char *name)
{
  for (StkMode mode = STK_MODE_WALL; mode <= STK_MODE_GIL; mode++)
    if (g_strcmp0 (name, mode_names[mode]) == 0)
      return mode;
  return STK_MODE_UNKNOWN;
}

static void
clear_host (gpointer data)
{
  StkRecordedHost *host = data;

  g_free (host->name);
  g_free (host->sampler_version);
  g_free (host->error);
}

StkRecordingInfo *
stk_recording_info_new (void)
{
  StkRecordingInfo *self = g_new0 (StkRecordingInfo, 1);

  self->duration = self->episode_start = self->episode_end = -1;
  self->episode = STK_EPISODE_INIT;
  self->rate = self->exit_status = self->exit_signal = -1;
  self->hosts = g_array_new (FALSE, FALSE, sizeof (StkRecordedHost));
  g_array_set_clear_func (self->hosts, clear_host);
  return self;
}

void
stk_recording_info_free (StkRecordingInfo *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->kind);
  g_free (self->name);
  g_free (self->job_kind);
  g_clear_pointer (&self->started, g_date_time_unref);
  g_clear_pointer (&self->ended, g_date_time_unref);
  g_free (self->stakeout_version);
  g_array_unref (self->hosts);
  g_strfreev (self->command);
  stk_episode_clear (&self->episode);
  g_free (self);
}

StkRecordedHost *
stk_recording_info_add_host (StkRecordingInfo *self, const char *name)
{
  StkRecordedHost host = { .name = g_strdup (name), .clock_offset = NAN };

  g_return_val_if_fail (self != NULL, NULL);

  g_array_append_val (self->hosts, host);
  return &g_array_index (self->hosts, StkRecordedHost, self->hosts->len - 1);
}

char *
stk_recording_info_describe_left_out (const StkRecordingInfo *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (!self->processes_left_out)
    return NULL;
  return g_strdup_printf (
      _ ("Some processes that started during the recording are missing. At most %d can join a job’s recording, and none that has the pid of an earlier one. Record for a shorter time."),
      STK_MAX_NEWCOMERS);
}
