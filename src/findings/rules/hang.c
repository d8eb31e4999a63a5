/* Peers that wait all through the recording for one of their number. */
#include "config.h"

#include "findings/rules/rule.h"

#include <glib/gi18n.h>

/* The part of a recording that a standstill at its end must fill. */
#define LONG_STANDSTILL 0.85
#define STANDSTILL_AFTER_EXIT 0.2

/* The processes that stand still at one place. */
typedef struct
{
  guint32 frame;
  guint32 node; /* the stack of the first */
  StkPeerWait kind;
  GPtrArray *members;
} Place;

typedef struct
{
  StkSurvey *survey;
  const StkPeers *peers;
  GPtrArray *places; /* Place */
  const Place *waiting;
  GPtrArray *moving; /* processes that are at no one place */
  GPtrArray *exited;
  GPtrArray *absent; /* all that run and are not waiting */
} Scene;

static void
free_place (gpointer data)
{
  g_ptr_array_unref (((Place *) data)->members);
  g_free (data);
}

static void
clear_scene (Scene *scene)
{
  g_ptr_array_unref (scene->places);
  g_ptr_array_unref (scene->moving);
  g_ptr_array_unref (scene->exited);
  g_ptr_array_unref (scene->absent);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, clear_scene)

/* The stack in which the thread has stood still for the last `part` of its samples, or STK_NONE. */
static guint32
find_standstill (const StkSurvey *survey, const StkSurveyThread *thread, double part)
{
  const GArray *spans = stk_profile_thread (survey->profile, thread->id)->spans;
  gboolean polls = !stk_reading_meets_peers (survey->readings[thread->usual])
                   && thread->waiting == 0;
  guint32 last = STK_NONE;
  double still = 0;

  if (thread->steady >= (polls ? 0.995 : 0.9999) * thread->total)
    return thread->usual;
  for (guint i = spans->len; i-- > 0;)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (span->node == STK_ROOT)
        continue;
      if (last == STK_NONE)
        last = span->node;
      if (stk_survey_spot (survey, span->node) != stk_survey_spot (survey, last))
        break;
      still += span->weight;
    }
  return still >= part * thread->total ? last : STK_NONE;
}

/* A barrier of the standard library sleeps until it is passed, however short the steps between. */
static gboolean
was_woken (const StkSurvey *survey, const StkSurveyThread *thread, guint32 node)
{
  StkReading reading = survey->readings[node];

  return reading.context == STK_MEANING_COLLECTIVE && reading.wait == STK_MEANING_QUEUE
         && thread->steady == thread->total && thread->facts != NULL
         && thread->facts->voluntary_switches > 1 && !survey->evidence->recording->blocking
         && !survey->evidence->recording->native;
}

static void
add_to_place (Scene *scene, StkSurveyProcess *process, guint32 node, GHashTable *by_frame)
{
  guint32 frame = stk_survey_frame (scene->survey, stk_survey_spot (scene->survey, node));
  StkPeerWait kind = stk_rate_peer_wait (stk_survey_read (scene->survey, process->lead, node));
  Place *place = g_hash_table_lookup (by_frame, GUINT_TO_POINTER (frame));

  if (place == NULL)
    {
      place = g_new (Place, 1);
      *place = (Place){ frame, node, kind, g_ptr_array_new () };
      g_ptr_array_add (scene->places, place);
      g_hash_table_insert (by_frame, GUINT_TO_POINTER (frame), place);
    }
  g_ptr_array_add (place->members, process);
}

static void
sort_processes (Scene *scene)
{
  g_autoptr (GHashTable) by_frame = g_hash_table_new (NULL, NULL);
  const GPtrArray *members = scene->peers->members;

  for (guint i = 0; i < members->len; i++)
    if (((StkSurveyProcess *) members->pdata[i])->subject->facts->exited)
      g_ptr_array_add (scene->exited, members->pdata[i]);

  for (guint i = 0; i < members->len; i++)
    {
      StkSurveyProcess *process = g_ptr_array_index (members, i);
      guint32 node;

      if (!process->usable || !process->sees_waits || process->subject->facts->exited)
        continue;
      node = find_standstill (scene->survey, process->lead,
                              scene->exited->len > 0 ? STANDSTILL_AFTER_EXIT : LONG_STANDSTILL);
      if (node == STK_NONE || was_woken (scene->survey, process->lead, node))
        g_ptr_array_add (scene->moving, process);
      else
        add_to_place (scene, process, node, by_frame);
    }
}

