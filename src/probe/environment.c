#include "probe/environment.h"

#include "probe/objects.h"
#include "probe/symbols.h"
#include "probe/util.h"

#include <stdlib.h>
#include <string.h>

#define MAX_VARIABLES 4096

static bool
is_wanted (const char *name)
{
  static const char *const endings[] = { "RANK",         "WORLD_SIZE",    "PMI_SIZE",
                                         "HOROVOD_SIZE", "SLURM_PROCID",  "SLURM_LOCALID",
                                         "SLURM_NTASKS", "SLURM_STEP_ID", "_NUM_THREADS" };

  for (size_t i = 0; i < COUNT (endings); i++)
    if (ends_with (name, endings[i]))
      return true;
  return false;
}

void
environment_write (void)
{
  static Address variable;
  static bool sought;

  if (!sought)
    variable = symbol_anywhere ("environ", NULL);
  sought = true;

  for (Address list = peek (variable), i = 0; i < MAX_VARIABLES && peek (list + 8 * i) != 0; i++)
    {
      char entry[64];
      char *value = strchr (peek_text (peek (list + 8 * i), entry, sizeof entry), '=');
      size_t n_digits = value != NULL ? strspn (value + 1, "0123456789") : 0;

      if (n_digits == 0 || n_digits > 9 || value[1 + n_digits] != '\0')
        continue;
      *value = '\0';
      if (is_wanted (entry))
        DEFINE (STK_TRACE_VARIABLE, writer_text (entry), strtoull (value + 1, NULL, 10));
    }
}

void
environment_look_at_stack (const Stack *stack)
{
  for (size_t i = 0; i < stack->depth; i++)
    {
      const Frame *frame = &stack->frames[i];

      if (strcmp (frame->code->name, "_wrap") == 0
          && ends_with (frame->code->file, "torch/multiprocessing/spawn.py")
          && object_is (frame_get_local (frame, 1), "int"))
        DEFINE (STK_TRACE_VARIABLE, writer_text (STK_SPAWN_INDEX),
                int_read (frame_get_local (frame, 1)));
    }
}
