#include "base/locale.h"
#include "ui/application.h"

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = NULL;

  stk_locale_init ();
  application = stk_application_new ();
  return g_application_run (application, argc, argv);
}