/* Collectives first. Of two equal ones, the backward pass is the loop that the other has left. */
static double
score_place (const Scene *scene, const Place *place)
{
  gboolean in_loop = scene->survey->readings[place->node].context == STK_MEANING_SYNC;

  /* A line that spins may be an MPI call just as a blocked one may be a socket. */
  StkPeerWait kind = place->kind == STK_PEER_WAIT_POSSIBLE ? STK_PEER_WAIT_BLOCKED : place->kind;

  if (kind == STK_PEER_WAIT_NO)
    return 0;
  return (place->kind == STK_PEER_WAIT_COLLECTIVE ? 1e9 : 0) + 100.0 * place->members->len
         + 2 * kind + in_loop;
}

static const Place *
choose_waiting (const Scene *scene)
{
  const Place *best = NULL;
  double best_score = 0;

  for (guint i = 0; i < scene->places->len; i++)
    {
      const Place *place = g_ptr_array_index (scene->places, i);
      double score = score_place (scene, place);

      if (score > best_score)
        best = place;
      else if (score == best_score && place->kind != STK_PEER_WAIT_COLLECTIVE)
        best = NULL;
      best_score = MAX (best_score, score);
    }
  return best;
}

/* A hub waits for the stuck one too, on a line of its own. */
static gboolean
is_hub (const Scene *scene, const Place *place, gboolean another_is_absent)
{
  StkSurveyProcess *process = g_ptr_array_index (place->members, 0);

  if (scene->waiting->kind == STK_PEER_WAIT_COLLECTIVE || place->members->len > 1
      || process != g_ptr_array_index (scene->peers->members, 0))
    return FALSE;
  if (another_is_absent)
    return place->kind >= MIN (scene->waiting->kind, STK_PEER_WAIT_SOCKET);
  return place->kind >= STK_PEER_WAIT_SOCKET
         && stk_survey_read (scene->survey, process->lead, place->node).wait
                == scene->survey->readings[scene->waiting->node].wait;
}

static void
find_absent (Scene *scene)
{
  gboolean several = scene->places->len + scene->moving->len + scene->exited->len > 2;

  g_ptr_array_extend (scene->absent, scene->moving, NULL, NULL);
  for (guint i = 0; i < scene->places->len; i++)
    {
      const Place *place = g_ptr_array_index (scene->places, i);

      /* With someone else to wait for, a collective on another line waits as well. */
      gboolean also_waits = place->kind == STK_PEER_WAIT_COLLECTIVE && several
                            && scene->moving->len + scene->exited->len > 0;

      if (place != scene->waiting && !also_waits && !is_hub (scene, place, several))
        g_ptr_array_extend (scene->absent, place->members, NULL, NULL);
    }
}

static gboolean
has_visited (const Scene *scene, const StkSurveyThread *thread, guint32 frame)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      guint32 spot = stk_survey_spot (scene->survey, stk_survey_stack (thread, i).node);

      if (stk_survey_frame (scene->survey, spot) == frame)
        return TRUE;
    }
  return FALSE;
}

/* A server's first rank waits for requests, and a slow rank does arrive. */
static gboolean
has_excuse (const Scene *scene, const StkSurveyProcess *process)
{
  const StkSurveyThread *lead = process->lead;

  if (stk_survey_read (scene->survey, lead, lead->usual).wait == STK_MEANING_IDLE)
    return TRUE;
  return !scene->survey->of_dumps
         && find_standstill (scene->survey, lead, LONG_STANDSTILL) == STK_NONE
         && scene->exited->len == 0 && has_visited (scene, lead, scene->waiting->frame);
}

static gboolean
is_hang (const Scene *scene)
{
  const Place *waiting = scene->waiting;
  const StkSurveyThread *first = ((StkSurveyProcess *) waiting->members->pdata[0])->lead;
  gboolean ranks = scene->peers->role == STK_ROLE_RANK;
  guint n_others = scene->absent->len + scene->exited->len;

  for (guint i = 0; i < scene->absent->len; i++)
    if (has_excuse (scene, g_ptr_array_index (scene->absent, i)))
      return FALSE;
  if (scene->moving->len > waiting->members->len)
    return FALSE;

  /* One long backward pass is work; all in a collective at one moment is normal. */
  if (waiting->kind == STK_PEER_WAIT_COLLECTIVE)
    return n_others > 0
           || ((!scene->survey->of_dumps || first->cores >= 0)
               && (scene->survey->readings[waiting->node].context == STK_MEANING_COLLECTIVE
                   || (first->cores >= 0 && first->cores < 0.05)));

  /* Workers that wait for tasks look the same, so anything else needs more. */
  if (n_others == 0 || n_others > waiting->members->len)
    return FALSE;
  if (waiting->kind <= STK_PEER_WAIT_POSSIBLE && scene->survey->of_dumps)
    return FALSE;
  if (ranks)
    return TRUE;
  return scene->absent->len > 0 && scene->moving->len == 0
         && (waiting->kind > STK_PEER_WAIT_POSSIBLE
             || (first->cores < 0 && waiting->members->len > 1));
}

