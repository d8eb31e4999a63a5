#include "config.h"

#include "analysis/source/source-file.h"
#include "base/text.h"
#include "export/analyze-options.h"
#include "ui/compat.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/palette.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/source/highlighting.h"
#include "ui/explorer/source/share-gutter.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

#define MAX_BUSIEST 4
#define SCROLL_FRAMES 20

#define STK_TYPE_SOURCE_PANE (stk_source_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkSourcePane, stk_source_pane, STK, SOURCE_PANE, AdwBin)

struct _StkSourcePane
{
  AdwBin parent_instance;
  GtkLabel *path;
  GtkLabel *line;
  GtkWidget *notice;
  GtkLabel *doubt;
  GtkLabel *busiest;
  GtkStack *stack;
  AdwStatusPage *status;
  GtkTextView *text;
  StkShareGutter *gutter;

  const StkViewState *state;
  StkWorker *worker;
  StkSourceFile *file;
  guint frames_to_scroll;
  GHashTable *vouched; /* paths that the user knows to be the files that ran */
};

G_DEFINE_FINAL_TYPE (StkSourcePane, stk_source_pane, ADW_TYPE_BIN)

typedef struct
{
  StkReport *report;
  StkQuery *query;
  const StkFunction *function;
  guint32 line;
  StkTable *lines;
  StkSourceFile *file;
  GError *error;
} Job;

static void
show_status (StkSourcePane *self, const char *title, const char *description)
{
  adw_status_page_set_title (self->status, title);
  stk_status_set_plain_description (self->status, description);
  gtk_stack_set_visible_child_name (self->stack, "status");
  gtk_widget_set_visible (self->notice, FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "source.edit", FALSE);
  gtk_label_set_text (self->line, "");
}

static void
describe_line (StkSourcePane *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->text);
  GtkTextIter cursor;

  if (!gtk_widget_get_visible (GTK_WIDGET (self->gutter)))
    return;
  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));

  int line = gtk_text_iter_get_line (&cursor) + 1;
  g_autofree char *share = stk_format_share (stk_share_gutter_get_share (self->gutter, line));
  /* Translators: a line number, and that line's percentage of the time. */
  g_autofree char *text = g_strdup_printf (_ ("Line %d: %s"), line, share);

  gtk_label_set_text (self->line, text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->text), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text, -1);
}

/* The figures that the margin would show, for when there is no file to put them beside. NULL if the
 * profile has no lines. */
static char *
describe_busiest_lines (const StkProfile *profile, const StkTable *lines)
{
  GString *text;

  if (lines->rows->len == 0)
    return NULL;
  text = g_string_new (_ ("The busiest lines, as recorded:"));
  for (guint i = 0; i < MIN (lines->rows->len, MAX_BUSIEST); i++)
    {
      const StkRow *row = &g_array_index (lines->rows, StkRow, i);
      g_autofree char *share = stk_format_share (stk_share (row->total, lines->total));
      g_autofree char *name = stk_text_printable (
          stk_function_get_label (stk_profile_function (profile, row->function)));

      g_string_append_c (text, '\n');
      /* Translators: a line number, its function, and that line's percentage of the time. */
      g_string_append_printf (text, _ ("Line %u in %s: %s"), row->line, name, share);
    }
  return g_string_free (text, FALSE);
}

/* Line numbers may not fit a doubtful file, but the function is likely to be in it. */
static void
find_definition (GtkTextBuffer *buffer, const StkFunction *function, GtkTextIter *found)
{
  g_auto (GStrv) scopes = g_strsplit (stk_function_get_label (function), ".", -1);

  gtk_text_buffer_get_start_iter (buffer, found);
  for (guint i = 0; scopes[i] != NULL; i++)
    {
      g_autofree char *definition = g_strconcat (
          scopes[i + 1] != NULL && *scopes[i + 1] != '<' ? "class " : "def ", scopes[i], NULL);
      GtkTextIter start, end = *found;

      while (gtk_text_iter_forward_search (&end, definition, 0, &start, &end, NULL))
        if (gtk_text_iter_get_char (&end) != '_'
            && !g_unichar_isalnum (gtk_text_iter_get_char (&end)))
          {
            *found = start;
            break;
          }
    }
}

