#include "base/json.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <math.h>

/* json-glib recurses. */
#define MAX_JSON_DEPTH 64

static JsonNode *
get_member (JsonObject *object, const char *name)
{
  return object != NULL ? json_object_get_member (object, name) : NULL;
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

JsonObject *
stk_json_as_object (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

JsonArray *
stk_json_as_array (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

JsonObject *
stk_json_get_object (JsonObject *object, const char *name)
{
  return stk_json_as_object (get_member (object, name));
}

JsonArray *
stk_json_get_array (JsonObject *object, const char *name)
{
  return stk_json_as_array (get_member (object, name));
}

const char *
stk_json_get_string (JsonObject *object, const char *name)
{
  JsonNode *node = get_member (object, name);

  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;
}

GStrv
stk_json_dup_strv (JsonObject *object, const char *name)
{
  JsonArray *array = stk_json_get_array (object, name);
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();

  if (array == NULL)
    return NULL;
  for (guint i = 0; i < json_array_get_length (array); i++)
    if (holds (json_array_get_element (array, i), G_TYPE_STRING))
      g_strv_builder_add (strings, json_array_get_string_element (array, i));
  return g_strv_builder_end (strings);
}

gint64
stk_json_get_int (JsonObject *object, const char *name, gint64 fallback)
{
  JsonNode *node = get_member (object, name);
  double value = stk_json_get_double (object, name, NAN);

  if (holds (node, G_TYPE_INT64))
    return json_node_get_int (node);
  return fabs (value) < 0x1p62 ? (gint64) value : fallback;
}

double
stk_json_get_double (JsonObject *object, const char *name, double fallback)
{
  JsonNode *node = get_member (object, name);

  if (!holds (node, G_TYPE_DOUBLE) && !holds (node, G_TYPE_INT64))
    return fallback;
  return isfinite (json_node_get_double (node)) ? json_node_get_double (node) : fallback;
}

gboolean
stk_json_get_boolean (JsonObject *object, const char *name, gboolean fallback)
{
  JsonNode *node = get_member (object, name);

  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : fallback;
}

static void
add_string_value (JsonBuilder *builder, const char *value)
{
  g_autofree char *valid = value != NULL ? g_utf8_make_valid (value, -1) : NULL;

  if (valid != NULL)
    json_builder_add_string_value (builder, valid);
  else
    json_builder_add_null_value (builder);
}

void
stk_json_add_string (JsonBuilder *builder, const char *name, const char *value)
{
  json_builder_set_member_name (builder, name);
  add_string_value (builder, value);
}

void
stk_json_add_strv (JsonBuilder *builder, const char *name, const char *const *values)
{
  if (values == NULL)
    {
      stk_json_add_string (builder, name, NULL);
      return;
    }
  stk_json_begin_array (builder, name);
  for (; *values != NULL; values++)
    add_string_value (builder, *values);
  json_builder_end_array (builder);
}

void
stk_json_add_count (JsonBuilder *builder, const char *name, gint64 value)
{
  json_builder_set_member_name (builder, name);
  if (value >= 0)
    json_builder_add_int_value (builder, value);
  else
    json_builder_add_null_value (builder);
}

void
stk_json_add_amount (JsonBuilder *builder, const char *name, double value)
{
  json_builder_set_member_name (builder, name);
  if (value < 0 || !isfinite (value))
    json_builder_add_null_value (builder);
  else if (value == floor (value) && value < 0x1p62)
    json_builder_add_int_value (builder, (gint64) value);
  else
    json_builder_add_double_value (builder, value);
}

void
stk_json_add_boolean (JsonBuilder *builder, const char *name, gboolean value)
{
  json_builder_set_member_name (builder, name);
  json_builder_add_boolean_value (builder, value);
}

void
stk_json_begin_object (JsonBuilder *builder, const char *name)
{
  json_builder_set_member_name (builder, name);
  json_builder_begin_object (builder);
}

void
stk_json_begin_array (JsonBuilder *builder, const char *name)
{
  json_builder_set_member_name (builder, name);
  json_builder_begin_array (builder);
}

static gboolean
nests_too_deeply (const char *text, gsize size)
{
  gboolean in_string = FALSE;
  gssize depth = 0;

  for (gsize i = 0; i < size && depth <= MAX_JSON_DEPTH; i++)
    if (text[i] == '\\')
      i++;
    else if (text[i] == '"')
      in_string = !in_string;
    else if (!in_string)
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
  return depth > MAX_JSON_DEPTH;
}

JsonNode *
stk_json_parse_object (GBytes *bytes, const char *name, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();
  g_autoptr (GError) cause = NULL;
  gsize size;
  const char *text = g_bytes_get_data (bytes, &size);

  if (size >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0)
    {
      text += 3;
      size -= 3;
    }
  if (size > 0 && !nests_too_deeply (text, size)
      && json_parser_load_from_data (parser, text, size, &cause)
      && stk_json_as_object (json_parser_get_root (parser)) != NULL)
    return json_node_ref (json_parser_get_root (parser));

  if (cause != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("“%s” is not valid JSON: %s"), name,
                 cause->message + (g_str_has_prefix (cause->message, "<data>:") ? 7 : 0));
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("“%s” does not hold a JSON object of the expected form."), name);
  return NULL;
}
