/* What the page says, and offers, once a recording is over. */
#pragma once

#include "record/recording.h"

typedef enum
{
  STK_NEXT_NOTHING, /* it is not over */
  STK_NEXT_SHOW_REPORT,
  STK_NEXT_SAVE_ELSEWHERE,
  STK_NEXT_CHOOSE_FOLDER,
  STK_NEXT_GO_BACK,
} StkNextStep;

/* Translated. Nothing here is owned. */
typedef struct
{
  const char *heading;
  const char *message;
  const char *button;
  StkNextStep next;
  gboolean shows_processes; /* their rows have something to say */
} StkConclusion;

StkConclusion stk_conclude_failure (StkRecording *recording, const GError *error);

/* `end` says how the command ended. */
StkConclusion stk_conclude_command (const char *end);
