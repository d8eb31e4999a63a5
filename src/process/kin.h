/* A Python process and its place in the process tree. */
#pragma once

#include "process/rank.h"

typedef struct StkKin StkKin;

struct StkKin
{
  StkProcess *process;
  StkRank rank;
  StkKin *ancestor;    /* the nearest one that is Python, related or not; may be NULL */
  StkKin *parent;      /* the one that it works for; NULL at the head of a family */
  StkKin *server;      /* of a rank of vLLM or SGLang: the program above it; else NULL */
  GPtrArray *children; /* those that work for it, by pid */
};

const char *const *stk_kin_get_command (const StkKin *self);

/* Whether it was forked and has not started another program since. */
gboolean stk_kin_is_forked (const StkKin *self);

/* Whether its `ancestor` started it as a part of the same work. */
gboolean stk_kin_follows_ancestor (const StkKin *self);

/* Whether it is torchrun or another program whose only job is to start ranks. */
gboolean stk_kin_is_rank_launcher (const StkKin *self);
