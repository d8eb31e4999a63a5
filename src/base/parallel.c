#include "base/parallel.h"

#include <locale.h>

/* Beyond this the disk is the limit, and each thread holds a profile in memory. */
#define MAX_THREADS 8

typedef struct
{
  gpointer *items;
  guint n_items;
  guint next;
  GFunc func;
  gpointer user_data;
  locale_t locale;
} Work;

static gpointer
take_items (gpointer data)
{
  Work *work = data;

  uselocale (work->locale);
  for (guint i; (i = g_atomic_int_add (&work->next, 1)) < work->n_items;)
    work->func (work->items[i], work->user_data);
  return NULL;
}

void
stk_run_parallel (gpointer *items, guint n_items, GFunc func, gpointer user_data)
{
  Work work = { items, n_items, 0, func, user_data, uselocale ((locale_t) 0) };
  guint n_threads = MIN (MIN (g_get_num_processors (), MAX_THREADS), n_items);
  GThread *threads[MAX_THREADS] = { NULL };

  for (guint i = 1; i < n_threads; i++)
    threads[i] = g_thread_try_new ("stk-report", take_items, &work, NULL);
  take_items (&work);
  for (guint i = 1; i < n_threads; i++)
    if (threads[i] != NULL)
      g_thread_join (threads[i]);
}
