#include "config.h"

#include "host/error.h"

#include <glib/gi18n.h>

typedef struct
{
  char *english;
} StkHostErrorPrivate;

static void
stk_host_error_private_init (StkHostErrorPrivate *self)
{
  self->english = NULL;
}

static void
stk_host_error_private_copy (const StkHostErrorPrivate *from, StkHostErrorPrivate *to)
{
  to->english = g_strdup (from->english);
}

static void
stk_host_error_private_clear (StkHostErrorPrivate *self)
{
  g_free (self->english);
}

G_DEFINE_EXTENDED_ERROR (StkHostError, stk_host_error)

GError *
stk_host_error_new (StkHostError code, const char *format, ...)
{
  va_list arguments;
  GError *error;

  g_return_val_if_fail (format != NULL, NULL);

  va_start (arguments, format);
  error = g_error_new_valist (STK_HOST_ERROR, (int) code, gettext (format), arguments);
  va_end (arguments);

  va_start (arguments, format);
  stk_host_error_get_private (error)->english = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return error;
}

void
stk_host_error_add_quote (GError *error, const char *quote)
{
  /* Translators: whole sentences about an error, then what another program printed. */
  const char *const format = N_ ("%s The message was: %s");
  StkHostErrorPrivate *own;
  g_autofree char *message = NULL;
  g_autofree char *english = NULL;

  g_return_if_fail (error != NULL && quote != NULL);

  own = stk_host_error_get_private (error);
  message = error->message;
  english = own->english;
  error->message = g_strdup_printf (gettext (format), message, quote);
  own->english = g_strdup_printf (format, english, quote);
}

const char *
stk_host_error_get_english (const GError *error)
{
  const char *english;

  g_return_val_if_fail (error != NULL, NULL);

  english = error->domain == STK_HOST_ERROR ? stk_host_error_get_private (error)->english : NULL;
  return english != NULL ? english : error->message;
}
