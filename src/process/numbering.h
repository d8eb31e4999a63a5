/* Decides which rank each process has. Variables are inherited, and some launchers set them only in
 * their children, so this takes the relatives and peers into account. */
#pragma once

#include "process/kin.h"

/* Sets the `rank` of each StkKin, whose `ancestor` is known. A worker gets that of its master. */
void stk_numbering_apply (GPtrArray *all);
