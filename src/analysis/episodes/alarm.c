#include "analysis/episodes/alarm.h"

#define TIMES_WORSE 3
/* Likenesses hold the names of functions, and a job may make up any number of those. */
#define MAX_LIKENESSES 1000

typedef struct
{
  guint serial;
  guint count;
  double seconds;
} Saved;

struct StkAlarmBook
{
  GArray *alarms;
  GHashTable *saved; /* by likeness */
  guint last_serial;
};

static void
clear_alarm (gpointer alarm)
{
  stk_episode_clear (&((StkAlarm *) alarm)->episode);
}

static GArray *
new_alarms (void)
{
  GArray *alarms = g_array_new (FALSE, FALSE, sizeof (StkAlarm));

  g_array_set_clear_func (alarms, clear_alarm);
  return alarms;
}

StkAlarmBook *
stk_alarm_book_new (void)
{
  StkAlarmBook *self = g_new0 (StkAlarmBook, 1);

  self->alarms = new_alarms ();
  self->saved = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
stk_alarm_book_free (StkAlarmBook *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->alarms);
  g_hash_table_unref (self->saved);
  g_free (self);
}

gboolean
stk_alarm_book_knows (const StkAlarmBook *self, const char *likeness, double seconds)
{
  const Saved *saved;

  g_return_val_if_fail (self != NULL, FALSE);

  saved = likeness != NULL ? g_hash_table_lookup (self->saved, likeness) : NULL;
  return saved != NULL && seconds <= TIMES_WORSE * saved->seconds;
}

static void
add_alarm (StkAlarmBook *self, StkAlarm alarm, const StkEpisode *episode)
{
  alarm.episode = stk_episode_copy (episode);
  g_array_append_val (self->alarms, alarm);
}

guint
stk_alarm_book_raise (StkAlarmBook *self, const char *likeness, const StkEpisode *episode,
                      double start, double end)
{
  gboolean has_length;

  g_return_val_if_fail (self != NULL && episode != NULL, 0);

  has_length = episode->trigger == STK_TRIGGER_STALL || episode->trigger == STK_TRIGGER_STANDSTILL;
  if (stk_alarm_book_knows (self, likeness, has_length ? end - start : 0))
    {
      Saved *saved = g_hash_table_lookup (self->saved, likeness);

      add_alarm (self, (StkAlarm){ STK_ALARM_REPEAT, saved->serial, ++saved->count, start, end },
                 episode);
      return 0;
    }
  add_alarm (self, (StkAlarm){ STK_ALARM_NEW, ++self->last_serial, 1, start, end }, episode);
  if (likeness != NULL && g_hash_table_size (self->saved) < MAX_LIKENESSES)
    g_hash_table_insert (self->saved, g_strdup (likeness),
                         g_memdup2 (&(Saved){ self->last_serial, 1, end - start }, sizeof (Saved)));
  return self->last_serial;
}

static gboolean
has_serial (gpointer likeness, gpointer saved, gpointer serial)
{
  return ((Saved *) saved)->serial == GPOINTER_TO_UINT (serial);
}

void
stk_alarm_book_update (StkAlarmBook *self, StkAlarmKind kind, guint serial,
                       const StkEpisode *episode, double start, double end)
{
  Saved *saved;

  g_return_if_fail (self != NULL && episode != NULL);

  saved = g_hash_table_find (self->saved, has_serial, GUINT_TO_POINTER (serial));
  if (saved != NULL)
    saved->seconds = end - start;
  add_alarm (self, (StkAlarm){ kind, serial, 1, start, end }, episode);
}

void
stk_alarm_book_forget (StkAlarmBook *self, guint serial)
{
  g_return_if_fail (self != NULL);

  g_hash_table_foreach_remove (self->saved, has_serial, GUINT_TO_POINTER (serial));
}

GArray *
stk_alarm_book_take (StkAlarmBook *self)
{
  GArray *alarms;

  g_return_val_if_fail (self != NULL, NULL);

  alarms = self->alarms;
  self->alarms = new_alarms ();
  return alarms;
}
