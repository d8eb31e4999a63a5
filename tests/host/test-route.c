#include "host/error.h"
#include "host/transport/address.h"

static void
test_names (void)
{
  static const char *const cases[][2] = {
    { "ssh:node1", "node1" },
    { "ssh:ada.l@gpu-7.example.org", "gpu-7.example.org" },
    { "ssh:ada@corp@node1", "node1" },
    { "ssh://ada@node1:2222", "node1_2222" },
    { "ssh:ssh://[::1]:22", "___1__22" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (StkHostAddress) route = stk_host_address_parse (cases[i][0], NULL);
      g_autofree char *name = stk_host_address_dup_name (route);

      g_assert_cmpstr (name, ==, cases[i][1]);
    }
}

static void
test_nothing_becomes_an_option_or_a_command (void)
{
  static const char *const addresses[] = {
    "",
    "node1",
    "ssh:",
    "ssh:-oProxyCommand=id",
    "ssh:ada@-x",
    "ssh:-x@node1",
    "ssh:a b",
    "ssh:a;id",
    "ssh:$(id)",
    "ssh:`id`",
    "ssh:node1\n",
    "ssh:..",
    "ssh:a/../b",
    "ssh:\xff",
    "slurm:",
    "slurm:-1",
    "slurm:1 --pty",
    "slurm:1;id",
    "slurm:1@",
    "slurm:1@-x",
    "slurm:1+",
    "slurm:1+2+3",
    "k8s:ml/a=b:",
    "k8s:ml/a=b:-c",
    "k8s:ml/a=b+debugger",
    "k8s:ml/a=b+debug=--privileged",
    "k8s:ml",
    "k8s:ml/",
    "k8s:/app=a",
    "k8s:-A/app=a",
    "k8s:ml/--kubeconfig=x",
    "k8s:ml/a=$(id)",
    "local\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (addresses); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (stk_host_address_parse (addresses[i], &error));
      g_assert_error (error, STK_HOST_ERROR, STK_HOST_ERROR_BAD_SOURCE);
    }
}

static void
test_names_from_a_cluster_are_checked (void)
{
  g_autoptr (StkHostAddress) job = stk_host_address_parse ("slurm:7", NULL);

  g_assert_null (stk_host_address_new_for_node (job, "7", "--pty"));
  g_assert_null (stk_host_address_new_for_node (job, "7", "../node1"));
  g_assert_null (stk_host_address_new_for_node (job, "7;id", "node1"));
}

static void
test_container_and_debug_image (void)
{
  const char *text = "k8s:ml/example.org/app=a:main+debug=tools/debian:12";
  g_autoptr (StkHostAddress) whole = stk_host_address_parse (text, NULL);
  g_autoptr (StkHostAddress) plain = stk_host_address_parse ("k8s:ml/app=a", NULL);
  g_autofree char *saved = stk_host_address_dup_for_saving (text);

  g_assert_cmpstr (whole->scope, ==, "ml");
  g_assert_cmpstr (whole->selector, ==, "example.org/app=a");
  g_assert_cmpstr (whole->container, ==, "main");
  g_assert_cmpstr (whole->debug_image, ==, "tools/debian:12");
  g_assert_null (plain->container);
  g_assert_null (plain->debug_image);
  g_assert_cmpstr (saved, ==, "k8s:ml/example.org/app=a:main");
}

static void
test_words_survive_a_login_shell (void)
{
  const char *argv[] = { "squeue", "--format=%A|%j", "node[1-2]", "it's", "", "$HOME", NULL };
  g_autoptr (StkHostAddress) login = stk_host_address_parse ("ssh:login", NULL);
  g_auto (GStrv) command = stk_host_address_dup_command (login, argv);
  guint length = g_strv_length (command);
  g_auto (GStrv) parsed = NULL;

  g_assert_cmpstr (command[length - 3], ==, "--");
  g_assert_cmpstr (command[length - 2], ==, "login");
  g_assert_true (g_shell_parse_argv (command[length - 1], NULL, &parsed, NULL));
  g_assert_cmpstrv (parsed, argv);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/route/names", test_names);
  g_test_add_func ("/route/no-options-or-commands", test_nothing_becomes_an_option_or_a_command);
  g_test_add_func ("/route/names-from-a-cluster", test_names_from_a_cluster_are_checked);
  g_test_add_func ("/route/container-and-debug-image", test_container_and_debug_image);
  g_test_add_func ("/route/login-shell", test_words_survive_a_login_shell);
  return g_test_run ();
}
