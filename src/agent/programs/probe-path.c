/* The probe lies beside the agent. Once it is usable it stays. */

#include "agent/programs/probe.h"

#include "probe/contract.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static struct
{
  Executable file;
  char culprit[PATH_MAX];
  bool trusted;
  bool root_only;
} probe = { .file = { .fd = -1, .own_session = true } };

void
probe_find (void)
{
  char agent[PATH_MAX];
  char ignored[PATH_MAX];
  char *path = probe.file.path;
  bool agent_is_roots;

  if (probe.file.fd >= 0)
    return;
  if (read_link (AT_FDCWD, "/proc/self/exe", agent) <= 0
      || !join_path (path, agent, base_name (agent) - agent - 1, "stakeout-probe")
      || !is_program (path))
    {
      path[0] = '\0';
      return;
    }

  /* A rule for sudo may name an agent that only root can change. Its probe must be no weaker. */
  agent_is_roots = find_trust (agent, 0, ignored) == TRUST_WHOLE;
  probe.trusted = find_trust (path, agent_is_roots ? 0 : caller_uid (), probe.culprit)
                  == TRUST_WHOLE;
  probe.root_only = probe.trusted && agent_is_roots;
  /* Root that started the agent itself has already run a program from that folder. */
  if (probe.trusted || caller_uid () == geteuid ())
    probe.file.fd = open (path, O_RDONLY | O_CLOEXEC);
}

void
probe_describe (Reply *reply)
{
  if (probe.file.path[0] == '\0')
    return;
  reply_add_text (reply, STK_TAG_SAMPLER_PATH, probe.file.path);
  reply_add_text (reply, STK_TAG_SAMPLER_VERSION, STK_PROBE_VERSION);
  if (!probe.trusted)
    reply_add_text (reply, STK_TAG_UNTRUSTED, probe.culprit);
  if (probe.root_only)
    reply_add_text (reply, STK_TAG_ROOT_ONLY, "");
}

bool
probe_check_or_refuse (uint32_t id)
{
  if (probe.file.fd >= 0)
    return true;
  if (probe.file.path[0] != '\0' && !probe.trusted)
    reply_refuse (id, STK_REFUSED_UNTRUSTED, probe.culprit);
  else
    reply_refuse (id, STK_REFUSED_NO_PROGRAM, "");
  return false;
}

const Executable *
probe_executable (void)
{
  return &probe.file;
}
