#include "host/fleet/late-hosts.h"

#include "host/fleet/host-private.h"

#define LOOK_EVERY_MS 100

/* The wait after the latest answer. Where logging in is slow for all, it grows with the time that
 * the first answer took. */
#define LEAST_GRACE (3 * G_TIME_SPAN_SECOND)
#define GRACE_PER_FIRST_ANSWER 2

/* Only a clear majority shows what a usual time is. */
#define ANSWERS_PER_LATE_HOST 2

typedef struct
{
  StkFleet *fleet;
  StkEnoughFunc is_enough;
  gpointer user_data;
  gint64 began;
  gint64 grace;
  gint64 last_progress;
  guint n_answered;
} Watch;

static void
watch_free (gpointer data)
{
  Watch *self = data;

  g_object_unref (self->fleet);
  g_free (self);
}

/* Returns how many remote hosts have answered, and adds those that still may to `silent`. */
static guint
sort_hosts (StkFleet *fleet, GPtrArray *silent)
{
  GListModel *sources = stk_fleet_get_sources (fleet);
  guint n_answered = 0;

  for (guint i = 0; i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);
      GPtrArray *hosts = stk_source_get_hosts (source);

      for (guint j = 0; j < hosts->len; j++)
        {
          StkHost *host = hosts->pdata[j];

          if (stk_host_is_local (host) || stk_host_get_error (host) != NULL)
            continue;
          if (stk_host_get_processes (host) != NULL)
            n_answered++;
          else
            g_ptr_array_add (silent, host);
        }
    }
  return n_answered;
}

static gboolean
on_look (gpointer user_data)
{
  Watch *self = user_data;
  g_autoptr (GPtrArray) silent = g_ptr_array_new ();
  guint n_answered = sort_hosts (self->fleet, silent);
  gint64 now = g_get_monotonic_time ();

  if (self->grace == 0 && n_answered > 0)
    self->grace = MAX (LEAST_GRACE, GRACE_PER_FIRST_ANSWER * (now - self->began));

  /* Of more hosts than connect at a time, some have not had their turn. */
  if (n_answered != self->n_answered || silent->len == 0 || silent->len > STK_MAX_CONNECTING
      || silent->len * ANSWERS_PER_LATE_HOST > n_answered
      || stk_host_launcher_is_busy (silent->pdata[0]))
    self->last_progress = now;
  else if (now - self->last_progress >= self->grace && self->is_enough (self->user_data))
    for (guint i = 0; i < silent->len; i++)
      stk_host_set_late (silent->pdata[i]);

  self->n_answered = n_answered;
  return G_SOURCE_CONTINUE;
}

guint
stk_late_hosts_watch (StkFleet *fleet, StkEnoughFunc is_enough, gpointer user_data)
{
  Watch *self;

  g_return_val_if_fail (STK_IS_FLEET (fleet) && is_enough != NULL, 0);

  self = g_new (Watch, 1);
  *self = (Watch){ g_object_ref (fleet), is_enough, user_data, g_get_monotonic_time () };
  return g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, LOOK_EVERY_MS, on_look, self, watch_free);
}
