/* One pair of functions for each format; read.c lists them.
 *
 * The second fills reader->profile, also with the usable part of a damaged file. */
#pragma once

#include "formats/input/head.h"

gboolean stk_is_austin (StkHead head);
void stk_read_austin (StkReader *reader);

gboolean stk_is_callgrind (StkHead head);
void stk_read_callgrind (StkReader *reader);

gboolean stk_is_chrome_trace (StkHead head);
void stk_read_chrome_trace (StkReader *reader);

gboolean stk_is_collapsed (StkHead head);
void stk_read_collapsed (StkReader *reader);

gboolean stk_is_dump (StkHead head);
void stk_read_dump (StkReader *reader);
/* For a log that passed for another format until that reader came to a thread's heading. */
gboolean stk_is_dump_heading (const char *text);
void stk_read_dump_from (StkReader *reader, const char *heading);

gboolean stk_is_firefox (StkHead head);
void stk_read_firefox (StkReader *reader);

gboolean stk_is_flame_svg (StkHead head);
void stk_read_flame_svg (StkReader *reader);

gboolean stk_is_perf_data (StkHead head);
void stk_read_perf_data (StkReader *reader);

gboolean stk_is_perf_script (StkHead head);
void stk_read_perf_script (StkReader *reader);

gboolean stk_is_pstats (StkHead head);
void stk_read_pstats (StkReader *reader);

gboolean stk_is_scope_hdf5 (StkHead head);
void stk_read_scope_hdf5 (StkReader *reader);

gboolean stk_is_scope_json (StkHead head);
void stk_read_scope_json (StkReader *reader);

gboolean stk_is_speedscope (StkHead head);
void stk_read_speedscope (StkReader *reader);