static void
show_doubt (StkSourcePane *self, const char *doubt)
{
  gtk_label_set_text (self->doubt, doubt != NULL ? doubt : "");
  gtk_widget_set_visible (self->notice, doubt != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->gutter), doubt == NULL);
  gtk_source_view_set_highlight_current_line (GTK_SOURCE_VIEW (self->text), doubt == NULL);
  gtk_label_set_text (self->line, "");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->text), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  doubt != NULL ? doubt : "", -1);
}

/* A text view that is new or hidden has no size yet, and only guesses at the height of its lines.
 * So one request to scroll may land anywhere, and this repeats it until the cursor is in view. */
static gboolean
scroll_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  StkSourcePane *self = STK_SOURCE_PANE (widget);
  GdkRectangle visible, cursor;

  gtk_text_view_get_visible_rect (self->text, &visible);
  gtk_text_view_get_cursor_locations (self->text, NULL, &cursor, NULL);
  if (self->frames_to_scroll < SCROLL_FRAMES - 2 && cursor.height > 0 && cursor.y >= visible.y
      && cursor.y + cursor.height <= visible.y + visible.height)
    self->frames_to_scroll = 0;
  if (self->frames_to_scroll == 0)
    return G_SOURCE_REMOVE;
  self->frames_to_scroll--;
  gtk_text_view_scroll_to_mark (self->text,
                                gtk_text_buffer_get_insert (gtk_text_view_get_buffer (self->text)),
                                0, TRUE, 0, 0.4);
  return G_SOURCE_CONTINUE;
}

static void
show_file (StkSourcePane *self, StkSourceFile *file, const StkFunction *function, guint32 line)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->text);
  const char *doubt = g_hash_table_contains (self->vouched, file->path) ? NULL : file->doubt;
  GtkTextIter start;

  if (self->file == NULL || !g_str_equal (self->file->text, file->text))
    {
      gtk_source_buffer_set_language (
          GTK_SOURCE_BUFFER (buffer),
          gtk_source_language_manager_guess_language (gtk_source_language_manager_get_default (),
                                                      file->path, NULL));
      gtk_text_buffer_set_text (buffer, file->text, -1);
    }
  g_clear_pointer (&self->file, stk_source_file_free);
  self->file = file;
  stk_line_set_text (self->path, file->path);
  show_doubt (self, doubt);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "source.edit", TRUE);
  gtk_stack_set_visible_child_name (self->stack, "text");
  if (doubt != NULL)
    find_definition (buffer, function, &start);
  else
    gtk_text_buffer_get_iter_at_line (buffer, &start, CLAMP (line, 1, G_MAXINT) - 1);
  gtk_text_buffer_place_cursor (buffer, &start);
  self->frames_to_scroll = SCROLL_FRAMES;
  gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_tick, NULL, NULL);
  describe_line (self);
}

static void
job_run (gpointer data)
{
  Job *job = data;

  job->lines = stk_table_lines (job->report->capture->profile, job->query, job->function->file);
  stk_table_sort_by_total (job->lines);
  job->file = stk_source_file_load (job->report, job->query, job->function->file, &job->error);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkSourcePane *self = owner;
  g_autofree char *busiest = describe_busiest_lines (job->report->capture->profile, job->lines);

  gtk_label_set_text (self->busiest, busiest != NULL ? busiest : "");
  gtk_widget_set_visible (GTK_WIDGET (self->busiest), busiest != NULL);
  stk_share_gutter_set_lines (self->gutter, g_steal_pointer (&job->lines));
  if (job->file != NULL)
    show_file (self, g_steal_pointer (&job->file), job->function, job->line);
  else
    {
      g_autofree char *description = g_strjoin ("\n\n", job->error->message, busiest, NULL);

      stk_line_set_text (self->path, job->function->file);
      show_status (self, _ ("Source Not Available"), description);
    }
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_report_unref (job->report);
  stk_query_free (job->query);
  g_clear_pointer (&job->lines, stk_table_free);
  g_clear_pointer (&job->file, stk_source_file_free);
  g_clear_error (&job->error);
  g_free (job);
}

/* The selected function with its hottest line, or else the hottest function of the user's own. */
static StkFrame
choose_frame (const StkViewState *state)
{
  for (guint i = 0;
       state->table != NULL && state->selected.line == 0 && i < state->table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (state->table->rows, StkRow, i);

      if (state->selected.function == STK_NONE
              ? !stk_profile_function (state->profile, row->function)->library
              : row->function == state->selected.function)
        return (StkFrame){ row->function, row->line };
    }
  return state->selected;
}

