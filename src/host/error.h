/* Each message is translated and printable, and says what to do next. A wait that the caller
 * cancelled gives G_IO_ERROR_CANCELLED instead. */
#pragma once

#include <glib.h>

#define STK_HOST_ERROR (stk_host_error_quark ())

typedef enum
{
  STK_HOST_ERROR_FAILED,
  STK_HOST_ERROR_BAD_SOURCE, /* wrong usage: not ssh:, slurm: or k8s: with a valid name */

  /* Connecting. Offer to try again. */
  STK_HOST_ERROR_NO_HOST_ACCESS, /* the Flatpak may not start programs on the host */
  STK_HOST_ERROR_UNREACHABLE,
  STK_HOST_ERROR_NEEDS_INSTALL, /* the agent can't be copied there, or can't run there */
  STK_HOST_ERROR_LOST,          /* the agent ended, fell silent or broke the protocol */

  /* Running py-spy. */
  STK_HOST_ERROR_PROGRAM_MISSING, /* or it can't be started */
  STK_HOST_ERROR_PROGRAM_UNTRUSTED,
  STK_HOST_ERROR_PROCESS_GONE,

  /* Unlocking. */
  STK_HOST_ERROR_DISMISSED, /* the user closed the prompt: a window shows nothing */
  STK_HOST_ERROR_DENIED,
  STK_HOST_ERROR_NO_AUTH_AGENT,
  STK_HOST_ERROR_NO_PKEXEC,
  STK_HOST_ERROR_SUDO_REFUSED,
} StkHostError;

GQuark stk_host_error_quark (void);

/* `format` is marked with N_(). The error keeps the English message beside the translated one. */
GError *stk_host_error_new (StkHostError code, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Ends the messages of such an error with what another program printed. */
void stk_host_error_add_quote (GError *error, const char *quote);

/* For files, which are the same in every locale. Of any other error, its only message. */
const char *stk_host_error_get_english (const GError *error);
