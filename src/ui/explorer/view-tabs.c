#include "ui/explorer/view-tabs.h"

#include "ui/explorer/common/widgets.h"

typedef struct
{
  const char *name;
  const char *title;
  guint section;
  GtkToggleButton *button;
} View;

typedef struct
{
  const char *title;
  guint first, n_views;
  guint last_shown;
  GtkToggleButton *button;
  GtkWidget *switcher;
} Section;

struct _StkViewTabs
{
  AdwBin parent_instance;
  GtkBox *section_buttons;
  GtkStack *switchers;
  GtkDropDown *chooser;
  GtkStringList *titles;

  GArray *views;
  GArray *sections;
  guint shown;
};

G_DEFINE_FINAL_TYPE (StkViewTabs, stk_view_tabs, ADW_TYPE_BIN)

static View *
view_at (StkViewTabs *self, guint index)
{
  return &g_array_index (self->views, View, index);
}

static Section *
section_at (StkViewTabs *self, guint index)
{
  return &g_array_index (self->sections, Section, index);
}

static void
show (StkViewTabs *self, guint view)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "page.show", "s", view_at (self, view)->name);
}

static void
clicked_cb (StkViewTabs *self, GtkToggleButton *button)
{
  for (guint i = 0; i < self->sections->len; i++)
    if (section_at (self, i)->button == button)
      show (self, section_at (self, i)->last_shown);
  for (guint i = 0; i < self->views->len; i++)
    if (view_at (self, i)->button == button)
      show (self, i);
}

static void
chosen_cb (StkViewTabs *self)
{
  if (gtk_drop_down_get_selected (self->chooser) != self->shown)
    show (self, gtk_drop_down_get_selected (self->chooser));
}

static void
shown_cb (StkViewTabs *self, GParamSpec *spec, GtkStack *stack)
{
  for (guint i = 0; i < self->views->len; i++)
    if (g_strcmp0 (view_at (self, i)->name, gtk_stack_get_visible_child_name (stack)) == 0)
      {
        Section *section = section_at (self, view_at (self, i)->section);

        self->shown = section->last_shown = i;
        gtk_toggle_button_set_active (section->button, TRUE);
        gtk_toggle_button_set_active (view_at (self, i)->button, TRUE);
        gtk_stack_set_visible_child (self->switchers, section->switcher);
        gtk_drop_down_set_selected (self->chooser, i);
      }
}

static GtkToggleButton *
add_button (StkViewTabs *self, GtkWidget *box, const char *label)
{
  GtkToggleButton *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", label, "group",
                                          gtk_widget_get_first_child (box), NULL);

  stk_follow (button, "clicked", clicked_cb, self);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (button));
  return button;
}

static void
add_section (StkViewTabs *self, const char *title)
{
  Section section = { title, self->views->len, .last_shown = self->views->len };

  section.button = add_button (self, GTK_WIDGET (self->section_buttons), title);
  section.switcher = g_object_new (GTK_TYPE_BOX, "halign", GTK_ALIGN_END, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (section.button), "flat");
  gtk_widget_add_css_class (section.switcher, "linked");
  gtk_stack_add_child (self->switchers, section.switcher);
  g_array_append_val (self->sections, section);
}

void
stk_view_tabs_add (StkViewTabs *self, const char *name, const char *section, const char *title)
{
  g_return_if_fail (STK_IS_VIEW_TABS (self));

  if (self->sections->len == 0
      || !g_str_equal (section_at (self, self->sections->len - 1)->title, section))
    add_section (self, section);

  Section *last = section_at (self, self->sections->len - 1);
  View view = { name, title, self->sections->len - 1, add_button (self, last->switcher, title) };

  last->n_views++;
  g_array_append_val (self->views, view);
}

void
stk_view_tabs_follow (StkViewTabs *self, GtkStack *stack)
{
  g_return_if_fail (STK_IS_VIEW_TABS (self) && GTK_IS_STACK (stack));

  for (guint i = 0; i < self->views->len; i++)
    {
      const View *view = view_at (self, i);
      const Section *section = section_at (self, view->section);

      gtk_widget_set_visible (GTK_WIDGET (view->button), section->n_views > 1);
      gtk_string_list_take (
          self->titles,
          g_strjoin (" · ", section->title, section->n_views > 1 ? view->title : NULL, NULL));
    }
  shown_cb (self, NULL, stack);
  stk_follow (stack, "notify::visible-child", shown_cb, self);
  stk_follow (self->chooser, "notify::selected", chosen_cb, self);
}

void
stk_view_tabs_step (StkViewTabs *self, guint section)
{
  g_return_if_fail (STK_IS_VIEW_TABS (self));

  if (section >= self->sections->len)
    return;

  const Section *wanted = section_at (self, section);

  if (view_at (self, self->shown)->section == section)
    show (self, wanted->first + (self->shown - wanted->first + 1) % wanted->n_views);
  else
    show (self, wanted->last_shown);
}

static void
dispose (GObject *object)
{
  g_array_set_size (STK_VIEW_TABS (object)->views, 0);
  G_OBJECT_CLASS (stk_view_tabs_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  g_array_unref (STK_VIEW_TABS (object)->views);
  g_array_unref (STK_VIEW_TABS (object)->sections);
  G_OBJECT_CLASS (stk_view_tabs_parent_class)->finalize (object);
}

static void
stk_view_tabs_class_init (StkViewTabsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("view-tabs.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkViewTabs, section_buttons);
  gtk_widget_class_bind_template_child (widget_class, StkViewTabs, switchers);
  gtk_widget_class_bind_template_child (widget_class, StkViewTabs, chooser);
  gtk_widget_class_bind_template_child (widget_class, StkViewTabs, titles);
}

static void
stk_view_tabs_init (StkViewTabs *self)
{
  self->views = g_array_new (FALSE, FALSE, sizeof (View));
  self->sections = g_array_new (FALSE, FALSE, sizeof (Section));
  gtk_widget_init_template (GTK_WIDGET (self));
}
