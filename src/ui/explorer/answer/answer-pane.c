#include "config.h"

#include "analysis/summary/first-page.h"
#include "record/same-job.h"
#include "ui/explorer/answer/notices.h"
#include "ui/explorer/answer/picture-view.h"
#include "ui/explorer/common/columns.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/source/excerpt-view.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

/* The least widths of columns, in digits. */
#define CARD_WIDTH 54
#define COST_WIDTH 20
#define BUTTON_WIDTH 16

#define STK_TYPE_ANSWER_PANE (stk_answer_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkAnswerPane, stk_answer_pane, STK, ANSWER_PANE, AdwBin)

struct _StkAnswerPane
{
  AdwBin parent_instance;
  GtkWidget *verdict;
  GtkWidget *badge;
  GtkImage *icon;
  GtkLabel *label;
  GtkLabel *headline;
  GtkLabel *explanation;
  GtkLabel *note;
  GtkLabel *first_notice;
  GtkBox *costs;
  GtkWidget *proof;
  GtkBox *picture;
  GtkLabel *picture_title;
  GtkBox *excerpt;
  GtkLabel *excerpt_title;
  GtkLabel *place;
  GtkWidget *call;
  GtkLabel *call_place;
  GtkWidget *next;
  GtkLabel *advice;
  GtkWidget *buttons;
  GtkWidget *evidence;
  GtkWidget *source;
  GtkWidget *again;
  GtkBox *notices;
  GtkWidget *others;
  GtkListBox *findings;
  GtkBox *checks;
  GtkBox *figures;

  StkReport *report;
  StkFirstPage *page;
  StkWorker *worker;
};

G_DEFINE_FINAL_TYPE (StkAnswerPane, stk_answer_pane, ADW_TYPE_BIN)

typedef struct
{
  StkReport *report;
  StkFirstPage *page;
} Job;

/* A section is hidden until it has something in it. */
static void
add (GtkBox *section, GtkWidget *child)
{
  gtk_box_append (section, child);
  gtk_widget_set_visible (GTK_WIDGET (section), TRUE);
}

static void
show_verdict (StkAnswerPane *self)
{
  StkVerdictState state = self->report->verdict.state;

  /* A green tick would play down a cost that comes with advice. */
  if (state == STK_VERDICT_NO_PROBLEM && self->page->finding != NULL)
    state = STK_VERDICT_INCONCLUSIVE;
  gtk_image_set_from_icon_name (self->icon, stk_verdict_get_icon_name (state));
  gtk_widget_add_css_class (self->badge, stk_verdict_get_css_class (state));
  gtk_label_set_text (self->label, self->page->label);
  stk_prose_set_text (self->headline, self->page->headline);
  stk_prose_set_text (self->explanation, self->page->explanation);
  stk_prose_set_text (self->note, self->report->note);
}

static void
show_figures (StkAnswerPane *self)
{
  const StkFinding *finding = self->page->finding;

  for (guint i = 0; i < self->page->costs->len; i++)
    {
      const StkFigure *figure = g_ptr_array_index (self->page->costs, i);
      g_autofree char *value = stk_figure_format (figure);
      GtkWidget *tile = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

      gtk_widget_add_css_class (tile, "cost");
      gtk_box_append (GTK_BOX (tile), stk_paragraph_new (value, "title-2"));
      gtk_box_append (GTK_BOX (tile), stk_paragraph_new (figure->label, "dim-label"));
      add (self->costs, tile);
    }
  for (guint i = 0; finding != NULL && i < finding->figures->len; i++)
    {
      const StkFigure *figure = &g_array_index (finding->figures, StkFigure, i);
      g_autofree char *value = stk_figure_format (figure);
      g_autofree char *text = g_strdup_printf (_ ("%s: %s"), figure->label, value);

      if (!g_ptr_array_find (self->page->costs, figure, NULL))
        add (self->figures, stk_prose_new (text, NULL));
    }
}

static void
show_proof (StkAnswerPane *self)
{
  const StkFirstPage *page = self->page;

  gtk_widget_set_visible (self->proof, page->picture != NULL || page->excerpt != NULL);
  if (page->picture != NULL)
    {
      gtk_label_set_text (self->picture_title, page->picture->title);
      add (self->picture, stk_picture_view_new (page->picture));
    }
  if (page->excerpt != NULL)
    {
      gtk_label_set_text (self->excerpt_title, page->excerpt_title);
      gtk_label_set_text (self->place, page->excerpt->place);
      gtk_box_insert_child_after (self->excerpt, stk_excerpt_view_new (page->excerpt),
                                  gtk_widget_get_prev_sibling (self->call));
      gtk_widget_set_visible (GTK_WIDGET (self->excerpt), TRUE);
    }
  if (page->call != NULL)
    {
      GtkWidget *lines = stk_excerpt_view_new (page->call);

      gtk_widget_add_css_class (lines, "call");
      gtk_label_set_text (self->call_place, page->call->place);
      gtk_widget_set_visible (self->call, TRUE);
      add (self->excerpt, lines);
    }
}

