#include "ui/explorer/source/excerpt-view.h"

#include "ui/explorer/common/widgets.h"

#define MAX_INDENTATION 16

static GtkWidget *
line_new (const StkExcerpt *excerpt, guint index)
{
  guint number = excerpt->first_line + index;
  const char *code = g_ptr_array_index (excerpt->lines, index);
  int indentation = (int) strspn (code, " ");
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autofree char *last = g_strdup_printf ("%u", excerpt->first_line + excerpt->lines->len - 1);
  /* With the indentation in the margin, a wrapped line goes on under its own start. */
  g_autofree char *margin = g_strdup_printf ("%s %*u%*s", number == excerpt->line ? ">" : " ",
                                             (int) strlen (last), number,
                                             MIN (indentation, MAX_INDENTATION), "");
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", margin, "yalign", 0.0, NULL);
  GtkWidget *text = stk_paragraph_new (code + MIN (indentation, MAX_INDENTATION), NULL);

  gtk_widget_add_css_class (number == excerpt->line ? row : label,
                            number == excerpt->line ? "marked" : "dim-label");
  gtk_widget_add_css_class (row, "monospace");
  gtk_widget_set_hexpand (text, TRUE);
  /* A hyphen at a break would read as a minus. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (text), attributes);
  /* Code reads from the left in every language. */
  gtk_widget_set_direction (row, GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (label, GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (text, GTK_TEXT_DIR_LTR);
  gtk_box_append (GTK_BOX (row), label);
  gtk_box_append (GTK_BOX (row), text);
  return row;
}

GtkWidget *
stk_excerpt_view_new (const StkExcerpt *excerpt)
{
  GtkWidget *box;

  g_return_val_if_fail (excerpt != NULL, NULL);

  stk_explorer_load_style ();
  box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  gtk_widget_add_css_class (box, "excerpt");
  for (guint i = 0; i < excerpt->lines->len; i++)
    gtk_box_append (GTK_BOX (box), line_new (excerpt, i));
  if (excerpt->remark != NULL)
    gtk_box_append (GTK_BOX (box), stk_paragraph_new (excerpt->remark, "remark"));
  return box;
}
