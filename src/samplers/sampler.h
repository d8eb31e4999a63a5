/* What a sampler has to provide: a program that the agent runs to read a Python process, and the
 * knowledge of how to start it and how to understand what it gives. */
#pragma once

#include "host/wire/info.h"
#include "host/wire/run.h"
#include "model/recorded-process.h"
#include "samplers/options.h"

/* What came of one run of a sampler on one process. */
typedef struct
{
  const char *sampler; /* its name */
  StkProgram program;
  StkOutcome outcome;
  gint64 samples; /* as the sampler counted them; -1 when it did not */
  gint64 errors;
  char *detail; /* may be NULL */

  StkRunResult *result; /* empty if the sampler never ran */
  StkProfile *profile;  /* of a recording that succeeded, without the order of samples; else NULL */
  StkDump *dump;        /* of a dump that succeeded; else NULL */
} StkSamplerRun;

/* A process that is about to be recorded. */
typedef struct
{
  const char *host;
  const StkDump *dump; /* may be NULL */
} StkLoad;

typedef struct
{
  const char *name; /* as in `--sampler` and in JSON */
  StkProgram program;
  gboolean streams; /* it hands over chunks as it goes, and they hold its dumps too */

  /* One rate for all the processes, so that their samples weigh the same. */
  int (*choose_rate) (const StkRecordOptions *options, const StkLoad *loads, guint n_loads);

  /* The flags that make the program record as `options` ask. */
  StkRunFlags (*plan) (const StkRecordOptions *options);

  /* Sets the outcome, the counts and the detail from how the program ended. */
  void (*judge) (StkSamplerRun *run, const StkRunOptions *options);

  /* Sets the profile or the dump from what the program wrote. It runs on a worker thread. */
  gboolean (*read) (StkSamplerRun *run, const StkRunOptions *options, GError **error);
} StkSampler;
