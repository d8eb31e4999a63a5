#include "probe/qualname.h"

#include "probe/objects.h"
#include "probe/util.h"

#include <string.h>

#define MAX_CLASSES 32
#define MAX_WRAPPERS 8

/* The function with this code that `value` is, or wraps. */
static Address
unwrap (Address value, const Code *code)
{
  for (int i = 0; i < MAX_WRAPPERS && value != 0; i++)
    {
      bool is_function = object_is (value, "function");

      if (is_function && field (value, FUNCTION_CODE) == code->address)
        return value;
      if (object_is (value, "classmethod") || object_is (value, "property"))
        value = object_member (value, 0);
      else
        value = object_get_attribute (value, "__wrapped__");
    }
  return 0;
}

void
qualname_find (Code *code, Address first_argument)
{
  Address self = object_is (first_argument, "cell") ? object_member (first_argument, 0)
                                                    : first_argument;
  Address classes = field (object_is_instance (self, "type") ? self : object_type (self), TYPE_MRO);
  char name[MAX_NAME];

  code->sought_qualname = true;
  for (int i = 0; i < MAX_CLASSES && code->qualname == NULL && tuple_get (classes, i) != 0; i++)
    {
      Address function = unwrap (dict_get (field (tuple_get (classes, i), TYPE_DICT), code->name),
                                 code);

      if (function == 0)
        continue;
      string_read (field (function, FUNCTION_QUALNAME), name);
      code->qualname = strcpy (allocate (strlen (name)), name);
    }
}
