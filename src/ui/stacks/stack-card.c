#include "ui/stacks/stack-card.h"

#include "base/text.h"

#include <glib/gi18n.h>

/* A label with thousands of lines is slow to lay out. The copied text has them all. */
#define MAX_MEMBERS 8
#define MAX_FRAMES 300

struct _StkStackCard
{
  AdwBin parent_instance;

  GtkExpander *expander;
  GtkLabel *title;
  GtkWidget *odd;
  GtkLabel *count;
  GtkLabel *members;
  GtkLabel *frames;
};

G_DEFINE_FINAL_TYPE (StkStackCard, stk_stack_card, ADW_TYPE_BIN)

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
append_frame (GString *markup, const StkDumpFrame *frame, gboolean title_frame, const char *search)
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
  append_span (markup, "alpha='65%'", place, search);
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
append_frames (GString *markup, const GArray *frames, guint title_frame, const char *search)
{
  guint n_shown = MIN (frames->len, MAX_FRAMES);
  guint n_more = frames->len - n_shown;

  for (guint i = 0; i < n_shown; i++)
    append_frame (markup, &g_array_index (frames, StkDumpFrame, i), i == title_frame, search);
  if (n_more > 0)
    g_string_append_printf (markup, ngettext ("%u more caller", "%u more callers", n_more), n_more);
}

static char *
describe_frames (const StkStackGroup *group, const char *search)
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
      append_frames (markup, frames,
                     frames->len == group->frames->len ? group->title_frame : STK_NONE, search);
      g_string_append_c (markup, '\n');
    }
  if (each)
    append_rest (markup, group->members);
  return g_strchomp (g_string_free (markup, FALSE));
}

void
stk_stack_card_show (StkStackCard *self, const StkStackGroup *group, const char *search)
{
  g_return_if_fail (STK_IS_STACK_CARD (self));
  g_return_if_fail (group != NULL);

  guint n_threads = group->members->len;
  g_autofree char *count = g_strdup_printf (ngettext ("%u thread", "%u threads", n_threads),
                                            n_threads);
  g_autofree char *members = describe_members (group->members);
  g_autofree char *frames = describe_frames (group, search);

  gtk_label_set_text (self->title, group->title);
  gtk_widget_set_visible (self->odd, group->odd);
  gtk_label_set_text (self->count, count);
  gtk_widget_set_visible (GTK_WIDGET (self->count), n_threads > 1);
  gtk_label_set_text (self->members, members);
  gtk_widget_set_visible (GTK_WIDGET (self->members), !members_differ (group));
  gtk_label_set_markup (self->frames, frames);
  gtk_widget_set_visible (GTK_WIDGET (self->frames), group->frames->len > 0);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->expander), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  group->title, -1);
}

GtkExpander *
stk_stack_card_get_expander (StkStackCard *self)
{
  g_return_val_if_fail (STK_IS_STACK_CARD (self), NULL);

  return self->expander;
}

static void
stk_stack_card_class_init (StkStackCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/stacks/stack-card.ui");
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, expander);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, title);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, odd);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, count);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, members);
  gtk_widget_class_bind_template_child (widget_class, StkStackCard, frames);
}

static void
stk_stack_card_init (StkStackCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* Code reads from the left in every language. */
  gtk_widget_set_direction (GTK_WIDGET (self->frames), GTK_TEXT_DIR_LTR);
}
