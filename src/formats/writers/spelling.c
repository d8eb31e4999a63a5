#include "formats/writers/spelling.h"

#include <math.h>

StkCounting
stk_counting_choose (const StkProfile *profile)
{
  double n_samples = profile->interval > 0 ? profile->total / profile->interval : 0.5;

  if (profile->unit == STK_UNIT_SAMPLES)
    return (StkCounting){ 1, "samples" };
  if (fabs (n_samples - round (n_samples)) < 1e-4 && profile->caveats & STK_CAVEAT_APPROXIMATE_TIME)
    return (StkCounting){ 1 / profile->interval, "samples" };
  return profile->total >= 1 ? (StkCounting){ 1e6, "us" } : (StkCounting){ 1e9, "ns" };
}

void
stk_spell_number (GString *out, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out,
                   g_ascii_formatd (text, sizeof text, number < 1e12 ? "%.12g" : "%.17g", number));
}

char *
stk_spell_id (gint64 id)
{
  return id < 0 ? g_strdup ("?") : g_strdup_printf ("%" G_GINT64_FORMAT, id);
}

/* Adds a number to a name that was given before. */
static char *
make_unique (GHashTable *seen, const char *name)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (seen, name)) + 1;

  g_hash_table_insert (seen, g_strdup (name), GUINT_TO_POINTER (count));
  return count == 1 ? g_strdup (name) : g_strdup_printf ("%s #%u", name, count);
}

void
stk_spell_processes (const StkProfile *profile, GStrv *ids, GStrv *names)
{
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  *ids = g_new0 (char *, profile->processes->len + 1);
  *names = g_new0 (char *, profile->processes->len + 1);
  for (guint32 i = 0; i < profile->processes->len; i++)
    {
      const StkProfileProcess *process = stk_profile_process (profile, i);
      const char *label = process->label != NULL ? process->label : "";
      gboolean has_id = process->pid >= 0
                        && g_hash_table_add (pids, GINT_TO_POINTER (process->pid));

      (*ids)[i] = stk_spell_id (has_id ? process->pid : -1);
      (*names)[i] = has_id ? g_strdup (label) : make_unique (seen, label);
    }
}
