#include "formats/readers/torch.h"

#include <string.h>

#define NAME_KEY "\"name\": \""
#define NAME_END "\", \"pid\":"
#define MAX_MENDED 16384

/* Older versions wrote the categories with capitals. */
static const struct
{
  const char *category;
  StkTorchKind kind;
} categories[] = {
  { "cpu_op", STK_TORCH_NATIVE },
  { "Operator", STK_TORCH_NATIVE },
  { "cuda_runtime", STK_TORCH_NATIVE },
  { "Runtime", STK_TORCH_NATIVE },
  { "cuda_driver", STK_TORCH_NATIVE },
  { "xpu_runtime", STK_TORCH_NATIVE },
  { "kernel", STK_TORCH_KERNEL },
  { "Kernel", STK_TORCH_KERNEL },
  { "gpu_memcpy", STK_TORCH_KERNEL },
  { "Memcpy", STK_TORCH_KERNEL },
  { "gpu_memset", STK_TORCH_KERNEL },
  { "Memset", STK_TORCH_KERNEL },
  { "Trace", STK_TORCH_COVER },
  { "gpu_user_annotation", STK_TORCH_COVER },
  { "cuda_sync", STK_TORCH_COVER },
  { "overhead", STK_TORCH_COVER },
  { "cuda_profiler_range", STK_TORCH_KERNEL },
};

/* In the category of the user's own annotations, and of Python functions. */
static const char *const own_labels[] = {
  "enumerate(DataLoader)#",
  "enumerate(DataPipe)#",
  "Optimizer.",
  "DistributedDataParallel.",
  "FullyShardedDataParallel.",
  "FSDP::",
  "nccl:",
  "gloo:",
  "mpi:",
  "xccl:",
  "hccl:",
  "ucc:",
  "nn.Module: ",
  "<built-in ",
  "aten::",
  "c10d::",
  "Torch-Compiled Region",
  "CompiledFunction",
};

StkTorchKind
stk_torch_classify (const StkTraceEvent *event)
{
  StkTorchKind kind = STK_TORCH_OTHER;

  for (guint i = 0; kind == STK_TORCH_OTHER && i < G_N_ELEMENTS (categories); i++)
    if (*event->category->str == *categories[i].category
        && g_str_equal (event->category->str, categories[i].category))
      kind = categories[i].kind;
  if (kind == STK_TORCH_COVER || kind == STK_TORCH_KERNEL)
    return kind;

  /* The older profiler of autograd has no categories. */
  if (g_str_equal (event->pid->str, "CUDA functions"))
    return STK_TORCH_KERNEL;
  if (g_str_has_prefix (event->name->str, "ProfilerStep"))
    return STK_TORCH_STEP;
  for (guint i = 0; kind == STK_TORCH_OTHER && i < G_N_ELEMENTS (own_labels); i++)
    if (*event->name->str == *own_labels[i] && g_str_has_prefix (event->name->str, own_labels[i]))
      kind = STK_TORCH_NATIVE;
  return kind;
}

/* Whether the string that starts at `name` is JSON, and has no "\n" that is part of a path. */
static gboolean
is_escaped (const char *name)
{
  gboolean has_control = FALSE;
  const char *p = name;

  for (; *p != '"'; p++)
    if ((guchar) *p < ' ')
      return FALSE;
    else if (*p == '\\')
      {
        p++;
        has_control |= *p != '\0' && strchr ("bfnrt", *p) != NULL;
        if (*p == '\0' || strchr ("\"\\/bfnrtu", *p) == NULL
            || (*p == 'u' && strspn (p + 1, "0123456789abcdefABCDEF") < 4))
          return FALSE;
      }
  if (has_control && memmem (name, p - name, ".py(", strlen (".py(")) != NULL)
    return FALSE;

  /* After the string comes the end of the object, or a key. */
  p += 1 + strspn (p + 1, " \t\r\n");
  if (*p != ',')
    return *p == '}' && p[1] != '(';
  p += 1 + strspn (p + 1, " \t\r\n");
  return *p == '"' && (p = strchr (p + 1, '"')) != NULL && p[1] == ':';
}

static gboolean
mend_name (char *name, gsize available)
{
  char *end = memmem (name, MIN (available, MAX_MENDED), NAME_END, strlen (NAME_END));

  if (end == NULL || memmem (name, end - name, "\"ph\":", strlen ("\"ph\":")) != NULL)
    return FALSE;
  for (char *p = name; p < end; p++)
    *p = *p == '\\' ? '/' : *p == '"' ? '\'' : (guchar) *p < ' ' ? ' ' : *p;
  return TRUE;
}

void
stk_torch_mend_names (gsize length, gpointer mender)
{
  StkTorchMender *self = mender;
  guint64 origin = stk_feed_tell (self->feed);
  gsize available, position = MAX (self->done, origin) - origin;
  char *text = stk_feed_peek (self->feed, length + 2 * MAX_MENDED, &available);
  gsize end = MIN (available, length + strlen (NAME_KEY));
  char *key;

  while (position < end
         && (key = memmem (text + position, end - position, NAME_KEY, strlen (NAME_KEY))) != NULL)
    {
      position = key + strlen (NAME_KEY) - text;
      if (!is_escaped (text + position))
        self->n_mended += mend_name (text + position, available - position);
    }
  self->done = origin + MAX (position, MIN (length, available));
}

static int
compare_intervals (gconstpointer a, gconstpointer b)
{
  const StkInterval *x = a, *y = b;

  return (x->start > y->start) - (x->start < y->start);
}

gint64
stk_intervals_measure (GArray *intervals)
{
  gint64 covered = 0, now = G_MININT64;

  g_array_sort (intervals, compare_intervals);
  for (guint i = 0; i < intervals->len; i++)
    {
      StkInterval interval = g_array_index (intervals, StkInterval, i);

      if (interval.end > now)
        covered += interval.end - MAX (now, interval.start);
      now = MAX (now, interval.end);
    }
  return covered;
}
