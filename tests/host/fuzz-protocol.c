/* Takes each input both as requests to the agent and as an agent's replies. */

#include "fuzz-protocol.h"

#include "agent/agent.h"
#include "host/transport/failure.h"
#include "host/wire/listing.h"
#include "host/wire/run.h"
#include "process/job.h"

static void
read_requests (const guint8 *bytes, gsize size)
{
  Request request;

  while (size >= STK_HEADER_SIZE && request_parse_header (&request, bytes)
         && request.size <= size - STK_HEADER_SIZE)
    {
      g_assert_cmpuint (request.size, <=, STK_MAX_REQUEST);
      if (request_parse_body (&request, bytes + STK_HEADER_SIZE)
          && request.type == STK_REQUEST_RECORD)
        {
          g_assert_cmpint ((pid_t) request.values[STK_VALUE_PID], >, 0);
          g_assert_cmpuint (request.values[STK_VALUE_RATE], >, 0);
        }
      bytes += STK_HEADER_SIZE + request.size;
      size -= STK_HEADER_SIZE + request.size;
    }
}

static void
finish_listing (StkListing *listing, const StkHostInfo *info)
{
  g_autoptr (GError)
      failure = stk_failure_of_program (&info->programs[STK_PROGRAM_EXTERNAL], "host", NULL, TRUE);

  g_assert_true (failure == NULL || g_utf8_validate (failure->message, -1, NULL));
  stk_listing_finish (listing, info);
  g_ptr_array_unref (stk_jobs_group (stk_listing_get_processes (listing)));
}

static void
read_replies (const guint8 *bytes, gsize size)
{
  g_autoptr (StkListing) listing = stk_listing_new ("host");
  g_autoptr (StkListing) previous = NULL;
  g_autoptr (StkRunResult) run = stk_run_result_new ();
  StkHostInfo info;
  StkMessage reply;

  stk_host_info_init (&info);
  for (gssize used; (used = stk_message_parse (&reply, bytes, size)) > 0;
       bytes += used, size -= used)
    if (reply.type == STK_REPLY_PROCESS)
      stk_listing_add (listing, &reply, &info, previous);
    else if (reply.type == STK_REPLY_THREAD)
      stk_run_result_add_thread (run, &reply, info.ticks);
    else if (reply.type == STK_REPLY_DONE)
      stk_run_result_set_end (run, &reply);
    else if (reply.type == STK_REPLY_HOST)
      {
        stk_host_info_update (&info, &reply);
        finish_listing (listing, &info);
        g_clear_pointer (&previous, stk_listing_free);
        previous = listing;
        listing = stk_listing_new ("host");
      }
  stk_host_info_clear (&info);
}

int
LLVMFuzzerTestOneInput (const guint8 *bytes, size_t size)
{
  read_requests (bytes, size);
  read_replies (bytes, size);
  return 0;
}
