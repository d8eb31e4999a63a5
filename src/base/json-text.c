/* Writes JSON text. JsonGenerator is not used, because json-glib 1.6 leaves U+001F unescaped, which
 * is invalid JSON. It also spells 0.1 with 17 digits and takes a line for every value. */
#include "base/json.h"

/* From this depth on, containers that hold only plain values are written on one line. */
#define FIRST_JOINED_DEPTH 2

static void append_node (GString *out, JsonNode *node, guint depth, gboolean tight);

void
stk_json_append_string (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (const char *p = text; *p != '\0'; p++)
    if (*p == '"' || *p == '\\')
      g_string_append_c (g_string_append_c (out, '\\'), *p);
    else if (g_ascii_iscntrl (*p))
      g_string_append_printf (out, "\\u%04x", *p);
    else
      g_string_append_c (out, *p);
  g_string_append_c (out, '"');
}

static void
append_value (GString *out, JsonNode *node)
{
  GType type = JSON_NODE_HOLDS_NULL (node) ? G_TYPE_NONE : json_node_get_value_type (node);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (type == G_TYPE_STRING)
    stk_json_append_string (out, json_node_get_string (node));
  else if (type == G_TYPE_INT64)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, json_node_get_int (node));
  else if (type == G_TYPE_DOUBLE)
    g_string_append (out,
                     g_ascii_formatd (digits, sizeof digits, "%.12g", json_node_get_double (node)));
  else if (type == G_TYPE_BOOLEAN)
    g_string_append (out, json_node_get_boolean (node) ? "true" : "false");
  else
    g_string_append (out, "null");
}

static gboolean
is_container (JsonNode *node)
{
  return JSON_NODE_HOLDS_OBJECT (node) || JSON_NODE_HOLDS_ARRAY (node);
}

static void
break_line (GString *out, guint depth)
{
  g_string_append_printf (out, "\n%*s", (int) depth, "");
}

/* `names` is NULL for an array. */
static void
append_members (GString *out, GList *names, GList *values, guint depth, gboolean tight)
{
  gboolean joined = depth >= FIRST_JOINED_DEPTH;

  for (GList *value = values; value != NULL; value = value->next)
    joined = joined && !is_container (value->data);
  for (GList *value = values; value != NULL; value = value->next)
    {
      if (value != values)
        g_string_append_c (out, ',');
      if (!joined)
        break_line (out, depth + 1);
      else if (value != values && !tight)
        g_string_append_c (out, ' ');
      if (names != NULL)
        {
          stk_json_append_string (out, names->data);
          g_string_append (out, tight ? ":" : ": ");
          names = names->next;
        }
      append_node (out, value->data, depth + 1, tight);
    }
  if (!joined && values != NULL)
    break_line (out, depth);
}

static void
append_node (GString *out, JsonNode *node, guint depth, gboolean tight)
{
  JsonObject *object = stk_json_as_object (node);
  g_autoptr (GList) names = NULL;
  g_autoptr (GList) values = NULL;

  if (!is_container (node))
    {
      append_value (out, node);
      return;
    }
  names = object != NULL ? json_object_get_members (object) : NULL;
  values = object != NULL ? json_object_get_values (object)
                          : json_array_get_elements (json_node_get_array (node));
  g_string_append_c (out, object != NULL ? '{' : '[');
  append_members (out, names, values, depth, tight);
  g_string_append_c (out, object != NULL ? '}' : ']');
}

static char *
write_document (JsonBuilder *builder, gboolean tight)
{
  g_autoptr (JsonNode) root = json_builder_get_root (builder);
  GString *out = g_string_new (NULL);

  append_node (out, root, 0, tight);
  return g_string_free (g_string_append_c (out, '\n'), FALSE);
}

char *
stk_json_to_text (JsonBuilder *builder)
{
  return write_document (builder, FALSE);
}

char *
stk_json_to_tight_text (JsonBuilder *builder)
{
  return write_document (builder, TRUE);
}
