#include "config.h"

#include "store/s3.h"

#include "base/text.h"
#include "formats/limits.h"
#include "store/aws.h"
#include "store/error.h"
#include "store/layout.h"
#include "store/scratch.h"

#include <glib/gi18n.h>
#include <json-glib/json-glib.h>
#include <string.h>

#define SCHEME "s3://"
#define LOCATION_KEY "stk-location"

/* A whole bucket that was named by mistake is refused. */
#define MAX_OBJECTS 20000
#define MAX_TOTAL_SIZE G_GUINT64_CONSTANT (20000000000)

/* Names on one command line. */
#define MAX_FILTERS 2000

/* A job's output also holds checkpoints and data, and only a name tells them apart unfetched. */
#define WANTED_NAME                                                                                \
  "(?:\\.(?:json|txt|md|log|out|err|[oe]\\d+|stdout|stderr|svg|c?prof|profile|pstats?|folded"      \
  "|collapsed|austin|speedscope|trace|dump|perf|callgrind)|^perf\\.data"                           \
  "|^[^.]*(?:std(?:out|err)|log|dump|stack|prof)[^.]*(?:\\.jsonl)?)(?:[.-][\\d-]+)?(?:\\.gz)?$"    \
  "|^(?:callgrind\\.|pid-\\d+\\.)|^(?!.*(?:weights|model|checkpoint|ckpt)).*\\.(?:h5|hdf5)$"

typedef struct
{
  char *key;
  guint64 size;
} Object;

typedef struct
{
  StkOpenContext *context;
  char *name; /* the location, for messages */
  char *bucket;
  char *prefix;
  GArray *objects; /* Object, for all whose key starts with the prefix */
  guint64 size;    /* of those to be copied */
} Fetch;

static void
clear_object (gpointer data)
{
  g_free (((Object *) data)->key);
}

static void
clear_fetch (Fetch *self)
{
  g_free (self->name);
  g_free (self->bucket);
  g_free (self->prefix);
  g_clear_pointer (&self->objects, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fetch, clear_fetch)

gboolean
stk_file_is_s3 (GFile *file)
{
  return file != NULL && g_file_has_uri_scheme (file, "s3");
}

static gboolean
parse_location (Fetch *self, GFile *location, GError **error)
{
  g_autofree char *uri = g_file_get_uri (location);
  g_autofree char *unescaped = g_uri_unescape_string (uri, NULL);
  const char *text = unescaped != NULL ? unescaped : uri;
  g_auto (GStrv)
      parts = g_strsplit (g_str_has_prefix (text, SCHEME) ? text + strlen (SCHEME) : "", "/", 2);

  self->name = stk_text_printable (text);
  if (parts[0] == NULL || !g_ascii_isalnum (*parts[0]))
    {
      g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
                   _ ("“%s” names no bucket. Write s3://BUCKET/PREFIX."), self->name);
      return FALSE;
    }
  self->bucket = g_strdup (parts[0]);
  self->prefix = g_strdup (parts[1] != NULL ? parts[1] : "");
  return TRUE;
}

static gboolean
refuse_too_much (const Fetch *self, GError **error)
{
  g_autofree char *size = g_format_size (MAX_TOTAL_SIZE);

  g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
               _ ("“%s” holds too much to fetch: the limits are %d objects and %s. Name a longer "
                  "prefix that holds only the profiles and logs."),
               self->name, MAX_OBJECTS, size);
  return FALSE;
}

static void
add_object_cb (JsonArray *list, guint index, JsonNode *entry, gpointer data)
{
  JsonObject *members = JSON_NODE_HOLDS_OBJECT (entry) ? json_node_get_object (entry) : NULL;
  const char *key = members != NULL
                        ? json_object_get_string_member_with_default (members, "Key", NULL)
                        : NULL;

  if (key != NULL && !g_str_has_suffix (key, "/"))
    g_array_append_vals (
        data,
        &(Object){ g_strdup (key), json_object_get_int_member_with_default (members, "Size", 0) },
        1);
}

