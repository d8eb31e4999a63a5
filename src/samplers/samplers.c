#include "samplers/samplers.h"

#include "samplers/probe/probe.h"
#include "samplers/py-spy/py-spy.h"

const StkSampler *
stk_samplers_get (StkProgram program)
{
  static const StkSampler *const samplers[STK_N_PROGRAMS] = {
    [STK_PROGRAM_EXTERNAL] = &stk_external_sampler,
    [STK_PROGRAM_PROBE] = &stk_probe_sampler,
  };

  g_return_val_if_fail (program < STK_N_PROGRAMS, NULL);

  return samplers[program];
}

StkSamplerPair
stk_samplers_choose (StkSamplerChoice choice, gboolean needs_external)
{
  if (choice == STK_SAMPLERS_EXTERNAL || needs_external)
    return (StkSamplerPair){ &stk_external_sampler };
  return (StkSamplerPair){ &stk_probe_sampler,
                           choice == STK_SAMPLERS_AUTO ? &stk_external_sampler : NULL };
}

StkSamplerPair
stk_samplers_choose_for_options (const StkRecordOptions *options)
{
  g_return_val_if_fail (options != NULL, (StkSamplerPair){ 0 });

  return stk_samplers_choose (options->samplers,
                              options->blocking || options->native || options->svg_record);
}

gboolean
stk_sampler_choice_from_string (const char *name, StkSamplerChoice *choice)
{
  const char *const names[] = { "auto", stk_external_sampler.name, stk_probe_sampler.name };

  g_return_val_if_fail (name != NULL && choice != NULL, FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (name, names[i]))
      {
        *choice = i;
        return TRUE;
      }
  return FALSE;
}

gboolean
stk_samplers_fallback_says_more (StkOutcome preferred, StkOutcome fallback)
{
  if (preferred == STK_OUTCOME_PROBE_UNSUPPORTED || preferred == STK_OUTCOME_SAMPLER_MISSING)
    return TRUE;
  return stk_outcome_is_success (fallback) && !stk_outcome_is_success (preferred);
}
