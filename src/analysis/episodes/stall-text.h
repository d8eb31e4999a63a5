/* The sentences on a stall. */
#pragma once

#include "analysis/episodes/scene.h"
#include "analysis/rules/finding.h"

/* Fills an empty finding. `when` is the time of day at which the scene begins. */
void stk_finding_tell_stall (StkFinding *finding, const StkScene *scene, const char *when,
                             gboolean ongoing);
