/* The command's parent. It tells the app how the command ended, and outlives Ctrl-C and the app. */
#pragma once

#include "contract.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct
{
  char **argv;
  bool captured;
  StkRunInheritance inheritance;
  sigset_t mask;
  pid_t agent; /* it and its children may read the command */
} Command;

void keeper_tell (char event, int number);
/* Returns the keeper's exit status. */
int keeper_run (const Command *command);
