/* Where CPython keeps things, for the one version that the target runs. */
#pragma once

#include "probe/memory.h"

/* Mostly offsets. build-aux/python_layouts.py says what each is, and in which versions. */
typedef enum
{
  RUNTIME_INTERPRETERS,
  RUNTIME_GIL,
  INTERPRETER_NEXT,
  INTERPRETER_THREADS,
  INTERPRETER_GC,
  INTERPRETER_MODULES,
  INTERPRETER_GIL,
  GC_COLLECTING,
  GIL_HOLDER,
  GIL_LOCKED,
  GIL_SWITCHES,
  GIL_SIZE,
  THREAD_SIZE,
  THREAD_NEXT,
  THREAD_INTERPRETER,
  THREAD_PTHREAD,
  THREAD_TID,
  THREAD_FRAME,
  CFRAME_FRAME,
  THREAD_CHUNK,
  CHUNK_PREVIOUS,
  CHUNK_SIZE,
  CHUNK_TOP,
  CHUNK_DATA,
  FRAME_PREVIOUS,
  FRAME_CODE,
  FRAME_INSTRUCTION,
  FRAME_LOCALS,
  FRAME_OWNER,
  FRAME_STACK_TOP,
  FRAME_STATE,
  FRAME_EXECUTING,
  FRAME_VALUES,
  FRAME_N_BLOCKS,
  FRAME_BLOCK_LEVEL,
  FRAME_BLOCK_SIZE,
  FRAME_BYTECODE_COPY,
  FRAME_OBJECT_FRAME,
  GENERATOR_FRAME,
  GENERATOR_STATE,
  GENERATOR_EXECUTING,
  CODE_NAME,
  CODE_QUALNAME,
  CODE_FILE,
  CODE_FIRST_LINE,
  CODE_FLAGS,
  CODE_LINES,
  CODE_BYTECODE,
  CODE_BYTECODE_COPIES,
  CODE_HANDLERS,
  CODE_NAMES,
  CODE_LOCAL_NAMES,
  CODE_N_LOCALS,
  CODE_STACK_SIZE,
  CODE_VERSION,
  OBJECT_HEAD,
  OBJECT_TYPE,
  OBJECT_LENGTH,
  OBJECT_DICT_BEFORE,
  TYPE_NAME,
  TYPE_FLAGS,
  TYPE_SIZE,
  TYPE_BASE,
  TYPE_MRO,
  TYPE_DICT,
  TYPE_DICT_OFFSET,
  TYPE_SHARED_KEYS,
  TYPE_MANAGED_DICT,
  TYPE_INLINE_VALUES,
  TUPLE_ITEMS,
  BYTES_DATA,
  INT_DIGITS,
  STRING_STATE,
  STRING_ASCII_DATA,
  STRING_COMPACT_DATA,
  STRING_KIND_BIT,
  DICT_KEYS,
  DICT_VALUES,
  KEYS_INDEX_BYTES,
  KEYS_KIND,
  KEYS_N_ENTRIES,
  KEYS_INDICES,
  VALUES_DATA,
  SET_MASK,
  SET_TABLE,
  WEAKREF_OBJECT,
  FUNCTION_CODE,
  FUNCTION_QUALNAME,
  BUILTIN_DEFINITION,
  BUILTIN_SELF,
  N_FIELDS,
} Field;

typedef enum
{
  OP_IRREGULAR, /* its effect on the stack is not known */
  OP_OTHER,
  OP_EXTENDED,
  OP_FILLER, /* may stand between a callee and its arguments */
  OP_DROP,
  OP_CALL_PLAIN,    /* uses up the arguments and one slot for the callee */
  OP_CALL_METHOD,   /* and one for `self` */
  OP_CALL_PREPARED, /* follows an OP_CALL_PLAIN, which has counted the arguments */
  OP_NAME,
  OP_NAME_BY_2, /* its argument is twice the name's index, plus flags */
  OP_NAME_BY_4,
  OP_LOCAL,
  OP_SECOND_LOCAL, /* in the low half of its argument */
  OP_FORMAT,       /* uses up one more value if its argument has a flag */
  OP_ENTER,
  OP_SPECIAL,
  OP_NEXT,
} OpcodeRole;

typedef enum
{
  FLOW_ON,
  FLOW_ENDS,           /* the next instruction is reached only by a jump */
  FLOW_BRANCHES_AHEAD, /* it may jump, by its argument */
  FLOW_BRANCHES_TO,
} OpcodeFlow;

/* It adds base + step * (argument / 2) + odd * (argument % 2) values to the stack. */
typedef struct
{
  uint8_t role;
  uint8_t caches;
  int8_t base;
  int8_t step;
  int8_t odd;
  uint8_t flow;
  int16_t taken; /* what it adds instead, when it branches */
} Opcode;

typedef struct
{
  int minor;
  bool free_threaded;
  const Opcode *opcodes;
  int32_t at[N_FIELDS];
  int32_t published[N_FIELDS]; /* where _Py_DebugOffsets has the value for this very build, or 0 */
} Layout;

extern Layout python;

/* False for a version that is not known. */
bool layout_choose (int minor, Address runtime);

static inline Address
field_address (Address base, Field field)
{
  return base + python.at[field];
}

static inline uint64_t
field (Address base, Field field)
{
  return peek (field_address (base, field));
}

static inline int32_t
field_int (Address base, Field field)
{
  return peek_int (field_address (base, field));
}
