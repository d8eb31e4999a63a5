"""Writes src/probe/layouts.inc from the headers and opcode tables of CPython installations.

Usage: python3 build-aux/python_layouts.py PYTHON... > src/probe/layouts.inc

Give one interpreter for each minor version and each free-threaded build. It needs gcc for x86-64
and aarch64.
"""

import json
import re
import subprocess
import sys
import textwrap
from typing import Any

COMPILERS = ["x86_64-linux-gnu-gcc", "aarch64-linux-gnu-gcc"]

# Field, first and last minor version, C expression, and the member of _Py_DebugOffsets that has it.
# "A.b" is the offset of b in struct A.
FIELDS = """
RUNTIME_INTERPRETERS   9 99 _PyRuntimeState.interpreters.head runtime_state.interpreters_head
RUNTIME_GIL            9 11 _PyRuntimeState.ceval.gil
INTERPRETER_NEXT       9 99 PyInterpreterState.next interpreter_state.next
INTERPRETER_THREADS    9 10 PyInterpreterState.tstate_head
INTERPRETER_THREADS   11 99 PyInterpreterState.threads.head interpreter_state.threads_head
INTERPRETER_GC         9 99 PyInterpreterState.gc interpreter_state.gc
INTERPRETER_MODULES    9 11 PyInterpreterState.modules
INTERPRETER_MODULES   12 99 PyInterpreterState.imports.modules interpreter_state.imports_modules
INTERPRETER_GIL       12 99 PyInterpreterState.ceval.gil interpreter_state.ceval_gil
GC_COLLECTING          9 99 Gc.collecting gc.collecting
GIL_HOLDER             9 99 Gil.last_holder
GIL_LOCKED             9 99 Gil.locked
GIL_SWITCHES           9 99 Gil.switch_number
GIL_SIZE               9 99 sizeof(Gil)
THREAD_SIZE            9 99 sizeof(PyThreadState) thread_state.size
THREAD_NEXT            9 99 PyThreadState.next thread_state.next
THREAD_INTERPRETER     9 99 PyThreadState.interp thread_state.interp
THREAD_PTHREAD         9 99 PyThreadState.thread_id thread_state.thread_id
THREAD_TID            11 99 PyThreadState.native_thread_id thread_state.native_thread_id
THREAD_FRAME           9 10 PyThreadState.frame
THREAD_FRAME          11 12 PyThreadState.cframe
THREAD_FRAME          13 99 PyThreadState.current_frame thread_state.current_frame
CFRAME_FRAME          11 12 _PyCFrame.current_frame
THREAD_CHUNK          11 99 PyThreadState.datastack_chunk thread_state.datastack_chunk
CHUNK_PREVIOUS        11 99 _PyStackChunk.previous
CHUNK_SIZE            11 99 _PyStackChunk.size
CHUNK_TOP             11 99 _PyStackChunk.top
CHUNK_DATA            11 99 _PyStackChunk.data
FRAME_PREVIOUS         9 10 PyFrameObject.f_back
FRAME_PREVIOUS        11 99 _PyInterpreterFrame.previous interpreter_frame.previous
FRAME_CODE             9 10 PyFrameObject.f_code
FRAME_CODE            11 12 _PyInterpreterFrame.f_code
FRAME_CODE            13 99 _PyInterpreterFrame.f_executable interpreter_frame.executable
FRAME_INSTRUCTION      9 10 PyFrameObject.f_lasti
FRAME_INSTRUCTION     11 12 _PyInterpreterFrame.prev_instr
FRAME_INSTRUCTION     13 99 _PyInterpreterFrame.instr_ptr interpreter_frame.instr_ptr
FRAME_LOCALS           9 10 PyFrameObject.f_localsplus
FRAME_LOCALS          11 99 _PyInterpreterFrame.localsplus interpreter_frame.localsplus
FRAME_OWNER            9 10 PyFrameObject.f_gen
FRAME_OWNER           11 99 _PyInterpreterFrame.owner interpreter_frame.owner
FRAME_STACK_TOP        9  9 PyFrameObject.f_stacktop
FRAME_STACK_TOP       10 10 PyFrameObject.f_stackdepth
FRAME_STACK_TOP       11 13 _PyInterpreterFrame.stacktop
FRAME_STACK_TOP       14 99 _PyInterpreterFrame.stackpointer interpreter_frame.stackpointer
FRAME_STATE            9  9 PyFrameObject.f_executing
FRAME_STATE           10 10 PyFrameObject.f_state
FRAME_EXECUTING        9  9 1
FRAME_EXECUTING       10 10 FRAME_EXECUTING
FRAME_VALUES           9 10 PyFrameObject.f_valuestack
FRAME_N_BLOCKS         9 10 PyFrameObject.f_iblock
FRAME_BLOCK_LEVEL      9 10 PyFrameObject.f_blockstack[0].b_level
FRAME_BLOCK_SIZE       9 10 sizeof(PyTryBlock)
FRAME_BYTECODE_COPY   14 99 THREADED(_PyInterpreterFrame.tlbc_index) interpreter_frame.tlbc_index
FRAME_OBJECT_FRAME    11 99 PyFrameObject.f_frame
GENERATOR_FRAME        9 10 PyGenObject.gi_frame
GENERATOR_FRAME       11 99 PyGenObject.gi_iframe
GENERATOR_STATE       11 99 PyGenObject.gi_frame_state
GENERATOR_EXECUTING   11 99 FRAME_EXECUTING
CODE_NAME              9 99 PyCodeObject.co_name code_object.name
CODE_QUALNAME         11 99 PyCodeObject.co_qualname code_object.qualname
CODE_FILE              9 99 PyCodeObject.co_filename code_object.filename
CODE_FIRST_LINE        9 99 PyCodeObject.co_firstlineno code_object.firstlineno
CODE_FLAGS             9 99 PyCodeObject.co_flags
CODE_LINES             9  9 PyCodeObject.co_lnotab
CODE_LINES            10 99 PyCodeObject.co_linetable code_object.linetable
CODE_BYTECODE          9 10 PyCodeObject.co_code
CODE_BYTECODE         11 99 PyCodeObject.co_code_adaptive code_object.co_code_adaptive
CODE_BYTECODE_COPIES  14 99 THREADED(PyCodeObject.co_tlbc) code_object.co_tlbc
CODE_HANDLERS         11 99 PyCodeObject.co_exceptiontable
CODE_NAMES             9 99 PyCodeObject.co_names
CODE_LOCAL_NAMES       9 10 PyCodeObject.co_varnames
CODE_LOCAL_NAMES      11 99 PyCodeObject.co_localsplusnames code_object.localsplusnames
CODE_N_LOCALS         11 99 PyCodeObject.co_nlocalsplus
CODE_STACK_SIZE        9 99 PyCodeObject.co_stacksize
CODE_VERSION          12 99 PyCodeObject.co_version
OBJECT_HEAD            9 99 sizeof(PyObject)
OBJECT_TYPE            9 99 PyObject.ob_type pyobject.ob_type
OBJECT_LENGTH          9 99 PyVarObject.ob_size
OBJECT_DICT_BEFORE    11 12 3*sizeof(void*)
OBJECT_DICT_BEFORE    13 99 -MANAGED_DICT_OFFSET
TYPE_NAME              9 99 PyTypeObject.tp_name type_object.tp_name
TYPE_FLAGS             9 99 PyTypeObject.tp_flags type_object.tp_flags
TYPE_SIZE              9 99 PyTypeObject.tp_basicsize
TYPE_BASE              9 99 PyTypeObject.tp_base
TYPE_MRO               9 10 PyTypeObject.tp_mro
TYPE_DICT              9 10 PyTypeObject.tp_dict
TYPE_DICT_OFFSET       9 99 PyTypeObject.tp_dictoffset
TYPE_SHARED_KEYS      11 99 PyHeapTypeObject.ht_cached_keys
TYPE_MANAGED_DICT     11 99 Py_TPFLAGS_MANAGED_DICT
TYPE_INLINE_VALUES    13 99 Py_TPFLAGS_INLINE_VALUES
TUPLE_ITEMS            9 99 PyTupleObject.ob_item tuple_object.ob_item
BYTES_DATA             9 99 PyBytesObject.ob_sval bytes_object.ob_sval
INT_DIGITS             9 11 PyLongObject.ob_digit
INT_DIGITS            12 99 PyLongObject.long_value.ob_digit long_object.ob_digit
STRING_STATE           9 99 PyASCIIObject.state unicode_object.state
STRING_ASCII_DATA      9 99 sizeof(PyASCIIObject) unicode_object.asciiobject_size
STRING_COMPACT_DATA    9 99 sizeof(PyCompactUnicodeObject)
STRING_KIND_BIT        9 13 2
STRING_KIND_BIT       14 99 (THREADED(1)?8:2)
DICT_KEYS              9 99 PyDictObject.ma_keys dict_object.ma_keys
DICT_VALUES            9 99 PyDictObject.ma_values dict_object.ma_values
KEYS_INDEX_BYTES      11 99 PyDictKeysObject.dk_log2_index_bytes
KEYS_KIND             11 99 PyDictKeysObject.dk_kind
KEYS_N_ENTRIES        11 99 PyDictKeysObject.dk_nentries
KEYS_INDICES          11 99 PyDictKeysObject.dk_indices
VALUES_DATA           11 99 PyDictValues.values
SET_MASK               9 99 PySetObject.mask
SET_TABLE              9 99 PySetObject.table
WEAKREF_OBJECT         9 99 PyWeakReference.wr_object
FUNCTION_CODE          9 10 PyFunctionObject.func_code
FUNCTION_QUALNAME      9 10 PyFunctionObject.func_qualname
BUILTIN_DEFINITION     9 99 PyCFunctionObject.m_ml
BUILTIN_SELF           9 99 PyCFunctionObject.m_self
"""

