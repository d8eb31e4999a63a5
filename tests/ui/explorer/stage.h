/* Puts a widget into a real window, and reads what it shows. */
#pragma once

#include <adwaita.h>

void stage_init (int *argc, char ***argv);
void stage_show (GtkWidget *widget, int width, int height);

/* Closes the window, and checks that every widget in it is freed. */
void stage_close (void);

/* The first widget of this type that is on screen, or NULL. */
gpointer stage_find (GType type);

/* Whether `text` is in the labels and cells on screen, with "|" between them. */
gboolean stage_shows (const char *text);

/* Runs the main loop until the window shows `text`. */
void stage_expect (const char *text);

/* Whether a pixel of the first widget of this type on screen has this colour, as 0xRRGGBB. */
gboolean stage_paints (GType type, guint32 colour);

/* The last toast. */
const char *stage_get_toast (void);

/* Emits a signal of the widget's event controller that has it. */
void stage_key (gpointer widget, guint key);
void stage_click (gpointer widget, double x, double y);

/* Runs the main loop for a moment; fails once `deadline` has passed. */
void stage_step (gint64 deadline, const char *waiting_for);

#define stage_wait(condition)                                                                      \
  for (gint64 deadline = g_get_monotonic_time () + 60 * G_USEC_PER_SEC; !(condition);)             \
  stage_step (deadline, #condition)
