#include "config.h"

#include "analysis/summary/picture/picture.h"

#include "model/profile/flame.h"

#include <glib/gi18n.h>

static void
clear_row (gpointer data)
{
  StkPictureRow *row = data;

  g_free (row->label);
  g_free (row->detail);
  g_clear_pointer (&row->curve, g_array_unref);
}

StkPicture *
stk_picture_new (StkPictureKind kind, const char *title)
{
  StkPicture *self = g_new0 (StkPicture, 1);

  self->kind = kind;
  self->title = title;
  self->rows = g_array_new (FALSE, FALSE, sizeof (StkPictureRow));
  g_array_set_clear_func (self->rows, clear_row);
  return self;
}

void
stk_picture_free (StkPicture *self)
{
  g_return_if_fail (self != NULL);

  for (guint i = 0; i < STK_PICTURE_MAX_PARTS; i++)
    g_free (self->parts[i]);
  g_array_unref (self->rows);
  g_free (self->footnote);
  g_free (self);
}

StkPictureRow *
stk_picture_add_row (StkPicture *self, char *label, char *detail)
{
  StkPictureRow row = { label, detail, .function = STK_NONE };

  g_return_val_if_fail (self != NULL && label != NULL, NULL);

  g_array_append_val (self->rows, row);
  return stk_picture_row (self, self->rows->len - 1);
}

void
stk_picture_note_omitted (StkPicture *self, guint n_wanted)
{
  g_return_if_fail (self != NULL && self->footnote == NULL);

  guint n_more = n_wanted - MIN (n_wanted, self->rows->len);

  if (n_more > 0)
    self->footnote = g_strdup_printf (ngettext ("And %u more.", "And %u more.", n_more), n_more);
}

guint32
stk_picture_get_colour (const StkPicture *self, guint part, gboolean dark)
{
  /* The function at fault is the only warm one, and the last part is the rest. */
  static const guint32 steps[STK_PICTURE_MAX_PARTS][2] = {
    { 0xf5a940, 0xe0922b }, { 0xb5dcf5, 0x2b557d }, { 0x3f86bd, 0x86bde6 }, { 0xa9e2cf, 0x1b6b55 },
    { 0x9a4d86, 0xd9a0c6 }, { 0xc9c2ee, 0x574d8c }, { 0xdeddda, 0x4a494f },
  };

  g_return_val_if_fail (self != NULL && part < STK_PICTURE_MAX_PARTS, 0);

  if (self->kind == STK_PICTURE_STATES && part != STK_STATE_UNKNOWN)
    return stk_flame_state_colour (part, dark);
  return steps[self->kind == STK_PICTURE_STEPS ? part : 0][dark ? 1 : 0];
}

char *
stk_picture_describe_parts (const StkPicture *self, const StkPictureRow *row)
{
  GString *text;

  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  text = g_string_new (NULL);
  for (guint i = 0; i < STK_PICTURE_MAX_PARTS; i++)
    if (self->parts[i] != NULL && row->parts[i] >= 0.01)
      /* Translators: a function or a state, and its percentage of the time. */
      g_string_append_printf (g_string_append (text, text->len > 0 ? ", " : ""), _ ("%s %.0f%%"),
                              self->parts[i], 100 * row->parts[i]);
  return g_string_free (text, FALSE);
}
