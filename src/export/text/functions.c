/* Where the time goes, by function and by stack. */
#include "export/function-groups.h"
#include "export/selection.h"
#include "export/text/sections.h"

#include <glib/gi18n.h>

void
stk_page_rows (StkPage *self, const StkTable *table, guint n, double whole)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (table != NULL);

  stk_document_number_column (&self->doc, _ ("Self"));
  stk_document_number_column (&self->doc, "%");
  stk_document_number_column (&self->doc, _ ("Total"));
  stk_document_number_column (&self->doc, "%");

  stk_document_number_column (&self->doc, _ ("Calls"));
  stk_document_column (&self->doc, _ ("Function"));
  for (guint i = 0; i < MIN (n, table->rows->len); i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);
      g_autofree char *name = stk_profile_format_frame (self->profile,
                                                        (StkFrame){ row->function, row->line });

      stk_page_weight_cell (self, row->self);
      stk_page_share_cell (self, row->self, whole);
      stk_page_weight_cell (self, row->total);
      stk_page_share_cell (self, row->total, whole);

      stk_page_count_cell (self, row->calls > 0 ? (gint64) row->calls : -1);
      stk_document_cell (&self->doc, "%s", name);
    }
  stk_document_end_table (&self->doc);
}

/* StkCallPath, each with its innermost `max_frames`. */
static void
list_paths (StkPage *self, const GArray *paths, double whole, guint max_frames)
{
  for (guint i = 0; i < paths->len; i++)
    {
      const StkCallPath *path = &g_array_index (paths, StkCallPath, i);
      g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
      g_autofree char *weight = stk_format_amount (self->profile->unit, path->weight);
      guint first = path->frames->len - MIN (max_frames, path->frames->len);

      if (first > 0)
        g_ptr_array_add (lines, g_strdup ("…"));
      for (guint j = first; j < path->frames->len; j++)
        g_ptr_array_add (lines, stk_profile_format_frame (
                                    self->profile, g_array_index (path->frames, StkFrame, j)));
      if (lines->len == 0)
        g_ptr_array_add (lines, g_strdup (_ ("(no frames)")));
      stk_document_paragraph (&self->doc, "%s (%.1f%%):", weight, 100 * path->weight / whole);
      stk_document_code (&self->doc, lines);
    }
}

static void
describe_threads (StkPage *self, const GArray *threads, double total)
{
  g_autofree char *amount = stk_format_amount (self->profile->unit, total);
  guint n_threads = self->profile->threads->len, n_parked = 0;

  for (guint i = 0; i < threads->len; i++)
    n_parked += self->report->analysis->thread_classes[g_array_index (threads, guint32, i)]
                == STK_THREAD_PARKED;
  if (threads->len < n_threads && self->options->query.threads == NULL)
    /* Translators: the first placeholder is an amount such as "1200 samples" or "2.4 s" */
    stk_document_paragraph (&self->doc,
                            ngettext ("%s in the working threads; %u parked thread is left out.",
                                      "%s in the working threads; %u parked threads are left out.",
                                      n_threads - threads->len),
                            amount, n_threads - threads->len);
  else if (n_parked > 0)
    /* Translators: the first placeholder is an amount such as "1200 samples" or "2.4 s" */
    stk_document_paragraph (
        &self->doc,
        ngettext ("%s in all, with %u parked thread (--working leaves it out).",
                  "%s in all, with %u parked threads (--working leaves them out).", n_parked),
        amount, n_parked);
  else
    /* Translators: the first placeholder is an amount such as "1200 samples" or "2.4 s" */
    stk_document_paragraph (&self->doc,
                            ngettext ("%s in %u thread.", "%s in %u threads.", threads->len),
                            amount, threads->len);
}

void
stk_section_functions (StkPage *self, gboolean focused, guint n_rows)
{
  g_return_if_fail (self != NULL);

  StkQuery query = self->options->query;
  g_autoptr (GArray) threads = focused ? stk_select_focus (self->report, &query, NULL)
                                       : stk_query_select_threads (&query, self->profile);
  g_autoptr (StkTable) table = NULL;

  query.threads = threads;
  table = stk_table_functions (self->profile, &query);
  if (table->rows->len == 0)
    return;
  if (!self->options->by_total)
    {
      stk_document_heading (&self->doc, 2, _ ("Hottest functions, by their own time"));
      describe_threads (self, threads, table->total);
      stk_page_rows (self, table, stk_table_count_with_self (table, n_rows), table->total);
    }
  stk_table_sort_by_total (table);
  stk_document_heading (&self->doc, 2, _ ("Hottest functions, with all that they call"));
  if (self->options->by_total)
    describe_threads (self, threads, table->total);
  stk_page_rows (self, table, n_rows, table->total);
}

static double
sum_weights (const StkProfile *profile, const StkQuery *query)
{
  g_autoptr (GArray) stacks = stk_query_select_stacks (query, profile);
  double sum = 0;

  for (guint i = 0; i < stacks->len; i++)
    sum += g_array_index (stacks, StkStack, i).weight;
  return sum;
}

void
stk_section_stacks (StkPage *self, guint n_stacks, guint max_frames)
{
  g_return_if_fail (self != NULL);

  StkQuery query = self->options->query;
  g_autoptr (GArray) threads = self->options->full
                                   ? stk_query_select_threads (&query, self->profile)
                                   : stk_select_focus (self->report, &query, NULL);
  g_autoptr (GArray) stacks = NULL;

  query.threads = threads;
  stacks = stk_answer_stacks (self->profile, &query, n_stacks);
  if (stacks->len == 0)
    return;
  stk_document_heading (&self->doc, 2, _ ("Heaviest stacks, outermost call first"));
  list_paths (self, stacks, sum_weights (self->profile, &query), max_frames);
}

