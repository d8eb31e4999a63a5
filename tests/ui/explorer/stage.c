#include "stage.h"

#include "ui/explorer/tables/cell.h"

static GtkWidget *window;
static char *toast;

static void
toast_cb (GSimpleAction *action, GVariant *text, gpointer data)
{
  g_free (toast);
  toast = g_variant_dup_string (text, NULL);
}

void
stage_init (int *argc, char ***argv)
{
  gtk_test_init (argc, argv, NULL);
  adw_init ();
}

void
stage_show (GtkWidget *widget, int width, int height)
{
  static const GActionEntry entries[] = { { "toast", toast_cb, "s" } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();

  window = g_object_new (ADW_TYPE_WINDOW, "content", widget, "decorated", FALSE, "default-width",
                         width, "default-height", height, NULL);
  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), NULL);
  gtk_widget_insert_action_group (window, "win", G_ACTION_GROUP (actions));
  gtk_window_present (GTK_WINDOW (window));
  stage_wait (gtk_widget_get_width (widget) > 0);
}

/* GTK keeps one for the display. */
static gboolean
is_tooltip (GtkWidget *widget)
{
  return g_str_equal (G_OBJECT_TYPE_NAME (widget), "GtkTooltipWindow");
}

static void
collect (GtkWidget *widget, gboolean only_mapped, GPtrArray *widgets)
{
  g_ptr_array_add (widgets, widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (!is_tooltip (child) && (!only_mapped || gtk_widget_get_mapped (child)))
      collect (child, only_mapped, widgets);
}

static GPtrArray *
list_widgets (gboolean only_mapped)
{
  GPtrArray *widgets = g_ptr_array_new ();

  collect (window, only_mapped, widgets);
  return widgets;
}

static void
freed_cb (gpointer alive, GObject *widget)
{
  g_hash_table_remove (alive, widget);
}

void
stage_close (void)
{
  g_autoptr (GPtrArray) widgets = list_widgets (FALSE);
  g_autoptr (GHashTable) alive = g_hash_table_new (NULL, NULL);
  gint64 deadline = g_get_monotonic_time () + 60 * G_USEC_PER_SEC;

  for (guint i = 0; i < widgets->len; i++)
    {
      g_hash_table_add (alive, g_ptr_array_index (widgets, i));
      g_object_weak_ref (g_ptr_array_index (widgets, i), freed_cb, alive);
    }
  gtk_window_destroy (GTK_WINDOW (g_steal_pointer (&window)));
  for (guint i = 0; i < widgets->len; i++)
    while (g_hash_table_contains (alive, g_ptr_array_index (widgets, i)))
      stage_step (deadline, G_OBJECT_TYPE_NAME (g_ptr_array_index (widgets, i)));
  g_clear_pointer (&toast, g_free);
}

gpointer
stage_find (GType type)
{
  g_autoptr (GPtrArray) widgets = list_widgets (TRUE);

  for (guint i = 0; i < widgets->len; i++)
    if (G_TYPE_CHECK_INSTANCE_TYPE (g_ptr_array_index (widgets, i), type))
      return g_ptr_array_index (widgets, i);
  return NULL;
}

static char *
dup_text (void)
{
  g_autoptr (GPtrArray) widgets = list_widgets (TRUE);
  GString *all = g_string_new ("|");

  for (guint i = 0; i < widgets->len; i++)
    {
      gpointer widget = g_ptr_array_index (widgets, i);
      const char *text = GTK_IS_LABEL (widget)  ? gtk_label_get_text (widget)
                         : STK_IS_CELL (widget) ? stk_cell_get_text (widget)
                                                : NULL;

      if (text != NULL && *text != '\0')
        g_string_append_printf (all, "%s|", text);
    }
  return g_string_free (all, FALSE);
}

gboolean
stage_shows (const char *text)
{
  g_autofree char *all = dup_text ();

  return strstr (all, text) != NULL;
}

void
stage_step (gint64 deadline, const char *waiting_for)
{
  if (g_get_monotonic_time () > deadline)
    g_error ("Waited in vain for %s; the window shows %s", waiting_for,
             window ? dup_text () : "nothing");
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (2000);
}

void
stage_expect (const char *text)
{
  gint64 deadline = g_get_monotonic_time () + 60 * G_USEC_PER_SEC;

  while (!stage_shows (text))
    stage_step (deadline, text);
}

gboolean
stage_paints (GType type, guint32 colour)
{
  GtkWidget *widget = stage_find (type);

  if (widget == NULL)
    return FALSE;

  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (widget);
  GtkSnapshot *snapshot = gtk_snapshot_new ();

  gdk_paintable_snapshot (paintable, snapshot, gtk_widget_get_width (widget),
                          gtk_widget_get_height (widget));

  g_autoptr (GskRenderNode) node = gtk_snapshot_free_to_node (snapshot);

  if (node == NULL)
    return FALSE;

  g_autoptr (GdkTexture) texture = gsk_renderer_render_texture (
      gtk_native_get_renderer (GTK_NATIVE (window)), node, NULL);
  gsize width = gdk_texture_get_width (texture);
  gsize n_pixels = width * gdk_texture_get_height (texture);
  g_autofree guint32 *pixels = g_new (guint32, n_pixels);

  gdk_texture_download (texture, (guchar *) pixels, width * sizeof *pixels);
  for (gsize i = 0; i < n_pixels; i++)
    if (pixels[i] == (0xff000000 | colour))
      return TRUE;
  return FALSE;
}

const char *
stage_get_toast (void)
{
  return toast;
}

static gpointer
find_controller (GtkWidget *widget, GType type)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (G_OBJECT_TYPE (controller) == type)
        return controller;
    }
  g_assert_not_reached ();
}

void
stage_key (gpointer widget, guint key)
{
  gboolean handled;

  g_signal_emit_by_name (find_controller (widget, GTK_TYPE_EVENT_CONTROLLER_KEY), "key-pressed",
                         key, 0, 0, &handled);
}

void
stage_click (gpointer widget, double x, double y)
{
  g_signal_emit_by_name (find_controller (widget, GTK_TYPE_GESTURE_CLICK), "released", 1, x, y);
}
