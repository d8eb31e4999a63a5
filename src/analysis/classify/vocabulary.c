#include "config.h"

#include "analysis/classify/vocabulary.h"

#include <glib/gi18n.h>

const char *
stk_meaning_to_string (StkMeaning meaning)
{
  static const char *const names[STK_N_MEANINGS] = {
    "none",     "import",   "compile",    "collective", "sync",     "device",
    "loader",   "fetch",    "start",      "thread",     "loop",     "pipeline",
    "request",  "acquire",  "connection", "debugger",   "exchange", "consumer",
    "iterator", "worker",   "pool",       "background", "listen",   "idle",
    "network",  "database", "disk",       "subprocess", "sleep",    "lock",
    "queue",    "put",      "join",       "result",     "poll",     "blocked",
  };

  return names[meaning];
}

const char *
stk_category_to_string (StkCategory category)
{
  static const char *const names[STK_N_CATEGORIES] = {
    "own", "libraries", "data-loading", "communication", "waiting", "imports",
  };

  return names[category];
}

const char *
stk_category_label (StkCategory category)
{
  static const char *const labels[STK_N_CATEGORIES] = {
    N_ ("Own code"),      N_ ("Libraries"), N_ ("Data loading"),
    N_ ("Communication"), N_ ("Waiting"),   N_ ("Imports"),
  };

  return _ (labels[category]);
}
