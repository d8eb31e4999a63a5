/* The recording options, the reports folder and the py-spy to use. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_PREFERENCES_PAGE (stk_preferences_page_get_type ())
G_DECLARE_FINAL_TYPE (StkPreferencesPage, stk_preferences_page, STK, PREFERENCES_PAGE,
                      AdwPreferencesPage)

/* Asks for the program and remembers it. */
void stk_choose_sampler (GtkWidget *parent);
