#include "config.h"

#include "ui/recording/output-view.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_CHARS 500000
/* Laying out a paragraph takes time in proportion to its length, at each addition. */
#define MAX_LINE_CHARS 4000

/* Colours and cursor movements, and the carriage return of a CRLF. */
static char *
strip_terminal_codes (const char *text)
{
  static GRegex *codes;

  if (codes == NULL)
    codes = g_regex_new ("\x1b\\[[0-?]*[ -/]*[@-~]|\r(?=\n)", G_REGEX_DEFAULT, 0, NULL);
  return g_regex_replace_literal (codes, text, -1, 0, "", 0, NULL);
}

/* After a carriage return a progress bar draws its line again. */
static void
append (GtkTextBuffer *buffer, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "\r", -1);
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  if (gtk_text_iter_get_line_offset (&end) > MAX_LINE_CHARS)
    gtk_text_buffer_insert (buffer, &end, "\n", -1);
  for (guint i = 0; parts[i] != NULL; i++)
    {
      start = end;
      gtk_text_iter_set_line_offset (&start, 0);
      if (i > 0 && parts[i][0] != '\0')
        gtk_text_buffer_delete (buffer, &start, &end);
      gtk_text_buffer_insert (buffer, &end, parts[i], -1);
    }
}

static void
output_cb (GtkTextView *view, const char *text)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (view));
  gboolean following = gtk_adjustment_get_value (scroll) + 2 * gtk_adjustment_get_page_size (scroll)
                       >= gtk_adjustment_get_upper (scroll);
  g_autofree char *plain = strip_terminal_codes (text);
  GtkTextIter start;
  GtkTextIter end;

  append (buffer, plain);
  if (gtk_text_buffer_get_char_count (buffer) > MAX_CHARS)
    {
      gtk_text_buffer_get_start_iter (buffer, &start);
      gtk_text_buffer_get_iter_at_offset (buffer, &end,
                                          gtk_text_buffer_get_char_count (buffer) - MAX_CHARS / 2);
      gtk_text_buffer_delete (buffer, &start, &end);
    }
  if (following)
    gtk_text_view_scroll_to_mark (view, gtk_text_buffer_get_mark (buffer, "end"), 0, TRUE, 0, 1);
}

GtkWidget *
stk_output_view_new (StkRecording *recording)
{
  GtkTextView *view = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                                    "monospace", TRUE, "wrap-mode", GTK_WRAP_CHAR, "top-margin", 12,
                                    "bottom-margin", 12, "left-margin", 12, "right-margin", 12,
                                    NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand", TRUE,
                                      "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  GtkTextIter end;

  g_return_val_if_fail (STK_IS_RECORDING (recording), NULL);

  gtk_text_buffer_set_enable_undo (buffer, FALSE);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_create_mark (buffer, "end", &end, FALSE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Output"), -1);
  gtk_widget_add_css_class (scroller, "card");
  g_signal_connect_object (recording, "output", G_CALLBACK (output_cb), view, G_CONNECT_SWAPPED);
  return scroller;
}
