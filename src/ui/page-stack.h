/* Pages on top of each other. The top one is shown; one that is left is dropped. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_PAGE_STACK (stk_page_stack_get_type ())
G_DECLARE_FINAL_TYPE (StkPageStack, stk_page_stack, STK, PAGE_STACK, AdwBin)

GtkWidget *stk_page_stack_get_top (StkPageStack *self);
void stk_page_stack_push (StkPageStack *self, GtkWidget *page);

/* Drops the top page, unless it is the only one. */
void stk_page_stack_pop (StkPageStack *self);

/* Puts `next` in the place of `page`, which need not be on top. With NULL, only drops it. */
void stk_page_replace (GtkWidget *page, GtkWidget *next);
