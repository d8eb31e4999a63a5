/* The ways to reach a host, and the command lines that they come to. No name from the user or from
 * a cluster gets into one unchecked, so none can become an option or a shell command. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  STK_PROMPT_WINDOW,   /* polkit's and ssh's questions come as dialogs */
  STK_PROMPT_TERMINAL, /* they may use the terminal */
} StkPrompt;

typedef enum
{
  STK_ROUTE_LOCAL,
  STK_ROUTE_SSH,
  STK_ROUTE_SLURM,
  STK_ROUTE_KUBERNETES,
} StkRouteKind;

typedef struct
{
  StkRouteKind kind;
  char *login;    /* the SSH destination; NULL for none */
  char *scope;    /* the job's id, or the namespace */
  char *selector; /* of pods */
  char *node;     /* or pod; NULL in the route of a whole source */
} StkRoute;

/* NULL with STK_HOST_ERROR_BAD_SOURCE. */
StkRoute *stk_route_parse (const char *address, GError **error);
gboolean stk_route_check_login (const char *login, GError **error);

StkRoute *stk_route_copy (const StkRoute *self);

/* NULL if `scope` or `node` is not a valid name. */
StkRoute *stk_route_new_for_node (const StkRoute *source, const char *scope, const char *node);
void stk_route_free (StkRoute *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRoute, stk_route_free)

/* A name for its host that is safe as a folder's. */
char *stk_route_dup_name (const StkRoute *self);

/* Starts `sh` on a host that is not local, reading commands from standard input. */
GStrv stk_route_dup_shell_command (const StkRoute *self);

/* `argv` on the SSH destination `login`, or here for NULL. */
GStrv stk_route_dup_login_command (const char *login, const char *const *argv);

/* One line for a POSIX shell. */
char *stk_route_quote (const char *const *argv);
