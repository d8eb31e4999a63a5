#include "config.h"

#include "host/transport/address.h"

#include "base/text.h"
#include "host/error.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_ADDRESS 1024
#define MAX_NAME 200
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

#define LOGIN                                                                                      \
  "(ssh://)?(\\w[\\w.+-]*@)*(\\w[\\w.:-]*|\\[[[:xdigit:]:.]+\\](:\\d+)?|::[[:xdigit:]:.]+)"
#define JOB "\\d+(_\\d+)?"
#define NAMESPACE "[a-z0-9][a-z0-9-]*"
#define SELECTOR "[\\w!][\\w./=!,() -]*"
#define NODE "[A-Za-z0-9][\\w.-]*"

static gboolean
matches (const char *pattern, const char *text)
{
  g_autofree char *whole = g_strdup_printf ("\\A(%s)\\z", pattern);

  return text != NULL && strlen (text) <= MAX_ADDRESS && g_str_is_ascii (text)
         && g_regex_match_simple (whole, text, 0, 0);
}

static gboolean
check (const char *pattern, const char *text, const char *advice, GError **error)
{
  g_autofree char *printable = NULL;

  if (matches (pattern, text))
    return TRUE;
  printable = stk_text_printable (text);
  /* Translators: what the user typed, then a sentence that says what is expected. */
  g_set_error (error, STK_HOST_ERROR, STK_HOST_ERROR_BAD_SOURCE, _ ("“%s” is not valid. %s"),
               printable, advice);
  return FALSE;
}

gboolean
stk_host_address_check_login (const char *login, GError **error)
{
  return check (LOGIN, login,
                _ ("An SSH destination is HOST, USER@HOST or ssh://USER@HOST:PORT. Other options "
                   "belong in ~/.ssh/config."),
                error);
}

static gboolean
parse_slurm (StkHostAddress *self, const char *text, GError **error)
{
  const char *at = strchr (text, '@');

  self->kind = STK_HOST_ADDRESS_SLURM;
  self->scope = g_strndup (text, strcspn (text, "@"));
  self->login = at != NULL ? g_strdup (at + 1) : NULL;
  return check (JOB, self->scope, _ ("A Slurm job is a number, as squeue shows it."), error)
         && (at == NULL || stk_host_address_check_login (self->login, error));
}

static gboolean
parse_kubernetes (StkHostAddress *self, const char *text, GError **error)
{
  if (!check (NAMESPACE "/" SELECTOR, text,
              _ ("Pods are chosen by NAMESPACE/SELECTOR, such as default/app=train."), error))
    return FALSE;
  self->kind = STK_HOST_ADDRESS_KUBERNETES;
  self->scope = g_strndup (text, strcspn (text, "/"));
  self->selector = g_strdup (strchr (text, '/') + 1);
  return TRUE;
}

static gboolean
parse_address (StkHostAddress *self, const char *address, GError **error)
{
  if (g_str_has_prefix (address, "ssh:"))
    {
      self->kind = STK_HOST_ADDRESS_SSH;
      self->login = g_strdup (address
                              + (g_str_has_prefix (address, "ssh://") ? 0 : strlen ("ssh:")));
      return stk_host_address_check_login (self->login, error);
    }
  if (g_str_has_prefix (address, "slurm:"))
    return parse_slurm (self, address + strlen ("slurm:"), error);
  if (g_str_has_prefix (address, "k8s:"))
    return parse_kubernetes (self, address + strlen ("k8s:"), error);
  return check (STK_SOURCE_LOCAL, address,
                _ ("A host is ssh:DEST, slurm:JOBID or k8s:NAMESPACE/SELECTOR."), error);
}

StkHostAddress *
stk_host_address_parse (const char *address, GError **error)
{
  g_autoptr (StkHostAddress) self = NULL;

  g_return_val_if_fail (address != NULL, NULL);

  self = g_new0 (StkHostAddress, 1);
  return parse_address (self, address, error) ? g_steal_pointer (&self) : NULL;
}

static StkHostAddress *
copy_with (const StkHostAddress *self, const char *scope, const char *node)
{
  StkHostAddress *copy = g_new0 (StkHostAddress, 1);

  *copy = (StkHostAddress){ self->kind, g_strdup (self->login), g_strdup (scope),
                            g_strdup (self->selector), g_strdup (node) };
  return copy;
}

