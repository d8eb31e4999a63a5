#include "samplers/samplers.h"

#include "samplers/py-spy/py-spy.h"

const StkSampler *
stk_samplers_get (StkProgram program)
{
  static const StkSampler *const samplers[STK_N_PROGRAMS] = { &stk_external_sampler };

  g_return_val_if_fail (program < STK_N_PROGRAMS, NULL);

  return samplers[program];
}