/* Dumps show moments. They prove a hang only with a recording's CPU times between them. */
static gboolean
is_proven (const Scene *scene)
{
  const GPtrArray *members = scene->peers->members;

  for (guint i = 0; scene->survey->of_dumps && i < members->len; i++)
    {
      const StkSurveyProcess *process = g_ptr_array_index (members, i);

      if (process->lead != NULL && !process->subject->facts->exited
          && (process->lead->steady < 2 || process->lead->cores < 0 || process->lead->cores > 0.01))
        return FALSE;
    }
  return TRUE;
}

static void
say_waiting (const Scene *scene, StkFinding *finding)
{
  StkSurvey *survey = scene->survey;
  const Place *waiting = scene->waiting;
  guint32 frame = stk_survey_frame (survey, stk_survey_headline (survey, waiting->node));
  g_autofree char *who = stk_name_processes (survey, waiting->members, STK_NAME_OPENING);
  g_autofree char *where = stk_name_frame_id (survey, frame);

  /* Translators: processes, then a function with its file and line. */
  stk_finding_say (finding, ngettext ("%s waits in %s.", "%s wait in %s.", waiting->members->len),
                   who, where);
  stk_finding_measure (finding, "waiting", _ ("Processes that wait"), STK_FIGURE_COUNT,
                       waiting->members->len);
  stk_finding_note (finding, "waiting_in", _ ("They wait in"), where);
}

static void
say_absent (const Scene *scene, StkFinding *finding)
{
  StkSurvey *survey = scene->survey;
  g_autoptr (StkTally) sites = stk_tally_new ();
  g_autofree char *who = stk_name_processes (survey, scene->absent, STK_NAME_OPENING);
  g_autofree char *where = NULL;
  guint n = scene->absent->len;
  gboolean left = TRUE;
  guint32 frame;

  for (guint i = 0; i < n; i++)
    {
      const StkSurveyThread *lead = ((StkSurveyProcess *) scene->absent->pdata[i])->lead;
      StkReading usual = survey->readings[lead->usual];

      left &= stk_reading_meets_peers (usual)
              || (usual.site == STK_NONE && usual.wait == STK_MEANING_JOIN);
      for (guint j = 0; j < lead->stacks->len; j++)
        {
          StkStack stack = stk_survey_stack (lead, j);

          stk_tally_add (sites, stk_survey_frame (survey, stk_survey_site (survey, stack.node)),
                         stack.weight);
        }
    }
  frame = stk_top_function (survey, sites).key;
  where = stk_name_frame_id (survey, frame);
  stk_finding_locate (finding, survey, frame);

  if (left)
    {
      /* Translators: processes, then a function with its file and line. */
      stk_finding_say (finding,
                       ngettext ("%s has left the others and waits for something else, in %s.",
                                 "%s have left the others and wait for something else, in %s.", n),
                       who, where);
      stk_finding_advise (
          finding,
          _ ("Every rank must make the same collective calls in the same order. Look for a rank that gets fewer batches, or takes another branch."));
      return;
    }
  /* Translators: processes, then a function with its file and line. */
  stk_finding_say (
      finding,
      ngettext ("%s has not arrived: it is in %s.", "%s have not arrived: they are in %s.", n), who,
      where);
  stk_finding_advise (
      finding,
      _ ("Find out what that line waits for or loops on; a dump with locals shows its variables. If it is a long step such as saving a checkpoint, record again for longer."));
}

