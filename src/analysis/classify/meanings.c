#include "config.h"

#include "analysis/classify/meanings.h"

#include <gio/gio.h>

#include "analysis/classify/meaning-table.h"

static GError *user_error;

static void
add_user_lines (StkMeaningTable *table)
{
  g_autofree char *path = g_build_filename (g_get_user_config_dir (), "stakeout", "meanings.txt",
                                            NULL);
  g_autofree char *text = NULL;

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && g_file_get_contents (path, &text, NULL, &user_error))
    stk_meaning_table_add (table, text, path, &user_error);
}

static const StkMeaningTable *
get_table (void)
{
  static StkMeaningTable *shared;

  if (g_once_init_enter (&shared))
    {
      StkMeaningTable *table = stk_meaning_table_new ();
      g_autoptr (GBytes)
          text = g_resources_lookup_data ("/io/github/stakeout/Stakeout/meanings.txt", 0, NULL);
      g_autoptr (GError) error = NULL;

      add_user_lines (table);
      stk_meaning_table_add (table, g_bytes_get_data (text, NULL), "meanings.txt", &error);
      g_assert_no_error (error);
      g_once_init_leave (&shared, table);
    }
  return shared;
}

StkMeaning
stk_function_meaning (const StkFunction *function)
{
  g_return_val_if_fail (function != NULL, 0);

  /* The table has "~", as pstats does, for a function without a file. */
  return stk_meaning_table_lookup (get_table (), function->name,
                                   *function->file != '\0' ? function->file : "~");
}

StkMeaning
stk_wchan_meaning (const char *wchan)
{
  StkMeaning meaning = wchan != NULL ? stk_meaning_table_lookup (get_table (), wchan, "[kernel]")
                                     : STK_MEANING_NONE;

  return meaning >= STK_MEANING_IDLE ? meaning : STK_MEANING_NONE;
}

StkMeaning
stk_call_meaning (const char *call)
{
  return call != NULL ? stk_meaning_table_lookup (get_table (), call, "[call]") : STK_MEANING_NONE;
}

const GError *
stk_meanings_get_error (void)
{
  get_table ();
  return user_error;
}