static gboolean
list_objects (Fetch *self, GError **error)
{
  g_autofree char *bucket = g_strconcat ("--bucket=", self->bucket, NULL);
  g_autofree char *prefix = g_strconcat ("--prefix=", self->prefix, NULL);
  g_autofree char *most = g_strdup_printf ("--max-items=%d", MAX_OBJECTS + 1);
  const char *arguments[] = { "s3api",
                              "list-objects-v2",
                              bucket,
                              prefix,
                              most,
                              "--output=json",
                              "--query=Contents[].{Key: Key, Size: Size}",
                              NULL };
  g_autofree char *output = stk_aws_run (self->name, arguments, NULL, NULL,
                                         self->context->cancellable, error);
  const char *start = output != NULL && *output != '[' ? strstr (output, "\n[") : output;
  g_autoptr (JsonNode) list = start != NULL ? json_from_string (start, NULL) : NULL;

  self->objects = g_array_new (FALSE, FALSE, sizeof (Object));
  g_array_set_clear_func (self->objects, clear_object);
  if (list == NULL || !JSON_NODE_HOLDS_ARRAY (list))
    return output != NULL;
  json_array_foreach_element (json_node_get_array (list), add_object_cb, self->objects);
  return json_array_get_length (json_node_get_array (list)) <= MAX_OBJECTS
         || refuse_too_much (self, error);
}

static void
progress_cb (double n_bytes, gpointer data)
{
  Fetch *self = data;

  if (self->context->progress != NULL && self->size > 0)
    self->context->progress (MIN (n_bytes / self->size, 1), self->context->progress_data);
}

/* Takes `options` over. */
static gboolean
copy (Fetch *self, const char *key, GFile *to, GPtrArray *options, GError **error)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *output = NULL;

  g_ptr_array_add (arguments, g_strdup ("s3"));
  g_ptr_array_add (arguments, g_strdup ("cp"));
  g_ptr_array_add (arguments, g_strconcat (SCHEME, self->bucket, "/", key, NULL));
  g_ptr_array_add (arguments, g_file_get_path (to));
  g_ptr_array_extend_and_steal (arguments, options);
  g_ptr_array_add (arguments, NULL);
  if (self->size > MAX_TOTAL_SIZE)
    return refuse_too_much (self, error);

  progress_cb (0, self);
  output = stk_aws_run (self->name, (const char *const *) arguments->pdata, progress_cb, self,
                        self->context->cancellable, error);
  return output != NULL;
}

static gboolean
is_wanted (const Object *object, const char *path, const GRegex *wanted_name)
{
  g_autofree char *name = g_path_get_basename (path);

  return object->size <= STK_MAX_SIZE && !g_regex_match_simple ("(^|/)(\\.\\.?)?/", path, 0, 0)
         && (g_str_equal (name, STK_UNFINISHED_FILE) || g_regex_match (wanted_name, name, 0, NULL));
}

/* aws takes patterns, in which brackets are the only way to escape. */
static char *
make_filter (const char *option, const char *path)
{
  GString *filter = g_string_new (option);

  for (; *path != '\0'; path++)
    g_string_append_printf (filter, strchr ("*?[", *path) != NULL ? "[%c]" : "%c", *path);
  return g_string_free (filter, FALSE);
}

/* "run-1" means the folder run-1/ if there is one, and else every key that starts so. */
static char *
dup_scope (const Fetch *self)
{
  g_autofree char *folder = g_strconcat (self->prefix, "/", NULL);

  for (guint i = 0; i < self->objects->len; i++)
    if (g_str_has_prefix (g_array_index (self->objects, Object, i).key, folder))
      return g_steal_pointer (&folder);
  return g_strdup (self->prefix);
}

