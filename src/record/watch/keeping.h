/* Saves an episode as a report folder, within a cap on the disk. It blocks. */
#pragma once

#include "record/watch/history.h"

typedef struct
{
  StkHistory *history;
  const char *parent;
  guint64 max_bytes; /* of all the reports of watches in `parent` */
  double since;
  StkAlarm alarm;       /* one without a length stands for all that the history has */
  const char *replaces; /* an earlier report on the episode, whose path it takes; may be NULL */
  int wait_status;      /* of the command; -1 while it runs, or without one */
} StkKeeping;

/* Gives the folder's path, and the translated verdict in `summary`. After an error
 * (STK_REPORT_ERROR) the folders that were there are as they were. */
char *stk_keep_episode (const StkKeeping *what, char **summary, GError **error);