PROLOGUE = """
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
#include "internal/pycore_interp.h"
#include "internal/pycore_runtime.h"
#if PY_MINOR_VERSION >= 11
#include "internal/pycore_dict.h"
#include "internal/pycore_frame.h"
#include "internal/pycore_object.h"
#endif
#if PY_MINOR_VERSION >= 14
#include "internal/pycore_interpframe_structs.h"
#endif
#ifdef Py_GIL_DISABLED
#define THREADED(value) value
#else
#define THREADED(value) 0
#endif
typedef struct _gc_runtime_state Gc;
typedef struct _gil_runtime_state Gil;
"""

# Runs in the interpreter that is described. Specialised opcodes count as their plain form.
DESCRIBE = """
import dis, json, opcode, sys, sysconfig
families = getattr(opcode, "_specializations", {})
plain = {each: name for name, forms in families.items() for each in forms}
caches = getattr(opcode, "_inline_cache_entries", {})
opcodes = {}
for form, number in getattr(dis, "_all_opmap", dis.opmap).items():
    name = plain.get(form, form.replace("INSTRUMENTED_", ""))
    if number > 255 or name not in dis.opmap or name in ("CACHE", "ENTER_EXECUTOR"):
        continue
    base = dis.opmap[name]
    has_argument = base in dis.hasarg if hasattr(dis, "hasarg") else base >= dis.HAVE_ARGUMENT
    try:
        arguments = range(4) if has_argument else [None] * 4
        effects = [dis.stack_effect(base, each, jump=False) for each in arguments]
        taken = dis.stack_effect(base, arguments[0], jump=True)
    except ValueError:
        continue
    size = caches[base] if type(caches) is list else caches.get(name, 0)
    jump = "AHEAD" if base in dis.hasjrel else "TO" if base in dis.hasjabs else None
    opcodes[number] = name, size, effects, jump, taken
print(json.dumps({"minor": sys.version_info[1], "include": sysconfig.get_path("include"),
    "threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")), "opcodes": opcodes}))
"""


