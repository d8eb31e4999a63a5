/* The one running instance: its command line, its actions and its window. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_APPLICATION (stk_application_get_type ())
G_DECLARE_FINAL_TYPE (StkApplication, stk_application, STK, APPLICATION, AdwApplication)

GApplication *stk_application_new (void);
