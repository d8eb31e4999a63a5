#include "ui/stacks/stack-card.h"

#include "base/text.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/source/excerpt-view.h"

#include <glib/gi18n.h>

/* A label with thousands of lines is slow to lay out. The copied text has them all. */
#define MAX_MEMBERS 8
#define MAX_FRAMES 300
#define LINES_AROUND 1

struct _StkStackCard
{
  AdwBin parent_instance;

  GtkExpander *expander;
  GtkLabel *title;
  GtkWidget *odd;
  GtkLabel *count;
  GtkLabel *members;
  GtkLabel *frames;
  GtkWidget *source;
  GtkLabel *place;
  AdwBin *excerpt;

  StkReport *report;
  GPtrArray *links; /* the StkDumpFrame that the numbers in the label's links stand for */
  StkWorker *worker;
};

static guint frame_activated_signal;

G_DEFINE_FINAL_TYPE (StkStackCard, stk_stack_card, ADW_TYPE_BIN)

typedef struct
{
  StkReport *report;
  const StkDumpFrame *frame;
  gboolean asked_for;
  StkExcerpt *excerpt;
} Reading;

static void
reading_run (gpointer data)
{
  Reading *job = data;

  job->excerpt = stk_excerpt_new (job->report, job->frame->name, job->frame->file, job->frame->line,
                                  LINES_AROUND);
}

/* Only who has asked for a line is told why there is none. */
static void
reading_finish (gpointer data, gpointer owner)
{
  Reading *job = data;
  StkStackCard *self = owner;

  gtk_label_set_text (self->place, job->excerpt->place);
  adw_bin_set_child (self->excerpt, stk_excerpt_view_new (job->excerpt));
  gtk_widget_set_visible (self->source, job->asked_for || job->excerpt->lines->len > 0);
}

static void
reading_free (gpointer data)
{
  Reading *job = data;

  g_clear_pointer (&job->excerpt, stk_excerpt_free);
  stk_report_unref (job->report);
  g_free (job);
}

static void
read_source (StkStackCard *self, const StkDumpFrame *frame, gboolean asked_for)
{
  Reading job = { stk_report_ref (self->report), frame, asked_for };

  stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
}

static gboolean
activate_link_cb (StkStackCard *self, const char *number)
{
  const StkDumpFrame *frame = g_ptr_array_index (self->links, g_ascii_strtoull (number, NULL, 10));

  read_source (self, frame, TRUE);
  g_signal_emit (self, frame_activated_signal, 0, frame);
  return TRUE;
}

static guint
count_shown (const GArray *members)
{
  return members->len > MAX_MEMBERS ? MAX_MEMBERS - 1 : members->len;
}

/* If the members differ in locals or native frames, the card shows each one's frames under its
 * name. */
static gboolean
members_differ (const StkStackGroup *group)
{
  return group->members->len > 1 && stk_stack_group_has_details (group);
}

static void
append_rest (GString *text, const GArray *members)
{
  guint n_more = members->len - count_shown (members);

  if (n_more > 0)
    g_string_append_printf (text, ngettext ("%u more thread", "%u more threads", n_more), n_more);
}

static char *
describe_members (const GArray *members)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < count_shown (members); i++)
    {
      g_autofree char *line = stk_stack_member_describe (
          &g_array_index (members, StkStackMember, i));

      g_string_append_printf (text, "%s\n", line);
    }
  append_rest (text, members);
  return g_strchomp (g_string_free (text, FALSE));
}

static void
append_span (GString *markup, const char *attributes, const char *text, const char *search)
{
  g_autofree char *printable = stk_text_printable (text);

  if (*search != '\0' && stk_text_holds (printable, search))
    attributes = "background='#f6d32d' foreground='black'";
  g_string_append_printf (markup, "<span %s>", attributes);
  stk_text_append_xml (markup, printable);
  g_string_append (markup, "</span>");
}

static void
append_frame (StkStackCard *self, GString *markup, const StkDumpFrame *frame, gboolean title_frame,
              const char *search)
{
  const char *file = stk_dump_frame_get_short_file (frame);
  g_autofree char *place = frame->line > 0 ? g_strdup_printf ("%s:%u", file, frame->line)
                                           : g_strdup (file);

  append_span (markup,
               title_frame     ? "weight='bold'"
               : frame->native ? "style='italic'"
                               : "",
               stk_dump_frame_get_label (frame), search);
  g_string_append (markup, "  ");
  if (frame->native || frame->line == 0 || *frame->file == '\0')
    append_span (markup, "alpha='65%'", place, search);
  else
    {
      g_string_append_printf (markup, "<a href='%u'>", self->links->len);
      append_span (markup, "", place, search);
      g_string_append (markup, "</a>");
      g_ptr_array_add (self->links, (gpointer) frame);
    }
  g_string_append_c (markup, '\n');

  for (guint i = 0; frame->locals != NULL && i < frame->locals->len; i++)
    {
      const StkDumpLocal *local = &g_array_index (frame->locals, StkDumpLocal, i);
      g_autofree char *line = g_strdup_printf ("%s = %s", local->name,
                                               local->value != NULL ? local->value : "?");

      g_string_append (markup, "    ");
      append_span (markup, "size='smaller'", line, search);
      g_string_append_c (markup, '\n');
    }
}

