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
  char *login; /* the SSH destination; NULL for none */
  char *scope; /* the job's id, or the namespace */
  char *node;  /* or pod; NULL in the address of a whole source */

  char *het_group; /* the component of a heterogeneous job, whose leader is `scope`; else NULL */

  char *selector;      /* of pods */
  char *container;     /* NULL in a source that names none */
  char *debug_image;   /* NULL unless the user asked for debug containers */
  char *debugger;      /* the debug container through which `container` is read; may be NULL */
  gboolean shares_pod; /* with another host */
} StkHostAddress;

/* Ends the address of pods that may be given a debug container. */
#define STK_HOST_ADDRESS_DEBUG "+debug"

/* NULL with STK_HOST_ERROR_BAD_SOURCE. */
StkHostAddress *stk_host_address_parse (const char *address, GError **error);
gboolean stk_host_address_check_login (const char *login, GError **error);

/* `address` without its request for debug containers, which must not outlive the user's asking. */
char *stk_host_address_dup_for_saving (const char *address);

StkHostAddress *stk_host_address_copy (const StkHostAddress *self);

/* NULL if `scope` or `node` is not a valid name. */
StkHostAddress *stk_host_address_new_for_node (const StkHostAddress *source, const char *scope,
                                               const char *node);
void stk_host_address_free (StkHostAddress *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkHostAddress, stk_host_address_free)

/* Whether two addresses of one source lead to the same place. */
gboolean stk_host_address_is_same_host (const StkHostAddress *self, const StkHostAddress *other);

/* A name for its host that is safe as a folder's. */
char *stk_host_address_dup_name (const StkHostAddress *self);

/* Starts `sh` on a host that is not local, reading commands from standard input. */
GStrv stk_host_address_dup_shell_command (const StkHostAddress *self);

/* Runs `argv` where the cluster's commands are: on the SSH destination, or else here. */
GStrv stk_host_address_dup_command (const StkHostAddress *self, const char *const *argv);

/* One line for a POSIX shell. */
char *stk_host_address_quote (const char *const *argv);
