/* The one picture that shows a verdict, as data for the window and the HTML page to draw. Text is
 * printable, with names of functions between backticks. */
#pragma once

#include "model/profile/profile.h"

#define STK_PICTURE_MAX_PARTS STK_N_STATES
#define STK_PICTURE_MAX_ROWS 7

typedef enum
{
  STK_PICTURE_STATES, /* bars, with a part for each StkState */
  STK_PICTURE_STEPS,  /* bars, with functions for parts; the first is the one at fault */
  STK_PICTURE_MEMORY, /* curves */
  STK_PICTURE_CHAIN,  /* text: each row waits for the next */
  STK_PICTURE_PLACES, /* text */
} StkPictureKind;

typedef struct
{
  char *label;
  char *detail; /* may be NULL */
  gboolean at_fault;
  guint32 function;                    /* that the row stands for, or STK_NONE */
  double parts[STK_PICTURE_MAX_PARTS]; /* of the full width */
  GArray *curve;                       /* double, of the full height, at even times; or NULL */
} StkPictureRow;

typedef struct
{
  StkPictureKind kind;
  const char *title;
  GArray *rows;                       /* StkPictureRow */
  char *parts[STK_PICTURE_MAX_PARTS]; /* plain names; NULL for those that the legend leaves out */
  char *footnote;                     /* may be NULL */
} StkPicture;

StkPicture *stk_picture_new (StkPictureKind kind, const char *title);
void stk_picture_free (StkPicture *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkPicture, stk_picture_free)

/* Takes both strings over. The row holds until the next is added. */
StkPictureRow *stk_picture_add_row (StkPicture *self, char *label, char *detail);

/* Sets the footnote if there were more rows to show than it has. */
void stk_picture_note_omitted (StkPicture *self, guint n_wanted);

/* 0xRRGGBB */
guint32 stk_picture_get_colour (const StkPicture *self, guint part, gboolean dark);

/* A bar in words: "augment 49%, forward 20%". */
char *stk_picture_describe_parts (const StkPicture *self, const StkPictureRow *row);

static inline StkPictureRow *
stk_picture_row (const StkPicture *self, guint index)
{
  return &g_array_index (self->rows, StkPictureRow, index);
}
