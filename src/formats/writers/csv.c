#include "base/locale.h"
#include "base/text.h"
#include "formats/writers/spelling.h"
#include "formats/writers/writers.h"
#include "model/profile/table.h"

void
stk_write_csv (StkSink *sink, StkProfile *profile, const StkQuery *query)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (StkTable) table = stk_table_functions (profile, query);
  double to_percent = table->total > 0 ? 100 / table->total : 0;
  GString *out = sink->text;

  g_string_append (out, "function,file,line,self,total,unit,self_percent,total_percent,calls\n");
  for (guint i = 0; i < table->rows->len && stk_sink_drain (sink); i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);
      const StkFunction *function = stk_profile_function (profile, row->function);

      stk_text_append_csv (out, stk_function_get_label (function));
      g_string_append_c (out, ',');
      stk_text_append_csv (out, function->file);
      g_string_append_printf (out, ",%.0u,", row->line);
      stk_spell_number (out, row->self);
      g_string_append_c (out, ',');
      stk_spell_number (out, row->total);
      g_string_append_printf (out, ",%s,%.2f,%.2f,%.0" G_GINT64_MODIFIER "u\n",
                              profile->unit == STK_UNIT_SECONDS ? "seconds" : "samples",
                              row->self * to_percent, row->total * to_percent, row->calls);
    }
}
