/* A batch job that waits for a few of its workers, while the others are idle. */
#pragma once

#include "analysis/rules/resources/pool.h"

/* Reports it if few workers have all the work that is left. */
void stk_judge_last_task (const StkActivity *activity, const StkPool *pool, GPtrArray *findings);
void stk_find_last_tasks (StkActivity *activity, GPtrArray *findings);
