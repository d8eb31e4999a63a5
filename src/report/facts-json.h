/* The files in facts/. Writing masks secrets; reading accepts any member missing or mistyped. */
#pragma once

#include "base/json.h"
#include "profile/facts.h"

char *stk_facts_to_json (const StkFacts *facts);
StkFacts *stk_facts_from_json (JsonObject *object, int pid);

/* The first member that findings depend on, and that `object` has but `facts` lacks; or NULL. */
const char *stk_facts_find_misread (JsonObject *object, const StkFacts *facts);

char *stk_recording_facts_to_json (const StkRecordingFacts *recording);
StkRecordingFacts *stk_recording_facts_from_json (JsonObject *object);

/* The members that report.json shares with these files, added to an open object. */
void stk_facts_add_setting (JsonBuilder *builder, const StkFacts *facts);
void stk_recording_facts_add_members (JsonBuilder *builder, const StkRecordingFacts *recording);

/* "2025-03-01T14:05:09.250+01:00"; NULL stays NULL. */
char *stk_format_timestamp (GDateTime *time);
