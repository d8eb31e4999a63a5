#include "host/payload.h"

#include "base/paths.h"
#include "host/message.h"
#include "host/route.h"

#include <elf.h>
#include <string.h>
#include <sys/utsname.h>

#define SCRIPT "/io/github/stakeout/Stakeout/host/bootstrap.sh"
#define HASH_IN_NAME 16

struct StkPayload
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
dup_folder_name (const char *prefix, GBytes *program)
{
  g_autofree char *hash = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, program);

  return g_strdup_printf ("%s-%.*s", prefix, HASH_IN_NAME, hash);
}

static void
add_file (StkPayload *self, GStrvBuilder *arguments, GBytes *bytes, const char *folder,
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
add_libraries (StkPayload *self, GStrvBuilder *arguments, const char *py_spy, const char *folder)
{
  const char *argv[] = { py_spy, "--version", NULL };
  const char *environment[] = { "LD_TRACE_LOADED_OBJECTS=1", NULL };
  g_autoptr (GRegex) line = g_regex_new ("^\\t([\\w.+-]+) => (/.*/\\.\\./lib/.*) \\(0x",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autofree char *output = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_spawn_sync (NULL, (GStrv) argv, (GStrv) environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                     NULL, &output, NULL, NULL, NULL))
    return;
  for (g_regex_match (line, output, 0, &match); g_match_info_matches (match);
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
add_py_spy (StkPayload *self, GStrvBuilder *arguments, const char *path)
{
  g_autoptr (GBytes) program = path != NULL ? read_program (path, NULL) : NULL;
  g_autofree char *folder = NULL;

  if (program == NULL || g_bytes_get_size (program) < SELFMAG
      || memcmp (g_bytes_get_data (program, NULL), ELFMAG, SELFMAG) != 0)
    return FALSE;
  folder = dup_folder_name ("py-spy", program);
  add_file (self, arguments, program, folder, "bin/py-spy");
  add_libraries (self, arguments, path, folder);
  return TRUE;
}

/* The copy may come to run as root, so the agent is asked who can change the original. */
static char *
dup_trusted_path (const char *agent, const char *py_spy)
{
  g_autoptr (GSubprocess)
      process = g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE,
                                  NULL, agent, "--py-spy", py_spy, NULL);
  g_autoptr (GBytes) hello = stk_message_build_request (STK_REQUEST_HELLO, 1, NULL, 0);
  g_autoptr (GBytes) output = NULL;
  gsize greeting = strlen (STK_GREETING);
  const guint8 *bytes;
  StkMessage reply;
  gsize size;

  if (process == NULL || !g_subprocess_communicate (process, hello, NULL, &output, NULL, NULL))
    return NULL;
  bytes = g_bytes_get_data (output, &size);
  if (size < greeting || stk_message_parse (&reply, bytes + greeting, size - greeting) <= 0
      || stk_message_find (&reply, STK_TAG_UNTRUSTED, NULL))
    return NULL;
  return stk_message_dup_text (&reply, STK_TAG_PY_SPY);
}

static gboolean
add_trusted_py_spy (StkPayload *self, GStrvBuilder *arguments, const char *agent, const char *name)
{
  g_autofree char *path = name != NULL ? dup_trusted_path (agent, name) : NULL;

  return add_py_spy (self, arguments, path);
}

/* The shell reads a group to its end before it runs any of it. */
static char *
build_script (GStrvBuilder *arguments)
{
  g_autoptr (GBytes) functions = g_resources_lookup_data (SCRIPT, 0, NULL);
  g_auto (GStrv) argv = g_strv_builder_end (arguments);
  g_autofree char *call = stk_route_quote ((const char *const *) argv);

  return g_strdup_printf ("{\n%s\n%s\n}\n", (const char *) g_bytes_get_data (functions, NULL),
                          call);
}

StkPayload *
stk_payload_load (const char *choice, GError **error)
{
  g_autofree char *agent_path = stk_path_libexec ("stakeout-agent");
  g_autofree char *bundled = stk_path_libexec ("py-spy");
  g_autoptr (GBytes) agent = read_program (agent_path, error);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autofree char *folder = NULL;
  struct utsname system;
  StkPayload *self;

  if (agent == NULL)
    return NULL;
  self = g_new0 (StkPayload, 1);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify) g_bytes_unref);

  uname (&system);
  g_strv_builder_add_many (arguments, "start_agent", STK_PROTOCOL, system.machine,
                           choice != NULL ? choice : "", NULL);
  folder = dup_folder_name ("agent", agent);
  add_file (self, arguments, agent, folder, "stakeout-agent");
  /* The bundled copy is static, so it runs on more hosts than the one in PATH may. */
  if (!add_trusted_py_spy (self, arguments, agent_path, choice)
      && !add_py_spy (self, arguments, bundled))
    add_trusted_py_spy (self, arguments, agent_path, "py-spy");
  self->script = build_script (arguments);
  return self;
}

void
stk_payload_free (StkPayload *self)
{
  g_free (self->script);
  g_hash_table_unref (self->files);
  g_free (self);
}

const char *
stk_payload_get_script (const StkPayload *self)
{
  return self->script;
}

GHashTable *
stk_payload_get_files (const StkPayload *self)
{
  return self->files;
}
