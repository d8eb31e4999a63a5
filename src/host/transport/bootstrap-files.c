#include "host/transport/bootstrap-files.h"

#include "base/paths.h"
#include "host/transport/address.h"
#include "host/wire/info.h"
#include "process/program-log.h"

#include <elf.h>
#include <string.h>
#include <sys/utsname.h>

#define SCRIPT "/io/github/stakeout/Stakeout/host/bootstrap.sh"
#define HASH_IN_NAME 16

struct StkBootstrapFiles
{
  char *script;
  GHashTable *files;
};

static GBytes *
read_program (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return g_file_load_bytes (file, NULL, NULL, error);
}

static char *
dup_folder_name (const char *prefix, GBytes *const *programs, gsize n_programs)
{
  g_autoptr (GChecksum) hash = g_checksum_new (G_CHECKSUM_SHA256);

  for (gsize i = 0; i < n_programs; i++)
    g_checksum_update (hash, g_bytes_get_data (programs[i], NULL),
                       (gssize) g_bytes_get_size (programs[i]));
  return g_strdup_printf ("%s-%.*s", prefix, HASH_IN_NAME, g_checksum_get_string (hash));
}

static void
add_file (StkBootstrapFiles *self, GStrvBuilder *arguments, GBytes *bytes, const char *folder,
          const char *name)
{
  char *hash = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes);
  g_autofree char *size = g_strdup_printf ("%" G_GSIZE_FORMAT, g_bytes_get_size (bytes));
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_strv_builder_add_many (arguments, hash, size, path, NULL);
  g_hash_table_replace (self->files, hash, g_bytes_ref (bytes));
}

/* Conda's py-spy loads libraries from ../lib. The loader lists them when asked as ldd does. */
static void
add_libraries (StkBootstrapFiles *self, GStrvBuilder *arguments, const char *sampler_path,
               const char *folder)
{
  const char *argv[] = { sampler_path, "--version", NULL };
  char *environment[] = { "LD_TRACE_LOADED_OBJECTS=1", NULL };
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) loader = NULL;
  g_autoptr (GRegex) line = g_regex_new ("^\\t([\\w.+-]+) => (/.*/\\.\\./lib/.*) \\(0x",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GBytes) listing = NULL;
  g_autofree char *output = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  g_subprocess_launcher_set_environ (launcher, environment);
  loader = stk_program_log_spawn (launcher, argv, NULL);
  if (loader == NULL || !g_subprocess_communicate (loader, NULL, NULL, &listing, NULL, NULL))
    return;
  output = g_strndup (g_bytes_get_data (listing, NULL), g_bytes_get_size (listing));
  for (g_regex_match (line, output != NULL ? output : "", 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *library = g_match_info_fetch (match, 1);
      g_autofree char *path = g_match_info_fetch (match, 2);
      g_autofree char *name = g_build_filename ("lib", library, NULL);
      char *contents;
      gsize size;

      /* Not through GFile, which would resolve the ".." before a link that precedes it. */
      if (g_file_get_contents (path, &contents, &size, NULL))
        {
          g_autoptr (GBytes) bytes = g_bytes_new_take (contents, size);

          add_file (self, arguments, bytes, folder, name);
        }
    }
}

/* A script, such as pyenv's shim, would be of no use elsewhere. */
static gboolean
add_sampler (StkBootstrapFiles *self, GStrvBuilder *arguments, const char *path)
{
  g_autoptr (GBytes) program = path != NULL ? read_program (path, NULL) : NULL;
  g_autofree char *folder = NULL;

  if (program == NULL || g_bytes_get_size (program) < SELFMAG
      || memcmp (g_bytes_get_data (program, NULL), ELFMAG, SELFMAG) != 0)
    return FALSE;
  folder = dup_folder_name ("py-spy", &program, 1);
  add_file (self, arguments, program, folder, "bin/py-spy");
  add_libraries (self, arguments, path, folder);
  return TRUE;
}

