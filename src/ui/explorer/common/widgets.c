#include "ui/explorer/common/widgets.h"

#include "base/text.h"
#include "ui/compat.h"

void
stk_explorer_load_style (void)
{
  stk_add_style_sheet (STK_EXPLORER_RESOURCE ("style.css"));
}

void
stk_line_set_text (GtkLabel *label, const char *text)
{
  g_autofree char *printable = stk_text_printable (text);

  gtk_label_set_text (label, printable);
}

GtkWidget *
stk_line_new (const char *text, const char *css_class)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                   NULL);

  stk_line_set_text (GTK_LABEL (label), text);
  if (css_class != NULL)
    gtk_widget_add_css_class (label, css_class);
  return label;
}

GtkWidget *
stk_paragraph_new (const char *text, const char *css_class)
{
  GtkWidget *label = stk_line_new (text, css_class);

  g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_NONE, "wrap", TRUE, "wrap-mode",
                PANGO_WRAP_WORD_CHAR, NULL);
  return label;
}

void
stk_prose_set_text (GtkLabel *label, const char *sentence)
{
  g_autofree char *markup = stk_sentence_markup (sentence != NULL ? sentence : "");

  gtk_label_set_markup (label, markup);
  gtk_widget_set_visible (GTK_WIDGET (label), *markup != '\0');
}

GtkWidget *
stk_prose_new (const char *sentence, const char *css_class)
{
  GtkWidget *label = stk_paragraph_new ("", css_class);

  stk_prose_set_text (GTK_LABEL (label), sentence);
  return label;
}

GtkWidget *
stk_section_new (const char *title, GtkWidget *child)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_box_append (GTK_BOX (box), stk_line_new (title, "section-title"));
  gtk_box_append (GTK_BOX (box), child);
  return box;
}

GtkWidget *
stk_scroller_new (GtkWidget *child)
{
  g_return_val_if_fail (GTK_IS_WIDGET (child), NULL);

  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", child, "vexpand", TRUE, NULL);
}

void
stk_scroller_run_left_to_right (GtkScrolledWindow *scroller)
{
  gtk_widget_set_direction (
      gtk_widget_get_first_child (gtk_scrolled_window_get_hscrollbar (scroller)), GTK_TEXT_DIR_LTR);
}

void
stk_widget_listen (gpointer widget, GtkEventController *controller, const char *signal,
                   GCallback handler)
{
  g_signal_connect_swapped (controller, signal, handler, widget);
  gtk_widget_add_controller (widget, controller);
}

void
stk_positions_resize (GListStore *positions, guint length)
{
  guint have = g_list_model_get_n_items (G_LIST_MODEL (positions)), kept = MIN (have, length);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = have; i < length; i++)
    g_ptr_array_add (added, g_object_new (G_TYPE_OBJECT, NULL));
  if (have != length)
    g_list_store_splice (positions, kept, have - kept, added->pdata, added->len);
}

static gboolean
scroll_tick (GtkWidget *list, GdkFrameClock *clock, gpointer data)
{
  guint position = GPOINTER_TO_UINT (data);

  if (gtk_widget_get_height (list) == 0)
    return gtk_widget_get_mapped (list);
  if (position
      < g_list_model_get_n_items (G_LIST_MODEL (gtk_list_view_get_model (GTK_LIST_VIEW (list)))))
    gtk_widget_activate_action (list, "list.scroll-to-item", "u", position);
  return G_SOURCE_REMOVE;
}

void
stk_list_scroll_to (GtkWidget *list, guint position)
{
  g_return_if_fail (GTK_IS_WIDGET (list));

  gtk_widget_add_tick_callback (list, scroll_tick, GUINT_TO_POINTER (position), NULL);
}

gboolean
stk_widget_focus_first_child (GtkWidget *widget)
{
  g_return_val_if_fail (GTK_IS_WIDGET (widget), FALSE);

  return gtk_widget_grab_focus (gtk_widget_get_first_child (widget));
}

void
stk_widget_show_source (GtkWidget *widget)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  gtk_widget_activate_action (widget, "page.show", "s", "source");
}

void
stk_box_clear (GtkBox *box)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (box))) != NULL)
    gtk_box_remove (box, child);
}

void
stk_widget_set_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

void
stk_widget_toast (gpointer widget, const char *text)
{
  gtk_widget_activate_action (GTK_WIDGET (widget), "win.toast", "s", text);
}

const char *
stk_verdict_get_icon_name (StkVerdictState state)
{
  if (state == STK_VERDICT_PROBLEM)
    return "dialog-warning-symbolic";
  return state == STK_VERDICT_NO_PROBLEM ? "object-select-symbolic" : "dialog-information-symbolic";
}

const char *
stk_verdict_get_css_class (StkVerdictState state)
{
  if (state == STK_VERDICT_PROBLEM)
    return "warning";
  return state == STK_VERDICT_NO_PROBLEM ? "success" : "accent";
}

char *
stk_sentence_markup (const char *sentence)
{
  g_auto (GStrv) parts = g_strsplit (sentence, "`", -1);
  GString *markup = g_string_new (NULL);

  for (guint i = 0; parts[i] != NULL; i++)
    {
      gboolean code = i % 2 == 1 && parts[i + 1] != NULL;

      g_string_append (markup, code ? "<tt>" : i % 2 == 1 ? "`" : "");
      stk_text_append_xml (markup, parts[i]);
      g_string_append (markup, code ? "</tt>" : "");
    }
  return g_string_free (markup, FALSE);
}

char *
stk_tooltip_markup (const char *title, ...)
{
  GString *markup = g_string_new ("<b>");
  const char *line;
  va_list lines;

  stk_text_append_xml (markup, title);
  g_string_append (markup, "</b>");
  va_start (lines, title);
  while ((line = va_arg (lines, const char *)) != NULL)
    if (*line != '\0')
      stk_text_append_xml (g_string_append_c (markup, '\n'), line);
  va_end (lines);
  return g_string_free (markup, FALSE);
}