static void
show_next_step (StkAnswerPane *self)
{
  const GPtrArray *findings = self->report->analysis->findings;
  const StkFinding *finding = self->page->finding;
  const StkFinding *first = findings->len > 0 ? findings->pdata[0] : NULL;

  stk_prose_set_text (self->advice, finding != NULL ? finding->advice : NULL);
  gtk_widget_set_visible (self->next, gtk_widget_get_visible (GTK_WIDGET (self->advice)));
  gtk_widget_set_visible (self->evidence, finding != NULL);
  gtk_widget_set_visible (self->source, self->page->excerpt != NULL && first != NULL
                                            && first->function_id != STK_NONE);
  gtk_widget_set_visible (self->again, stk_report_can_be_repeated (self->report));
  gtk_widget_set_visible (self->buttons, TRUE);
}

static void
add_finding (StkAnswerPane *self, const StkFinding *finding, guint index)
{
  GtkBox *lines = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 3));
  GtkWidget *summary = stk_prose_new (finding->summary, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", lines, "action-target",
                                 g_variant_new_uint32 (index), "action-name", "page.show-finding",
                                 "tooltip-text", _ ("Show the Evidence"), NULL);
  g_autofree char *title = g_strdup_printf (
      finding->severity == STK_SEVERITY_PROBLEM ? _ ("Problem: %s") : _ ("Worth knowing: %s"),
      stk_finding_get_label (finding));

  gtk_box_append (lines, stk_paragraph_new (title, "heading"));
  gtk_box_append (lines, summary);
  gtk_box_append (lines, stk_prose_new (finding->advice, "dim-label"));
  stk_widget_set_label (row, gtk_label_get_text (GTK_LABEL (summary)));
  gtk_list_box_append (self->findings, row);
  gtk_widget_set_visible (self->others, TRUE);
}

/* The first stands under the verdict, which it may weaken. */
static void
show_notices (StkAnswerPane *self)
{
  g_autoptr (GPtrArray) notices = stk_notices_list_failures (self->report);

  g_ptr_array_extend_and_steal (notices, stk_notices_list_problems (self->report));
  stk_prose_set_text (self->first_notice, notices->len > 0 ? notices->pdata[0] : NULL);
  for (guint i = 1; i < notices->len; i++)
    add (self->notices, stk_prose_new (notices->pdata[i], NULL));
}

static void
job_run (gpointer data)
{
  Job *job = data;

  job->page = stk_first_page_new (job->report);
}

static void
job_finish (gpointer data, gpointer owner)
{
  StkAnswerPane *self = owner;
  const GPtrArray *findings = self->report->analysis->findings;

  self->page = g_steal_pointer (&((Job *) data)->page);
  show_verdict (self);
  show_notices (self);
  show_figures (self);
  show_proof (self);
  show_next_step (self);
  for (guint i = self->page->finding != NULL ? 1 : 0; i < findings->len; i++)
    add_finding (self, g_ptr_array_index (findings, i), i);
  for (guint i = 0; i < self->page->checks->len; i++)
    add (self->checks, stk_paragraph_new (g_ptr_array_index (self->page->checks, i), NULL));
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->page, stk_first_page_free);
  stk_report_unref (job->report);
  g_free (job);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (STK_ANSWER_PANE (widget)->verdict);
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&STK_ANSWER_PANE (object)->worker, stk_worker_free);
  G_OBJECT_CLASS (stk_answer_pane_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  StkAnswerPane *self = STK_ANSWER_PANE (object);

  g_clear_pointer (&self->page, stk_first_page_free);
  stk_report_unref (self->report);
  G_OBJECT_CLASS (stk_answer_pane_parent_class)->finalize (object);
}

static void
stk_answer_pane_class_init (StkAnswerPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("answer/answer-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, verdict);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, badge);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, icon);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, label);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, headline);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, explanation);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, first_notice);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, costs);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, proof);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, picture);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, picture_title);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, excerpt);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, excerpt_title);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, place);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, call);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, call_place);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, next);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, advice);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, buttons);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, evidence);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, source);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, again);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, note);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, notices);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, others);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, findings);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, checks);
  gtk_widget_class_bind_template_child (widget_class, StkAnswerPane, figures);
}

static void
stk_answer_pane_init (StkAnswerPane *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  stk_lay_out_in_columns (GTK_WIDGET (self->costs), COST_WIDTH);
  stk_lay_out_in_columns (self->proof, CARD_WIDTH);
  stk_lay_out_in_columns (self->buttons, BUTTON_WIDTH);
  self->worker = stk_worker_new (&kind, self);
}

GtkWidget *
stk_answer_pane_new (StkExploration *exploration)
{
  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  StkAnswerPane *self = g_object_new (STK_TYPE_ANSWER_PANE, NULL);
  StkReport *report = stk_exploration_get_state (exploration)->report;
  Job job = { stk_report_ref (report) };

  self->report = stk_report_ref (report);

  /* The focus comes here before the page is filled, and a screen reader speaks it then. */
  stk_prose_set_text (self->headline, report->verdict.summary);
  stk_widget_set_label (self->verdict, gtk_label_get_text (self->headline));
  gtk_label_set_text (self->headline, "");
  stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
  return GTK_WIDGET (self);
}
