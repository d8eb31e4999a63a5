#include "config.h"

#include "formats/readers/hdf5-file.h"

#include "formats/limits.h"

#include <glib/gi18n.h>
#include <hdf5.h>
#include <lzf.h>
#include <string.h>

#define LZF_FILTER 32000

/* The place among the filter's settings where h5py notes the size of an unpacked chunk. */
#define LZF_CHUNK_SIZE_SETTING 2

struct StkHdf5
{
  StkReader *reader;
  hid_t file;
  GPtrArray *paths;
  GHashTable *known;
};

G_LOCK_DEFINE_STATIC (library);

/* Any identifier of the library, or a negative number after a failure. */
typedef hid_t Handle;

static void
release (Handle handle)
{
  if (handle >= 0)
    H5Idec_ref (handle);
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Handle, release, -1)

/* Only what is reached by plain links is known, which leaves out links to other files. */
static herr_t
list_cb (hid_t group, const char *path, const H5L_info_t *link, void *data)
{
  StkHdf5 *self = data;

  if (link->type == H5L_TYPE_HARD)
    {
      char *copy = g_strdup (path);

      g_ptr_array_add (self->paths, copy);
      g_hash_table_add (self->known, copy);
    }
  return 0;
}

/* h5py has this filter built in, so it is seldom installed as a plugin. */
static size_t
lzf_cb (unsigned flags, size_t n_settings, const unsigned *settings, size_t length,
        size_t *capacity, void **buffer)
{
  size_t size = n_settings > LZF_CHUNK_SIZE_SETTING ? settings[LZF_CHUNK_SIZE_SETTING] : 0;
  void *plain;

  if (length == 0 || size == 0 || size > STK_MAX_LOADED_SIZE)
    return 0;
  plain = H5allocate_memory (size, FALSE);
  if (plain == NULL || lzf_decompress (*buffer, length, plain, size) != size)
    {
      H5free_memory (plain);
      return 0;
    }
  H5free_memory (*buffer);
  *buffer = plain;
  return *capacity = size;
}

static hid_t
open_image (const char *image, gsize length)
{
  static const H5Z_class2_t lzf = { H5Z_CLASS_T_VERS, LZF_FILTER, .decoder_present = 1,
                                    .name = "lzf", .filter = lzf_cb };
  g_auto (Handle) access = -1;

  H5Eset_auto2 (H5E_DEFAULT, NULL, NULL);
  H5Zregister (&lzf);
  access = H5Pcreate (H5P_FILE_ACCESS);
  if (H5Pset_fapl_core (access, 4096, FALSE) < 0
      || H5Pset_file_image (access, (void *) image, length) < 0)
    return -1;
  /* The library insists on a name that no file has. */
  return H5Fopen ("/dev/null/image", H5F_ACC_RDONLY, access);
}

StkHdf5 *
stk_hdf5_open (StkReader *reader)
{
  gsize length;
  const char *image = stk_reader_load (reader, &length);
  g_autoptr (StkHdf5) self = NULL;

  /* The library copies the image twice. */
  if (image == NULL || !stk_reader_reserve (reader, 2 * (guint64) length))
    return NULL;

  G_LOCK (library);
  self = g_new0 (StkHdf5, 1);
  self->reader = reader;
  self->paths = g_ptr_array_new_with_free_func (g_free);
  self->known = g_hash_table_new (g_str_hash, g_str_equal);
  self->file = open_image (image, length);
  if (self->file < 0 || H5Lvisit (self->file, H5_INDEX_NAME, H5_ITER_INC, list_cb, self) < 0)
    {
      stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED,
                       _ ("The HDF5 file is cut off or damaged."));
      return NULL;
    }
  g_ptr_array_add (self->paths, NULL);
  return g_steal_pointer (&self);
}

void
stk_hdf5_close (StkHdf5 *self)
{
  release (self->file);
  g_hash_table_unref (self->known);
  g_ptr_array_unref (self->paths);
  g_free (self);
  G_UNLOCK (library);
}

const char *const *
stk_hdf5_list (const StkHdf5 *self)
{
  return (const char *const *) self->paths->pdata;
}

static void
fail (StkHdf5 *self, const char *group, const char *name)
{
  /* Translators: the path of a table inside an HDF5 file. */
  stk_reader_stop (self->reader, STK_FORMAT_ERROR_DAMAGED, _ ("“%s/%s” is unreadable."), group,
                   name);
}

static gboolean
check_storage (StkHdf5 *self, hid_t dataset)
{
  g_auto (Handle) creation = H5Dget_create_plist (dataset);

  if (H5Pget_layout (creation) == H5D_VIRTUAL || H5Pget_external_count (creation) != 0)
    stk_reader_stop (self->reader, STK_FORMAT_ERROR_UNSUPPORTED,
                     _ ("Its data lies in other files, which Stakeout does not follow."));
  for (int i = 0; i < H5Pget_nfilters (creation); i++)
    if (H5Zfilter_avail (H5Pget_filter2 (creation, i, NULL, NULL, NULL, 0, NULL, NULL)) <= 0)
      stk_reader_stop (
          self->reader, STK_FORMAT_ERROR_UNSUPPORTED,
          _ ("Its compression needs an HDF5 plugin that is not installed. Save it from "
             "scope-profiler with gzip or lzf, or as JSON."));
  return self->reader->error == NULL;
}

