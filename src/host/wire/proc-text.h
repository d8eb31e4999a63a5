/* Reads the text of files in /proc. Each function accepts NULL and any garbage for that. */
#pragma once

#include <glib.h>

/* Fields of /proc/PID/stat, counted as proc(5) does. */
enum
{
  STK_STAT_PID = 1,
  STK_STAT_PPID = 4,
  STK_STAT_PGRP = 5,
  STK_STAT_FLAGS = 9,
  STK_STAT_USER_TICKS = 14,
  STK_STAT_SYSTEM_TICKS = 15,
  STK_STAT_THREADS = 20,
  STK_STAT_START_TIME = 22,
  STK_STAT_RESIDENT_PAGES = 24,
  STK_STAT_STACK_START = 28,
  STK_N_STAT_FIELDS,
};

typedef struct
{
  char name[128];
  char state;
  gint64 fields[STK_N_STAT_FIELDS]; /* never negative */
} StkStat;

/* FALSE unless it has a possible pid and all the fields. */
gboolean stk_stat_parse (StkStat *self, const char *text);
double stk_stat_get_cpu_seconds (const StkStat *self, gint64 ticks_per_second);

/* The first number on a line of /proc/PID/status, or -1. */
gint64 stk_status_get_number (const char *text, const char *name);
gboolean stk_status_has_ptrace (const char *text, const char *capability_set);

/* The id in the innermost pid namespace, or -1 if the process is in none below the reader's. */
gint64 stk_status_get_namespace_pid (const char *text);

/* "docker 4f1c2a9b7e03" from /proc/PID/cgroup, or NULL. */
char *stk_cgroup_dup_container (const char *text);
