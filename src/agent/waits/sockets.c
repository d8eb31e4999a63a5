#include "agent/waits/sockets.h"

#include "agent/agent.h"
#include "agent/waits/budget.h"
#include "agent/waits/owners.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_ROWS (1 << 17)
#define MOST_AGE_MS 1000

/* IPv4 addresses are mapped into IPv6, since one connection can be in both tables. */
typedef struct
{
  struct in6_addr address;
  unsigned long port;
} End;

typedef struct
{
  End local;
  End remote;
  ino_t inode;
  unsigned long state;
  bool is_udp;
} Row;

static Row rows[MAX_ROWS];
static size_t n_rows;
static int64_t read_at;
static ino_t network; /* the namespace that the rows are of */

/* "0100007F:1F90": words in the host's byte order, then the port. */
static End
parse_end (const char *text)
{
  size_t n_words = strcspn (text, ":") == 32 ? 4 : 1;
  End end = { .address.s6_addr = { [10] = 0xff, 0xff } };

  for (size_t i = 0; i < n_words; i++)
    {
      char word[9] = { 0 };

      strncpy (word, text + 8 * i, 8);
      end.address.s6_addr32[4 - n_words + i] = strtoul (word, NULL, 16);
    }
  end.port = strtoul (strchrnul (text, ':') + (strchr (text, ':') != NULL), NULL, 16);
  return end;
}

static void
read_table (int process, const char *name, bool is_udp)
{
  FILE *file = open_stream (process, name);
  char line[256], local[48], remote[48], state[8], inode[24];

  if (file == NULL)
    return;
  while (n_rows < MAX_ROWS && fgets (line, sizeof line, file) != NULL)
    if (sscanf (line, "%*d: %47s %47s %7s %*s %*s %*s %*s %*s %23s", local, remote, state, inode)
            == 4
        && strcmp (inode, "0") != 0)
      rows[n_rows++] = (Row){ parse_end (local), parse_end (remote), strtoull (inode, NULL, 10),
                              strtoul (state, NULL, 16), is_udp };
  fclose (file);
}

static const Row *
find_inode (ino_t inode)
{
  for (size_t i = 0; i < n_rows; i++)
    if (rows[i].inode == inode)
      return &rows[i];
  return NULL;
}

static const Row *
find_row (int process, ino_t inode, bool must_be_there)
{
  struct stat namespace = { 0 };

  fstatat (process, "ns/net", &namespace, 0);
  if (budget_begin (read_at,
                    namespace.st_ino != network || (must_be_there && find_inode (inode) == NULL)
                        ? 0
                        : MOST_AGE_MS))
    {
      n_rows = 0;
      read_table (process, "net/tcp", false);
      read_table (process, "net/tcp6", false);
      read_table (process, "net/udp", true);
      read_table (process, "net/udp6", true);
      network = namespace.st_ino;
      read_at = now_ms ();
      budget_end ();
    }
  return find_inode (inode);
}

static bool
is_same_end (const End *a, const End *b)
{
  return a->port == b->port && IN6_ARE_ADDR_EQUAL (&a->address, &b->address);
}

static const Row *
find_listener (unsigned long port)
{
  for (size_t i = 0; i < n_rows; i++)
    if (rows[i].state == TCP_LISTEN && rows[i].local.port == port)
      return &rows[i];
  return NULL;
}

static void
name_end (const End *end, StkWaitAnswer *answer)
{
  char address[INET6_ADDRSTRLEN];
  bool is_old = IN6_IS_ADDR_V4MAPPED (&end->address);

  inet_ntop (is_old ? AF_INET : AF_INET6, &end->address.s6_addr32[is_old ? 3 : 0], address,
             sizeof address);
  snprintf (answer->target, sizeof answer->target, is_old ? "%s:%lu" : "[%s]:%lu", address,
            end->port);
}

static void
add_tcp_peer (const Row *row, pid_t pid, StkWaitAnswer *answer)
{
  bool is_here = IN6_ARE_ADDR_EQUAL (&row->local.address, &row->remote.address);
  const Row *listener;

  for (size_t i = 0; i < n_rows; i++)
    if (is_same_end (&rows[i].local, &row->remote) && is_same_end (&rows[i].remote, &row->local))
      {
        if (owners_add (rows[i].inode, OWNER_READS, pid, answer))
          return;
        is_here = true;
      }
  /* The connection is too new, or not accepted yet. */
  if (is_here && (listener = find_listener (row->remote.port)) != NULL)
    owners_add (listener->inode, OWNER_READS, pid, answer);
}