/* Negative if it is absent or must not be read. */
static hid_t
open_dataset (StkHdf5 *self, const char *group, const char *name, guint *count)
{
  g_autofree char *path = g_strconcat (group, "/", name, NULL);
  g_auto (Handle) dataset = -1;
  g_auto (Handle) space = -1;
  hssize_t size;

  if (self->reader->error != NULL || !g_hash_table_contains (self->known, path))
    return -1;

  dataset = H5Dopen2 (self->file, path, H5P_DEFAULT);
  if (dataset >= 0 && !check_storage (self, dataset))
    return -1;

  space = H5Dget_space (dataset);
  size = H5Sget_simple_extent_npoints (space);
  if (size < 0
      || (stk_reader_reserve (self->reader, MIN (size, G_MAXUINT32) * STK_COST_NUMBER) && size > 0
          && H5Dget_storage_size (dataset) == 0))
    fail (self, group, name);
  if (self->reader->error != NULL)
    return -1;

  *count = size;
  H5Iinc_ref (dataset);
  return dataset;
}

static GArray *
read_numbers (StkHdf5 *self, const char *group, const char *name, hid_t type)
{
  guint count = 0;
  g_auto (Handle) dataset = open_dataset (self, group, name, &count);
  GArray *values = g_array_set_size (g_array_new (FALSE, TRUE, 8), count);

  if (count > 0 && H5Dread (dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values->data) < 0)
    {
      fail (self, group, name);
      g_array_set_size (values, 0);
    }
  return values;
}

GArray *
stk_hdf5_read_integers (StkHdf5 *self, const char *group, const char *name)
{
  return read_numbers (self, group, name, H5T_NATIVE_INT64);
}

GArray *
stk_hdf5_read_doubles (StkHdf5 *self, const char *group, const char *name)
{
  return read_numbers (self, group, name, H5T_NATIVE_DOUBLE);
}

static herr_t
read_raw (hid_t object, hid_t type, void *buffer)
{
  if (H5Iget_type (object) == H5I_ATTR)
    return H5Aread (object, type, buffer);
  return H5Dread (object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
}

/* Strings are pointers if their length varies, and otherwise lie side by side. */
static gboolean
read_strings (StkReader *reader, hid_t object, hid_t type, guint count, GPtrArray *strings)
{
  gboolean is_variable = H5Tis_variable_str (type) > 0;
  gsize size = is_variable ? sizeof (char *) : H5Tget_size (type);
  g_autofree char *buffer = NULL;

  if (H5Tget_class (type) != H5T_STRING || size > STK_MAX_LOADED_SIZE
      || !stk_reader_reserve (reader, (guint64) count * (2 * size + STK_COST_TEXT)))
    return FALSE;
  buffer = g_malloc0_n (count, size);
  if (read_raw (object, type, buffer) < 0)
    return FALSE;

  for (guint i = 0; i < count; i++)
    {
      char *text = is_variable ? ((char **) buffer)[i] : NULL;

      g_ptr_array_add (strings,
                       is_variable ? g_strdup (text) : g_strndup (buffer + i * size, size));
      H5free_memory (text);
    }
  return TRUE;
}

GPtrArray *
stk_hdf5_read_strings (StkHdf5 *self, const char *group, const char *name)
{
  guint count = 0;
  g_auto (Handle) dataset = open_dataset (self, group, name, &count);
  g_auto (Handle) type = H5Dget_type (dataset);
  GPtrArray *strings = g_ptr_array_new_with_free_func (g_free);

  if (count > 0 && !read_strings (self->reader, dataset, type, count, strings))
    fail (self, group, name);
  return strings;
}

/* Negative unless it is there and holds one value. */
static hid_t
open_attribute (StkHdf5 *self, const char *group, const char *name)
{
  g_auto (Handle) attribute = H5Aopen_by_name (self->file, group, name, H5P_DEFAULT, H5P_DEFAULT);
  g_auto (Handle) space = H5Aget_space (attribute);

  if (H5Sget_simple_extent_npoints (space) != 1)
    return -1;
  H5Iinc_ref (attribute);
  return attribute;
}

double
stk_hdf5_get_number (StkHdf5 *self, const char *group, const char *name, double fallback)
{
  g_auto (Handle) attribute = open_attribute (self, group, name);
  double value;

  return H5Aread (attribute, H5T_NATIVE_DOUBLE, &value) >= 0 && ABS (value) < 1e18 ? value
                                                                                   : fallback;
}

char *
stk_hdf5_dup_string (StkHdf5 *self, const char *group, const char *name)
{
  g_auto (Handle) attribute = open_attribute (self, group, name);
  g_auto (Handle) type = H5Aget_type (attribute);
  g_autoptr (GPtrArray) strings = g_ptr_array_new_with_free_func (g_free);

  return read_strings (self->reader, attribute, type, 1, strings)
             ? g_ptr_array_steal_index (strings, 0)
             : NULL;
}
