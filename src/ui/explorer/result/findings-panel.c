#include "config.h"

#include "ui/explorer/result/findings-panel.h"

#include "analysis/summary/verdict.h"
#include "base/text.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/result/notices.h"

#include <glib/gi18n.h>

#define MAX_HEIGHT_SHARE 0.4
#define MIN_MAX_HEIGHT 170

struct _StkFindingsPanel
{
  GtkWidget parent_instance;
  GtkWidget *content;
  GtkListBox *list;
  GtkWidget *more;
  guint n_more;
  gboolean has_figures;
};

G_DEFINE_FINAL_TYPE (StkFindingsPanel, stk_findings_panel, GTK_TYPE_WIDGET)

static GtkWidget *
prose_new (const char *text, const char *css_class)
{
  g_autofree char *markup = stk_sentence_markup (text);
  GtkWidget *label = stk_paragraph_new ("", css_class);

  gtk_label_set_markup (GTK_LABEL (label), markup);
  return label;
}

/* With its first sentence in bold. */
static GtkWidget *
summary_new (const char *text)
{
  GtkWidget *label = prose_new (text, NULL);
  const char *plain = gtk_label_get_text (GTK_LABEL (label));
  const char *end = strstr (plain, ". ") ? strstr (plain, ". ") : strstr (plain, "。");
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);

  if (end != NULL)
    bold->end_index = g_utf8_next_char (end) - plain;
  pango_attr_list_insert (attributes, bold);
  gtk_label_set_attributes (GTK_LABEL (label), attributes);
  return label;
}

static gboolean
cut_unless_active (GBinding *binding, const GValue *active, GValue *ellipsize, gpointer data)
{
  g_value_set_enum (ellipsize,
                    g_value_get_boolean (active) ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  return TRUE;
}

/* One line, until the panel is opened. */
static GtkWidget *
figures_new (StkFindingsPanel *self, const StkFinding *finding)
{
  g_autoptr (GString) markup = g_string_new (NULL);
  GtkWidget *label = stk_paragraph_new ("", "figures");

  for (guint i = 0; i < finding->figures->len; i++)
    {
      const StkFigure *figure = &g_array_index (finding->figures, StkFigure, i);
      g_autofree char *value = stk_figure_format (figure);
      g_autofree char *value_markup = stk_sentence_markup (value);
      g_autoptr (GString) unbroken = g_string_new (figure->label);

      g_string_replace (unbroken, " ", "\u00a0", 0);
      g_string_append (markup, i > 0 ? "\u00a0\u00a0·  " : "");
      stk_text_append_xml (markup, unbroken->str);
      g_string_append (markup, "\u00a0<b>");
      g_string_append (markup, value_markup);
      g_string_append (markup, "</b>");
    }
  gtk_label_set_markup (GTK_LABEL (label), markup->str);
  gtk_widget_set_visible (label, markup->len > 0);
  g_object_bind_property (self->more, "active", label, "wrap", G_BINDING_SYNC_CREATE);
  g_object_bind_property_full (self->more, "active", label, "ellipsize", G_BINDING_SYNC_CREATE,
                               cut_unless_active, NULL, NULL, NULL);
  self->has_figures |= markup->len > 0;
  return label;
}

/* Returns the row. Its `lines` box begins with `title`. */
static GtkWidget *
add_row (StkFindingsPanel *self, const char *icon_name, const char *tone, GtkWidget *title,
         gboolean at_once)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);
  GtkWidget *lines = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                   3, "hexpand", TRUE, NULL);
  GtkWidget *icon = g_object_new (GTK_TYPE_IMAGE, "icon-name", icon_name, "valign", GTK_ALIGN_START,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);

  gtk_widget_add_css_class (row, tone);
  gtk_box_append (GTK_BOX (lines), title);
  gtk_box_append (GTK_BOX (box), icon);
  gtk_box_append (GTK_BOX (box), lines);
  stk_widget_set_label (row, gtk_label_get_text (GTK_LABEL (title)));
  gtk_list_box_append (self->list, row);
  if (!at_once)
    {
      g_object_bind_property (self->more, "active", row, "visible", G_BINDING_SYNC_CREATE);
      self->n_more++;
    }
  return row;
}