static void
append_frames (StkStackCard *self, GString *markup, const GArray *frames, guint title_frame,
               const char *search)
{
  guint n_shown = MIN (frames->len, MAX_FRAMES);
  guint n_more = frames->len - n_shown;

  for (guint i = 0; i < n_shown; i++)
    append_frame (self, markup, &g_array_index (frames, StkDumpFrame, i), i == title_frame, search);
  if (n_more > 0)
    g_string_append_printf (markup, ngettext ("%u more caller", "%u more callers", n_more), n_more);
}

static char *
describe_frames (StkStackCard *self, const StkStackGroup *group, const char *search)
{
  GString *markup = g_string_new (NULL);
  gboolean each = members_differ (group);

  for (guint i = 0; i < (each ? count_shown (group->members) : 1); i++)
    {
      const StkStackMember *member = &g_array_index (group->members, StkStackMember, i);
      g_autofree char *who = stk_stack_member_describe (member);
      const GArray *frames = member->thread->frames;

      if (each)
        {
          append_span (markup, "underline='single'", who, search);
          g_string_append_c (markup, '\n');
        }
      append_frames (self, markup, frames,
                     frames->len == group->frames->len ? group->title_frame : STK_NONE, search);
      g_string_append_c (markup, '\n');
    }
  if (each)
    append_rest (markup, group->members);
  return g_strchomp (g_string_free (markup, FALSE));
}

static void
begin (StkStackCard *self, StkReport *report, const char *title)
{
  g_clear_pointer (&self->report, stk_report_unref);
  self->report = stk_report_ref (report);
  g_ptr_array_set_size (self->links, 0);
  stk_worker_submit (self->worker, NULL);
  gtk_widget_set_visible (self->source, FALSE);
  gtk_label_set_text (self->title, title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->expander), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  title, -1);
}

/* With the line of the innermost frame of the user's own. */
static void
show_frames (StkStackCard *self, const char *markup)
{
  gtk_label_set_markup (self->frames, markup);
  gtk_widget_set_visible (GTK_WIDGET (self->frames), *markup != '\0');
  for (guint i = 0; i < self->links->len; i++)
    if (!stk_dump_frame_is_library (self->links->pdata[i]))
      {
        read_source (self, self->links->pdata[i], FALSE);
        return;
      }
}

void
stk_stack_card_show (StkStackCard *self, StkReport *report, const StkStackGroup *group,
                     const char *search)
{
  g_return_if_fail (STK_IS_STACK_CARD (self));
  g_return_if_fail (report != NULL && group != NULL);

  guint n_threads = group->members->len;
  g_autofree char *count = g_strdup_printf (ngettext ("%u thread", "%u threads", n_threads),
                                            n_threads);
  g_autofree char *members = describe_members (group->members);
  g_autofree char *frames = NULL;

  begin (self, report, group->title);
  frames = describe_frames (self, group, search);
  show_frames (self, frames);
  gtk_widget_set_visible (self->odd, group->odd);
  gtk_label_set_text (self->count, count);
  gtk_widget_set_visible (GTK_WIDGET (self->count), n_threads > 1);
  gtk_label_set_text (self->members, members);
  gtk_widget_set_visible (GTK_WIDGET (self->members), !members_differ (group));
}

void
stk_stack_card_show_tasks (StkStackCard *self, StkReport *report, const StkTaskGroup *tasks,
                           const char *search)
{
  g_return_if_fail (STK_IS_STACK_CARD (self));
  g_return_if_fail (report != NULL && tasks != NULL);

  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) frames = g_string_new (NULL);

  begin (self, report, tasks->title);
  append_frames (self, frames, tasks->frames, STK_NONE, search);
  show_frames (self, g_strchomp (frames->str));
  for (guint i = 0; i < tasks->names->len; i++)
    {
      g_autofree char *name = stk_text_printable (tasks->names->pdata[i]);

      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
    }
  g_string_append (names, names->len > 0 && tasks->count > tasks->names->len ? ", …" : "");
  gtk_widget_set_visible (self->odd, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->count), FALSE);
  gtk_label_set_text (self->members, names->str);
  gtk_widget_set_visible (GTK_WIDGET (self->members), names->len > 0);
}

GtkExpander *
stk_stack_card_get_expander (StkStackCard *self)
{
  g_return_val_if_fail (STK_IS_STACK_CARD (self), NULL);

  return self->expander;
}

static void
stk_stack_card_dispose (GObject *object)
{
  StkStackCard *self = STK_STACK_CARD (object);

  g_clear_pointer (&self->worker, stk_worker_free);
  g_clear_pointer (&self->links, g_ptr_array_unref);
  g_clear_pointer (&self->report, stk_report_unref);

  G_OBJECT_CLASS (stk_stack_card_parent_class)->dispose (object);
}

static void
stk_stack_card_class_init (StkStackCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = stk_stack_card_dispose;
  frame_activated_signal = g_signal_new ("frame-activated", G_TYPE_FROM_CLASS (klass),
                                         G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                         G_TYPE_POINTER);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/stacks/stack-card.ui");
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, expander);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, title);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, odd);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, count);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, members);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, frames);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, source);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, place);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, excerpt);
  gtk_widget_class_bind_template_callback (widget_class, activate_link_cb);
}

static void
stk_stack_card_init (StkStackCard *self)
{
  static const StkJobKind reading = { reading_run, reading_finish, reading_free };

  self->links = g_ptr_array_new ();
  self->worker = stk_worker_new (&reading, self);
  gtk_widget_init_template (GTK_WIDGET (self));
  /* Code reads from the left in every language. */
  gtk_widget_set_direction (GTK_WIDGET (self->frames), GTK_TEXT_DIR_LTR);
}
