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
#define JOB "\\d+([_+]\\d+)?"
#define NAMESPACE "[a-z0-9][a-z0-9-]*"
#define SELECTOR "[\\w!][\\w./=!,() -]*"
#define CONTAINER "[a-z0-9][a-z0-9-]*"
#define IMAGE "[A-Za-z0-9][\\w.:/@-]*"
#define NODE "[A-Za-z0-9][\\w.-]*"

/* It has a shell, and the C library that most builds of py-spy need. */
#define DEFAULT_DEBUG_IMAGE "debian:stable-slim"

/* srun and squeue take options from variables, and an allocation or a profile sets many. With
 * SLURM_LABELIO, srun would put a prefix into our protocol; SLURM_EXACT contradicts --whole. Those
 * that say how to reach the controller stay. */
#define WITHOUT_SLURM_OPTIONS                                                                      \
  "unset $(env | sed -En '/^SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)=/d; "                            \
  "s/^((SLURM|SLURMD|SRUN|SQUEUE)_[A-Za-z0-9_]*)=.*/\\1/p'); exec \"$0\" \"$@\""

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

/* Ends `text` at `mark`, and returns what followed it; NULL if it has none. */
static const char *
cut_at (char *text, const char *mark)
{
  char *found = strstr (text, mark);

  if (found == NULL)
    return NULL;
  *found = '\0';
  return found + strlen (mark);
}

static gboolean
parse_kubernetes (StkHostAddress *self, const char *text, GError **error)
{
  g_autofree char *rest = g_strdup (text);
  const char *debug;

  if (!check (
          NAMESPACE "/" SELECTOR "(:" CONTAINER ")?(\\" STK_HOST_ADDRESS_DEBUG "(=" IMAGE ")?)?",
          text,
          _ ("Pods are chosen by NAMESPACE/SELECTOR, such as default/app=train. Add :CONTAINER to name a container."),
          error))
    return FALSE;
  self->kind = STK_HOST_ADDRESS_KUBERNETES;
  debug = cut_at (rest, STK_HOST_ADDRESS_DEBUG);
  if (debug != NULL)
    self->debug_image = g_strdup (debug[0] == '=' ? debug + 1 : DEFAULT_DEBUG_IMAGE);
  self->container = g_strdup (cut_at (rest, ":"));
  self->selector = g_strdup (cut_at (rest, "/"));
  self->scope = g_steal_pointer (&rest);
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

char *
stk_host_address_dup_for_saving (const char *address)
{
  char *saved;

  g_return_val_if_fail (address != NULL, NULL);

  saved = g_strdup (address);
  if (g_str_has_prefix (saved, "k8s:"))
    cut_at (saved, STK_HOST_ADDRESS_DEBUG);
  return saved;
}

static StkHostAddress *
copy_with (const StkHostAddress *self, const char *scope, const char *node)
{
  StkHostAddress *copy = g_memdup2 (self, sizeof *self);

  copy->login = g_strdup (self->login);
  copy->scope = g_strdup (scope);
  copy->node = g_strdup (node);
  copy->het_group = g_strdup (self->het_group);
  copy->selector = g_strdup (self->selector);
  copy->container = g_strdup (self->container);
  copy->debug_image = g_strdup (self->debug_image);
  copy->debugger = g_strdup (self->debugger);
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
  g_return_if_fail (self != NULL);

  g_free (self->login);
  g_free (self->scope);
  g_free (self->selector);
  g_free (self->node);
  g_free (self->het_group);
  g_free (self->container);
  g_free (self->debug_image);
  g_free (self->debugger);
  g_free (self);
}

gboolean
stk_host_address_is_same_host (const StkHostAddress *self, const StkHostAddress *other)
{
  g_return_val_if_fail (self != NULL && other != NULL, FALSE);

  return g_strcmp0 (self->node, other->node) == 0
         && g_strcmp0 (self->container, other->container) == 0
         && g_strcmp0 (self->debugger, other->debugger) == 0;
}

char *
stk_host_address_dup_name (const StkHostAddress *self)
{
  g_autofree char *in_pod = NULL;
  const char *start;
  char *name;

  g_return_val_if_fail (self != NULL, NULL);

  start = self->kind == STK_HOST_ADDRESS_LOCAL ? g_get_host_name () : self->node;
  if (self->shares_pod)
    start = in_pod = g_strconcat (self->node, ".", self->container, NULL);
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
stk_host_address_dup_command (const StkHostAddress *self, const char *const *argv)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) command = NULL;

  g_return_val_if_fail (self != NULL && argv != NULL && argv[0] != NULL, NULL);

  if (self->kind == STK_HOST_ADDRESS_SLURM)
    g_strv_builder_add_many (builder, "sh", "-c", WITHOUT_SLURM_OPTIONS, NULL);
  g_strv_builder_addv (builder, (const char **) argv);
  command = g_strv_builder_end (builder);
  if (self->login == NULL)
    return g_steal_pointer (&command);
  return dup_ssh_command (self->login, (const char *const *) command);
}

/* Without --overlap srun waits for the job's CPUs, and without --unbuffered for a newline. */
static void
add_srun (GStrvBuilder *builder, const StkHostAddress *self)
{
  g_strv_builder_add_many (builder, "srun", "--overlap", "--unbuffered", "--jobid", self->scope,
                           "--nodelist", self->node, "--nodes=1", "--ntasks=1", "--whole",
                           "--cpu-bind=none", "--mpi=none", "--chdir=/", "--job-name=stakeout",
                           NULL);
  if (self->het_group != NULL)
    g_strv_builder_add_many (builder, "--het-group", self->het_group, NULL);
}

GStrv
stk_host_address_dup_shell_command (const StkHostAddress *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;

  g_return_val_if_fail (self != NULL && self->kind != STK_HOST_ADDRESS_LOCAL, NULL);

  if (self->kind == STK_HOST_ADDRESS_SLURM)
    add_srun (builder, self);
  else if (self->kind == STK_HOST_ADDRESS_KUBERNETES)
    g_strv_builder_add_many (builder, "kubectl", "exec", "-i", "-n", self->scope, self->node, "-c",
                             self->debugger != NULL ? self->debugger : self->container, "--", NULL);
  g_strv_builder_add (builder, "sh");
  argv = g_strv_builder_end (builder);
  return stk_host_address_dup_command (self, (const char *const *) argv);
}
