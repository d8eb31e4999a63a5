#include "config.h"

#include "base/json.h"
#include "base/text.h"
#include "cli/processes/hosts.h"
#include "process/secrets/secrets.h"

#include <glib/gi18n.h>
#include <stdio.h>

static void
add_process (JsonBuilder *json, const StkProcess *process)
{
  g_auto (GStrv) command = stk_secrets_mask_command ((const char *const *) process->command);

  json_builder_begin_object (json);
  stk_json_add_string (json, "host", process->host);
  stk_json_add_count (json, "pid", process->pid);
  stk_json_add_count (json, "ppid", process->ppid);
  stk_json_add_string (json, "name", process->name);
  stk_json_add_string (json, "role", stk_role_to_string (process->role));
  stk_json_add_count (json, "rank", process->rank);
  stk_json_add_count (json, "local_rank", process->local_rank);
  stk_json_add_count (json, "world_size", process->world_size);
  stk_json_add_string (json, "user", process->user);
  stk_json_add_strv (json, "command", (const char *const *) command);
  stk_json_add_string (json, "cwd", process->cwd);
  stk_json_add_string (json, "container", process->container);
  stk_json_add_amount (json, "age_seconds", process->age);
  stk_json_add_amount (json, "cpu_seconds", process->cpu_seconds);
  stk_json_add_count (json, "memory_bytes", process->memory);
  stk_json_begin_object (json, "runtime");
  stk_json_add_string (json, "kind", stk_runtime_to_string (process->runtime));
  stk_json_add_string (json, "prefix", process->runtime_prefix);
  json_builder_end_object (json);
  json_builder_end_object (json);
}

static void
print_json (GPtrArray *jobs)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autofree char *text = NULL;

  json_builder_begin_object (json);
  stk_json_begin_array (json, "jobs");
  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];

      json_builder_begin_object (json);
      stk_json_add_string (json, "name", job->name);
      stk_json_add_string (json, "kind", job->kind);
      stk_json_begin_array (json, "processes");
      for (guint j = 0; j < job->processes->len; j++)
        add_process (json, job->processes->pdata[j]);
      json_builder_end_array (json);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
  json_builder_end_object (json);
  text = stk_json_to_text (json);
  fputs (text, stdout);
}

static char *
dup_role (const StkProcess *process)
{
  static const char *const roles[] = {
    [STK_ROLE_MAIN] = NC_ ("role", "main"),
    [STK_ROLE_LAUNCHER] = NC_ ("role", "launcher"),
    [STK_ROLE_WORKER] = NC_ ("role", "worker"),
    [STK_ROLE_HELPER] = NC_ ("role", "helper"),
  };
  g_autofree char *role = process->role == STK_ROLE_RANK
                              ? g_strdup_printf (C_ ("role", "rank %d"), process->rank)
                              : g_strdup (g_dpgettext2 (NULL, "role", roles[process->role]));

  return g_strdup_printf ("%*s%s", 2 * (int) process->depth, "", role);
}

static void
add_cells (GPtrArray *cells, const StkProcess *process, gboolean with_host)
{
  g_autofree char *line = stk_process_dup_command_line (process);

  g_ptr_array_add (cells, with_host ? g_strdup_printf ("  %s/%d", process->host, process->pid)
                                    : g_strdup_printf ("  %d", process->pid));
  g_ptr_array_add (cells, dup_role (process));
  g_ptr_array_add (cells, stk_text_printable (process->user));
  g_ptr_array_add (cells, process->age > 0 && process->cpu_seconds >= 0 ? g_strdup_printf (
                              "%.0f%%", 100 * process->cpu_seconds / process->age)
                                                                        : g_strdup ("-"));
  g_ptr_array_add (cells, g_format_size (MAX (process->memory, 0)));
  g_ptr_array_add (cells, g_strdup (stk_runtime_get_label (process->runtime)));
  g_ptr_array_add (cells, stk_secrets_mask_line (line));
}

static const char *const headings[] = {
  N_ ("PID"), N_ ("ROLE"), N_ ("USER"), N_ ("CPU"), N_ ("MEMORY"), N_ ("RUNTIME"), N_ ("COMMAND"),
};

#define N_COLUMNS G_N_ELEMENTS (headings)

/* Returns the next row. */
static char **
print_row (char **row, const guint *widths)
{
  for (guint i = 0; i < N_COLUMNS - 1; i++)
    printf ("%s%*s", row[i], (int) (widths[i] - stk_text_width (row[i])) + 2, "");
  puts (row[N_COLUMNS - 1]);
  return row + N_COLUMNS;
}

static void
print_table (GPtrArray *jobs, gboolean with_host)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  guint widths[N_COLUMNS] = { 0 };
  char **row;

  for (guint i = 0; i < N_COLUMNS; i++)
    g_ptr_array_add (cells, g_strconcat (i == 0 ? "  " : "", gettext (headings[i]), NULL));
  for (guint i = 0; i < jobs->len; i++)
    for (guint j = 0; j < ((StkJob *) jobs->pdata[i])->processes->len; j++)
      add_cells (cells, ((StkJob *) jobs->pdata[i])->processes->pdata[j], with_host);
  for (guint i = 0; i < cells->len; i++)
    widths[i % N_COLUMNS] = MAX (widths[i % N_COLUMNS], stk_text_width (cells->pdata[i]));

  row = print_row ((char **) cells->pdata, widths);
  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];

      if (job->processes->len > 1)
        printf ("%s (%s)\n", job->name, stk_job_get_kind_label (job));
      else
        puts (job->name);
      for (guint j = 0; j < job->processes->len; j++)
        row = print_row (row, widths);
    }
}

StkExit
stk_cli_list (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (StkCliHosts) cli = { 0 };
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON"), NULL },
    { NULL },
  };
  GPtrArray *jobs;
  StkExit status;

  g_option_context_set_summary (context, _ ("List the running Python processes, by job."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  status = stk_cli_hosts_parse (&cli, context, argc, argv);
  if (status == STK_EXIT_DONE)
    status = stk_cli_hosts_open (&cli);
  if (status != STK_EXIT_DONE)
    return status;

  jobs = stk_fleet_get_jobs (cli.fleet);
  if (json)
    print_json (jobs);
  else if (jobs->len > 0)
    print_table (jobs, cli.hosts != NULL);
  else
    stk_cli_say ("%s", _ ("No Python process is running."));
  return cli.partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}
