#include "random-profile.h"

#include <stdlib.h>
#include <string.h>

static guint32
add_random_frame (StkProfile *profile, GRand *rand)
{
  static const char *const files[] = { "/srv/app.py", "/srv/util.py",
                                       "/usr/lib/python3.11/json/decoder.py", "libc.so.6" };
  int number = g_rand_int_range (rand, 0, 12);
  g_autofree char *name = g_strdup_printf ("f%d", number % 7);
  guint32 function = stk_profile_add_function (profile, name, files[number % 4], number % 4 == 3);

  return stk_profile_add_frame (profile, function, g_rand_int_range (rand, 1, 4));
}

static void
add_random_thread (StkProfile *profile, guint32 process, GRand *rand)
{
  guint32 thread = stk_profile_add_thread (profile, process, 100 + profile->threads->len, "worker");
  guint32 node = STK_ROOT;

  for (int sample = 0, n = g_rand_int_range (rand, 1, 300); sample < n; sample++)
    {
      while (node != STK_ROOT && g_rand_int_range (rand, 0, 4) > 0)
        node = stk_profile_parent (profile, node);
      while (g_rand_int_range (rand, 0, 4) > 0)
        node = stk_profile_add_node (profile, node, add_random_frame (profile, rand));
      stk_profile_add_span (profile, thread, node, sample / 128.0, (sample + 1) / 128.0, 1);
    }
}

StkProfile *
stk_test_random_profile (guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  StkProfile *profile = stk_profile_new (STK_UNIT_SAMPLES);

  for (int rank = 0, n = g_rand_int_range (rand, 1, 4); rank < n; rank++)
    {
      guint32 process = stk_profile_add_process (profile, NULL, 100 + rank, rank, NULL);

      do
        add_random_thread (profile, process, rand);
      while (g_rand_boolean (rand));
    }
  return profile;
}

static guint32
add_written_frame (StkProfile *profile, const char *text)
{
  g_auto (GStrv) parts = g_strsplit_set (text, "@:", 3);
  const char *file = parts[1] != NULL ? parts[1] : "app.py";
  guint32 line = g_strv_length (parts) == 3 ? atoi (parts[2]) : 0;
  gboolean native = g_str_has_suffix (file, ".so");

  return stk_profile_add_frame (profile, stk_profile_add_function (profile, parts[0], file, native),
                                line);
}

StkProfile *
stk_test_profile (const char *lines)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SAMPLES);
  guint32 process = stk_profile_add_process (profile, NULL, -1, -1, NULL);
  guint32 thread = stk_profile_add_thread (profile, process, -1, NULL);
  g_auto (GStrv) rows = g_strsplit (lines, "\n", -1);

  for (char **row = rows; *row != NULL; row++)
    {
      g_auto (GStrv) fields = g_strsplit (*row, " ", 2);
      g_auto (GStrv) frames = g_strsplit (fields[0], ";", -1);
      guint32 node = STK_ROOT;

      for (char **frame = frames; *frame != NULL; frame++)
        node = stk_profile_add_node (profile, node, add_written_frame (profile, *frame));
      stk_profile_add_weight (profile, thread, node, atoi (fields[1]), 1);
    }
  return profile;
}