static void
add_own_categories (StkPage *self, double whole)
{
  g_autoptr (GArray) rows = stk_answer_function_groups (self->profile, self->options);

  stk_document_heading (&self->doc, 2, _ ("Own time by category"));
  stk_document_number_column (&self->doc, _ ("Self"));
  stk_document_number_column (&self->doc, "%");
  stk_document_column (&self->doc, _ ("Category"));
  for (guint i = 0; i < rows->len; i++)
    {
      const StkFunctionGroupRow *row = &g_array_index (rows, StkFunctionGroupRow, i);

      stk_page_weight_cell (self, row->self);
      stk_page_share_cell (self, row->self, whole);
      stk_document_cell (&self->doc, "%s", row->name != NULL ? row->name : _ ("Other"));
    }
  stk_document_end_table (&self->doc);
}

static void
add_neighbours (StkPage *self, const char *heading, StkTable *neighbours, double whole)
{
  g_autoptr (StkTable) table = neighbours;

  if (table->rows->len == 0)
    return;
  stk_table_sort_by_total (table);
  stk_document_heading (&self->doc, 3, "%s", heading);
  stk_page_rows (self, table, self->options->top, whole);
}

static void
add_paths (StkPage *self, const char *name, gboolean callers, double whole)
{
  g_autoptr (GArray) paths = (callers ? stk_answer_callers
                                      : stk_answer_callees) (self->profile, self->options, name);

  stk_document_heading (&self->doc, 2,
                        callers ? _ ("Calls that lead to %s, outermost first")
                                : _ ("Calls that start from %s, outermost first"),
                        name);
  list_paths (self, paths, whole, G_MAXUINT);
}

static void
add_call_graph (StkPage *self, const char *name, double whole)
{
  const StkQuery *query = &self->options->query;
  const char *names[] = { name, NULL };
  g_autoptr (StkTable) named = stk_answer_named (self->profile, query, names);

  for (; named->rows->len > 0; g_array_remove_index (named->rows, 0))
    {
      guint32 function = g_array_index (named->rows, StkRow, 0).function;

      stk_document_heading (&self->doc, 2, _ ("Call graph of %s"), name);
      stk_page_rows (self, named, 1, whole);
      add_neighbours (self, _ ("Its callers"), stk_table_callers (self->profile, query, function),
                      whole);
      add_neighbours (self, _ ("Its callees"), stk_table_callees (self->profile, query, function),
                      whole);
    }
  add_paths (self, name, TRUE, whole);
  add_paths (self, name, FALSE, whole);
}

static void
add_tree (StkPage *self)
{
  g_autoptr (StkTree) tree = stk_tree_new (self->profile, &self->options->query);
  g_autoptr (GArray) outline = stk_answer_outline (tree, self->options);
  gboolean regions = stk_profile_holds_regions (self->profile);

  stk_document_heading (&self->doc, 2, regions ? _ ("Regions") : _ ("Call tree"));
  stk_document_number_column (&self->doc, "%");
  stk_document_number_column (&self->doc, _ ("Total"));
  stk_document_number_column (&self->doc, _ ("Self"));
  stk_document_number_column (&self->doc, _ ("Calls"));
  stk_document_column (&self->doc, regions ? _ ("Region") : _ ("Function"));
  for (guint i = 0; i < outline->len; i++)
    {
      guint32 id = g_array_index (outline, guint32, i);
      const StkTreeNode *node = &tree->nodes[id];
      g_autoptr (GString) name = g_string_new (NULL);
      g_autofree char *frame = stk_tree_format_node (tree, id);

      /* Not spaces, which Markdown and HTML would drop. */
      for (guint depth = 1; depth < node->depth; depth++)
        g_string_append (name, "· ");
      stk_page_share_cell (self, node->total, tree->nodes[STK_ROOT].total);
      stk_page_weight_cell (self, node->total);
      stk_page_weight_cell (self, node->self);
      stk_page_count_cell (self, node->calls > 0 ? (gint64) node->calls : -1);
      stk_document_cell (&self->doc, "%s%s", name->str, frame);
    }
  stk_document_end_table (&self->doc);
  if (outline->len + 1 < tree->n_nodes)
    stk_document_paragraph (&self->doc, _ ("Lighter branches are not shown."));
}

void
stk_section_answers (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const StkAnalyzeOptions *options = self->options;
  g_autoptr (GArray) threads = stk_query_select_threads (&options->query, self->profile);
  double whole = stk_threads_get_weight (self->profile, threads);

  if (options->list_threads)
    stk_section_threads (self, G_MAXUINT);
  if (options->tree
      || (stk_profile_holds_regions (self->profile) && !stk_analyze_options_are_specific (options)))
    add_tree (self);
  if (options->categories != NULL)
    add_own_categories (self, whole);
  if (options->inclusive != NULL)
    {
      g_autoptr (StkTable) table = stk_answer_named (self->profile, &options->query,
                                                     (const char *const *) options->inclusive);

      stk_document_heading (&self->doc, 2, _ ("Inclusive time"));
      stk_page_rows (self, table, G_MAXUINT, whole);
    }
  if (options->callers != NULL)
    add_paths (self, options->callers, TRUE, whole);
  if (options->call_graph != NULL)
    add_call_graph (self, options->call_graph, whole);
  if (options->lines != NULL)
    {
      g_autoptr (StkTable) table = stk_answer_lines (self->profile, options);

      stk_document_heading (&self->doc, 2, _ ("Lines of %s"), options->lines);
      stk_page_rows (self, table, options->top, whole);
    }
  if (options->full)
    stk_section_stacks (self, G_MAXUINT, G_MAXUINT);
}