StkHostAddress *
stk_host_address_copy (const StkHostAddress *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return copy_with (self, self->scope, self->node);
}

StkHostAddress *
stk_host_address_new_for_node (const StkHostAddress *source, const char *scope, const char *node)
{
  g_return_val_if_fail (source != NULL, NULL);

  if (!matches (source->kind == STK_HOST_ADDRESS_SLURM ? JOB : NAMESPACE, scope)
      || !matches (NODE, node))
    return NULL;
  return copy_with (source, scope, node);
}

void
stk_host_address_free (StkHostAddress *self)
{
  g_free (self->login);
  g_free (self->scope);
  g_free (self->selector);
  g_free (self->node);
  g_free (self);
}

char *
stk_host_address_dup_name (const StkHostAddress *self)
{
  const char *start;
  char *name;

  g_return_val_if_fail (self != NULL, NULL);

  start = self->kind == STK_HOST_ADDRESS_LOCAL ? g_get_host_name () : self->node;
  if (self->kind == STK_HOST_ADDRESS_SSH)
    {
      start = self->login + strlen (self->login);
      while (start > self->login && start[-1] != '@' && start[-1] != '/')
        start--;
    }
  name = g_strndup (start[0] != '\0' ? start : STK_SOURCE_LOCAL, MAX_NAME);
  if (name[0] == '.')
    name[0] = '_';
  return g_strcanon (name, NAME_CHARACTERS, '_');
}

char *
stk_host_address_quote (const char *const *argv)
{
  GString *line;

  g_return_val_if_fail (argv != NULL, NULL);

  line = g_string_new (NULL);
  for (guint i = 0; argv[i] != NULL; i++)
    {
      gboolean is_plain = argv[i][0] != '\0'
                          && argv[i][strspn (argv[i], NAME_CHARACTERS "/")] == '\0';
      g_autofree char *word = is_plain ? g_strdup (argv[i]) : g_shell_quote (argv[i]);

      g_string_append_printf (line, i > 0 ? " %s" : "%s", word);
    }
  return g_string_free (line, FALSE);
}

static GStrv
dup_ssh_command (const char *login, const char *const *argv)
{
  g_autofree char *line = stk_host_address_quote (argv);
  const char *ssh[] = {
    "ssh", "-T",
    "-o",  "ConnectTimeout=15",
    "-o",  "ClearAllForwardings=yes",
    "-o",  "RemoteCommand=none",
    "--",  login,
    line,  NULL,
  };

  return g_strdupv ((GStrv) ssh);
}

GStrv
stk_host_address_dup_login_command (const char *login, const char *const *argv)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  return login != NULL ? dup_ssh_command (login, argv) : g_strdupv ((GStrv) argv);
}

/* Without --overlap srun waits for the job's CPUs, and without --unbuffered for a newline. */
static GStrv
dup_srun_command (const StkHostAddress *self)
{
  g_autofree char *job = g_strconcat ("--jobid=", self->scope, NULL);
  g_autofree char *node = g_strconcat ("--nodelist=", self->node, NULL);
  const char *argv[] = {
    "srun",       "--overlap", "--unbuffered",    job,          node,        "--nodes=1",
    "--ntasks=1", "--whole",   "--cpu-bind=none", "--mpi=none", "--chdir=/", "--job-name=stakeout",
    "sh",         NULL,
  };

  return stk_host_address_dup_login_command (self->login, argv);
}

GStrv
stk_host_address_dup_shell_command (const StkHostAddress *self)
{
  const char *kubectl[] = {
    "kubectl", "exec", "-i", "-n", self->scope, self->node, "--", "sh", NULL
  };

  g_return_val_if_fail (self->kind != STK_HOST_ADDRESS_LOCAL, NULL);

  if (self->kind == STK_HOST_ADDRESS_SLURM)
    return dup_srun_command (self);
  if (self->kind == STK_HOST_ADDRESS_KUBERNETES)
    return g_strdupv ((GStrv) kubectl);
  return stk_host_address_dup_login_command (self->login, (const char *[]){ "sh", NULL });
}
