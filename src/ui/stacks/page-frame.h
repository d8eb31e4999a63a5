/* What the dump page and the live page have in common: header bar, search, a notice about processes
 * that failed, and a status page in place of the content.
 *
 * In a template it takes children of type "button" and "content". It uses the action "page.save".
 * Signal "search" (const char *text). */
#pragma once

#include <adwaita.h>

#define STK_TYPE_PAGE_FRAME (stk_page_frame_get_type ())
G_DECLARE_FINAL_TYPE (StkPageFrame, stk_page_frame, STK, PAGE_FRAME, AdwBin)

void stk_page_frame_set_title (StkPageFrame *self, const char *title, const char *subtitle);
void stk_page_frame_set_menu (StkPageFrame *self, GMenuModel *menu);

/* Plain text above the content; NULL for none. */
void stk_page_frame_set_notice (StkPageFrame *self, const char *text);

void stk_page_frame_show_content (StkPageFrame *self);
void stk_page_frame_show_busy (StkPageFrame *self, const char *title);
void stk_page_frame_show_status (StkPageFrame *self, const char *icon, const char *title,
                                 const char *text);
