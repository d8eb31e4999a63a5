#include "ui/local-path.h"

#include <adwaita.h>

/* The body of the alert that it raises; NULL if the file will do. */
static char *
dup_objection (const char *uri)
{
  GtkWidget *window = gtk_window_new ();
  GListModel *windows = gtk_window_get_toplevels ();
  g_autoptr (GFile) file = g_file_new_for_uri (uri);
  const char *path = stk_require_local_path (window, file);
  GtkWindow *alert = g_list_model_get_item (windows, 1);
  char *body = NULL;

  g_assert_true ((path == NULL) == (alert != NULL));
  if (alert != NULL)
    {
      g_object_get (alert, "body", &body, NULL);
      gtk_window_destroy (alert);
      g_object_unref (alert);
    }
  gtk_window_destroy (GTK_WINDOW (window));
  return body;
}

static void
test_objections (void)
{
  g_autofree char *plain = dup_objection ("file:///srv/gr%C3%B6%C3%9Fe");
  g_autofree char *remote = dup_objection ("sftp://node1/srv");
  g_autofree char *latin = dup_objection ("file:///srv/gr%F6%DFe");

  g_assert_null (plain);
  g_assert_nonnull (strstr (remote, "“sftp://node1/srv” is not on this computer"));
  g_assert_nonnull (strstr (latin, "not valid UTF-8"));
}

int
main (int argc, char **argv)
{
  gtk_test_init (&argc, &argv, NULL);
  adw_init ();
  g_test_add_func ("/local-path/objections", test_objections);
  return g_test_run ();
}
