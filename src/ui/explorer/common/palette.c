#include "ui/explorer/common/palette.h"

#include "model/profile/flame.h"

#include <adwaita.h>

#define KNOWN 0xff000000u

struct StkFills
{
  StkProfile *profile;

  GArray *colours; /* light and dark for each function, marked KNOWN */
};

gboolean
stk_palette_is_dark (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ());
}

guint32
stk_palette_category (StkCategory category, gboolean dark)
{
  /* The hues of Okabe and Ito. */
  static const guint32 colours[STK_N_CATEGORIES][2] = {
    [STK_CATEGORY_OWN] = { 0xf5a940, 0xc47a12 },
    [STK_CATEGORY_LIBRARIES] = { 0x8ccbf0, 0x1f6aa5 },
    [STK_CATEGORY_DATA] = { 0x2fae88, 0x3cb893 },
    [STK_CATEGORY_COMMUNICATION] = { 0x9a4d86, 0xd9a0c6 },
    [STK_CATEGORY_WAITING] = { 0xd0cfcc, 0x55545a },
    [STK_CATEGORY_IMPORTS] = { 0xf6ee7a, 0xe6dc6a },
  };

  return colours[category][dark ? 1 : 0];
}

guint32
stk_palette_accent (gboolean dark)
{
  return dark ? 0x78aeed : 0x1c71d8;
}

guint32
stk_palette_heat (gboolean dark)
{
  return dark ? 0xff9433 : 0xff8a1f;
}

guint32
stk_palette_background (gboolean dark)
{
  return dark ? 0x1e1e1e : 0xffffff;
}

GdkRGBA
stk_rgba (guint32 colour, float alpha)
{
  return (GdkRGBA){ (colour >> 16 & 0xff) / 255.f, (colour >> 8 & 0xff) / 255.f,
                    (colour & 0xff) / 255.f, alpha };
}

guint32
stk_palette_text_on (guint32 fill)
{
  GdkRGBA c = stk_rgba (fill, 1);
  float luminance = 0.2126f * c.red * c.red + 0.7152f * c.green * c.green
                    + 0.0722f * c.blue * c.blue;

  return luminance > 0.22f ? 0x000000 : 0xffffff;
}

guint32
stk_palette_mix (guint32 from, guint32 to, double amount)
{
  guint32 mixed = 0;

  for (guint shift = 0; shift < 24; shift += 8)
    mixed |= (guint32) ((from >> shift & 0xff) * (1 - amount) + (to >> shift & 0xff) * amount)
             << shift;
  return mixed;
}

guint32
stk_palette_fade (guint32 fill, gboolean dark)
{
  return stk_palette_mix (fill, dark ? 0x2a2a2a : 0xf2f2f2, 0.85);
}

StkFills *
stk_fills_new (StkProfile *profile)
{
  StkFills *self = g_new (StkFills, 1);

  g_return_val_if_fail (profile != NULL, NULL);

  self->profile = stk_profile_ref (profile);

  self->colours = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_array_set_size (self->colours, 2 * profile->functions->len);
  return self;
}

void
stk_fills_free (StkFills *self)
{
  g_return_if_fail (self != NULL);

  stk_profile_unref (self->profile);
  g_array_unref (self->colours);
  g_free (self);
}

guint32
stk_fills_get (StkFills *self, guint32 function, gboolean dark)
{
  g_return_val_if_fail (self != NULL, 0);

  if (function == STK_NONE)
    return stk_flame_colour (NULL, dark);

  guint32 *colour = &g_array_index (self->colours, guint32, 2 * function + (dark ? 1 : 0));

  if (*colour == 0)
    *colour = KNOWN | stk_flame_colour (stk_profile_function (self->profile, function), dark);
  return *colour & ~KNOWN;
}
