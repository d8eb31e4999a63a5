#include "agent/programs/programs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define YAMA "/proc/sys/kernel/yama/ptrace_scope"

int
yama_scope (void)
{
  char text[8];

  return read_file (AT_FDCWD, YAMA, text, sizeof text) > 0 ? text[0] - '0' : -1;
}

static uint64_t
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (uint64_t) now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void
send_host (uint32_t id)
{
  Reply *reply = reply_new (STK_REPLY_HOST, id);
  const char *user = getenv ("USER");
  struct utsname system;
  char path[PATH_MAX];

  if (uname (&system) == 0)
    reply_add_text (reply, STK_TAG_HOSTNAME, system.nodename);
  if (read_link (AT_FDCWD, "/proc/self/ns/pid", path) > 0)
    reply_add_text (reply, STK_TAG_PID_NAMESPACE, path);
  if (read_link (AT_FDCWD, "/proc/self/exe", path) > 0)
    reply_add_text (reply, STK_TAG_OWN_PATH, path);
  if (user != NULL)
    reply_add_text (reply, STK_TAG_OWN_USER, user);
  reply_add_file (reply, STK_TAG_BOOT_ID, AT_FDCWD, "/proc/sys/kernel/random/boot_id");
  reply_add_file (reply, STK_TAG_OWN_STATUS, AT_FDCWD, "/proc/self/status");
  reply_add_file (reply, STK_TAG_YAMA, AT_FDCWD, YAMA);
  reply_add_number (reply, STK_TAG_TICKS, sysconf (_SC_CLK_TCK));
  reply_add_number (reply, STK_TAG_PAGE_SIZE, sysconf (_SC_PAGESIZE));
  reply_add_number (reply, STK_TAG_UPTIME, read_clock (CLOCK_BOOTTIME));
  reply_add_number (reply, STK_TAG_CLOCK, read_clock (CLOCK_REALTIME));
  programs_describe (reply);
  reply_send (reply);
}
