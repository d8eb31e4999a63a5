/* The sentences of a hang: who waits where, and where the others are. */
#pragma once

#include "analysis/rules/standstill/standstill.h"

/* In another collective, or waiting for its threads as Python ends. */
gboolean stk_hang_has_left (StkStackClass stack_class);
guint32 stk_hang_find_absent_frame (const StkStandstill *standstill);
void stk_hang_say_waiting (const StkStandstill *standstill, StkFinding *finding);
void stk_hang_say_absent (const StkStandstill *standstill, StkFinding *finding);
void stk_hang_say_gone (const StkStandstill *standstill, StkFinding *finding);
