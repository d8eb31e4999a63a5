#include "config.h"

#include "formats/readers/speedscope-document.h"

#include "formats/input/frames.h"
#include "formats/input/index-paths.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* pyinstrument's file does not state its interval. This is the default. */
#define PYINSTRUMENT_INTERVAL 0.001

typedef struct
{
  StkReader *reader;
  StkPull *pull;
  StkSpeedscope *document;
  StkIndexPaths *paths;
} Parser;

static StkLabel
parse_frame (Parser *parser)
{
  g_autofree char *name = NULL;
  g_autofree char *file = NULL;
  guint32 line = 0;
  const char *key;

  while ((key = stk_pull_key (parser->pull)) != NULL)
    {
      if (g_str_equal (key, "name"))
        stk_pull_copy (parser->pull, &name);
      else if (g_str_equal (key, "file"))
        stk_pull_copy (parser->pull, &file);
      else if (g_str_equal (key, "line"))
        line = stk_frames_line (stk_pull_integer (parser->pull, 0));
      else
        stk_pull_skip (parser->pull);
    }

  /* py-spy gives its marks an empty file. A file made from collapsed stacks has only labels. */
  if (name != NULL
      && (file == NULL
          || (*file == '\0'
              && (g_str_has_prefix (name, "process ") || g_str_has_prefix (name, "thread (")))))
    return stk_labels_find (parser->document->labels, name, strlen (name));
  return (StkLabel){ STK_LABEL_FRAME, stk_frames_add (parser->reader->profile, name, file, line) };
}

static void
parse_shared (Parser *parser)
{
  const char *key;

  while ((key = stk_pull_key (parser->pull)) != NULL)
    {
      if (!g_str_equal (key, "frames"))
        stk_pull_skip (parser->pull);
      else if (stk_pull_array (parser->pull))
        while (stk_pull_more (parser->pull))
          {
            StkLabel label = parse_frame (parser);

            if (parser->reader->error == NULL
                && stk_reader_reserve (parser->reader, STK_COST_NUMBER))
              g_array_append_val (parser->document->frames, label);
          }
    }
}

static void
parse_samples (Parser *parser, GArray *samples)
{
  if (!stk_pull_array (parser->pull))
    return;

  while (stk_pull_more (parser->pull) && stk_reader_reserve (parser->reader, STK_COST_NUMBER))
    {
      guint32 node = stk_index_paths_read (parser->paths, parser->pull);

      if (parser->reader->error == NULL)
        g_array_append_val (samples, node);
    }
}

static void
parse_event (Parser *parser, GArray *events)
{
  double at = NAN;
  gint64 frame = -1;
  char type = '\0';
  const char *key;

  while ((key = stk_pull_key (parser->pull)) != NULL)
    {
      if (g_str_equal (key, "at"))
        at = stk_pull_double (parser->pull, NAN);
      else if (g_str_equal (key, "frame"))
        frame = stk_pull_integer (parser->pull, -1);
      else if (g_str_equal (key, "type"))
        {
          const char *text = stk_pull_string (parser->pull);

          type = text != NULL ? *text : '\0';
        }
      else
        stk_pull_skip (parser->pull);
    }

  if (parser->reader->error != NULL || !stk_reader_reserve (parser->reader, 2 * STK_COST_NUMBER))
    return;
  if (isfinite (at) && frame >= 0 && frame < STK_NONE && (type == 'O' || type == 'C'))
    g_array_append_vals (events, &(StkSpeedscopeEvent){ at, frame, type == 'O' }, 1);
  else
    stk_reader_skip (parser->reader, _ ("An event lacks its type, time or frame."));
}

static void
parse_lane (Parser *parser)
{
  StkSpeedscopeThread lane = {
    .samples = g_array_new (FALSE, FALSE, sizeof (guint32)),
    .weights = g_array_new (FALSE, FALSE, sizeof (double)),
    .events = g_array_new (FALSE, FALSE, sizeof (StkSpeedscopeEvent)),
  };
  const char *key;

  while ((key = stk_pull_key (parser->pull)) != NULL)
    {
      if (g_str_equal (key, "name"))
        stk_pull_copy (parser->pull, &lane.name);
      else if (g_str_equal (key, "unit"))
        stk_pull_copy (parser->pull, &lane.unit);
      else if (g_str_equal (key, "stakeoutUnordered"))
        lane.unordered = stk_pull_boolean (parser->pull);
      else if (g_str_equal (key, "samples"))
        parse_samples (parser, lane.samples);
      else if (g_str_equal (key, "weights"))
        stk_pull_doubles (parser->pull, lane.weights);
      else if (!g_str_equal (key, "events"))
        stk_pull_skip (parser->pull);
      else if (stk_pull_array (parser->pull))
        while (stk_pull_more (parser->pull))
          parse_event (parser, lane.events);
    }
  g_array_append_val (parser->document->lanes, lane);
}

static void
clear_lane (gpointer data)
{
  StkSpeedscopeThread *lane = data;

  g_free (lane->name);
  g_free (lane->unit);
  g_array_unref (lane->samples);
  g_array_unref (lane->weights);
  g_array_unref (lane->events);
}

StkSpeedscope *
stk_speedscope_parse (StkReader *reader)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  StkSpeedscope *self = g_new0 (StkSpeedscope, 1);
  g_autoptr (StkIndexPaths) paths = stk_index_paths_new (reader, &self->stacks);
  Parser parser = { reader, pull, self, paths };
  gboolean has_profiles = FALSE;
  const char *key;

  self->labels = stk_labels_new (reader, stk_labels_parse_common);
  self->frames = g_array_new (FALSE, FALSE, sizeof (StkLabel));
  self->lanes = g_array_new (FALSE, FALSE, sizeof (StkSpeedscopeThread));
  g_array_set_clear_func (self->lanes, clear_lane);
  stk_trie_init (&self->stacks);

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "shared"))
        parse_shared (&parser);
      else if (g_str_equal (key, "exporter"))
        {
          if (g_strcmp0 (stk_pull_string (pull), "pyinstrument") == 0)
            self->interval = PYINSTRUMENT_INTERVAL;
        }
      else if (g_str_equal (key, "stakeoutInterval"))
        self->interval = stk_pull_double (pull, 0);
      else if (!g_str_equal (key, "profiles"))
        stk_pull_skip (pull);
      else if (stk_pull_array (pull))
        for (has_profiles = TRUE;
             stk_pull_more (pull) && stk_reader_reserve (reader, STK_COST_THREAD);)
          parse_lane (&parser);
    }
  stk_pull_finish (pull);

  if (!has_profiles)
    stk_reader_stop_missing (reader, "profiles");
  return self;
}

void
stk_speedscope_free (StkSpeedscope *self)
{
  stk_labels_free (self->labels);
  g_array_unref (self->frames);
  g_array_unref (self->lanes);
  stk_trie_clear (&self->stacks);
  g_free (self);
}
