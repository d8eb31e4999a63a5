/* One group of identical stacks: who is there, the frames, and the line of source of one of them.
 *
 * Signal "frame-activated" (const StkDumpFrame *frame): its line is shown now. */
#pragma once

#include "analysis/summary/report.h"
#include "analysis/summary/stack-groups.h"

#include <adwaita.h>

#define STK_TYPE_STACK_CARD (stk_stack_card_get_type ())
G_DECLARE_FINAL_TYPE (StkStackCard, stk_stack_card, STK, STACK_CARD, AdwBin)

/* Frames that hold `search`, which is case-folded, are marked. */
void stk_stack_card_show (StkStackCard *self, StkReport *report, const StkStackGroup *group,
                          const char *search);
void stk_stack_card_show_tasks (StkStackCard *self, StkReport *report, const StkTaskGroup *tasks,
                                const char *search);

GtkExpander *stk_stack_card_get_expander (StkStackCard *self);
