/* The threads of the chosen processes, each with a check box. Threads of several processes that
 * have the same name share a row. */
#pragma once

#include "ui/explorer/exploration.h"

#include <adwaita.h>

#define STK_TYPE_THREAD_LIST (stk_thread_list_get_type ())
G_DECLARE_FINAL_TYPE (StkThreadList, stk_thread_list, STK, THREAD_LIST, AdwBin)

GtkWidget *stk_thread_list_new (StkExploration *exploration);
