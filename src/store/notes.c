#include "store/notes.h"

#include "store/files.h"

#include <string.h>

#define NOTES_FILE "notes.json"

static char *
dup_member (JsonObject *object, const char *name)
{
  const char *text = stk_json_get_string (object, name);

  return text != NULL && *text != '\0' ? g_strdup (text) : NULL;
}

StkNotes
stk_notes_read (GFile *folder)
{
  g_return_val_if_fail (G_IS_FILE (folder), (StkNotes){ 0 });

  g_autoptr (JsonNode) document = stk_files_load_object (folder, NOTES_FILE);
  JsonObject *object = stk_json_as_object (document);

  return (StkNotes){ dup_member (object, "title"), dup_member (object, "note") };
}

gboolean
stk_notes_write (const StkNotes *self, GFile *folder, GError **error)
{
  g_return_val_if_fail (self != NULL && G_IS_FILE (folder), FALSE);

  g_autoptr (GFile) file = g_file_get_child (folder, NOTES_FILE);
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  g_autofree char *text = NULL;

  json_builder_begin_object (builder);
  stk_json_add_string (builder, "title", self->title);
  stk_json_add_string (builder, "note", self->note);
  json_builder_end_object (builder);
  text = stk_json_to_text (builder);

  /* A link of that name is replaced, not followed. */
  return g_file_replace_contents (file, text, strlen (text), NULL, FALSE,
                                  G_FILE_CREATE_REPLACE_DESTINATION, NULL, NULL, error);
}

void
stk_notes_clear (StkNotes *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->title, g_free);
  g_clear_pointer (&self->note, g_free);
}
