#include "ui/page-stack.h"

struct _StkPageStack
{
  AdwBin parent_instance;

  GtkStack *stack;
  GPtrArray *pages;
};

G_DEFINE_FINAL_TYPE (StkPageStack, stk_page_stack, ADW_TYPE_BIN)

/* GtkStack gives the focus back to where it was on a page that is shown again. */
static void
show_top (StkPageStack *self)
{
  GtkWidget *top = stk_page_stack_get_top (self);
  GtkRoot *root = gtk_widget_get_root (top);
  GtkWidget *focus;

  g_object_set (top, "visible", TRUE, "can-focus", TRUE, NULL);
  gtk_stack_set_visible_child (self->stack, top);
  /* GTK 4.8 would go on showing covered pages to a screen reader. And a row takes the focus after
   * its double click, when its page may be covered already. */
  for (guint i = 0; i + 1 < self->pages->len; i++)
    g_object_set (g_ptr_array_index (self->pages, i), "visible", FALSE, "can-focus", FALSE, NULL);
  focus = root != NULL ? gtk_root_get_focus (root) : NULL;
  /* The focus may have been in a menu that has closed since, where no key reaches the page, or on
   * its button, only because the page had nothing else yet. */
  if (focus != NULL && gtk_widget_is_ancestor (focus, top)
      && gtk_widget_get_native (focus) == GTK_NATIVE (root)
      && gtk_widget_get_ancestor (focus, GTK_TYPE_MENU_BUTTON) == NULL)
    return;
  if (!gtk_widget_grab_focus (top))
    gtk_widget_child_focus (top, GTK_DIR_TAB_FORWARD);
}

GtkWidget *
stk_page_stack_get_top (StkPageStack *self)
{
  g_return_val_if_fail (STK_IS_PAGE_STACK (self), NULL);

  return g_ptr_array_index (self->pages, self->pages->len - 1);
}

void
stk_page_stack_push (StkPageStack *self, GtkWidget *page)
{
  g_return_if_fail (STK_IS_PAGE_STACK (self));

  g_ptr_array_add (self->pages, page);
  gtk_stack_add_child (self->stack, page);
  show_top (self);
}

void
stk_page_stack_pop (StkPageStack *self)
{
  g_return_if_fail (STK_IS_PAGE_STACK (self));

  if (self->pages->len > 1)
    stk_page_replace (stk_page_stack_get_top (self), NULL);
}

/* GTK never lets go of a section that a popover has held, so this frees what is in them. */
static void
empty_menus (GtkWidget *widget)
{
  GMenuModel *menu = GTK_IS_POPOVER_MENU (widget)
                         ? gtk_popover_menu_get_menu_model (GTK_POPOVER_MENU (widget))
                         : NULL;

  for (int i = 0; menu != NULL && i < g_menu_model_get_n_items (menu); i++)
    {
      g_autoptr (GMenuModel) section = g_menu_model_get_item_link (menu, i, G_MENU_LINK_SECTION);

      if (G_IS_MENU (section))
        g_menu_remove_all (G_MENU (section));
    }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); menu == NULL && child != NULL;
       child = gtk_widget_get_next_sibling (child))
    empty_menus (child);
}

void
stk_page_replace (GtkWidget *page, GtkWidget *next)
{
  StkPageStack *self = STK_PAGE_STACK (gtk_widget_get_ancestor (page, STK_TYPE_PAGE_STACK));
  guint position;

  if (!g_ptr_array_find (self->pages, page, &position))
    g_return_if_reached ();
  g_ptr_array_remove_index (self->pages, position);
  if (next != NULL)
    {
      g_ptr_array_insert (self->pages, (int) position, next);
      gtk_stack_add_child (self->stack, next);
    }
  show_top (self);
  empty_menus (page);
  gtk_stack_remove (self->stack, page);
}

static void
stk_page_stack_finalize (GObject *object)
{
  g_ptr_array_unref (STK_PAGE_STACK (object)->pages);

  G_OBJECT_CLASS (stk_page_stack_parent_class)->finalize (object);
}

static void
stk_page_stack_class_init (StkPageStackClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_page_stack_finalize;
}

static void
stk_page_stack_init (StkPageStack *self)
{
  self->pages = g_ptr_array_new ();
  self->stack = g_object_new (GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->stack));
}
