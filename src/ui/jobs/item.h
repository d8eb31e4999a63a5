/* One row of the list: a job, or a process in it. An item outlives the listings that fill it, which
 * is what keeps its selection and expansion. It emits "changed" after each. */
#pragma once

#include "process/job.h"

#include <gio/gio.h>

#define STK_TYPE_JOB_ITEM (stk_job_item_get_type ())
G_DECLARE_FINAL_TYPE (StkJobItem, stk_job_item, STK, JOB_ITEM, GObject)

/* Read-only outside item.c. */
struct _StkJobItem
{
  GObject parent_instance;

  char *key;
  StkJob *job;
  StkProcess *process;  /* NULL for a job of several; borrowed from `job`, as is the next */
  StkProcess *typical;  /* `process`, or the job's first */
  GListStore *children; /* NULL if it cannot be expanded */
  guint position;       /* among its siblings, in the order of the listing */
  double cpu_percent;
  gint64 memory;
  double age;
  gboolean busy;
  gboolean locked;
};

typedef gboolean (*StkLockedFunc) (StkProcess *process, gpointer user_data);

/* Brings a store of items up to date with `jobs`. */
void stk_job_items_update (GListStore *store, GPtrArray *jobs, StkLockedFunc locked,
                           gpointer user_data);

/* Whether every word is in its name, command, pid, user or host. The words are case-folded. */
gboolean stk_job_item_matches (StkJobItem *self, const char *const *words);
gboolean stk_job_item_holds_match (StkJobItem *self, const char *const *words);
