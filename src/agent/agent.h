/* The agent reads /proc and runs samplers. It is the only part of Stakeout that runs as root, so it
 * uses libc alone, interprets little, and writes to nothing but its standard output. */
#pragma once

#include "agent/protocol.h"

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#define STAT_PPID 4
#define STAT_START_TIME 22
#define COUNT(array) (sizeof (array) / sizeof ((array)[0]))

/* request.c */

typedef struct
{
  StkRequestType type;
  uint32_t id;
  size_t size;
  uint64_t values[STK_N_RUN_VALUES];
} Request;

/* False unless the type is known and the size is the one that it has. */
bool request_parse_header (Request *request, const uint8_t *header);

/* Takes `request->size` bytes. False if a value is out of range. */
bool request_parse_body (Request *request, const uint8_t *body);

/* reply.c: for any thread. What does not fit in a field or a message is left out. */

typedef struct Reply Reply;

Reply *reply_new (StkReplyType type, uint32_t id);
void reply_add (Reply *reply, StkTag tag, const void *bytes, size_t size);
void reply_add_text (Reply *reply, StkTag tag, const char *text);
void reply_add_number (Reply *reply, StkTag tag, uint64_t number);
bool reply_add_file (Reply *reply, StkTag tag, int folder, const char *name);
/* Gives back its spare room. Nothing may be added afterwards. */
Reply *reply_shrink (Reply *reply);
void reply_send (Reply *reply);
void reply_refuse (uint32_t id, StkRefusal refusal, const char *detail);

/* files.c */

/* These end the text with a zero byte, and return its length or -1. */
ssize_t read_text (int fd, char *text, size_t size);
ssize_t read_file (int folder, const char *name, char *text, size_t size);
ssize_t read_link (int folder, const char *name, char path[PATH_MAX]);

int open_process (pid_t pid);
DIR *open_folder (int folder, const char *name);
FILE *open_stream (int folder, const char *name);
/* Steps through /proc or a process's `task`, and gives 0 at the end. */
pid_t next_id (DIR *folder);
/* A thread's folder in that of its process. */
int open_thread (int process, pid_t tid);
/* The id of a process or thread in its own namespace. `process` is its folder in /proc. */
pid_t find_own_id (int process, pid_t id);
/* Steps through the files in a process's `maps`. The path points into `line`; NULL at the end. */
char *next_mapped_path (FILE *maps, char line[PATH_MAX]);
bool is_libpython (const char *path);

bool starts_with (const char *text, const char *prefix);
const char *base_name (const char *path);
bool join_path (char path[PATH_MAX], const char *folder, size_t length, const char *name);

/* Removes the last `levels` names. False if there are not so many. */
bool go_up (char *path, int levels);

/* A number in /proc/PID/stat, counted as proc(5) does; 0 if it is absent. */
uint64_t stat_field (const char *stat, int number);
/* The letter for the state of a process or thread; '?' if it is absent. */
char stat_state (const char *stat);
char read_state (int process);
/* The number after a label such as "\nUid:"; -1 if it is absent. */
int64_t find_number (const char *text, const char *label);
bool find_user (uid_t uid, char *name, size_t size);
int64_t now_ms (void);

/* trust.c */

/* Who started the agent: through pkexec or sudo, the user behind root. */
uid_t caller_uid (void);

/* True if nobody but root and `user` can change what the absolute path names, or make it if it is
 * missing. Else `culprit` is the file or folder that others can change. */
bool is_trusted_path (const char *path, uid_t user, char culprit[PATH_MAX]);

/* elf.c */

typedef enum
{
  ELF_LOADER,
  ELF_LIBRARY,
  ELF_LIBRARIES, /* these two are lists, with colons */
  ELF_FOLDERS,
} ElfNeed;

typedef enum
{
  ELF_READ,
  ELF_FOREIGN, /* a script, or a file for another kind of processor */
  ELF_FAILED,  /* it is unreadable or damaged, or the visitor returned false */
} ElfResult;

typedef bool (*ElfVisitor) (ElfNeed need, const char *text, void *data);

ElfResult elf_visit (const char *path, ElfVisitor visit, void *data);

/* libraries.c */

typedef enum
{
  TRUST_NONE,
  TRUST_SCRIPT, /* in the file, but there is no telling what it runs */
  TRUST_WHOLE,  /* in the file and all that is loaded with it */
} Trust;

/* How far it holds that nobody but root and `user` can change the program. `culprit` is what others
 * can change, or empty if the doubt is about what it loads or runs. */
Trust find_trust (const char *program, uid_t user, char culprit[PATH_MAX]);

/* hello.c, list.c, details.c */

int yama_scope (void);
void send_host (uint32_t id);
void send_processes (uint32_t id, uint64_t since);
bool is_interpreter (const char *path);
void add_details (Reply *reply, int process, const char *exe);

/* command.c */

void command_adopt (void);
bool command_exists (void);
/* Whether the process descends from the agent. */
bool command_includes (pid_t pid);
/* Has a spare become the program, as the agent's child. One at a time; -1 when none is left. */
pid_t command_spawn_above (const char *program, const char *const *argv, int out, int err,
                           int data);

/* threads.c */

typedef struct
{
  pid_t tid;
  Reply *reply;
} KeptThread;

typedef struct
{
  KeptThread *items;
  size_t count;
} Threads;

/* Replaces the THREAD replies of the threads that are alive, and keeps the others. */
void threads_read (Threads *self, uint32_t id, int process, bool after);
/* Sends them, and leaves `self` empty. */
void threads_send (Threads *self);

/* runs.c */

typedef struct
{
  Request request;
  size_t slot;
  int target; /* its folder in /proc, which never comes to mean another process */
  int stop;
  int data;
  int err;
  int out;     /* a pipe, since the first line means that sampling has begun */
  pid_t child; /* the program; 0 while none runs */

  int64_t deadline;
  int64_t started;
  int64_t ended;
  Threads threads;
  int64_t threads_due;
  int64_t cpu_time; /* of the target, when its threads were last read */
  off_t data_size;
  bool overdue;
  char output[STK_MAX_FIELD];
  size_t output_size;
} Run;

bool run_target_is_alive (const Run *run);
void runs_set_child (Run *run, pid_t pid);
void runs_start (const Request *request);
void runs_stop (uint32_t id);
void runs_stop_all (void);
_Noreturn void runs_kill_all_and_exit (int status);
