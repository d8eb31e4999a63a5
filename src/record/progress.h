/* How far a recording, or one process of it, has come. */
#pragma once

#include "model/outcome.h"
#include "process/process.h"

typedef enum
{
  STK_STAGE_PREPARING,
  STK_STAGE_SAMPLING,
  STK_STAGE_FINISHING, /* collecting and writing */
  STK_STAGE_DONE,
} StkStage;

typedef struct
{
  StkProcess *process;
  StkStage stage;
  StkOutcome outcome; /* once DONE */
  char *message;      /* once DONE, and unless OK: what happened and what to do; else NULL */
} StkProgress;
