#include "host/wire/listing.h"

#include "host/wire/proc-text.h"

#define MAX_SIZE ((gsize) 256 * 1024 * 1024)
#define MAX_PROCESSES 100000
#define YOUNG_SECONDS 10
#define MIN_CPU_INTERVAL 0.5
#define MAX_TICKS 1e18
#define MAX_PAGES G_MAXINT32

typedef struct
{
  StkProcess *process; /* borrowed */
  GBytes *details;     /* the body of the reply that had them */
  gint64 stack_start;  /* changes with each exec */
  gboolean yama_exception;

  /* Where the interval for CPU use begins; 0 for the start of the process. */
  double measured_at;
  double measured_cpu;
} Entry;

struct StkListing
{
  char *host;
  GPtrArray *processes;
  GHashTable *entries; /* by pid */
  gsize size;
  guint64 since;
  gboolean lacks_details;
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_bytes_unref (entry->details);
  g_free (entry);
}

StkListing *
stk_listing_new (const char *host)
{
  StkListing *self = g_new0 (StkListing, 1);

  self->host = g_strdup (host);
  self->processes = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  self->entries = g_hash_table_new_full (NULL, NULL, NULL, entry_free);
  return self;
}

void
stk_listing_free (StkListing *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->host);
  g_ptr_array_unref (self->processes);
  g_hash_table_unref (self->entries);
  g_free (self);
}

static const Entry *
find_entry (const StkListing *self, const StkProcess *process)
{
  const Entry *entry = g_hash_table_lookup (self->entries, GINT_TO_POINTER (process->pid));

  return entry != NULL && entry->process->start_time == process->start_time ? entry : NULL;
}

static int
to_int (gint64 number)
{
  return (int) MIN (number, G_MAXINT);
}

static StkProcess *
read_brief (const char *host, const StkStat *stat, const StkMessage *reply, const StkHostInfo *info)
{
  const gint64 *fields = stat->fields;
  StkProcess *process = stk_process_new (host, (int) fields[STK_STAT_PID]);
  StkField command;

  process->start_time = fields[STK_STAT_START_TIME];
  process->ppid = to_int (fields[STK_STAT_PPID]);
  process->pgrp = to_int (fields[STK_STAT_PGRP]);
  process->flags = (guint) fields[STK_STAT_FLAGS];
  process->state = stat->state;
  process->n_threads = to_int (fields[STK_STAT_THREADS]);
  process->cpu_seconds = stk_stat_get_cpu_seconds (stat, info->ticks);
  process->memory = MIN (fields[STK_STAT_RESIDENT_PAGES], MAX_PAGES) * info->page_size;
  process->comm = g_strdup (stat->name);
  process->exe = stk_message_dup_text (reply, STK_TAG_EXE);
  if (stk_message_find (reply, STK_TAG_CMDLINE, &command))
    {
      g_strfreev (process->command);
      process->command = stk_field_split (&command);
    }
  return process;
}

static char *
dup_path (const StkField *field)
{
  g_autofree char *path = stk_field_dup_text (field);

  return g_canonicalize_filename (path, "/");
}

static void
read_prefix (StkProcess *process, const StkMessage *details, StkField field)
{
  g_autofree char *path = dup_path (&field);
  g_autofree char *pyvenv = NULL;
  gboolean more = stk_message_next (details, &field);

  if (more && field.tag == STK_TAG_PYVENV)
    {
      pyvenv = stk_field_dup_text (&field);
      more = stk_message_next (details, &field);
    }
  stk_process_add_prefix (process, path, pyvenv, more && field.tag == STK_TAG_CONDA_META);
}

static void
read_runtime (StkProcess *process, const StkMessage *details)
{
  GPtrArray *package_dirs;
  StkField field;

  if (!stk_message_find (details, STK_TAG_ENVIRONMENT, &field))
    return;
  process->environment = stk_field_split (&field);
  process->libpython = stk_message_dup_text (details, STK_TAG_LIBPYTHON);
  if (stk_message_find (details, STK_TAG_PROGRAM, &field))
    process->program = dup_path (&field);

  package_dirs = g_ptr_array_new ();
  for (field = (StkField){ 0 }; stk_message_next (details, &field);)
    if (field.tag == STK_TAG_PACKAGE_DIR)
      g_ptr_array_add (package_dirs, stk_field_dup_text (&field));
    else if (field.tag == STK_TAG_PREFIX)
      read_prefix (process, details, field);
  g_ptr_array_add (package_dirs, NULL);
  process->package_dirs = (GStrv) g_ptr_array_free (package_dirs, FALSE);
}

