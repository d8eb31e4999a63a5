#include "probe/task-groups.h"

#include "probe/util.h"

#define MAX_GROUPS 2048
#define MAX_NAMES 4

/* As in the record. */
enum
{
  KIND,
  STACK,
  FLAGS,
  N_TASKS,
  FIRST_NAME,
};

static struct
{
  uint64_t numbers[FIRST_NAME + MAX_NAMES];
  size_t count;
} groups[MAX_GROUPS];
static size_t n_groups;
static bool is_cut;

void
task_groups_add (StkTaskKind kind, const Stack *stack, StkTaskFlags flags, const char *name)
{
  Id id = stack_define (stack);
  size_t i = 0;

  while (i < n_groups
         && (groups[i].numbers[STACK] != id || groups[i].numbers[KIND] != kind
             || groups[i].numbers[FLAGS] != flags))
    i++;
  is_cut |= id != 0 && i == MAX_GROUPS;
  if (id == 0 || i == MAX_GROUPS)
    return;
  if (i == n_groups)
    {
      groups[i].numbers[KIND] = kind;
      groups[i].numbers[STACK] = id;
      groups[i].numbers[FLAGS] = flags;
      groups[i].numbers[N_TASKS] = 0;
      groups[n_groups++].count = FIRST_NAME;
    }
  groups[i].numbers[N_TASKS]++;
  if (groups[i].count < COUNT (groups[i].numbers) && name[0] != '\0')
    groups[i].numbers[groups[i].count++] = writer_text (name);
}

bool
task_groups_have_time (int64_t deadline)
{
  bool in_time = now_ns () < deadline;

  is_cut |= !in_time;
  return in_time;
}

void
task_groups_write (void)
{
  for (size_t i = 0; i < n_groups; i++)
    writer_record (STK_TRACE_TASKS, groups[i].numbers, groups[i].count);
  if (is_cut)
    writer_record (STK_TRACE_TASKS_CUT, NULL, 0);
  n_groups = 0;
  is_cut = false;
}