static void
add_finding (StkFindingsPanel *self, const StkFinding *finding, guint index)
{
  gboolean problem = finding->severity == STK_SEVERITY_PROBLEM;
  GtkWidget *summary = summary_new (finding->summary);
  GtkWidget *row = add_row (self,
                            problem ? "dialog-warning-symbolic" : "dialog-information-symbolic",
                            problem ? "problem" : "note", summary, index == 0);
  GtkWidget *lines = gtk_widget_get_parent (summary);

  if (finding->advice != NULL && *finding->advice != '\0')
    gtk_box_append (GTK_BOX (lines), prose_new (finding->advice, "advice"));
  gtk_box_append (GTK_BOX (lines), figures_new (self, finding));
  if (finding->function == NULL && finding->processes->len == 0)
    return;
  gtk_box_append (GTK_BOX (gtk_widget_get_parent (lines)),
                  g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic", "tooltip-text",
                                _ ("Show the Evidence"), "valign", GTK_ALIGN_START, "margin-top", 2,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "u", index);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "page.show-finding");
}

static void
update_more (StkFindingsPanel *self)
{
  g_autofree char *label = g_strdup_printf (ngettext ("Show %u More", "Show %u More", self->n_more),
                                            self->n_more);
  GtkToggleButton *button = GTK_TOGGLE_BUTTON (self->more);

  gtk_button_set_label (GTK_BUTTON (button), gtk_toggle_button_get_active (button) ? _ ("Show Less")
                                             : self->n_more > 0                    ? label
                                                                : _ ("Show More"));
  gtk_widget_set_visible (self->more, self->n_more > 0 || self->has_figures);
  if (gtk_widget_get_visible (self->more))
    gtk_widget_add_css_class (GTK_WIDGET (self), "with-more");
}

/* A scrolled window does not ask its child how tall wrapped text is, so this does. */
static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  StkFindingsPanel *self = STK_FINDINGS_PANEL (widget);
  int window_height = gtk_widget_get_height (GTK_WIDGET (gtk_widget_get_root (widget)));

  gtk_widget_measure (self->content, orientation, -1, minimum, natural, NULL, NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    return;
  gtk_widget_measure (GTK_WIDGET (self->list), orientation, for_size, NULL, natural, NULL, NULL);
  *natural = MAX (*minimum, MIN (*natural, MAX (window_height * MAX_HEIGHT_SHARE, MIN_MAX_HEIGHT)));
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  gtk_widget_allocate (STK_FINDINGS_PANEL (widget)->content, width, height, baseline, NULL);
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&STK_FINDINGS_PANEL (object)->content, gtk_widget_unparent);
  G_OBJECT_CLASS (stk_findings_panel_parent_class)->dispose (object);
}

static void
stk_findings_panel_class_init (StkFindingsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  widget_class->measure = measure;
  widget_class->get_request_mode = get_request_mode;
  widget_class->size_allocate = size_allocate;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
stk_findings_panel_init (StkFindingsPanel *self)
{
  self->content = gtk_overlay_new ();
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  self->more = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "halign", GTK_ALIGN_END, "valign",
                             GTK_ALIGN_END, NULL);
  stk_widget_set_label (self->list, _ ("Findings"));
  stk_follow (self->more, "toggled", update_more, self);
  gtk_overlay_set_child (GTK_OVERLAY (self->content),
                         g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list,
                                       "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
  gtk_overlay_add_overlay (GTK_OVERLAY (self->content), self->more);
  gtk_widget_add_css_class (GTK_WIDGET (self), "findings");
  gtk_widget_set_parent (self->content, GTK_WIDGET (self));
}

GtkWidget *
stk_findings_panel_new (const StkReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  StkFindingsPanel *self = g_object_new (STK_TYPE_FINDINGS_PANEL, NULL);
  const GPtrArray *findings = report->analysis->findings;
  StkVerdict verdict = report->verdict;
  gboolean calm = verdict.state == STK_VERDICT_NO_PROBLEM;
  g_autoptr (GPtrArray) failures = stk_notices_list_failures (report);
  g_autoptr (GPtrArray) problems = stk_notices_list_problems (report);

  if (verdict.finding == NULL)
    add_row (self, calm ? "object-select-symbolic" : "dialog-information-symbolic",
             calm ? "calm" : "note", stk_paragraph_new (verdict.summary, "heading"), TRUE);
  for (guint i = 0; i < findings->len; i++)
    add_finding (self, g_ptr_array_index (findings, i), i);
  for (guint i = 0; i < failures->len; i++)
    add_row (self, "dialog-error-symbolic", "fault", prose_new (failures->pdata[i], "remark"),
             i == 0);
  for (guint i = 0; i < problems->len; i++)
    add_row (self, report->partial ? "dialog-error-symbolic" : "dialog-information-symbolic",
             report->partial ? "fault" : "note", stk_paragraph_new (problems->pdata[i], "remark"),
             i == 0);
  update_more (self);
  return GTK_WIDGET (self);
}
