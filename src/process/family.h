/* The process tree, cut into families: a Python process with its workers and helpers. */
#pragma once

#include "process/rank.h"

typedef struct StkKin StkKin;

/* A Python process and its place in the tree. */
struct StkKin
{
  StkProcess *process;
  StkRank rank;
  StkKin *ancestor;    /* the nearest one that is Python, related or not; may be NULL */
  StkKin *parent;      /* the one that it works for; NULL at the head of a family */
  StkKin *server;      /* of a rank of vLLM or SGLang: the program above it; else NULL */
  GPtrArray *children; /* those that work for it, by pid */
};

/* Returns a StkKin for each Python process, by host and pid, and sets the processes' derived
 * members. They point into `processes`. */
GPtrArray *stk_families_find (GPtrArray *processes);

/* Whether its `ancestor` started it as a part of the same work. */
gboolean stk_kin_follows_ancestor (const StkKin *self);

/* Whether it is torchrun or another program whose only job is to start ranks. */
gboolean stk_kin_is_rank_launcher (const StkKin *self);
