#include "probe/calls.h"

#include "probe/objects.h"
#include "probe/util.h"

#include <stdlib.h>

#define HAS_FORMAT 4

typedef struct
{
  const Opcode *opcode;
  uint32_t argument;
  uint32_t start; /* units */
  uint32_t end;
} Instruction;

/* The instructions up to the one that holds `unit`. Returns their number, or 0. */
static size_t
decode (const Code *code, uint32_t unit, Instruction *instructions)
{
  Address bytecode = python.minor >= 11
                         ? field_address (code->address, CODE_BYTECODE)
                         : field_address (field (code->address, CODE_BYTECODE), BYTES_DATA);
  uint32_t argument = 0, start = 0;
  size_t count = 0;

  for (uint32_t at = 0; at <= unit;)
    {
      const Opcode *opcode = &python.opcodes[peek_byte (bytecode + 2 * (uint64_t) at)];

      argument = argument << 8 | peek_byte (bytecode + 2 * (uint64_t) at + 1);
      at += 1 + opcode->caches;
      if (opcode->role == OP_EXTENDED)
        continue;
      instructions[count++] = (Instruction){ opcode, argument, start, at };
      start = at;
      argument = 0;
    }
  return count;
}

static int64_t
get_effect (Instruction instruction)
{
  const Opcode *opcode = instruction.opcode;

  if (opcode->role == OP_FORMAT)
    return instruction.argument & HAS_FORMAT ? -1 : 0;
  return opcode->base + (int64_t) opcode->step * (instruction.argument / 2)
         + (int64_t) opcode->odd * (instruction.argument % 2);
}

static bool
branches (const Instruction *self)
{
  return self->opcode->flow == FLOW_BRANCHES_AHEAD || self->opcode->flow == FLOW_BRANCHES_TO;
}

static uint32_t
find_target (const Instruction *branch)
{
  return (branch->opcode->flow == FLOW_BRANCHES_AHEAD ? branch->end : 0)
         + branch->argument / (python.minor == 9 ? 2 : 1);
}

/* One that runs just before `self`, and what it adds to the stack on that way; or NULL. */
static const Instruction *
step_back (const Instruction *first, const Instruction *self, int64_t *effect)
{
  if (self > first && self[-1].opcode->flow != FLOW_ENDS)
    {
      *effect = get_effect (self[-1]);
      return self - 1;
    }
  for (const Instruction *each = self; each > first;)
    if (branches (--each) && find_target (each) == self->start)
      {
        *effect = each->opcode->taken;
        return each;
      }
  return NULL;
}

/* Steps back over the instructions that push the arguments. The one before loads the callee. */
static const Instruction *
find_callee (const Instruction *first, const Instruction *at)
{
  int64_t missing, effect;

  if (at->opcode->role == OP_CALL_PREPARED && at > first)
    at--;
  missing = -get_effect (*at) - (at->opcode->role == OP_CALL_METHOD);
  while ((at = step_back (first, at, &effect)) != NULL && at->opcode->role != OP_IRREGULAR
         && missing >= 0)
    if (missing > 0 || branches (at) || at->opcode->role == OP_DROP)
      missing -= effect;
    else if (at->opcode->role != OP_FILLER)
      return at;
  return NULL;
}

static const char *
name_callee (const Code *code, const Instruction *callee, char name[MAX_NAME])
{
  Address names = field (code->address, CODE_NAMES);
  Address locals = field (code->address, CODE_LOCAL_NAMES);

  switch (callee != NULL ? callee->opcode->role : OP_OTHER)
    {
    case OP_NAME:
      return string_read (tuple_get (names, callee->argument), name);
    case OP_NAME_BY_2:
      return string_read (tuple_get (names, callee->argument / 2), name);
    case OP_NAME_BY_4:
      return string_read (tuple_get (names, callee->argument / 4), name);
    case OP_LOCAL:
      return string_read (tuple_get (locals, callee->argument), name);
    case OP_SECOND_LOCAL:
      return string_read (tuple_get (locals, callee->argument % 16), name);
    case OP_SPECIAL:
      return callee->argument == 0 ? "__enter__" : "";
    default:
      return "";
    }
}

static const char *
name_call (const Code *code, const Instruction *instructions, size_t last, char name[MAX_NAME])
{
  switch (instructions[last].opcode->role)
    {
    case OP_CALL_PLAIN:
    case OP_CALL_METHOD:
    case OP_CALL_PREPARED:
      return name_callee (code, find_callee (instructions, instructions + last), name);
    case OP_ENTER:
      return "__enter__";
    case OP_NEXT:
      return "__next__";
    default:
      return "";
    }
}

Id
calls_find_name (Code *code, uint32_t unit)
{
  code_define (code);
  if (code->calls == NULL)
    code->calls = allocate (code->n_units * sizeof *code->calls);
  if (code->calls[unit] == 0)
    {
      Instruction *instructions = allocate ((unit + (size_t) 1) * sizeof *instructions);
      size_t count = decode (code, unit, instructions);
      char name[MAX_NAME];

      code->calls[unit] =
          1 + (count > 0 ? writer_text (name_call (code, instructions, count - 1, name)) : 0);
      free (instructions);
    }
  return code->calls[unit] - 1;
}
