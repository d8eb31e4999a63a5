#include "config.h"

#include "ui/local-path.h"

#include "base/text.h"
#include "ui/compat.h"

#include <glib/gi18n.h>
#include <limits.h>
#include <sys/xattr.h>

#define HOST_PATH_ATTRIBUTE "user.document-portal.host-path"
#define DOCUMENTS_PATH "^/run/(flatpak|user/[0-9]+)/doc/"

const char *
stk_require_local_path (GtkWidget *owner, GFile *file)
{
  const char *path = g_file_peek_path (file);
  g_autofree char *name = NULL;
  g_autofree char *printable = NULL;
  g_autofree char *body = NULL;

  if (path != NULL && g_utf8_validate (path, -1, NULL))
    return path;
  name = g_file_get_parse_name (file);
  printable = stk_text_printable (name);
  body = g_strdup_printf (
      path == NULL ? _ ("“%s” is not on this computer. Choose a local one.")
                   : _ ("The path “%s” is not valid UTF-8. Rename it, or choose another."),
      printable);
  stk_alert (owner, _ ("Cannot Use This Location"), body);
  return NULL;
}

typedef struct
{
  GtkWidget *owner;
  StkChosenFunc found;
} Search;

/* GIO would escape the bytes of the attribute that are not ASCII. Outside the portal's file system
 * anyone may have set it, so there it means nothing. */
static void
search_thread (GTask *task, gpointer file, gpointer data, GCancellable *cancellable)
{
  const char *path = g_file_peek_path (file);
  char host_path[PATH_MAX + 1] = "";
  gboolean found = path != NULL && g_regex_match_simple (DOCUMENTS_PATH, path, G_REGEX_RAW, 0)
                   && getxattr (path, HOST_PATH_ATTRIBUTE, host_path, PATH_MAX) > 0
                   && g_path_is_absolute (host_path);

  g_task_return_pointer (task, found ? g_file_new_for_path (host_path) : g_object_ref (file),
                         g_object_unref);
}

static void
searched_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Search *search = data;
  g_autoptr (GtkWidget) owner = search->owner;
  g_autoptr (GFile) file = g_task_propagate_pointer (G_TASK (result), NULL);

  if (gtk_widget_get_realized (owner))
    search->found (file, owner);
}

void
stk_find_host_file (GtkWidget *owner, GFile *file, StkChosenFunc found)
{
  g_return_if_fail (GTK_IS_WIDGET (owner) && G_IS_FILE (file) && found != NULL);

  Search search = { g_object_ref (owner), found };
  g_autoptr (GTask) task = g_task_new (file, NULL, searched_cb, g_memdup2 (&search, sizeof search));

  g_task_run_in_thread (task, search_thread);
}
