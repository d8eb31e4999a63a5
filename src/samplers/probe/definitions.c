#include "samplers/probe/definitions.h"

/* The probe cuts names and paths shorter than this. */
#define MAX_TEXT 8192

static const guint sizes[STK_N_TRACE_RECORDS] = {
  [STK_TRACE_TEXT] = sizeof (const char *),     [STK_TRACE_FUNCTION] = sizeof (guint32),
  [STK_TRACE_STACK] = sizeof (guint32),         [STK_TRACE_WAIT] = sizeof (StkWait),
  [STK_TRACE_SAMPLE] = sizeof (StkTraceSample), [STK_TRACE_THREAD] = sizeof (StkTraceThread),
};

void
stk_definitions_init (StkDefinitions *self, StkProfile *profile)
{
  g_return_if_fail (self != NULL && profile != NULL);

  *self = (StkDefinitions){ profile, .depths = g_array_new (FALSE, TRUE, sizeof (guint)) };
  for (guint type = 0; type < STK_N_TRACE_RECORDS; type++)
    if (sizes[type] > 0)
      self->tables[type] = g_array_new (FALSE, TRUE, sizes[type]);
  stk_definitions_forget (self);
}

void
stk_definitions_clear (StkDefinitions *self)
{
  g_return_if_fail (self != NULL);

  for (guint type = 0; type < STK_N_TRACE_RECORDS; type++)
    g_clear_pointer (&self->tables[type], g_array_unref);
  g_array_unref (self->depths);
}

/* The first entry of each table stays, and stands for "none". */
void
stk_definitions_forget (StkDefinitions *self)
{
  g_return_if_fail (self != NULL);

  for (guint type = 0; type < STK_N_TRACE_RECORDS; type++)
    if (self->tables[type] != NULL)
      g_array_set_size (self->tables[type], 1);
  g_array_set_size (self->depths, 1);
}

static guint
read_id (StkDefinitions *self, StkTraceRecord type, StkCursor *body)
{
  guint64 id = stk_cursor_read (body);

  self->damaged |= id >= self->tables[type]->len;
  return id < self->tables[type]->len ? (guint) id : 0;
}

#define READ(self, type, CType, body)                                                              \
  g_array_index ((self)->tables[type], CType, read_id (self, type, body))

const char *
stk_definitions_read_text (StkDefinitions *self, StkCursor *body)
{
  g_return_val_if_fail (self != NULL && body != NULL, NULL);

  return READ (self, STK_TRACE_TEXT, const char *, body);
}

guint32
stk_definitions_read_stack (StkDefinitions *self, StkCursor *body)
{
  g_return_val_if_fail (self != NULL && body != NULL, STK_ROOT);

  return READ (self, STK_TRACE_STACK, guint32, body);
}

StkWait
stk_definitions_read_wait (StkDefinitions *self, StkCursor *body)
{
  g_return_val_if_fail (self != NULL && body != NULL, (StkWait){ 0 });

  return READ (self, STK_TRACE_WAIT, StkWait, body);
}

StkTraceSample
stk_definitions_read_sample (StkDefinitions *self, StkCursor *body)
{
  g_return_val_if_fail (self != NULL && body != NULL, (StkTraceSample){ 0 });

  return READ (self, STK_TRACE_SAMPLE, StkTraceSample, body);
}

StkTraceThread
stk_definitions_read_thread (StkDefinitions *self, StkCursor *body)
{
  g_return_val_if_fail (self != NULL && body != NULL, (StkTraceThread){ 0 });

  return READ (self, STK_TRACE_THREAD, StkTraceThread, body);
}

static int
read_int (StkCursor *body)
{
  return (int) (stk_cursor_read (body) & G_MAXINT);
}

static void
add_text (StkDefinitions *self, StkCursor body)
{
  g_autofree char *copy = g_strndup ((const char *) body.at, MIN (body.end - body.at, MAX_TEXT));
  const char *text = stk_profile_intern (self->profile, copy);

  g_array_append_val (self->tables[STK_TRACE_TEXT], text);
}

