/* Passes descriptors along with a message on a Unix socket. */
#pragma once

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define STK_MAX_PASSED_FDS 8

typedef union
{
  struct cmsghdr header;
  char room[CMSG_SPACE (STK_MAX_PASSED_FDS * sizeof (int))];
} StkPassedFds;

static inline ssize_t
stk_send_fds (int socket, const void *bytes, size_t size, const int *fds, size_t n_fds)
{
  StkPassedFds control = { .header = { .cmsg_len = CMSG_LEN (n_fds * sizeof (int)),
                                       .cmsg_level = SOL_SOCKET,
                                       .cmsg_type = SCM_RIGHTS } };
  struct iovec data = { (void *) bytes, size };
  struct msghdr message = { .msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = n_fds > 0 ? CMSG_SPACE (n_fds * sizeof (int)) : 0 };

  if (n_fds > 0)
    memcpy (CMSG_DATA (&control.header), fds, n_fds * sizeof (int));
  return sendmsg (socket, &message, MSG_NOSIGNAL);
}

/* Those of the `n_fds` that did not come are -1. */
static inline ssize_t
stk_receive_fds (int socket, void *bytes, size_t size, int *fds, size_t n_fds)
{
  StkPassedFds control = { 0 };
  struct iovec data = { bytes, size };
  struct msghdr message = { .msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN (n_fds * sizeof (int)) };
  ssize_t received = recvmsg (socket, &message, MSG_CMSG_CLOEXEC);

  memset (fds, -1, n_fds * sizeof (int));
  if (received >= 0 && message.msg_controllen > 0)
    memcpy (fds, CMSG_DATA (&control.header), control.header.cmsg_len - CMSG_LEN (0));
  return received;
}