typedef struct
{
  bool listens;
  ino_t peer;
  char name[108];
} UnixSocket;

/* Only the kernel's socket diagnostics tell the peer of a Unix socket. */
static bool
ask_about_unix_socket (ino_t inode, UnixSocket *found)
{
  struct
  {
    struct nlmsghdr header;
    struct unix_diag_req body;
  } request = {
    { sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST },
    { AF_UNIX, .udiag_ino = inode, .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER,
      .udiag_cookie = { ~0U, ~0U } },
  };
  struct
  {
    struct nlmsghdr header;
    struct unix_diag_msg body;
    struct rtattr attributes[128];
  } reply;
  int fd = socket (AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  ssize_t size = send (fd, &request, sizeof request, 0) > 0
                     ? recv (fd, &reply, sizeof reply, MSG_DONTWAIT)
                     : -1;
  int left = (int) (size - (ssize_t) (sizeof reply.header + sizeof reply.body));

  close (fd);
  if (left < 0 || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return false;
  *found = (UnixSocket){ reply.body.udiag_state == TCP_LISTEN };
  for (struct rtattr *each = reply.attributes; RTA_OK (each, left); each = RTA_NEXT (each, left))
    if (each->rta_type == UNIX_DIAG_PEER)
      found->peer = *(uint32_t *) RTA_DATA (each);
    else if (each->rta_type == UNIX_DIAG_NAME)
      snprintf (found->name, sizeof found->name, "%.*s", (int) RTA_PAYLOAD (each),
                (char *) RTA_DATA (each));
  return true;
}

static bool
describe_unix_socket (pid_t pid, ino_t inode, bool find_peer, StkWaitAnswer *answer)
{
  UnixSocket own, peer = { 0 };

  if (!ask_about_unix_socket (inode, &own))
    return false;
  if (own.peer != 0)
    ask_about_unix_socket (own.peer, &peer);
  if (own.peer != 0 && find_peer)
    owners_add (own.peer, OWNER_READS, pid, answer);

  /* A pair without a name is what multiprocessing and asyncio use as a pipe. */
  if (own.listens || own.name[0] != '\0' || peer.name[0] != '\0')
    answer->flags |= own.listens           ? STK_WAIT_LISTENING
                     : own.name[0] != '\0' ? STK_WAIT_OUTSIDE | STK_WAIT_ACCEPTED
                                           : STK_WAIT_OUTSIDE;
  snprintf (answer->target, sizeof answer->target, "%s",
            peer.name[0] != '\0' ? peer.name : own.name);
  return true;
}

void
sockets_describe (int process, pid_t pid, ino_t inode, bool find_peer, StkWaitAnswer *answer)
{
  const Row *row;
  bool accepted;

  if (find_inode (inode) == NULL && describe_unix_socket (pid, inode, find_peer, answer))
    return;
  if ((row = find_row (process, inode, true)) == NULL)
    {
      answer->flags |= STK_WAIT_OUTSIDE;
      return;
    }

  if (row->is_udp)
    {
      name_end (row->remote.port != 0 ? &row->remote : &row->local, answer);
      answer->flags |= row->remote.port != 0 ? STK_WAIT_OUTSIDE : STK_WAIT_LISTENING;
      return;
    }

  /* A client's port is new each time, so its connection goes by the port that it came to. */
  accepted = find_listener (row->local.port) != NULL;
  name_end (accepted ? &row->local : &row->remote, answer);
  answer->flags |= row->state == TCP_LISTEN
                       ? STK_WAIT_LISTENING
                       : STK_WAIT_OUTSIDE | (accepted ? STK_WAIT_ACCEPTED : 0)
                             | (row->state == TCP_CLOSE_WAIT ? STK_WAIT_CLOSED : 0);
  if (find_peer && row->state != TCP_LISTEN)
    add_tcp_peer (row, pid, answer);
}

bool
sockets_is_closed (int process, ino_t inode)
{
  const Row *row = find_row (process, inode, false);

  return row != NULL && row->state == TCP_CLOSE_WAIT;
}