static gboolean
copy_wanted (Fetch *self, GFile *to, GError **error)
{
  g_autoptr (GRegex) wanted_name = g_regex_new (WANTED_NAME, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GPtrArray) includes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) excludes = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *scope = dup_scope (self);
  const char *slash = strrchr (scope, '/');
  g_autofree char *folder = g_strndup (scope, slash != NULL ? slash + 1 - scope : 0);
  GPtrArray **filters;

  for (guint i = 0; i < self->objects->len; i++)
    {
      const Object *object = &g_array_index (self->objects, Object, i);
      const char *path = object->key + strlen (folder);

      if (!g_str_has_prefix (object->key, scope))
        continue;
      if (is_wanted (object, path, wanted_name))
        {
          g_ptr_array_add (includes, make_filter ("--include=", path));
          self->size += object->size;
        }
      else
        g_ptr_array_add (excludes, make_filter ("--exclude=", path));
    }
  if (includes->len == 0)
    {
      g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_EMPTY,
                   _ ("Nothing under “%s” is named like a profile or a log. Check the prefix, or "
                      "give the whole key of one object."),
                   self->name);
      return FALSE;
    }
  if (excludes->len > 0)
    stk_problems_warn (
        &self->context->problems,
        ngettext (
            "%u object under “%s” is too large or not named like a profile or a log, and was not fetched.",
            "%u objects under “%s” are too large or not named like a profile or a log, and were not fetched.",
            excludes->len),
        excludes->len, self->name);

  /* The names of a large report do not fit on a command line, but those of what is left out do. */
  filters = includes->len > MAX_FILTERS && g_str_equal (scope, folder) ? &excludes : &includes;
  if ((*filters)->len > MAX_FILTERS)
    return refuse_too_much (self, error);
  if (filters == &includes)
    g_ptr_array_insert (includes, 0, g_strdup ("--exclude=*"));
  g_ptr_array_insert (*filters, 0, g_strdup ("--recursive"));
  return copy (self, folder, to, g_steal_pointer (filters), error);
}

static const Object *
find_named_object (const Fetch *self)
{
  const Object *first = self->objects->len > 0 ? &g_array_index (self->objects, Object, 0) : NULL;

  return first != NULL && g_str_equal (first->key, self->prefix) ? first : NULL;
}

GFile *
stk_s3_fetch (StkOpenContext *context, GFile *location, GError **error)
{
  g_auto (Fetch) self = { context };
  g_autoptr (GFile) scratch = NULL;
  g_autoptr (GFile) local = NULL;
  g_autofree char *name = NULL;
  const Object *named;

  g_return_val_if_fail (context != NULL, NULL);
  g_return_val_if_fail (stk_file_is_s3 (location), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!parse_location (&self, location, error) || !list_objects (&self, error)
      || (scratch = stk_scratch_folder_new (error)) == NULL)
    return NULL;

  name = g_path_get_basename (self.prefix);
  local = g_file_get_child (scratch, strchr ("./", *name) == NULL ? name : self.bucket);
  named = find_named_object (&self);
  self.size = named != NULL ? named->size : 0;
  if (named != NULL ? !copy (&self, named->key, local, g_ptr_array_new (), error)
                    : !copy_wanted (&self, local, error))
    return NULL;

  if (g_str_has_suffix (self.name, "/"))
    self.name[strlen (self.name) - 1] = '\0';
  g_object_set_data_full (G_OBJECT (local), LOCATION_KEY, g_steal_pointer (&self.name), g_free);
  g_object_set_data_full (G_OBJECT (local), "stk-scratch", g_steal_pointer (&scratch),
                          g_object_unref);
  return g_steal_pointer (&local);
}

gboolean
stk_s3_is_copy (GFile *file)
{
  return file != NULL && g_object_get_data (G_OBJECT (file), LOCATION_KEY) != NULL;
}

void
stk_s3_restore_location (GFile *copy, char **message)
{
  GString *text;

  g_return_if_fail (message != NULL);

  if (!stk_s3_is_copy (copy))
    return;
  text = g_string_new (*message);
  g_string_replace (text, g_file_peek_path (copy),
                    g_object_get_data (G_OBJECT (copy), LOCATION_KEY), 0);
  g_free (*message);
  *message = g_string_free (text, FALSE);
}
