#include "host/wire/proc-text.h"

#include "agent/protocol.h"

#include <linux/capability.h>
#include <string.h>

#define CONTAINER_ID_LENGTH 64
#define SHORT_ID_LENGTH 12

gboolean
stk_stat_parse (StkStat *self, const char *text)
{
  const char *open = text != NULL ? strchr (text, '(') : NULL;
  const char *close = open != NULL ? strrchr (open, ')') : NULL;
  const char *at;

  g_return_val_if_fail (self != NULL, FALSE);

  if (close == NULL || close[1] != ' ' || !g_ascii_isalpha (close[2]))
    return FALSE;
  g_strlcpy (self->name, open + 1, MIN (sizeof self->name, (gsize) (close - open)));
  self->state = close[2];
  self->fields[STK_STAT_PID] = g_ascii_strtoll (text, NULL, 10);

  at = close + 3;
  for (int i = STK_STAT_PPID; i < STK_N_STAT_FIELDS; i++)
    {
      char *end;
      gint64 value = g_ascii_strtoll (at, &end, 10);

      if (end == at)
        return FALSE;
      self->fields[i] = MAX (value, 0);
      at = end;
    }
  return self->fields[STK_STAT_PID] > 0 && self->fields[STK_STAT_PID] <= STK_MAX_PID;
}

double
stk_stat_get_cpu_seconds (const StkStat *self, gint64 ticks_per_second)
{
  g_return_val_if_fail (self != NULL && ticks_per_second > 0, 0);

  return ((double) self->fields[STK_STAT_USER_TICKS] + (double) self->fields[STK_STAT_SYSTEM_TICKS])
         / (double) ticks_per_second;
}

static const char *
find_line (const char *text, const char *name)
{
  char label[40];
  const char *line;

  g_snprintf (label, sizeof label, "\n%s:\t", name);
  line = text != NULL ? strstr (text, label) : NULL;
  return line != NULL ? line + strlen (label) : NULL;
}

gint64
stk_status_get_number (const char *text, const char *name)
{
  const char *value;

  g_return_val_if_fail (name != NULL, -1);

  value = find_line (text, name);
  return value != NULL && g_ascii_isdigit (*value) ? g_ascii_strtoll (value, NULL, 10) : -1;
}

gboolean
stk_status_has_ptrace (const char *text, const char *capability_set)
{
  const char *value;

  g_return_val_if_fail (capability_set != NULL, FALSE);

  value = find_line (text, capability_set);
  return value != NULL && (g_ascii_strtoull (value, NULL, 16) >> CAP_SYS_PTRACE & 1);
}

gint64
stk_status_get_namespace_pid (const char *text)
{
  const char *value = find_line (text, "NSpid");
  const char *last = value != NULL ? memrchr (value, '\t', strcspn (value, "\n")) : NULL;
  gint64 pid = last != NULL ? g_ascii_strtoll (last, NULL, 10) : -1;

  return pid > 0 && pid <= STK_MAX_PID ? pid : -1;
}

static const char *
find_container_id (const char *text)
{
  while (*text != '\0')
    {
      gsize length = 0;

      while (g_ascii_isxdigit (text[length]))
        length++;
      if (length == CONTAINER_ID_LENGTH)
        return text;
      text += MAX (length, 1);
    }
  return NULL;
}

char *
stk_cgroup_dup_container (const char *text)
{
  static const struct
  {
    const char *mark;
    const char *engine;
  } by_id[] = { { "kubepods", "kubernetes" },
                { "libpod-", "podman" },
                { "docker", "docker" },
                { "", "container" } },
    by_name[] = { { "/lxc.payload.", "lxc" }, { "/machine.slice/systemd-nspawn@", "nspawn" } };
  const char *id;

  /* Podman's monitor has the container's id, but is outside it. */
  if (text == NULL || strstr (text, "-conmon-") != NULL)
    return NULL;
  id = find_container_id (text);
  for (guint i = 0; id != NULL && i < G_N_ELEMENTS (by_id); i++)
    if (strstr (text, by_id[i].mark) != NULL)
      return g_strdup_printf ("%s %.*s", by_id[i].engine, SHORT_ID_LENGTH, id);

  for (guint i = 0; i < G_N_ELEMENTS (by_name); i++)
    {
      const char *name = strstr (text, by_name[i].mark);

      if (name == NULL)
        continue;
      name += strlen (by_name[i].mark);
      return g_strdup_printf ("%s %.*s", by_name[i].engine, (int) strcspn (name, "./\n"), name);
    }
  return NULL;
}
