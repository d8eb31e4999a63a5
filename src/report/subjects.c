#include "report/subjects.h"

#include <glib/gi18n.h>
#include <string.h>

/* Also ends a loop of parents in damaged facts. */
#define MAX_GENERATIONS 16

static guint
hash_process (gconstpointer key)
{
  const StkFacts *facts = key;

  return (facts->host != NULL ? g_str_hash (facts->host) : 0) * 31 + (guint) facts->pid;
}

static gboolean
is_same_process (gconstpointer a, gconstpointer b)
{
  const StkFacts *x = a, *y = b;

  return x->pid == y->pid && g_strcmp0 (x->host, y->host) == 0;
}

/* For each process, the one that it works for, or itself. */
static const StkFacts **
find_masters (const GPtrArray *all)
{
  g_autoptr (GHashTable) known = g_hash_table_new (hash_process, is_same_process);
  const StkFacts **masters = g_new (const StkFacts *, all->len);

  for (guint i = 0; i < all->len; i++)
    g_hash_table_add (known, g_ptr_array_index (all, i));
  for (guint i = 0; i < all->len; i++)
    {
      const StkFacts *facts = g_ptr_array_index (all, i);

      for (guint step = 0; step < MAX_GENERATIONS && facts->rank < 0 && facts->ppid >= 0; step++)
        {
          StkFacts key = { .host = facts->host, .pid = facts->ppid };
          const StkFacts *parent = g_hash_table_lookup (known, &key);

          if (parent == NULL || (facts->role != STK_ROLE_WORKER && facts->role != STK_ROLE_HELPER))
            break;
          facts = parent;
        }
      masters[i] = facts;
    }
  return masters;
}

typedef struct
{
  const GPtrArray *facts;
  const StkFacts **masters;
} Family;

static int
compare_positions (gconstpointer a, gconstpointer b, gpointer data)
{
  const Family *family = data;
  guint i = *(const guint *) a, j = *(const guint *) b;
  const StkFacts *x = g_ptr_array_index (family->facts, i);
  const StkFacts *y = g_ptr_array_index (family->facts, j);
  int order = stk_facts_compare (family->masters[i], family->masters[j]);

  if (order == 0)
    order = (x != family->masters[i]) - (y != family->masters[j]);
  return order != 0 ? order : stk_facts_compare (x, y);
}

GArray *
stk_subjects_order (const GPtrArray *facts)
{
  g_autofree const StkFacts **masters = find_masters (facts);
  GArray *order = g_array_sized_new (FALSE, FALSE, sizeof (guint), facts->len);
  Family family = { facts, masters };

  for (guint i = 0; i < facts->len; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_positions, &family);
  return order;
}

/* NULL when nothing is known about the process. */
static char *
label_process (const StkFacts *facts, const StkFacts *master, const char *given, gboolean with_host)
{
  g_autofree char *pid = with_host ? stk_facts_dup_id (facts) : g_strdup_printf ("%d", facts->pid);
  const char *name = facts->name != NULL ? facts->name : given;

  if (facts->rank >= 0)
    return g_strdup_printf (_ ("Rank %d"), facts->rank);
  if (facts->pid < 0)
    return g_strdup (name);
  if (facts->role == STK_ROLE_WORKER && master->rank >= 0)
    return g_strdup_printf (_ ("Worker of rank %d (pid %d)"), master->rank, facts->pid);
  if (name == NULL || *name == '\0')
    return g_strdup_printf (C_ ("name", "Process %s"), pid);
  /* Translators: a program's name and its process id */
  return g_strdup_printf (_ ("%s (pid %s)"), name, pid);
}

static gboolean
shares_source (const StkEvidence *evidence, guint32 index, guint32 other)
{
  return other < evidence->subjects->len
         && g_strcmp0 (stk_evidence_subject (evidence, index)->source,
                       stk_evidence_subject (evidence, other)->source)
                == 0;
}

GPtrArray *
stk_subjects_label (const StkEvidence *evidence)
{
  guint n_subjects = evidence->subjects->len;
  GPtrArray *labels = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) facts = g_ptr_array_new ();
  g_autofree const StkFacts **masters = NULL;

  for (guint32 i = 0; i < n_subjects; i++)
    g_ptr_array_add (facts, stk_evidence_subject (evidence, i)->facts);
  masters = find_masters (facts);

  for (guint32 i = 0; i < n_subjects; i++)
    {
      const StkSubject *subject = stk_evidence_subject (evidence, i);
      gboolean alone = !shares_source (evidence, i, i - 1) && !shares_source (evidence, i, i + 1);
      g_autofree char *label = label_process (subject->facts, masters[i],
                                              stk_profile_process (evidence->profile, i)->label,
                                              evidence->recording->hosts->len > 1);

      if (subject->source != NULL && (alone || label == NULL))
        g_ptr_array_add (labels, g_strdup (subject->source));
      else if (subject->source != NULL && !shares_source (evidence, 0, n_subjects - 1))
        g_ptr_array_add (labels, g_strdup_printf ("%s: %s", subject->source, label));
      else
        g_ptr_array_add (labels, g_strdup (label != NULL ? label : _ ("Process")));
    }
  return labels;
}

char *
stk_subject_dup_id (const StkSubject *subject)
{
  if (subject->facts->pid >= 0)
    return stk_facts_dup_id (subject->facts);
  return g_strdup_printf ("%s#%u", subject->source != NULL ? subject->source : "", subject->index);
}

double
stk_subject_get_cpu_seconds (const StkSubject *subject)
{
  double sum = -1;

  for (guint i = 0; i < subject->facts->threads->len; i++)
    {
      double seconds = g_array_index (subject->facts->threads, StkThreadFacts, i).cpu_seconds;

      if (seconds >= 0)
        sum = MAX (sum, 0) + seconds;
    }
  return sum;
}