static void
update (gpointer view, StkChanges changes)
{
  StkSourcePane *self = view;
  StkFrame frame = choose_frame (self->state);
  const StkFunction *function = frame.function == STK_NONE
                                    ? NULL
                                    : stk_profile_function (self->state->profile, frame.function);

  if (!(changes & (STK_CHANGED_DATA | STK_CHANGED_SELECTION)))
    return;
  if (function != NULL && *function->file != '\0' && !function->native)
    {
      Job job = { stk_report_ref (self->state->report), stk_query_copy (&self->state->query),
                  function, frame.line };

      stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
      return;
    }
  stk_worker_submit (self->worker, NULL);
  stk_line_set_text (self->path, function ? stk_function_get_label (function) : "");
  if (function == NULL)
    show_status (self, _ ("No Function Selected"),
                 _ ("Select a function in another view to see its source."));
  else
    show_status (self, _ ("Source Not Available"),
                 _ ("The profile names no source file for this function."));
}

static void
update_scheme (StkSourcePane *self)
{
  GtkSourceStyleScheme *scheme = gtk_source_style_scheme_manager_get_scheme (
      gtk_source_style_scheme_manager_get_default (),
      stk_palette_is_dark () ? "Adwaita-dark" : "Adwaita");

  gtk_source_buffer_set_style_scheme (GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->text)),
                                      scheme);
}

static void
edit_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_autoptr (GFile) file = g_file_new_for_path (STK_SOURCE_PANE (widget)->file->path);

  stk_show_file (widget, file);
}

static void
vouch_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkSourcePane *self = STK_SOURCE_PANE (widget);

  g_hash_table_add (self->vouched, g_strdup (self->file->path));
  gtk_widget_grab_focus (GTK_WIDGET (self->text));
  update (self, STK_CHANGED_SELECTION);
}

static void
dispose (GObject *object)
{
  StkSourcePane *self = STK_SOURCE_PANE (object);

  /* In GtkSourceView 5.6 a view and its gutter hold each other, so they are taken apart. */
  if (self->gutter != NULL)
    {
      GtkWidget *gutter = gtk_widget_get_parent (GTK_WIDGET (g_steal_pointer (&self->gutter)));

      g_signal_handlers_disconnect_by_data (gtk_text_view_get_buffer (self->text), self);
      while (gtk_widget_get_first_child (gutter) != NULL)
        gtk_source_gutter_remove (GTK_SOURCE_GUTTER (gutter),
                                  GTK_SOURCE_GUTTER_RENDERER (gtk_widget_get_first_child (gutter)));
      gtk_scrolled_window_set_child (
          GTK_SCROLLED_WINDOW (gtk_widget_get_parent (GTK_WIDGET (self->text))), NULL);
      g_object_run_dispose (G_OBJECT (self->text));
    }
  g_clear_pointer (&self->worker, stk_worker_free);
  g_clear_pointer (&self->file, stk_source_file_free);
  g_clear_pointer (&self->vouched, g_hash_table_unref);
  G_OBJECT_CLASS (stk_source_pane_parent_class)->dispose (object);
}

static void
stk_source_pane_class_init (StkSourcePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_source_init ();
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  G_OBJECT_CLASS (klass)->dispose = dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("source/source-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, path);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, line);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, notice);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, doubt);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, busiest);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, stack);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, status);
  gtk_widget_class_bind_template_child (widget_class, StkSourcePane, text);
  gtk_widget_class_install_action (widget_class, "source.edit", NULL, edit_action);
  gtk_widget_class_install_action (widget_class, "source.vouch", NULL, vouch_action);
}

static void
stk_source_pane_init (StkSourcePane *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->worker = stk_worker_new (&kind, self);
  self->vouched = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->gutter = g_object_new (STK_TYPE_SHARE_GUTTER, NULL);
  gtk_widget_set_direction (GTK_WIDGET (self->text), GTK_TEXT_DIR_LTR);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->text), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), -100);
  stk_source_buffer_highlight (GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->text)));
  gtk_text_buffer_set_enable_undo (gtk_text_view_get_buffer (self->text), FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "source.edit", FALSE);
  stk_follow (gtk_text_view_get_buffer (self->text), "notify::cursor-position", describe_line,
              self);
  stk_follow (adw_style_manager_get_default (), "notify::dark", update_scheme, self);
  update_scheme (self);
}

GtkWidget *
stk_source_pane_new (StkExploration *exploration)
{
  StkSourcePane *self = g_object_new (STK_TYPE_SOURCE_PANE, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->state = stk_exploration_get_state (exploration);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
