/* The samplers that there are. */
#pragma once

#include "samplers/sampler.h"

const StkSampler *stk_samplers_get (StkProgram program);

/* The samplers of one recording or dump. Their stacks are never joined. */
typedef struct
{
  const StkSampler *preferred;
  const StkSampler *fallback; /* its stacks are used if the other fails; may be NULL */
} StkSamplerPair;

/* `needs_external`: something is asked for that only py-spy can do. */
StkSamplerPair stk_samplers_choose (StkSamplerChoice choice, gboolean needs_external);
StkSamplerPair stk_samplers_choose_for_options (const StkRecordOptions *options);

/* As in `--sampler`. FALSE for a name that is none of them. */
gboolean stk_sampler_choice_from_string (const char *name, StkSamplerChoice *choice);

/* Whether the fallback's result is the one to use: it has succeeded, or its failure tells more. */
gboolean stk_samplers_fallback_says_more (StkOutcome preferred, StkOutcome fallback);
