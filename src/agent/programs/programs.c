#include "agent/programs/programs.h"

#include "agent/programs/probe.h"
#include "agent/programs/py-spy.h"

const Program programs[STK_N_PROGRAMS] = {
  [STK_PROGRAM_EXTERNAL] = { py_spy_find, py_spy_describe, py_spy_check_or_refuse, py_spy_perform },
  [STK_PROGRAM_PROBE] = { probe_find, probe_describe, probe_check_or_refuse, probe_perform },
};

void
programs_find (void)
{
  for (StkProgram i = 0; i < STK_N_PROGRAMS; i++)
    programs[i].find ();
}

void
programs_describe (Reply *reply)
{
  for (StkProgram i = 0; i < STK_N_PROGRAMS; i++)
    {
      reply_add_number (reply, STK_TAG_SAMPLER, i);
      programs[i].describe (reply);
    }
}

void
programs_configure (const char *choice, const char *fallback)
{
  py_spy_configure (choice, fallback);
}

bool
programs_check (const char *path)
{
  py_spy_configure (path, NULL);
  py_spy_find ();
  return py_spy_is_good ();
}

void
programs_offer (const char *prefix)
{
  py_spy_offer (prefix);
}
