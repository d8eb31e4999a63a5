#include "host/wire/listing.h"
#include "host/wire/proc-text.h"

#include <string.h>

#define ID "4f1c2a9b7e03aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

typedef struct
{
  double uptime;
  int ticks_used;
  int stack_start;
  gboolean details;
} Moment;

static void
add_field (GByteArray *body, StkTag tag, const char *text)
{
  guint8 header[STK_FIELD_HEADER_SIZE] = { tag };

  stk_wire_put (header + 1, 4, strlen (text));
  g_byte_array_append (body, header, sizeof header);
  g_byte_array_append (body, (const guint8 *) text, strlen (text));
}

/* One process that started 100 seconds after boot; NULL if its details are missed. */
static StkListing *
list (Moment moment, const StkListing *previous)
{
  StkHostInfo info = { .uptime = moment.uptime, .ticks = 100, .page_size = 4096 };
  g_autoptr (StkListing) listing = stk_listing_new ("node1");
  g_autoptr (GByteArray) body = g_byte_array_new ();
  g_autofree char *stat = g_strdup_printf (
      "42 (a) R (b) S 7 8 9 0 -1 64 0 0 0 0 %d 0 0 0 20 0 3 0 10000 0 10 "
      "18446744073709551615 0 0 %d 0",
      moment.ticks_used, moment.stack_start);

  add_field (body, STK_TAG_STAT, stat);
  if (moment.details)
    {
      add_field (body, STK_TAG_STATUS, "Name:\ta\nUid:\t5000\t0\nNSpid:\t42\t1\nVmPeak:\t9\n");
      add_field (body, STK_TAG_CGROUP, "0::/system.slice/docker-" ID ".scope\n");
      add_field (body, STK_TAG_ENVIRONMENT, "RANK=2");
      add_field (body, STK_TAG_PREFIX, "/srv/./env");
      add_field (body, STK_TAG_CONDA_META, "");
    }
  stk_listing_add (listing, &(StkMessage){ .body = body->data, .size = body->len }, &info,
                   previous);
  return stk_listing_finish (listing, &info) ? g_steal_pointer (&listing) : NULL;
}

static const StkProcess *
first (const StkListing *listing)
{
  return stk_listing_get_processes (listing)->pdata[0];
}

static void
test_info (void)
{
  g_autoptr (StkListing) listing = list ((Moment){ 150, 500, 1, TRUE }, NULL);
  const StkProcess *process = first (listing);

  g_assert_cmpstr (process->comm, ==, "a) R (b");
  g_assert_true (process->state == 'S');
  g_assert_cmpint (process->ppid, ==, 7);
  g_assert_cmpint (process->namespace_pid, ==, 1);
  g_assert_cmpint (process->memory, ==, 40960);
  g_assert_cmpfloat (process->age, ==, 50);
  g_assert_cmpfloat (process->cpu_percent, ==, 10);
  g_assert_cmpstr (process->user, ==, "5000");
  g_assert_cmpstr (process->container, ==, "docker 4f1c2a9b7e03");
  g_assert_cmpstr (g_array_index (process->prefixes, StkPrefix, 0).path, ==, "/srv/env");
  g_assert_true (g_array_index (process->prefixes, StkPrefix, 0).conda_meta);
}

static void
test_details_are_carried_over_until_an_exec (void)
{
  g_autoptr (StkListing) one = list ((Moment){ 150, 500, 1, TRUE }, NULL);
  g_autoptr (StkListing) two = list ((Moment){ 152, 700, 1, FALSE }, one);
  g_autoptr (StkListing) three = list ((Moment){ 152.001, 700, 1, FALSE }, two);

  g_assert_cmpuint (stk_listing_get_since (one), ==, 14000);
  g_assert_cmpstr (stk_process_getenv (first (three), "RANK"), ==, "2");
  g_assert_cmpfloat (first (two)->cpu_percent, ==, 100);
  g_assert_cmpfloat (first (three)->cpu_percent, ==, 100);
  g_assert_null (list ((Moment){ 154, 700, 2, FALSE }, three));
}

static void
test_containers (void)
{
  static const char *const cases[][2] = {
    { "12:cpu:/docker/" ID "\n", "docker 4f1c2a9b7e03" },
    { "0::/user.slice/libpod-" ID ".scope/container\n", "podman 4f1c2a9b7e03" },
    { "0::/kubepods.slice/pod0a1b/cri-containerd-" ID ".scope\n", "kubernetes 4f1c2a9b7e03" },
    { "0::/lxc.payload.web/init.scope\n", "lxc web" },
    { "0::/machine.slice/systemd-nspawn@db.service/payload\n", "nspawn db" },
    { "0::/machine.slice/libpod-conmon-" ID ".scope\n", NULL },
    { "0::/system.slice/docker.service\n", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *container = stk_cgroup_dup_container (cases[i][0]);

      g_assert_cmpstr (container, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/listing/facts", test_info);
  g_test_add_func ("/listing/carried-over", test_details_are_carried_over_until_an_exec);
  g_test_add_func ("/listing/containers", test_containers);
  return g_test_run ();
}