/* The copy may come to run as root, so the agent is asked who can change the original. */
static char *
dup_trusted_path (const char *agent, const char *sampler_path)
{
  const char *argv[] = { agent, "--py-spy", sampler_path, NULL };
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autoptr (GSubprocess) process = stk_program_log_spawn (launcher, argv, NULL);
  g_autoptr (GBytes) hello = stk_message_build_request (STK_REQUEST_HELLO, 1, NULL, 0);
  g_autoptr (GBytes) output = NULL;
  gsize greeting = strlen (STK_GREETING);
  const guint8 *bytes;
  StkMessage reply;
  StkHostInfo info;
  const StkProgramInfo *found = &info.programs[STK_PROGRAM_EXTERNAL];
  char *path;
  gsize size;

  if (process == NULL || !g_subprocess_communicate (process, hello, NULL, &output, NULL, NULL))
    return NULL;
  bytes = g_bytes_get_data (output, &size);
  if (size < greeting || stk_message_parse (&reply, bytes + greeting, size - greeting) <= 0)
    return NULL;
  stk_host_info_init (&info);
  stk_host_info_update (&info, &reply);
  path = found->untrusted == NULL ? g_strdup (found->path) : NULL;
  stk_host_info_clear (&info);
  return path;
}

static gboolean
add_trusted_sampler (StkBootstrapFiles *self, GStrvBuilder *arguments, const char *agent,
                     const char *name)
{
  g_autofree char *path = name != NULL ? dup_trusted_path (agent, name) : NULL;

  return add_sampler (self, arguments, path);
}

/* The shell reads a group to its end before it runs any of it. */
static char *
build_script (GStrvBuilder *arguments)
{
  g_autoptr (GBytes) functions = g_resources_lookup_data (SCRIPT, 0, NULL);
  g_auto (GStrv) argv = g_strv_builder_end (arguments);
  g_autofree char *call = stk_host_address_quote ((const char *const *) argv);

  return g_strdup_printf ("{\n%s\n%s\n}\n", (const char *) g_bytes_get_data (functions, NULL),
                          call);
}

StkBootstrapFiles *
stk_bootstrap_files_load (const char *choice, GError **error)
{
  g_autofree char *agent_path = stk_path_libexec ("stakeout-agent");
  g_autofree char *probe_path = stk_path_libexec ("stakeout-probe");
  g_autofree char *bundled = stk_path_libexec ("py-spy");
  g_autoptr (GBytes) agent = read_program (agent_path, error);
  g_autoptr (GBytes) probe = agent != NULL ? read_program (probe_path, error) : NULL;
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autofree char *folder = NULL;
  struct utsname system;
  StkBootstrapFiles *self;

  if (probe == NULL)
    return NULL;
  self = g_new0 (StkBootstrapFiles, 1);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify) g_bytes_unref);

  uname (&system);
  g_strv_builder_add_many (arguments, "start_agent", STK_PROTOCOL, system.machine,
                           choice != NULL ? choice : "", NULL);
  folder = dup_folder_name ("agent", (GBytes *[]){ agent, probe }, 2);
  add_file (self, arguments, agent, folder, "stakeout-agent");
  add_file (self, arguments, probe, folder, "stakeout-probe");
  /* The bundled copy is static, so it runs on more hosts than the one in PATH may. */
  if (!add_trusted_sampler (self, arguments, agent_path, choice)
      && !add_sampler (self, arguments, bundled))
    add_trusted_sampler (self, arguments, agent_path, "py-spy");
  self->script = build_script (arguments);
  return self;
}

void
stk_bootstrap_files_free (StkBootstrapFiles *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->script);
  g_hash_table_unref (self->files);
  g_free (self);
}

const char *
stk_bootstrap_files_get_script (const StkBootstrapFiles *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->script;
}

GHashTable *
stk_bootstrap_files_get_table (const StkBootstrapFiles *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->files;
}
