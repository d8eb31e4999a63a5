#include "model/own-code.h"

#include "model/profile/package.h"

#include <string.h>

/* Whose turn it is to be called, after the frames so far. */
typedef enum
{
  CALLS_LIBRARY,
  CALLS_PROGRAM, /* only the standard library or a launcher has run */
  CALLS_HANDLER, /* the last frame is a framework's */
} Calls;

/* The command that pip writes for an entry point, or the code that starts a spawned worker. */
static gboolean
is_launcher (const StkFunction *function)
{
  const char *bin = g_strrstr (function->file, "/bin/");

  return g_str_equal (function->name, "<module>")
         && (g_str_equal (function->file, "<string>")
             || (bin != NULL && strchr (bin + strlen ("/bin/"), '/') == NULL
                 && !g_str_has_suffix (bin, ".py")));
}

/* A function without a file may be one that a library wrote, as for a dataclass. */
static gboolean
has_own_code (const StkProfile *profile)
{
  for (guint32 id = 0; id < profile->functions->len; id++)
    if (!stk_profile_function (profile, id)->library
        && !is_launcher (stk_profile_function (profile, id))
        && !g_str_equal (stk_profile_function (profile, id)->file, "<string>"))
      return TRUE;
  return FALSE;
}

/* A thread or a task may as well be a library's. */
static Calls
begin_stack (const StkFunction *outermost)
{
  return g_str_equal (outermost->name, "<module>")
                 || g_str_equal (outermost->name, "_run_module_as_main")
             ? CALLS_PROGRAM
             : CALLS_LIBRARY;
}

static void
add_packages (GHashTable *packages, const StkProfile *profile)
{
  g_autofree guint8 *kinds = g_new (guint8, profile->functions->len);
  g_autofree guint8 *calls = g_new (guint8, profile->trie.n_nodes);

  for (guint32 id = 0; id < profile->functions->len; id++)
    kinds[id] = stk_file_get_package_kind (stk_profile_function (profile, id)->file);
  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    {
      guint32 id = stk_profile_leaf (profile, node).function;
      guint32 parent = stk_profile_parent (profile, node);
      const StkFunction *function = stk_profile_function (profile, id);
      Calls caller = parent != STK_ROOT ? calls[parent] : begin_stack (function);

      calls[node] = CALLS_LIBRARY;
      if (function->native
          || (kinds[id] == STK_PACKAGE_NONE && caller == CALLS_PROGRAM
              && (function->library || is_launcher (function))))
        calls[node] = caller;
      else if (kinds[id] == STK_PACKAGE_FRAMEWORK)
        calls[node] = CALLS_HANDLER;
      else if (kinds[id] == STK_PACKAGE_UNKNOWN && caller != CALLS_LIBRARY)
        g_hash_table_add (packages, stk_file_dup_package (function->file));
    }
}

/* Maps each folder that holds a well-known package to that package, or to NULL if that proves it a
 * folder of libraries. One alone may be the user's own `datasets`, or the home of the user `ray`.
 */
static void
add_folders (GHashTable *folders, const char *file)
{
  for (const char *slash = strchr (file, '/'); *file == '/' && slash != NULL;
       slash = strchr (slash + 1, '/'))
    {
      char *folder, *package;
      gpointer other;

      if (!stk_file_is_in_known_package (slash + 1))
        continue;
      folder = g_strndup (file, slash + 1 - file);
      package = stk_file_dup_package (slash + 1);
      if (g_str_equal (package, "torch")
          || (g_hash_table_lookup_extended (folders, folder, NULL, &other)
              && g_strcmp0 (other, package) != 0))
        g_clear_pointer (&package, g_free);
      g_hash_table_insert (folders, folder, package);
    }
}

static gboolean
has_installed_code (const StkProfile *profile)
{
  for (guint32 id = 0; id < profile->functions->len; id++)
    if (stk_file_get_package_kind (stk_profile_function (profile, id)->file) != STK_PACKAGE_NONE)
      return TRUE;
  return FALSE;
}

/* What the stacks show, beyond their paths. */
typedef struct
{
  GHashTable *own_packages;
  GHashTable *folders;
} Evidence;

static StkOwner
find_owner (const Evidence *evidence, const char *file)
{
  g_autofree char *package = stk_file_dup_package (file);
  GHashTableIter iter;
  gpointer folder, only_package;

  if (g_hash_table_contains (evidence->own_packages, package)
      && stk_file_get_package_kind (file) == STK_PACKAGE_UNKNOWN)
    return STK_OWNER_USER;
  for (g_hash_table_iter_init (&iter, evidence->folders);
       g_hash_table_iter_next (&iter, &folder, &only_package);)
    if (only_package == NULL && g_str_has_prefix (file, folder)
        && stk_file_is_in_known_package (file + strlen (folder)))
      return STK_OWNER_LIBRARY;
  return STK_OWNER_BY_PATH;
}

static void
apply (const Evidence *evidence, StkProfile *profile, const GPtrArray *dumped_stacks)
{
  for (guint32 id = 0; id < profile->functions->len; id++)
    {
      StkFunction *function = stk_profile_function (profile, id);

      stk_function_set_owner (function, find_owner (evidence, function->file));
    }
  for (guint i = 0; i < dumped_stacks->len; i++)
    {
      GArray *frames = dumped_stacks->pdata[i];

      for (guint j = 0; j < frames->len; j++)
        g_array_index (frames, StkDumpFrame, j).owner = find_owner (
            evidence, g_array_index (frames, StkDumpFrame, j).file);
    }
}

void
stk_capture_find_own_code (StkCapture *self)
{
  g_autoptr (GHashTable) packages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (StkProfile) dumped = NULL;
  g_autoptr (GPtrArray) stacks = NULL;
  gboolean own, installed;

  g_return_if_fail (self != NULL);

  own = has_own_code (self->profile);
  installed = has_installed_code (self->profile);
  if (own && installed)
    return;
  dumped = stk_profile_new (STK_UNIT_SAMPLES);
  stacks = g_ptr_array_new ();
  for (guint32 i = 0; i < self->processes->len; i++)
    stk_recorded_process_add_dump_stacks (stk_capture_process (self, i), stacks);
  for (guint i = 0; i < stacks->len; i++)
    stk_dump_frames_add_to_profile (stacks->pdata[i], dumped);
  own |= has_own_code (dumped);
  installed |= has_installed_code (dumped);

  for (guint i = 0; i < 2; i++)
    {
      const StkProfile *profile = i == 0 ? self->profile : dumped;

      if (!own)
        add_packages (packages, profile);
      for (guint32 id = 0; !installed && id < profile->functions->len; id++)
        if (!stk_profile_function (profile, id)->library)
          add_folders (folders, stk_profile_function (profile, id)->file);
    }
  if (g_hash_table_size (packages) + g_hash_table_size (folders) > 0)
    apply (&(Evidence){ packages, folders }, self->profile, stacks);
}
