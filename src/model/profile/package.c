#include "model/profile/package.h"

#include <string.h>

/* A short path has lost the folder that tells where it was installed, so only its name is left to
 * go by. Names that people often give their own scripts (test, code, profile) are left out. */
static const char standard_modules[] =
    "_collections_abc _py_abc _pydecimal _pyrepl _strptime _threading_local _weakrefset abc aifc "
    "annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb "
    "binascii bisect builtins bz2 cProfile calendar cgi cgitb cmath cmd codecs codeop collections "
    "colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg "
    "crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email "
    "encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib "
    "functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac "
    "html http imaplib imghdr imp importlib inspect io ipaddress itertools json lib2to3 linecache "
    "locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt "
    "multiprocessing netrc nis nntplib ntpath nturl2path numbers opcode operator optparse os "
    "ossaudiodev pathlib pdb pickle pickletools pkgutil platform plistlib poplib posix posixpath "
    "pprint pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re "
    "readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex "
    "shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile "
    "sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau "
    "symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap threading "
    "time timeit tkinter tokenize tomllib trace traceback tracemalloc tty types typing "
    "unicodedata unittest urllib uu uuid venv warnings weakref webbrowser winreg winsound wsgiref "
    "xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo ";

static const char common_packages[] =
    "PIL _pytest accelerate aiohttp albumentations amqp anyio asgiref asyncpg billiard boto3 "
    "botocore celery click cv2 dask datasets deepspeed distributed django fastapi filelock flask "
    "flax fsspec gevent greenlet grpc gunicorn h11 h5py horovod httpcore httpx huggingface_hub "
    "hydra jax jinja2 joblib keras kombu lightning lightning_fabric matplotlib megatron mpi4py "
    "numba numpy omegaconf pandas pluggy polars psutil psycopg psycopg2 pyarrow pydantic pymongo "
    "pymysql pytest pytorch_lightning ray redis requests scipy sklearn sqlalchemy starlette "
    "tensorflow timm tokenizers torch torchaudio torchdata torchvision tornado tqdm transformers "
    "trio triton twisted urllib3 uvicorn uvloop vllm wandb webdataset werkzeug yaml zmq ";

static gboolean
is_known_package (const char *name)
{
  static GHashTable *known;

  if (g_once_init_enter (&known))
    {
      g_autofree char *all = g_strconcat (standard_modules, common_packages, NULL);
      g_autofree char **names = g_strsplit (g_strchomp (all), " ", -1);
      GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

      for (char **each = names; *each != NULL; each++)
        g_hash_table_add (table, *each);
      g_once_init_leave (&known, table);
    }
  return g_hash_table_contains (known, name);
}

/* The path below site-packages, dist-packages or lib/pythonX.Y, or NULL. */
static const char *
find_installed_part (const char *file)
{
  static const char *const folders[] = { "site-packages/", "dist-packages/" };
  static const char *const standard[] = { "/lib/python", "/lib64/python" };

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      const char *found = g_strrstr (file, folders[i]);

      if (found != NULL)
        return found + strlen (folders[i]);
    }
  for (guint i = 0; i < G_N_ELEMENTS (standard); i++)
    {
      const char *found = strstr (file, standard[i]);
      const char *version = found != NULL ? found + strlen (standard[i]) : "";

      if (g_ascii_isdigit (*version) && strchr (version, '/') != NULL)
        return strchr (version, '/') + 1;
    }
  return NULL;
}

const char *
stk_file_shorten (const char *file)
{
  const char *installed = find_installed_part (file);

  if (installed != NULL)
    return installed;
  return *file == '/' ? strrchr (file, '/') + 1 : file;
}

char *
stk_file_dup_package (const char *file)
{
  const char *name = stk_file_shorten (file);

  if (g_str_has_prefix (name, "<frozen "))
    name += strlen ("<frozen ");
  name += strspn (name, "./");
  return g_strndup (name, strcspn (name, *name == '<' ? "" : "/.>"));
}

/* Code without a file has a name in angle brackets. Most is frozen or written by a library, but
 * some was typed at a prompt or in a notebook, or given with -c. */
static gboolean
is_generated (const char *file)
{
  static const char *const typed[] = { "<string>",        "<stdin",         "<console>", "<input>",
                                       "<ipython-input-", "<python-input-", "<command-", "<cell",
                                       "<timed ",         "<unknown>" };

  if (*file != '<')
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (typed); i++)
    if (g_str_has_prefix (file, typed[i]))
      return FALSE;
  return TRUE;
}

gboolean
stk_file_is_library (const char *file)
{
  g_autofree char *package = NULL;

  /* "~" is where pstats puts built-in functions. */
  if (find_installed_part (file) != NULL || is_generated (file) || g_str_equal (file, "~"))
    return TRUE;
  if (*file == '/')
    return g_str_has_prefix (file, "/usr/bin/");
  package = stk_file_dup_package (file);
  return is_known_package (package);
}

char *
stk_format_frame (const char *name, const char *file, guint32 line)
{
  if (*file == '\0')
    return g_strdup (name);
  if (line == 0)
    return g_strdup_printf ("%s (%s)", name, file);
  return g_strdup_printf ("%s (%s:%u)", name, file, line);
}