static void
read_details (Entry *entry, const StkHostInfo *info)
{
  StkMessage details = { 0 };
  StkProcess *process = entry->process;
  g_autofree char *status = NULL;
  g_autofree char *cgroup = NULL;

  details.body = g_bytes_get_data (entry->details, &details.size);
  status = stk_message_dup_text (&details, STK_TAG_STATUS);
  cgroup = stk_message_dup_text (&details, STK_TAG_CGROUP);

  process->uid = stk_status_get_number (status, "Uid");
  process->tracer_pid = to_int (stk_status_get_number (status, "TracerPid"));
  process->namespace_pid = to_int (stk_status_get_namespace_pid (status));
  process->container = stk_cgroup_dup_container (cgroup);
  process->cwd = stk_message_dup_text (&details, STK_TAG_CWD);
  entry->yama_exception = stk_message_find (&details, STK_TAG_ATTACHABLE, NULL);
  read_runtime (process, &details);

  /* The agent knows only the users in /etc/passwd, and not those of a directory service. */
  process->user = stk_message_dup_text (&details, STK_TAG_USER);
  if (process->user == NULL && process->uid == info->uid)
    process->user = g_strdup (info->user);
  if (process->user == NULL && process->uid >= 0)
    process->user = g_strdup_printf ("%" G_GINT64_FORMAT, process->uid);
}

gboolean
stk_listing_add (StkListing *self, const StkMessage *reply, const StkHostInfo *info,
                 const StkListing *previous)
{
  g_autofree char *stat_text = NULL;
  g_autoptr (StkProcess) process = NULL;
  const Entry *earlier;
  GBytes *details;
  Entry *entry;
  StkStat stat;

  g_return_val_if_fail (self != NULL && reply != NULL && info != NULL, FALSE);

  stat_text = stk_message_dup_text (reply, STK_TAG_STAT);
  self->size += STK_HEADER_SIZE + reply->size;
  if (self->size > MAX_SIZE || self->processes->len == MAX_PROCESSES)
    return FALSE;
  if (!stk_stat_parse (&stat, stat_text)
      || g_hash_table_contains (self->entries, GINT_TO_POINTER (stat.fields[STK_STAT_PID])))
    return TRUE;

  process = read_brief (self->host, &stat, reply, info);
  earlier = previous != NULL ? find_entry (previous, process) : NULL;
  if (stk_message_find (reply, STK_TAG_STATUS, NULL))
    details = g_bytes_new (reply->body, reply->size);
  else if (earlier != NULL && earlier->stack_start == stat.fields[STK_STAT_STACK_START]
           && g_strcmp0 (earlier->process->exe, process->exe) == 0)
    details = g_bytes_ref (earlier->details);
  else
    {
      self->lacks_details = TRUE;
      return TRUE;
    }

  entry = g_new0 (Entry, 1);
  *entry = (Entry){ process, details, stat.fields[STK_STAT_STACK_START] };
  if (earlier != NULL)
    {
      entry->measured_at = earlier->measured_at;
      entry->measured_cpu = earlier->measured_cpu;
      process->cpu_percent = earlier->process->cpu_percent;
    }
  read_details (entry, info);
  g_hash_table_insert (self->entries, GINT_TO_POINTER (process->pid), entry);
  g_ptr_array_add (self->processes, g_steal_pointer (&process));
  return TRUE;
}

/* CPU time comes in ticks, so a very short interval keeps the figure from before. */
static void
measure (Entry *entry, const StkHostInfo *info)
{
  StkProcess *process = entry->process;
  double interval;

  process->age = MAX (info->uptime - (double) process->start_time / (double) info->ticks, 0);
  interval = entry->measured_at > 0 ? info->uptime - entry->measured_at : process->age;
  if (interval < MIN_CPU_INTERVAL && entry->measured_at > 0)
    return;
  process->cpu_percent = 100 * MAX (process->cpu_seconds - entry->measured_cpu, 0)
                         / MAX (interval, 0.1);
  entry->measured_at = info->uptime;
  entry->measured_cpu = process->cpu_seconds;
}

gboolean
stk_listing_finish (StkListing *self, const StkHostInfo *info)
{
  double since;
  GHashTableIter iter;
  gpointer entry;

  g_return_val_if_fail (self != NULL && info != NULL, FALSE);

  since = (info->uptime - YOUNG_SECONDS) * (double) info->ticks;
  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, NULL, &entry))
    measure (entry, info);
  self->since = (guint64) CLAMP (since, 0, MAX_TICKS);
  return !self->lacks_details;
}

guint64
stk_listing_get_since (const StkListing *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->since;
}

GPtrArray *
stk_listing_get_processes (const StkListing *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->processes;
}

const StkProcess *
stk_listing_find (const StkListing *self, const StkProcess *process, gboolean *yama_exception)
{
  const Entry *entry;

  g_return_val_if_fail (self != NULL && process != NULL, NULL);

  entry = find_entry (self, process);
  *yama_exception = entry != NULL && entry->yama_exception;
  return entry != NULL ? entry->process : NULL;
}
