#include "model/own-packages.h"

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

/* The GArray of frames of each thread and of each group of tasks. */
static GPtrArray *
list_dumped_stacks (const StkCapture *capture)
{
  GPtrArray *stacks = g_ptr_array_new ();

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      const StkDump *dumps[] = { process->start_dump, process->dump };

      for (guint j = 0; j < G_N_ELEMENTS (dumps); j++)
        {
          for (guint k = 0; dumps[j] != NULL && k < dumps[j]->threads->len; k++)
            g_ptr_array_add (stacks, g_array_index (dumps[j]->threads, StkDumpThread, k).frames);
          for (guint k = 0; dumps[j] != NULL && k < dumps[j]->tasks->len; k++)
            g_ptr_array_add (stacks, g_array_index (dumps[j]->tasks, StkDumpTasks, k).frames);
        }
    }
  return stacks;
}

static gboolean
is_in_any (GHashTable *packages, const char *file)
{
  g_autofree char *package = stk_file_dup_package (file);

  return g_hash_table_contains (packages, package)
         && stk_file_get_package_kind (file) == STK_PACKAGE_UNKNOWN;
}

void
stk_capture_find_own_packages (StkCapture *self)
{
  g_autoptr (GHashTable) packages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (StkProfile) dumped = NULL;
  g_autoptr (GPtrArray) stacks = NULL;

  g_return_if_fail (self != NULL);

  if (has_own_code (self->profile))
    return;
  dumped = stk_profile_new (STK_UNIT_SAMPLES);
  stacks = list_dumped_stacks (self);
  for (guint i = 0; i < stacks->len; i++)
    stk_dump_frames_add_to_profile (stacks->pdata[i], dumped);
  if (has_own_code (dumped))
    return;
  add_packages (packages, self->profile);
  add_packages (packages, dumped);

  for (guint32 id = 0; id < self->profile->functions->len; id++)
    {
      StkFunction *function = stk_profile_function (self->profile, id);

      function->library &= function->native || !is_in_any (packages, function->file);
    }
  for (guint i = 0; i < stacks->len; i++)
    for (guint j = 0; j < ((GArray *) stacks->pdata[i])->len; j++)
      {
        StkDumpFrame *frame = &g_array_index ((GArray *) stacks->pdata[i], StkDumpFrame, j);

        frame->in_own_package = !frame->native && is_in_any (packages, frame->file);
      }
}
