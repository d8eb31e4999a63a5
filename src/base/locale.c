#include "config.h"

#include "base/locale.h"
#include "base/paths.h"

#include <glib/gi18n.h>
#include <locale.h>

struct StkPlainLocale
{
  locale_t previous;
};

void
stk_locale_init (void)
{
  g_autofree char *directory = stk_path_locale ();

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, directory);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

StkPlainLocale *
stk_plain_locale_enter (void)
{
  StkPlainLocale *self = g_new (StkPlainLocale, 1);

  self->previous = uselocale (newlocale (LC_ALL_MASK, "C", (locale_t) 0));
  return self;
}

void
stk_plain_locale_leave (StkPlainLocale *self)
{
  g_return_if_fail (self != NULL);

  freelocale (uselocale (self->previous));
  g_free (self);
}
