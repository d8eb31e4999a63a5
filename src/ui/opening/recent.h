/* The reports and profiles that were opened last. */
#pragma once

#include <gio/gio.h>

void stk_recent_add (GFile *file);
void stk_recent_forget_if_gone (GFile *file);

/* A menu of the ways to pick a file, with the actions PREFIX.choose-folder, PREFIX.choose-file and,
 * for each recent one, PREFIX.open (its URI). */
GMenuModel *stk_open_menu_new (const char *prefix);

/* Printable: a report folder's target and time, or else the base name. */
char *stk_file_dup_label (GFile *file);
