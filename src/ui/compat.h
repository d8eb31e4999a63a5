/* Every call that newer GTK or libadwaita replaced. Choosers and launchers use the portals in a
 * Flatpak. */
#pragma once

#include <adwaita.h>

/* Called only if the user chose something and `owner` is still in a window. */
typedef void (*StkChosenFunc) (GFile *file, gpointer owner);

void stk_choose_file (GtkWidget *owner, const char *title, StkChosenFunc chosen);
void stk_choose_folder (GtkWidget *owner, const char *title, StkChosenFunc chosen);
void stk_choose_save (GtkWidget *owner, const char *title, const char *name, StkChosenFunc chosen);

/* Hands it to the user's program for it. A failure becomes a toast. */
void stk_show_file (GtkWidget *widget, GFile *file);

typedef enum
{
  STK_RESPONSE_PLAIN,
  STK_RESPONSE_SUGGESTED, /* also what Enter does */
  STK_RESPONSE_DESTRUCTIVE,
} StkResponseLook;

/* A modal message of plain text. It emits "response" (const char *id), and then destroys itself.
 * Escape answers "cancel". */
GtkWidget *stk_alert_new (GtkWidget *parent, const char *heading, const char *body);
void stk_alert_add_response (GtkWidget *alert, const char *id, const char *label,
                             StkResponseLook look);
void stk_alert_present (GtkWidget *alert);

/* The same with only a Close button. */
void stk_alert (GtkWidget *parent, const char *heading, const char *body);

void stk_show_about (GtkWidget *parent);
void stk_show_preferences (GtkWidget *parent, AdwPreferencesPage *page);

/* libadwaita 1.2 takes a subtitle for markup, whatever the row's "use-markup" says. */
void stk_row_set_plain_subtitle (AdwActionRow *row, const char *text);

/* A status page takes its description for markup too. `text` may be NULL. */
void stk_status_set_plain_description (AdwStatusPage *page, const char *text);

/* Some desktops take a notification's body for markup and others do not, so it cannot be escaped.
 * This replaces its angle brackets. */
void stk_notification_set_plain_body (GNotification *notification, const char *text);

/* The foreground colour, from CSS. */
void stk_widget_get_color (GtkWidget *widget, GdkRGBA *color);

/* A width for text of the usual size, grown as the user has enlarged text. */
int stk_scale_with_text (int pixels);

/* Applies a style sheet from a resource to every window, once however often it is called. */
void stk_add_style_sheet (const char *resource_path);