/* The ranks of the job that were not among the subjects, if those are a minority. */
static GArray *
find_missing_ranks (const StkPeers *peers)
{
  GArray *missing = g_array_new (FALSE, FALSE, sizeof (int));
  int world_size = ((StkSurveyProcess *) peers->members->pdata[0])->subject->facts->world_size;
  guint next = 0;

  if (peers->role != STK_ROLE_RANK || world_size > 2 * (int) peers->members->len)
    return missing;
  for (int rank = 0; rank < world_size; rank++)
    {
      gboolean found = FALSE;

      while (next < peers->members->len
             && ((StkSurveyProcess *) peers->members->pdata[next])->subject->facts->rank <= rank)
        found = ((StkSurveyProcess *) peers->members->pdata[next++])->subject->facts->rank == rank;
      if (!found)
        g_array_append_val (missing, rank);
    }
  return missing;
}

static void
say_gone (const Scene *scene, StkFinding *finding)
{
  g_autoptr (GArray) missing = find_missing_ranks (scene->peers);
  g_autofree char *who = NULL;

  if (scene->exited->len > 0)
    {
      who = stk_name_processes (scene->survey, scene->exited, STK_NAME_OPENING);
      stk_finding_blame (finding, scene->exited);
      stk_finding_say (finding, ngettext ("%s has exited.", "%s have exited.", scene->exited->len),
                       who);
    }
  else if (missing->len > 0)
    {
      who = stk_name_ranks (missing, STK_NAME_OPENING);
      g_array_append_vals (finding->ranks, missing->data, missing->len);
      stk_finding_say (finding,
                       ngettext ("%s is missing: it has exited, or was not recorded.",
                                 "%s are missing: they have exited, or were not recorded.",
                                 missing->len),
                       who);
    }
  else
    {
      stk_finding_blame (finding, scene->waiting->members);
      stk_finding_locate (finding, scene->survey, scene->waiting->frame);
      stk_finding_advise (
          finding,
          _ ("Record every rank of the job. If they all wait here, check the network and the devices, and that all pass the same group and shapes; NCCL_DEBUG=INFO and TORCH_DISTRIBUTED_DEBUG=DETAIL help."));
      return;
    }
  stk_finding_advise (
      finding,
      _ ("Read the log of the process that is gone. One that gets fewer batches than the others leaves the loop early and ends."));
}

static void
report (const Scene *scene, GPtrArray *findings)
{
  gboolean proven = is_proven (scene);
  StkFinding *finding = stk_finding_add (findings, STK_FINDING_HANG,
                                         proven ? STK_SEVERITY_PROBLEM : STK_SEVERITY_INFO);
  const StkFacts *facts = ((StkSurveyProcess *) scene->waiting->members->pdata[0])->subject->facts;

  stk_finding_say (finding, "%s",
                   proven ? _ ("The job makes no progress.")
                          : _ ("The job may hang, but a dump shows only one moment."));
  if (!proven)
    stk_finding_advise (finding, _ ("Record it for a few seconds to be sure."));

  if (scene->exited->len > 0 || scene->absent->len == 0)
    say_gone (scene, finding);
  else
    {
      stk_finding_blame (finding, scene->absent);
      say_absent (scene, finding);
    }
  say_waiting (scene, finding);
  stk_finding_show_leads (finding, scene->survey,
                          scene->absent->len > 0 ? scene->absent : scene->waiting->members);
  if (facts->seconds > 0)
    stk_finding_measure (finding, "seconds", _ ("Recorded for"), STK_FIGURE_SECONDS,
                         facts->seconds);
  stk_finding_check_host (finding, scene->survey);
}

void
stk_rule_hang (StkSurvey *survey, const StkPeers *peers, GPtrArray *findings)
{
  g_auto (Scene) scene = {
    .survey = survey,
    .peers = peers,
    .places = g_ptr_array_new_with_free_func (free_place),
    .moving = g_ptr_array_new (),
    .exited = g_ptr_array_new (),
    .absent = g_ptr_array_new (),
  };

  sort_processes (&scene);
  scene.waiting = choose_waiting (&scene);
  if (scene.waiting == NULL)
    return;
  find_absent (&scene);
  if (!is_hang (&scene))
    return;

  report (&scene, findings);
  for (guint i = 0; i < peers->members->len; i++)
    ((StkSurveyProcess *) peers->members->pdata[i])->explained = TRUE;
  for (guint i = 0; i < scene.absent->len; i++)
    {
      StkSurveyProcess *process = g_ptr_array_index (scene.absent, i);
      StkMeaning wait = stk_survey_read (survey, process->lead, process->lead->usual).wait;

      /* Other rules can tell more about these. */
      if (wait == STK_MEANING_LOADER || wait == STK_MEANING_LOCK || wait == STK_MEANING_JOIN)
        process->explained = FALSE;
    }
}
