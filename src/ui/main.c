#include "base/locale.h"
#include "process/program-log.h"
#include "ui/application.h"

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = NULL;
  int status;

  stk_locale_init ();
  application = stk_application_new ();
  status = g_application_run (application, argc, argv);
  stk_program_log_flush ();
  return status;
}