static void
add_function (StkDefinitions *self, StkCursor body)
{
  const char *name = stk_definitions_read_text (self, &body);
  const char *qualname = stk_definitions_read_text (self, &body);
  const char *file = stk_definitions_read_text (self, &body);
  guint32 function = stk_profile_add_python_function (self->profile, name != NULL ? name : "",
                                                      qualname, file, read_int (&body));

  stk_profile_function (self->profile, function)->coroutine =
      (stk_cursor_read (&body) & STK_FUNCTION_IS_COROUTINE) != 0;
  g_array_append_val (self->tables[STK_TRACE_FUNCTION], function);
}

static void
add_stack (StkDefinitions *self, StkCursor body)
{
  guint parent = read_id (self, STK_TRACE_STACK, &body);
  guint function = read_id (self, STK_TRACE_FUNCTION, &body);
  guint depth = g_array_index (self->depths, guint, parent) + 1;
  guint32 node = g_array_index (self->tables[STK_TRACE_STACK], guint32, parent);

  if (function == 0 || depth > STK_TRACE_MAX_DEPTH)
    self->damaged = TRUE;
  else
    node = stk_profile_add_node (
        self->profile, node,
        stk_profile_add_frame (self->profile,
                               g_array_index (self->tables[STK_TRACE_FUNCTION], guint32, function),
                               read_int (&body)));
  g_array_append_val (self->tables[STK_TRACE_STACK], node);
  g_array_append_val (self->depths, depth);
}

static void
add_wait (StkDefinitions *self, StkCursor body)
{
  guint64 kind = stk_cursor_read (&body);
  StkWait wait = { .kind = kind < STK_N_WAIT_KINDS ? (StkWaitKind) kind : STK_WAIT_UNKNOWN };

  wait.flags = read_int (&body);
  wait.target = stk_definitions_read_text (self, &body);
  wait.peer = stk_definitions_read_text (self, &body);
  wait.holder = read_int (&body);
  for (guint i = 0; i < STK_TRACE_MAX_PEERS; i++)
    wait.pids[i] = read_int (&body);
  g_array_append_val (self->tables[STK_TRACE_WAIT], wait);
}

static void
add_sample (StkDefinitions *self, StkCursor body)
{
  StkTraceSample sample = { stk_definitions_read_stack (self, &body) };
  guint64 state = stk_cursor_read (&body);
  StkStatus status = { .state = state < STK_N_STATES ? (StkState) state : STK_STATE_UNKNOWN };

  status.flags = read_int (&body);
  status.call = stk_definitions_read_text (self, &body);
  status.syscall = stk_definitions_read_text (self, &body);
  status.wait = stk_definitions_read_wait (self, &body);
  sample.status = stk_profile_add_status (self->profile, &status);
  g_array_append_val (self->tables[STK_TRACE_SAMPLE], sample);
}

static void
add_thread (StkDefinitions *self, StkCursor body)
{
  StkTraceThread thread = { read_int (&body) };

  thread.name = stk_definitions_read_text (self, &body);
  thread.flags = read_int (&body);
  g_array_append_val (self->tables[STK_TRACE_THREAD], thread);
}

gboolean
stk_definitions_add (StkDefinitions *self, guint64 type, StkCursor body)
{
  static void (*const adders[STK_N_TRACE_RECORDS]) (StkDefinitions *, StkCursor) = {
    [STK_TRACE_TEXT] = add_text,     [STK_TRACE_FUNCTION] = add_function,
    [STK_TRACE_STACK] = add_stack,   [STK_TRACE_WAIT] = add_wait,
    [STK_TRACE_SAMPLE] = add_sample, [STK_TRACE_THREAD] = add_thread,
  };

  g_return_val_if_fail (self != NULL, FALSE);

  if (type >= STK_N_TRACE_RECORDS || adders[type] == NULL)
    return FALSE;
  adders[type](self, body);
  return TRUE;
}
