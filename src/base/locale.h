/* People see their own language; files and JSON are the same in every locale. */
#pragma once

#include <glib.h>

/* Call first in main(). */
void stk_locale_init (void);

/* While this lives, the calling thread's gettext() and printf() give English and decimal points:
 *
 *   g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
 */
typedef struct StkPlainLocale StkPlainLocale;

StkPlainLocale *stk_plain_locale_enter (void);
void stk_plain_locale_leave (StkPlainLocale *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkPlainLocale, stk_plain_locale_leave)
