/* Processes and recordings as JSON: the files in facts/, and parts of report.json. Reading accepts
 * any member missing or mistyped. */
#pragma once

#include "base/json.h"
#include "model/recorded-process.h"

#define STK_REPORT_FORMAT "stakeout-report"
#define STK_REPORT_VERSION 1

char *stk_recorded_process_to_json (const StkRecordedProcess *self);
StkRecordedProcess *stk_recorded_process_from_json (JsonObject *object, int pid);

/* The first member that findings depend on, and that `object` has but `self` lacks; or NULL. */
const char *stk_recorded_process_find_misread (const StkRecordedProcess *self, JsonObject *object);

char *stk_recording_info_to_json (const StkRecordingInfo *recording);
StkRecordingInfo *stk_recording_info_from_json (JsonObject *object);

/* The members that report.json shares with these files, added to an open object. */
void stk_recorded_process_add_members (JsonBuilder *builder, const StkRecordedProcess *self);
void stk_recording_info_add_members (JsonBuilder *builder, const StkRecordingInfo *recording);

/* "2025-03-01T14:05:09.250+01:00"; NULL stays NULL. */
char *stk_format_timestamp (GDateTime *time);
