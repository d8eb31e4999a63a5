/* The ways to reach a host, and the command lines that they come to. No name from the user or from
 * a cluster gets into one unchecked, so none can become an option or a shell command. */
#pragma once

#include <gio/gio.h>

/* The address of this machine. */
#define STK_SOURCE_LOCAL "local"

typedef enum
{
  STK_PROMPT_WINDOW,   /* polkit's and ssh's questions come as dialogs */
  STK_PROMPT_TERMINAL, /* they may use the terminal */
} StkPrompt;

typedef enum
{
  STK_HOST_ADDRESS_LOCAL,
  STK_HOST_ADDRESS_SSH,
  STK_HOST_ADDRESS_SLURM,
  STK_HOST_ADDRESS_KUBERNETES,
} StkHostAddressKind;

typedef struct
{
  StkHostAddressKind kind;
  char *login;    /* the SSH destination; NULL for none */
  char *scope;    /* the job's id, or the namespace */
  char *selector; /* of pods */
  char *node;     /* or pod; NULL in the route of a whole source */
} StkHostAddress;

/* NULL with STK_HOST_ERROR_BAD_SOURCE. */
StkHostAddress *stk_host_address_parse (const char *address, GError **error);
gboolean stk_host_address_check_login (const char *login, GError **error);

StkHostAddress *stk_host_address_copy (const StkHostAddress *self);

/* NULL if `scope` or `node` is not a valid name. */
StkHostAddress *stk_host_address_new_for_node (const StkHostAddress *source, const char *scope,
                                               const char *node);
void stk_host_address_free (StkHostAddress *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkHostAddress, stk_host_address_free)

/* A name for its host that is safe as a folder's. */
char *stk_host_address_dup_name (const StkHostAddress *self);

/* Starts `sh` on a host that is not local, reading commands from standard input. */
GStrv stk_host_address_dup_shell_command (const StkHostAddress *self);

/* `argv` on the SSH destination `login`, or here for NULL. */
GStrv stk_host_address_dup_login_command (const char *login, const char *const *argv);

/* One line for a POSIX shell. */
char *stk_host_address_quote (const char *const *argv);
