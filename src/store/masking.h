/* Masks command lines wherever they occur in evidence. That happens on saving, and again on opening
 * for what other tools and earlier releases saved.
 *
 * With `keep_arguments` only what looks like a secret goes (secrets.h). Without, only what is
 * plainly harmless stays (arguments.h). */
#pragma once

#include "model/capture.h"

/* A name is a piece of the command, and the piece may be one that was masked. Either may be NULL.
 */
char *stk_mask_name (const char *name, GStrv command, gboolean keep_arguments);

/* Its command, and its name and the names of its threads where they were taken from that. */
void stk_mask_process (StkRecordedProcess *process, gboolean keep_arguments);

/* Its command and name. `processes` holds the StkRecordedProcess that it may be named after, not
 * masked. */
void stk_mask_recording (StkRecordingInfo *recording, const GPtrArray *processes);

/* The labels that py-spy gives processes, also where they were read as frames. */
void stk_mask_profile (StkProfile *profile, gboolean keep_arguments);

/* The same in the text of a speedscope or SVG record. */
GBytes *stk_mask_record (GBytes *record, gboolean keep_arguments);
