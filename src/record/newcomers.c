#include "record/newcomers.h"

#define TICK_MS 50
/* Listing takes at most a twentieth of the time. */
#define SHORTEST_PAUSE_MS 250
#define LONGEST_PAUSE_MS 5000
#define PAUSE_PER_LISTING 20
/* A job that has started no process for long is listed less often, down to once a second. */
#define QUIET_PER_PAUSE 20
#define LONGEST_QUIET_PAUSE_MS 1000
/* When all processes have ended, their supervisor gets this long to start others. */
#define RESTART_MS 500

/* Lists the processes again and again, for as long as the session can take more. */
typedef struct
{
  StkSession *session;
  StkFleet *fleet;
  StkTargets *targets;
  GHashTable *known; /* StkProcess */
  GCancellable *closed;
  GAsyncReadyCallback callback;
  gpointer user_data;
  gint64 listing_began; /* 0 between listings */
  gint64 next_listing;
  gint64 last_listed;
  gint64 last_newcomer;
  gint64 last_busy;
} Search;

static void
search_clear (gpointer data)
{
  Search *self = data;

  g_object_unref (self->fleet);
  g_object_unref (self->closed);
  stk_targets_unref (self->targets);
  g_hash_table_unref (self->known);
}

static void
search_unref (gpointer self)
{
  g_rc_box_release_full (self, search_clear);
}

static gint64
get_milliseconds (void)
{
  return g_get_monotonic_time () / 1000;
}

static void
take_in (Search *self)
{
  g_autoptr (GPtrArray) now = NULL;

  if (!stk_session_has_begun (self->session) || stk_session_is_over (self->session))
    return;
  g_strfreev (stk_targets_admit_hosts (self->targets, self->fleet));
  now = stk_targets_list_newcomers (self->targets, stk_fleet_get_jobs (self->fleet));
  for (guint i = 0; i < now->len; i++)
    {
      StkProcess *process = now->pdata[i];

      if (g_hash_table_contains (self->known, process))
        continue;
      if (g_hash_table_size (self->known) == STK_MAX_NEWCOMERS)
        {
          stk_session_note_left_out (self->session);
          return;
        }
      g_hash_table_add (self->known, stk_process_ref (process));
      stk_session_add (self->session, process, NULL);
      self->last_newcomer = get_milliseconds ();
    }
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Search *self = data;
  gint64 now = get_milliseconds ();

  self->next_listing = now
                       + CLAMP ((now - self->listing_began) * PAUSE_PER_LISTING, SHORTEST_PAUSE_MS,
                                LONGEST_PAUSE_MS);
  self->last_listed = now;
  self->listing_began = 0;
  search_unref (self);
}

static gboolean
is_listing_due (const Search *self, gint64 now)
{
  gint64 pause = MIN ((now - self->last_newcomer) / QUIET_PER_PAUSE, LONGEST_QUIET_PAUSE_MS);

  return self->listing_began == 0 && now >= self->next_listing
         && (now >= self->last_listed + pause || stk_session_is_idle (self->session));
}

static gboolean
tick_cb (gpointer data)
{
  Search *self = data;
  gint64 now = get_milliseconds ();
  gboolean has_begun = stk_session_has_begun (self->session);

  if (!stk_session_is_idle (self->session))
    self->last_busy = now;
  if (stk_session_is_over (self->session) || now - self->last_busy > (has_begun ? RESTART_MS : 0))
    {
      g_signal_handlers_disconnect_by_data (self->fleet, self);
      g_cancellable_cancel (self->closed);
      stk_session_close_async (self->session, self->callback, self->user_data);
      return G_SOURCE_REMOVE;
    }
  if (has_begun && is_listing_due (self, now))
    {
      self->listing_began = now;
      stk_fleet_refresh_async (self->fleet, self->closed, listed_cb, g_rc_box_acquire (self));
    }
  return G_SOURCE_CONTINUE;
}

void
stk_newcomers_follow (StkSession *session, StkFleet *fleet, StkTargets *targets,
                      GAsyncReadyCallback callback, gpointer user_data)
{
  Search *self;

  g_return_if_fail (session != NULL && STK_IS_FLEET (fleet) && targets != NULL);

  if (!stk_targets_may_grow (targets))
    {
      stk_session_close_async (session, callback, user_data);
      return;
    }
  self = g_rc_box_new (Search);
  *self = (Search){
    .session = session,
    .fleet = g_object_ref (fleet),
    .targets = stk_targets_ref (targets),
    .known = stk_process_table_new (),
    .closed = g_cancellable_new (),
    .callback = callback,
    .user_data = user_data,
    .last_newcomer = get_milliseconds (),
    .last_busy = get_milliseconds (),
  };
  g_signal_connect_swapped (fleet, "jobs-changed", G_CALLBACK (take_in), self);
  g_timeout_add_full (G_PRIORITY_DEFAULT, TICK_MS, tick_cb, self, search_unref);
  stk_session_begin_when_ready (session);
}
