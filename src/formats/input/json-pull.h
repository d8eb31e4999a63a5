/* Reads JSON of any size, one value at a time.
 *
 * Every call but stk_pull_peek() takes the next value, whatever it is; a value of another type
 * gives the fallback. Broken JSON stops the reader, and from there on all containers are at their
 * end. A returned string holds until the next call. */
#pragma once

#include "formats/input/json-tokens.h"

typedef struct StkPull StkPull;

/* Lines of text above the document are passed over with a warning. */
StkPull *stk_pull_new (StkReader *reader);
void stk_pull_free (StkPull *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkPull, stk_pull_free)

/* The document is an array that need not be closed. */
void stk_pull_allow_open_end (StkPull *self);

void stk_pull_set_mender (StkPull *self, StkJsonMender mend, gpointer data);

/* Whether the reader was stopped by a mistake in the JSON, as opposed to its end or a limit. */
gboolean stk_pull_is_invalid (const StkPull *self);

/* After such a mistake in an array of objects, goes on at the next object. `opening` is JSON that
 * opens the containers around it. FALSE, and the reader stays stopped, if none follows soon. */
gboolean stk_pull_resume (StkPull *self, const char *opening);

/* Checks that no data follows the document, and forgets the place. */
void stk_pull_finish (StkPull *self);

StkToken stk_pull_peek (StkPull *self);
void stk_pull_skip (StkPull *self);

/* Enters an object or goes on in it, and gives NULL at its end. Take each key's value:
 *
 *   while ((key = stk_pull_key (pull)) != NULL)
 */
const char *stk_pull_key (StkPull *self);

/* if (stk_pull_array (pull)) while (stk_pull_more (pull)) ... */
gboolean stk_pull_array (StkPull *self);
gboolean stk_pull_more (StkPull *self);

const char *stk_pull_string (StkPull *self);
/* Replaces `*text` with a copy, or with NULL. */
void stk_pull_copy (StkPull *self, char **text);
gboolean stk_pull_boolean (StkPull *self);
double stk_pull_double (StkPull *self, double fallback);
gint64 stk_pull_integer (StkPull *self, gint64 fallback);
/* The number times 10^`decimals`, without the loss of precision of a double. */
gint64 stk_pull_scaled (StkPull *self, int decimals, gint64 fallback);

/* Each fills `out` from an array. Among doubles, null becomes NAN and any other type -INFINITY. */
void stk_pull_doubles (StkPull *self, GArray *out);
void stk_pull_integers (StkPull *self, GArray *out, gint64 fallback);

/* What is not a string becomes NULL. */
GPtrArray *stk_pull_strings (StkPull *self);

/* One number out of an object. */
double stk_pull_member_double (StkPull *self, const char *name, double fallback);

/* Right after stk_pull_array(): some of the text that follows the "[", or NULL if the parser is
 * past it. A caller that consumes all items from the feed leaves the parser an empty array. */
const char *stk_pull_peek_raw (StkPull *self, gsize *length);
