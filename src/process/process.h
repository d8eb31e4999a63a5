/* One process: what /proc said about it, and what follows from that. An unknown number is -1 and an
 * unknown string NULL. Strings are owned, and are bytes: they need not be valid UTF-8. */
#pragma once

#include "process/role.h"

/* In `flags`: the process was forked and has not called exec since. */
#define STK_PROCESS_FORKED 0x40

#define STK_N_STARTERS 3

typedef enum
{
  STK_RUNTIME_UNKNOWN,
  STK_RUNTIME_SYSTEM,
  STK_RUNTIME_VIRTUALENV,
  STK_RUNTIME_UV,
  STK_RUNTIME_CONDA,
  STK_RUNTIME_PYENV,
} StkRuntime;

/* A folder that holds pyvenv.cfg or conda-meta. */
typedef struct
{
  char *path;
  char *pyvenv_cfg; /* its text; NULL when there is none */
  gboolean conda_meta;
} StkPrefix;

typedef struct
{
  /* Raw facts. `host`, `pid` and `start_time` identify the process. */
  char *host; /* the name of its StkHost */
  int pid;
  gint64 start_time; /* clock ticks after boot */
  int ppid;
  int pgrp;
  int namespace_pid; /* as it sees itself, where that differs */
  guint flags;       /* of /proc/PID/stat */
  char state;        /* the kernel's letter */
  int tracer_pid;
  int n_threads;
  gint64 uid;
  char *user;
  double age;         /* seconds */
  double cpu_seconds; /* since it started */
  double cpu_percent; /* of one core, since the listing before */
  gint64 memory;      /* resident bytes */
  char *comm;
  GStrv command; /* never NULL in a listing */
  char *exe;     /* NULL for a process that may not be read, as are the next six */
  char *cwd;
  GStrv environment;  /* NAME=VALUE, of the allowed variables */
  char *libpython;    /* the path of a mapped libpython */
  GStrv package_dirs; /* site-packages and dist-packages folders with a mapped file */
  char *program;      /* command[0] as an existing absolute path, its last link not followed */
  GArray *prefixes;   /* StkPrefix, found above `program`, `exe`, `libpython` or `package_dirs` */
  char *container;

  /* Set by stk_jobs_group(). */
  char *name; /* "train.py", "gunicorn": printable, for people */
  StkRuntime runtime;
  char *runtime_prefix;
  StkRole role;
  int rank; /* only STK_ROLE_RANK has these three */
  int local_rank;
  int world_size;
  int works_for;  /* the pid of its parent in the job, where a fork server or a shell is between */
  guint depth;    /* in its job's tree; 0 is directly under the job */
  guint job_size; /* how many of its job's processes were listed */
  /* The pids of `uv run`, mpirun, a script or the like above it, nearest first; 0 after the last.
   */
  int starters[STK_N_STARTERS];
} StkProcess;

StkProcess *stk_process_new (const char *host, int pid);
/* Only what a report keeps: who it is, its command, its runtime and its place in its job. */
StkProcess *stk_process_copy (const StkProcess *self);
StkProcess *stk_process_ref (StkProcess *self);
void stk_process_unref (StkProcess *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkProcess, stk_process_unref)

/* Copies its strings. */
void stk_process_add_prefix (StkProcess *self, const char *path, const char *pyvenv_cfg,
                             gboolean conda_meta);

const char *stk_process_getenv (const StkProcess *self, const char *name);

/* By its executable or libpython; where those can't be read, by its command line. */
gboolean stk_process_is_python (const StkProcess *self);

/* Takes the role and rank from a later listing, unless that has less of its job. A process's place
 * in its job shows only once the others have started, and no longer when they end. */
void stk_process_update_role (StkProcess *self, const StkProcess *later);

/* The same process, perhaps from another listing. These fit GHashTable. */
gboolean stk_process_equal (gconstpointer a, gconstpointer b);
guint stk_process_hash (gconstpointer self);
/* A table or set that owns a reference to each key, and does not own the values. */
GHashTable *stk_process_table_new (void);

/* By rank, then host ("node2" before "node10") and pid. */
int stk_process_compare (const StkProcess *a, const StkProcess *b);

/* "node1/1236", or "1236" without a host. */
char *stk_process_dup_id (const StkProcess *self);

/* Its parent in the job, past a fork server or a shell. The id is NULL if the pid is unknown. */
int stk_process_get_parent_pid (const StkProcess *self);
char *stk_process_dup_parent_id (const StkProcess *self);
gboolean stk_process_is_child (const StkProcess *self, const StkProcess *parent);

/* Printable text for people: "Rank 2" or the name, and the whole command line. */
char *stk_process_dup_label (const StkProcess *self);
char *stk_process_dup_command_line (const StkProcess *self);

/* The variables that tell its rank and job, as NAME=VALUE. Never NULL. */
GStrv stk_process_dup_rank_variables (const StkProcess *self);

/* "3.11" from the name of its executable or libpython. */
char *stk_process_dup_python_version (const StkProcess *self);

/* The name used in JSON ("virtualenv"), and the translated one ("Conda"). */
const char *stk_runtime_to_string (StkRuntime runtime);
StkRuntime stk_runtime_from_string (const char *name);
const char *stk_runtime_get_label (StkRuntime runtime);
