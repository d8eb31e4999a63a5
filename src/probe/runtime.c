#include "probe/runtime.h"

#include "probe/objects.h"
#include "probe/symbols.h"

#include <string.h>

/* From 3.13 on, _PyRuntime begins with this, and then the version. */
#define COOKIE "xdebugpy"
#define MOST_SCANNED (64 << 20)

Runtime runtime;

static int
minor_of (uint64_t version)
{
  return version >> 24 == 3 ? (int) (version >> 16 & 0xff) : 0;
}

/* Py_Version came with 3.11. Older versions are told by a function that each one added. */
static int
find_minor (Address image)
{
  Address version = symbol_in_image (image, "Py_Version");

  if (version != 0)
    return minor_of (peek (version));
  if (symbol_in_image (image, "Py_NewRef") != 0)
    return 10;
  return symbol_in_image (image, "PyFrame_GetBack") != 0 ? 9 : 0;
}

/* For a program that exports no symbols. */
static bool
scan_for_cookie (const Mapping *mapping, void *data)
{
  uint64_t *budget = data;
  uint64_t cookie;

  if (!mapping->writable || mapping->path[0] == '\0' || mapping->offset == 0
      || strncmp (mapping->path, "/dev/", 5) == 0)
    return false;
  memcpy (&cookie, COOKIE, sizeof cookie);
  for (Address at = mapping->start; (at < mapping->end) && *budget > 0; at += 8, *budget -= 8)
    if (peek (at) == cookie && minor_of (peek (at + 8)) >= 13)
      {
        runtime.address = at;
        runtime.minor = minor_of (peek (at + 8));
        return true;
      }
  return false;
}

StkProbeExit
runtime_find (void)
{
  uint64_t budget = MOST_SCANNED;
  Address image;

  memory_forget ();
  runtime.address = symbol_anywhere ("_PyRuntime", &image);
  if (runtime.address != 0)
    runtime.minor = find_minor (image);
  else if (!mappings_find (scan_for_cookie, &budget))
    return symbol_anywhere ("Py_Initialize", NULL) != 0 ? STK_PROBE_EXIT_UNSUPPORTED
                                                        : STK_PROBE_EXIT_NOT_PYTHON;
  if (!layout_choose (runtime.minor, runtime.address))
    return STK_PROBE_EXIT_UNSUPPORTED;
  /* Python is loaded, but may not have been started. */
  return field (runtime.address, RUNTIME_INTERPRETERS) != 0 ? STK_PROBE_EXIT_DONE
                                                            : STK_PROBE_EXIT_NOT_PYTHON;
}

void
runtime_refresh_interpreter (Interpreter *self)
{
  self->gil_holder = field (self->gil, GIL_HOLDER);
  self->gil_locked = field_int (self->gil, GIL_LOCKED) > 0;
  self->collecting = field_int (field_address (self->address, INTERPRETER_GC), GC_COLLECTING) != 0;
}

void
runtime_refresh (void)
{
  Address address = field (runtime.address, RUNTIME_INTERPRETERS);

  for (runtime.n_interpreters = 0; address != 0 && runtime.n_interpreters < MAX_INTERPRETERS;
       address = field (address, INTERPRETER_NEXT))
    {
      Interpreter *each = &runtime.interpreters[runtime.n_interpreters++];

      each->address = address;
      each->gil = python.minor >= 12 ? field (address, INTERPRETER_GIL)
                                     : field_address (runtime.address, RUNTIME_GIL);
      runtime_refresh_interpreter (each);
    }
}

Interpreter *
runtime_get_interpreter (Address address)
{
  for (size_t i = 0; i < runtime.n_interpreters; i++)
    if (runtime.interpreters[i].address == address)
      return &runtime.interpreters[i];
  return NULL;
}

bool
runtime_is_gil (Address futex)
{
  for (size_t i = 0; i < runtime.n_interpreters; i++)
    if (futex - runtime.interpreters[i].gil < (uint64_t) python.at[GIL_SIZE])
      return true;
  return false;
}

Address
runtime_find_global (const Interpreter *interpreter, const char *module, const char *name)
{
  return object_get_attribute (dict_get (field (interpreter->address, INTERPRETER_MODULES), module),
                               name);
}
