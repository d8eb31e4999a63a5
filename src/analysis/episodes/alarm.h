/* What a watch is asked to save, and what its parts share to decide that. */
#pragma once

#include "model/capture.h"

typedef enum
{
  STK_ALARM_NEW,
  STK_ALARM_UPDATE, /* of the episode with this serial, which has ended or got worse */
  STK_ALARM_END,    /* the job has ended in that episode, whose report says more than a later one */
  STK_ALARM_REPEAT, /* another one like the episode with this serial, so it is only counted */
} StkAlarmKind;

typedef struct
{
  StkAlarmKind kind;
  guint serial;
  guint count; /* of like episodes so far, with this one */
  double start, end;
  StkEpisode episode;
} StkAlarm;

/* A process has ended, or has been out of reach for long. */
typedef struct
{
  StkProcess *process; /* NULL for the watched command itself */
  gboolean chosen;     /* the user named it */
  gboolean lost;
  int wait_status; /* -1 when unknown */
  double time;
} StkExitNote;

/* The way to what has been sampled. Every capture is on the same axis. */
typedef struct
{
  /* From `since` or a little earlier, for at most `n_processes` (0 for all) that do the job. */
  StkCapture *(*read) (double since, guint n_processes, gpointer user_data);
  gpointer user_data;
} StkPast;

static inline StkCapture *
stk_past_read (const StkPast *self, double since)
{
  return self->read (since, 0, self->user_data);
}

/* Raises alarms, and counts those that are like an earlier one. */
typedef struct StkAlarmBook StkAlarmBook;

StkAlarmBook *stk_alarm_book_new (void);
void stk_alarm_book_free (StkAlarmBook *self);

/* Whether an episode of this likeness was saved, and lasted at least a third as long. */
gboolean stk_alarm_book_knows (const StkAlarmBook *self, const char *likeness, double seconds);

/* These copy `episode`. `likeness` may be NULL. It gives the serial, or 0 for a repeat. */
guint stk_alarm_book_raise (StkAlarmBook *self, const char *likeness, const StkEpisode *episode,
                            double start, double end);
void stk_alarm_book_update (StkAlarmBook *self, StkAlarmKind kind, guint serial,
                            const StkEpisode *episode, double start, double end);

/* The episode could not be saved, so the next one like it is new. */
void stk_alarm_book_forget (StkAlarmBook *self, guint serial);

/* The StkAlarm since the last call. */
GArray *stk_alarm_book_take (StkAlarmBook *self);
