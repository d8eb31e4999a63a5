#include "agent/agent.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct Reply
{
  size_t size;
  uint8_t bytes[];
};

Reply *
reply_new (StkReplyType type, uint32_t id)
{
  Reply *reply = malloc (sizeof *reply + STK_HEADER_SIZE + STK_MAX_REPLY);

  if (reply == NULL)
    runs_kill_all_and_exit (EXIT_FAILURE);
  reply->size = STK_HEADER_SIZE;
  reply->bytes[4] = type;
  stk_wire_put (reply->bytes + 5, 4, id);
  return reply;
}

void
reply_add (Reply *reply, StkTag tag, const void *bytes, size_t size)
{
  uint8_t *field = reply->bytes + reply->size;

  if (size > STK_MAX_FIELD)
    size = STK_MAX_FIELD;
  if (reply->size + STK_FIELD_HEADER_SIZE + size > STK_HEADER_SIZE + STK_MAX_REPLY)
    return;
  field[0] = tag;
  stk_wire_put (field + 1, 4, size);
  memcpy (field + STK_FIELD_HEADER_SIZE, bytes, size);
  reply->size += STK_FIELD_HEADER_SIZE + size;
}

void
reply_add_text (Reply *reply, StkTag tag, const char *text)
{
  reply_add (reply, tag, text, strlen (text));
}

void
reply_add_number (Reply *reply, StkTag tag, uint64_t number)
{
  uint8_t bytes[8];

  stk_wire_put (bytes, 8, number);
  reply_add (reply, tag, bytes, 8);
}

bool
reply_add_file (Reply *reply, StkTag tag, int folder, const char *name)
{
  char text[STK_MAX_FIELD];
  ssize_t size = read_file (folder, name, text, sizeof text);

  if (size >= 0)
    reply_add (reply, tag, text, size);
  return size >= 0;
}

Reply *
reply_shrink (Reply *reply)
{
  Reply *smaller = realloc (reply, sizeof *reply + reply->size);

  return smaller != NULL ? smaller : reply;
}

void
reply_send (Reply *reply)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

  stk_wire_put (reply->bytes, 4, reply->size - STK_HEADER_SIZE);
  pthread_mutex_lock (&lock);
  for (size_t done = 0; done < reply->size;)
    {
      ssize_t size = write (STDOUT_FILENO, reply->bytes + done, reply->size - done);

      if (size >= 0)
        done += size;
      else if (errno != EINTR)
        runs_kill_all_and_exit (EXIT_FAILURE);
    }
  pthread_mutex_unlock (&lock);
  free (reply);
}

void
reply_refuse (uint32_t id, StkRefusal refusal, const char *detail)
{
  Reply *reply = reply_new (STK_REPLY_REFUSED, id);

  reply_add_number (reply, STK_TAG_REFUSAL, refusal);
  reply_add_text (reply, STK_TAG_DETAIL, detail);
  reply_send (reply);
}