def role_of(name: str, minor: int) -> str:
    """What src/probe/calls.c has to know about an opcode."""
    roles = {
        "CALL_FUNCTION CALL_FUNCTION_KW": "CALL_PLAIN",
        "CALL_FUNCTION_EX": "CALL_PLAIN" if minor < 11 else "CALL_METHOD",
        "CALL_METHOD CALL_KW": "CALL_METHOD",
        "CALL": "CALL_PREPARED" if minor == 11 else "CALL_METHOD",
        "PRECALL": "CALL_PLAIN",
        "EXTENDED_ARG": "EXTENDED",
        "PUSH_NULL NOP NOT_TAKEN": "FILLER",
        "POP_TOP": "DROP",
        "LOAD_NAME LOAD_METHOD": "NAME",
        "LOAD_GLOBAL": "NAME" if minor < 11 else "NAME_BY_2",
        "LOAD_ATTR": "NAME" if minor < 12 else "NAME_BY_2",
        "LOAD_SUPER_ATTR": "NAME_BY_4",
        "LOAD_FAST LOAD_FAST_CHECK LOAD_FAST_BORROW": "LOCAL",
        "STORE_FAST_LOAD_FAST LOAD_FAST_LOAD_FAST": "SECOND_LOCAL",
        "LOAD_FAST_BORROW_LOAD_FAST_BORROW": "SECOND_LOCAL",
        "FORMAT_VALUE": "FORMAT",
        "LOAD_DEREF": "LOCAL" if minor >= 11 else "OTHER",
        "SETUP_WITH BEFORE_WITH": "ENTER",
        "LOAD_SPECIAL": "SPECIAL",
        "FOR_ITER": "NEXT",
    }
    return next((role for names, role in roles.items() if name in names.split()), "OTHER")


