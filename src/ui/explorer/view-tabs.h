/* A tab for each section, and beside them the views of the section in front. In too little room it
 * is one list of all views. It activates page.show with a view's name. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_VIEW_TABS (stk_view_tabs_get_type ())
G_DECLARE_FINAL_TYPE (StkViewTabs, stk_view_tabs, STK, VIEW_TABS, AdwBin)

/* The views of one section come in a row. The strings are static. */
void stk_view_tabs_add (StkViewTabs *self, const char *name, const char *section,
                        const char *title);

/* Call it once, after the last view is added. */
void stk_view_tabs_follow (StkViewTabs *self, GtkStack *stack);

/* Goes to the view that this section showed last; or if it is in front, to its next one. */
void stk_view_tabs_step (StkViewTabs *self, guint section);
