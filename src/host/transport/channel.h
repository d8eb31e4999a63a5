/* A child process with a socket for its standard input and output. Nothing here blocks. */
#pragma once

#include "host/transport/address.h"
#include "host/transport/failure.h"

#define STK_TYPE_CHANNEL (stk_channel_get_type ())
G_DECLARE_FINAL_TYPE (StkChannel, stk_channel, STK, CHANNEL, GObject)

/* Neither is called after the channel was closed, and either may release it. */
typedef struct
{
  /* Returns how many bytes it used; the rest comes again with more. -1 ends the channel. */
  gssize (*received) (const guint8 *bytes, gsize size, gpointer user_data);
  void (*ended) (const StkEnding *ending, gpointer user_data);
} StkChannelFuncs;

/* A program that can't be spawned ends from the main loop, like any other. */
StkChannel *stk_channel_new (const char *const *argv, StkPrompt prompt,
                             const StkChannelFuncs *funcs, gpointer user_data);
/* For a program that someone else started. Takes `socket` over. */
StkChannel *stk_channel_new_for_socket (int socket, const char *program,
                                        const StkChannelFuncs *funcs, gpointer user_data);
void stk_channel_send (StkChannel *self, GBytes *bytes);

/* Whether bytes came, or a large write made progress, since this was last asked. */
gboolean stk_channel_take_activity (StkChannel *self);

/* Kills the program, and ends as silent. */
void stk_channel_give_up (StkChannel *self);

/* The program sees the end of its input; `terminate` is for one that is not reading yet. */
void stk_channel_close (StkChannel *self, gboolean terminate);
