/* Why a watch saved a report. An unknown number is -1 and an unknown string NULL. */
#pragma once

#include <glib.h>

typedef enum
{
  STK_TRIGGER_NONE,
  STK_TRIGGER_STALL,      /* a step, a request or an event loop's turn took far longer than usual */
  STK_TRIGGER_STANDSTILL, /* the rules found a hang, a deadlock or a stuck process */
  STK_TRIGGER_SLOWDOWN,
  STK_TRIGGER_STRAGGLER, /* some ranks hold the others back in every step */
  STK_TRIGGER_EXIT,
  STK_TRIGGER_MEMORY,
  STK_TRIGGER_REQUEST,
  STK_TRIGGER_TERMINATION, /* of the watch itself */
  STK_N_TRIGGERS,
} StkTrigger;

typedef struct
{
  StkTrigger trigger;
  gboolean ongoing; /* it had not ended when the report was saved */
  char *process;    /* that set it off, as stk_process_dup_id() gives it */
  gint64 tid;
  double usual_seconds; /* of a step before a slowdown */
  double step_seconds;  /* and during it */
  double times_slower;  /* known even where those are not */
  int exit_status;
  int exit_signal;
  char *summary; /* in English, as it was said when the report was saved */
} StkEpisode;

#define STK_EPISODE_INIT                                                                           \
  ((StkEpisode){ .tid = -1,                                                                        \
                 .usual_seconds = -1,                                                              \
                 .step_seconds = -1,                                                               \
                 .times_slower = -1,                                                               \
                 .exit_status = -1,                                                                \
                 .exit_signal = -1 })

StkEpisode stk_episode_copy (const StkEpisode *self);
void stk_episode_clear (StkEpisode *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkEpisode, stk_episode_clear)

/* Whether it is only a part of its report, which also shows the time before it. */
gboolean stk_episode_has_lead_up (const StkEpisode *self);

/* The names in JSON: "stall". NONE is NULL, and so is a name from a later version. */
const char *stk_trigger_to_string (StkTrigger trigger);
StkTrigger stk_trigger_from_string (const char *name);