def flow_of(name: str, jump: str | None) -> str:
    if re.match("JUMP_(FORWARD|BACKWARD|ABSOLUTE)|RETURN_(VALUE|CONST)|RAISE_|RERAISE", name):
        return "ENDS"
    return f"BRANCHES_{jump}" if jump and "BACKWARD" not in name else "ON"


def format_opcode(number: str, entry: list[Any], minor: int) -> str:
    """Its effect on the stack is given as in src/probe/layout.h, where that fits."""
    name, caches, effects, jump, taken = entry
    base, step, odd = effects[0], effects[2] - effects[0], effects[1] - effects[0]
    role = role_of(name, minor) if effects[3] == base + step + odd else "IRREGULAR"
    flow = "" if flow_of(name, jump) == "ON" else f",FLOW_{flow_of(name, jump)},{taken}"
    return f"[{number}]={{OP_{role},{caches},{base},{step},{odd}{flow}}},"


def evaluate(expressions: dict[str, str], include: str, compiler: str) -> dict[str, int]:
    source = PROLOGUE + "".join(f"const int value_{k} = {v};\n" for k, v in expressions.items())
    assembly = subprocess.run(
        [compiler, "-S", "-w", "-xc", "-o-", "-", f"-I{include}", f"-I{include}/internal/mimalloc"],
        input=source,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    found = re.findall(r"^value_(\w+):\s+\.(long|word|zero)\s+(-?\d+)", assembly, re.M)
    return {name: 0 if kind == "zero" else int(value) for name, kind, value in found}


def format_values(expressions: dict[str, str], include: str) -> str:
    x86_64, aarch64 = (evaluate(expressions, include, compiler) for compiler in COMPILERS)
    return " ".join(
        f"[{name}]={x86_64[name]},"
        if x86_64[name] == aarch64[name]
        else f"[{name}]=BY_MACHINE({x86_64[name]},{aarch64[name]}),"
        for name in expressions
    )


def wrap(text: str, indent: int) -> str:
    return textwrap.fill(text, 100, initial_indent=" " * indent, subsequent_indent=" " * indent)


def format_layout(python: dict[str, Any]) -> str:
    fields, published = {}, {}
    minor = python["minor"]
    for line in FIELDS.strip().splitlines():
        name, first, last, expression, *member = line.split()
        if int(first) <= minor <= int(last):
            fields[name] = re.sub(r"(\w+)\.([\w.\[\]]+)", r"offsetof(\1, \2)", expression)
            if member and minor >= 13:
                published[name] = f"offsetof(_Py_DebugOffsets, {member[0]})"
    lines = [f"  {{ {minor}, {str(python['threaded']).lower()}, opcodes_3_{minor}, {{"]
    lines += [wrap(format_values(fields, python["include"]), 4), "  }, {"]
    lines += [wrap(format_values(published, python["include"]) or "0", 4), "  } },"]
    return "\n".join(lines)


def main() -> None:
    pythons = [
        json.loads(subprocess.check_output([each, "-I", "-c", DESCRIBE])) for each in sys.argv[1:]
    ]
    pythons.sort(key=lambda python: (python["minor"], python["threaded"]))
    print("/* Generated by build-aux/python_layouts.py. Do not edit. */")
    for python in (each for each in pythons if not each["threaded"]):
        opcodes = sorted(python["opcodes"].items(), key=lambda item: int(item[0]))
        print(f"\nstatic const Opcode opcodes_3_{python['minor']}[256] = {{")
        print(
            wrap(
                " ".join(
                    format_opcode(number, entry, python["minor"]) for number, entry in opcodes
                ),
                2,
            )
        )
        print("};")
    print("\nstatic const Layout layouts[] = {")
    print("\n".join(map(format_layout, pythons)))
    print("};")


if __name__ == "__main__":
    main()
