/* Small things that most of the views need. */
#pragma once

#include "analysis/summary/verdict.h"

#include <adwaita.h>

#define STK_EXPLORER_RESOURCE(name) "/io/github/stakeout/Stakeout/explorer/" name

/* Call it in the init function of each widget that can be used by itself. */
void stk_explorer_load_style (void);

/* One line that may be cut, for any text. `css_class` may be NULL. */
GtkWidget *stk_line_new (const char *text, const char *css_class);
void stk_line_set_text (GtkLabel *label, const char *text);

/* Text that wraps. */
GtkWidget *stk_paragraph_new (const char *text, const char *css_class);

/* The same, with what stands between backticks set as code. */
GtkWidget *stk_prose_new (const char *sentence, const char *css_class);

/* Also hides the label while `sentence` is NULL or empty. */
void stk_prose_set_text (GtkLabel *label, const char *sentence);

/* `child` under a heading. */
GtkWidget *stk_section_new (const char *title, GtkWidget *child);

GtkWidget *stk_scroller_new (GtkWidget *child);

/* For a drawing that is not mirrored in right-to-left languages. */
void stk_scroller_run_left_to_right (GtkScrolledWindow *scroller);

/* Makes it a list of `length` plain objects, for a view that goes by position alone. */
void stk_positions_resize (GListStore *positions, guint length);

/* Scrolls a GtkListView, as soon as it has a size. */
void stk_list_scroll_to (GtkWidget *list, guint position);

/* A grab_focus function that passes the focus on to the first child. */
gboolean stk_widget_focus_first_child (GtkWidget *widget);

void stk_widget_show_source (GtkWidget *widget);
void stk_box_clear (GtkBox *box);
void stk_widget_set_label (gpointer widget, const char *label);
void stk_widget_toast (gpointer widget, const char *text);

const char *stk_verdict_get_icon_name (StkVerdictState state);
const char *stk_verdict_get_css_class (StkVerdictState state);

/* Markup that sets what stands between backticks as code. */
char *stk_sentence_markup (const char *sentence);

/* The markup of a tooltip: a bold title over lines of plain text. Empty lines are left out. */
char *stk_tooltip_markup (const char *title, ...) G_GNUC_NULL_TERMINATED;

/* g_signal_connect_object() for a handler that takes only `owner`. */
#define stk_follow(source, signal, handler, owner)                                                 \
  g_signal_connect_object (source, signal, G_CALLBACK (handler), owner, G_CONNECT_SWAPPED)

/* Gives `widget` the controller, and follows one of its signals. */
void stk_widget_listen (gpointer widget, GtkEventController *controller, const char *signal,
                        GCallback handler);
#define stk_listen(widget, controller, signal, handler)                                            \
  stk_widget_listen (widget, controller, signal, G_CALLBACK (handler))
