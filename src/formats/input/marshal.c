#include "config.h"

#include "formats/input/marshal.h"

#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>

/* On a type byte: later values may refer to this one. */
#define FLAG_REFERENCED 0x80

/* The bytes of memory for a value with its places in the lists, and for each mention of it. */
#define VALUE_COST 64
#define ITEM_COST 24

typedef struct
{
  StkReader *reader;
  const guint8 *data;
  gsize length, position;
  GPtrArray *values;
  GPtrArray *references;
  guint code_header_size; /* 0 until the first code object */
} Parser;

static StkMarshalValue *read_value (Parser *parser, guint level);

static const guint8 *
take (Parser *parser, guint64 count)
{
  if (count > parser->length - parser->position)
    {
      parser->reader->byte = parser->length;
      stk_reader_stop_cut_off (parser->reader);
    }
  if (parser->reader->error != NULL)
    return NULL;
  parser->position += count;
  return parser->data + parser->position - count;
}

static guint64
take_unsigned (Parser *parser, guint size)
{
  const guint8 *bytes = take (parser, size);
  guint64 value = 0;

  while (bytes != NULL && size > 0)
    value = value << 8 | bytes[--size];
  return value;
}

static void
fail (Parser *parser)
{
  stk_reader_stop (parser->reader, STK_FORMAT_ERROR_DAMAGED,
                   _ ("This value does not belong in a pstats file."));
}

static double
read_double (Parser *parser)
{
  guint64 bits = take_unsigned (parser, 8);
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* A signed count of 15-bit digits, the lowest first. */
static double
read_long (Parser *parser)
{
  gint64 count = (gint32) take_unsigned (parser, 4);
  double value = 0, scale = count < 0 ? -1 : 1;

  for (count = ABS (count); count > 0 && parser->reader->error == NULL; count--)
    {
      value += take_unsigned (parser, 2) * scale;
      scale *= 1 << 15;
    }
  return value;
}

static void
read_text (Parser *parser, StkMarshalValue *value, guint length_size)
{
  guint64 length = take_unsigned (parser, length_size);
  const guint8 *bytes = take (parser, length);

  if (bytes != NULL && stk_reader_reserve (parser->reader, length))
    *value = (StkMarshalValue){ STK_MARSHAL_TEXT,
                                .text = g_strndup ((const char *) bytes, length) };
}

static gboolean
ends_dict (Parser *parser)
{
  return parser->position < parser->length && parser->data[parser->position] == '0'
         && take (parser, 1) != NULL;
}

static void
read_items (Parser *parser, StkMarshalValue *value, StkMarshalType type, guint64 count, guint level)
{
  GPtrArray *items = g_ptr_array_new ();
  StkMarshalValue *item;

  while (items->len < count && !(type == STK_MARSHAL_DICT && ends_dict (parser))
         && (item = read_value (parser, level + 1)) != NULL)
    g_ptr_array_add (items, item);

  value->type = type;
  value->n_items = items->len;
  value->items = (StkMarshalValue **) g_ptr_array_free (items, FALSE);
}

/* The `profile` module names its outermost entry by the script's code object. Only its end is
 * sought: five or six numbers, eight values, a number, and one or two values. */
static void
skip_code (Parser *parser, StkMarshalValue *value, guint level)
{
  const guint short_header = 5 * 4, long_header = 6 * 4;
  gboolean has_exception_table = FALSE;

  /* The first value is the bytecode. Python 3.8 to 3.10 still have a module's flags there. */
  if (parser->code_header_size == 0)
    parser->code_header_size =
        parser->length - parser->position > short_header
                && (parser->data[parser->position + short_header] & ~FLAG_REFERENCED) == 's'
            ? short_header
            : long_header;
  take (parser, parser->code_header_size);
  for (guint i = 0; i < 8; i++)
    {
      const StkMarshalValue *member = read_value (parser, level + 1);

      /* Since Python 3.11 the fifth is bytes, and not a tuple. */
      has_exception_table |= i == 4 && member != NULL && member->type == STK_MARSHAL_TEXT;
    }
  take (parser, 4);
  read_value (parser, level + 1);
  if (has_exception_table)
    read_value (parser, level + 1);
  *value = (StkMarshalValue){ STK_MARSHAL_TEXT, .text = g_strdup ("exec") };
}

static void
read_payload (Parser *parser, StkMarshalValue *value, char code, guint level)
{
  if (code == 'i')
    *value = (StkMarshalValue){ STK_MARSHAL_NUMBER, .number = (gint32) take_unsigned (parser, 4) };
  else if (code == 'g')
    *value = (StkMarshalValue){ STK_MARSHAL_NUMBER, .number = read_double (parser) };
  else if (code == 'l')
    *value = (StkMarshalValue){ STK_MARSHAL_NUMBER, .number = read_long (parser) };
  else if (code == 'z' || code == 'Z')
    read_text (parser, value, 1);
  else if (code != '\0' && strchr ("aAuts", code) != NULL)
    read_text (parser, value, 4);
  else if (code == ')' || code == '(' || code == '>')
    read_items (parser, value, STK_MARSHAL_TUPLE, take_unsigned (parser, code == ')' ? 1 : 4),
                level);
  else if (code == '{')
    read_items (parser, value, STK_MARSHAL_DICT, G_MAXUINT, level);
  else if (code == 'c')
    skip_code (parser, value, level);
  /* The others are constants in code: a slice, a complex number, None, True, False and "...". */
  else if (code == ':')
    read_items (parser, value, STK_MARSHAL_TUPLE, 3, level);
  else if (code == 'y')
    take (parser, 16);
  else if (code == '\0' || strchr ("NTF.", code) == NULL)
    fail (parser);
}

static StkMarshalValue *
read_reference (Parser *parser)
{
  guint64 index = take_unsigned (parser, 4);

  if (index >= parser->references->len)
    fail (parser);
  return parser->reader->error == NULL ? g_ptr_array_index (parser->references, index) : NULL;
}

static StkMarshalValue *
read_value (Parser *parser, guint level)
{
  guint8 code = take_unsigned (parser, 1);
  StkMarshalValue *value;

  parser->reader->byte = parser->position;
  if (parser->reader->error != NULL || !stk_reader_check_nesting (parser->reader, level)
      || !stk_reader_reserve (parser->reader, code == 'r' ? ITEM_COST : VALUE_COST + ITEM_COST))
    return NULL;
  if (code == 'r')
    return read_reference (parser);

  value = g_new0 (StkMarshalValue, 1);
  g_ptr_array_add (parser->values, value);
  if (code & FLAG_REFERENCED)
    g_ptr_array_add (parser->references, value);
  read_payload (parser, value, code & ~FLAG_REFERENCED, level);
  return parser->reader->error == NULL ? value : NULL;
}

static void
free_value (gpointer data)
{
  StkMarshalValue *value = data;

  if (value->type == STK_MARSHAL_TEXT)
    g_free (value->text);
  else if (value->type == STK_MARSHAL_TUPLE || value->type == STK_MARSHAL_DICT)
    g_free (value->items);
  g_free (value);
}

GPtrArray *
stk_marshal_read (StkReader *reader)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (free_value);
  g_autoptr (GPtrArray) references = g_ptr_array_new ();
  Parser parser = { reader, .values = values, .references = references };

  parser.data = (const guint8 *) stk_reader_load (reader, &parser.length);
  if (read_value (&parser, 1) != NULL && parser.position < parser.length)
    {
      reader->byte = parser.position + 1;
      fail (&parser);
    }
  stk_reader_forget_place (reader);
  return values->len > 0 ? g_steal_pointer (&values) : NULL;
}
