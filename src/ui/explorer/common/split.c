#include "ui/explorer/common/split.h"

#include "ui/compat.h"
#include "ui/explorer/common/widgets.h"

#define MIN_ASIDE_WIDTH 200

struct _StkSplit
{
  GtkWidget parent_instance;
  GtkWidget *content;
  GtkWidget *rule;
  GtkWidget *aside;
  int threshold;
  double share;
};

G_DEFINE_FINAL_TYPE (StkSplit, stk_split, GTK_TYPE_WIDGET)

static int
least (GtkWidget *child, GtkOrientation orientation)
{
  int minimum;

  gtk_widget_measure (child, orientation, -1, &minimum, NULL, NULL, NULL);
  return minimum;
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  StkSplit *self = STK_SPLIT (widget);
  int content = least (self->content, orientation), aside = least (self->aside, orientation);
  int rule = least (self->rule, orientation);

  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? MAX (content, aside)
                                                                  : content + rule + aside;
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  StkSplit *self = STK_SPLIT (widget);
  int rule = least (self->rule, GTK_ORIENTATION_HORIZONTAL);
  int aside = MAX (MAX (width * self->share, stk_scale_with_text (MIN_ASIDE_WIDTH)),
                   least (self->aside, GTK_ORIENTATION_HORIZONTAL));
  int rest = width - aside - rule;

  if (width >= stk_scale_with_text (self->threshold)
      && rest >= least (self->content, GTK_ORIENTATION_HORIZONTAL))
    {
      gboolean rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;

      gtk_widget_size_allocate (self->content,
                                &(GtkAllocation){ rtl ? aside + rule : 0, 0, rest, height }, -1);
      gtk_widget_size_allocate (self->rule, &(GtkAllocation){ rtl ? aside : rest, 0, rule, height },
                                -1);
      gtk_widget_size_allocate (self->aside,
                                &(GtkAllocation){ rtl ? 0 : rest + rule, 0, aside, height }, -1);
      return;
    }

  aside = MAX (height * self->share, least (self->aside, GTK_ORIENTATION_VERTICAL));
  rest = MAX (height - aside - rule, least (self->content, GTK_ORIENTATION_VERTICAL));
  gtk_widget_size_allocate (self->content, &(GtkAllocation){ 0, 0, width, rest }, -1);
  gtk_widget_size_allocate (self->rule, &(GtkAllocation){ 0, rest, width, rule }, -1);
  gtk_widget_size_allocate (self->aside,
                            &(GtkAllocation){ 0, rest + rule, width, height - rest - rule }, -1);
}

static void
dispose (GObject *object)
{
  StkSplit *self = STK_SPLIT (object);

  g_clear_pointer (&self->content, gtk_widget_unparent);
  g_clear_pointer (&self->rule, gtk_widget_unparent);
  g_clear_pointer (&self->aside, gtk_widget_unparent);
  G_OBJECT_CLASS (stk_split_parent_class)->dispose (object);
}

static void
stk_split_class_init (StkSplitClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dispose;
  GTK_WIDGET_CLASS (klass)->grab_focus = stk_widget_focus_first_child;

  GTK_WIDGET_CLASS (klass)->measure = measure;
  GTK_WIDGET_CLASS (klass)->size_allocate = size_allocate;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
stk_split_init (StkSplit *self)
{
  g_object_set (self, "hexpand", TRUE, "vexpand", TRUE, NULL);
}

GtkWidget *
stk_split_new (GtkWidget *content, GtkWidget *aside, int threshold, double share)
{
  StkSplit *self = g_object_new (STK_TYPE_SPLIT, NULL);

  g_return_val_if_fail (GTK_IS_WIDGET (content), NULL);

  self->content = content;
  self->rule = gtk_separator_new (GTK_ORIENTATION_VERTICAL);
  self->aside = aside;
  self->threshold = threshold;
  self->share = share;
  gtk_widget_set_parent (content, GTK_WIDGET (self));
  gtk_widget_set_parent (self->rule, GTK_WIDGET (self));
  gtk_widget_set_parent (aside, GTK_WIDGET (self));
  return GTK_WIDGET (self);
}
