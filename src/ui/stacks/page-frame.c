#include "ui/stacks/page-frame.h"

#include "base/text.h"
#include "ui/compat.h"

struct _StkPageFrame
{
  AdwBin parent_instance;

  AdwHeaderBar *header;
  AdwWindowTitle *title;
  GtkMenuButton *options;
  GtkSearchBar *search_bar;
  GtkLabel *notice;
  GtkStack *states;
  AdwStatusPage *status;
  GtkSpinner *spinner;
  AdwBin *content;
};

static guint search_signal;

static void
add_child (GtkBuildable *buildable, GtkBuilder *builder, GObject *child, const char *type)
{
  StkPageFrame *self = STK_PAGE_FRAME (buildable);

  if (g_strcmp0 (type, "button") == 0)
    adw_header_bar_pack_start (self->header, GTK_WIDGET (child));
  else
    adw_bin_set_child (self->content, GTK_WIDGET (child));
}

static void
buildable_init (GtkBuildableIface *iface)
{
  iface->add_child = add_child;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (StkPageFrame, stk_page_frame, ADW_TYPE_BIN,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_BUILDABLE, buildable_init))

void
stk_page_frame_set_title (StkPageFrame *self, const char *title, const char *subtitle)
{
  g_autofree char *printable = stk_text_printable (title);

  g_return_if_fail (STK_IS_PAGE_FRAME (self));

  adw_window_title_set_title (self->title, printable);
  adw_window_title_set_subtitle (self->title, subtitle);
}

void
stk_page_frame_set_menu (StkPageFrame *self, GMenuModel *menu)
{
  g_return_if_fail (STK_IS_PAGE_FRAME (self));

  gtk_menu_button_set_menu_model (self->options, menu);
}

void
stk_page_frame_set_notice (StkPageFrame *self, const char *text)
{
  g_return_if_fail (STK_IS_PAGE_FRAME (self));

  gtk_label_set_text (self->notice, text != NULL ? text : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->notice), text);
  gtk_widget_set_visible (GTK_WIDGET (self->notice), text != NULL);
}

void
stk_page_frame_show_content (StkPageFrame *self)
{
  g_return_if_fail (STK_IS_PAGE_FRAME (self));

  gtk_spinner_stop (self->spinner);
  gtk_stack_set_visible_child (self->states, GTK_WIDGET (self->content));
}

void
stk_page_frame_show_status (StkPageFrame *self, const char *icon, const char *title,
                            const char *text)
{
  g_return_if_fail (STK_IS_PAGE_FRAME (self));

  adw_status_page_set_icon_name (self->status, icon);
  adw_status_page_set_title (self->status, title);
  stk_status_set_plain_description (self->status, text);
  gtk_spinner_set_spinning (self->spinner, icon == NULL);
  gtk_stack_set_visible_child (self->states, GTK_WIDGET (self->status));
}

void
stk_page_frame_show_busy (StkPageFrame *self, const char *title)
{
  g_return_if_fail (STK_IS_PAGE_FRAME (self));

  stk_page_frame_show_status (self, NULL, title, NULL);
}

static void
search_changed_cb (GtkEditable *entry, StkPageFrame *self)
{
  g_signal_emit (self, search_signal, 0, gtk_editable_get_text (entry));
}

static void
search_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GtkSearchBar *bar = STK_PAGE_FRAME (widget)->search_bar;

  gtk_search_bar_set_search_mode (bar, TRUE);
  gtk_widget_grab_focus (gtk_search_bar_get_child (bar));
}

static void
stk_page_frame_class_init (StkPageFrameClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  search_signal = g_signal_new ("search", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/stacks/page-frame.ui");
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, header);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, title);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, options);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, search_bar);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, notice);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, states);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, status);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, spinner);
  gtk_widget_class_bind_template_child (widget_class, StkPageFrame, content);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);

  gtk_widget_class_install_action (widget_class, "frame.search", NULL, search_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, GDK_CONTROL_MASK, "frame.search",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_slash, 0, "frame.search", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "page.save",
                                       NULL);
}

static void
stk_page_frame_init (StkPageFrame *self)
{
  stk_add_style_sheet ("/io/github/stakeout/Stakeout/stacks/stacks.css");
  gtk_widget_init_template (GTK_WIDGET (self));
}
