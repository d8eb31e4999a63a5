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
    "IPython MySQLdb PIL absl accelerate aiohappyeyeballs aiosignal albumentations amqp "
    "asyncpg billiard blinker boto3 botocore cheroot click cloudpickle croniter cupy cv2 daphne "
    "datasets dateutil ddtrace deepspeed elasticapm eventlet execnet filelock flax frozenlist "
    "fsspec google granian greenlet h11 h5py horovod httpcore httptools httpx huggingface_hub "
    "hydra hypercorn ipykernel itsdangerous jax jinja2 joblib jupyter_client jupyter_server keras "
    "kombu lightning lightning_fabric loky markupsafe matplotlib megatron mpi4py msgpack "
    "multidict multipart multiprocess newrelic numba numpy nvidia omegaconf opentelemetry "
    "packaging pandas paramiko pkg_resources pluggy polars prometheus_client propcache psutil "
    "psycopg psycopg2 psycopg_pool pyarrow pydantic pydantic_core pymongo pymysql pytest "
    "python_multipart pytorch_lightning pytz redis requests scipy sentry_sdk sglang six sklearn "
    "sniffio sortedcontainers sqlalchemy sqlparse supervisor tblib tenacity tensorboard tensorboardX "
    "tensorflow timm tlz tokenizers toolz torch torchaudio torchdata torchvision tqdm traitlets "
    "transformers trio triton twisted typer typing_extensions urllib3 uvloop vine vllm waitress "
    "wandb watchfiles webdataset websockets whitenoise wrapt wsproto xdist yaml yarl zict zmq ";

/* Servers and task queues. Of what they call, that which is not listed here is the user's. */
static const char frameworks[] =
    "_pytest aiohttp anyio asgiref celery dask distributed django dramatiq fastapi flask gevent grpc "
    "gunicorn huey litestar quart ray rest_framework rq sanic starlette tornado uvicorn werkzeug ";

static void
add_names (GHashTable *table, const char *names, StkPackageKind kind)
{
  g_autofree char *trimmed = g_strchomp (g_strdup (names));
  g_autofree char **split = g_strsplit (trimmed, " ", -1);

  for (char **each = split; *each != NULL; each++)
    g_hash_table_insert (table, *each, GUINT_TO_POINTER (kind));
}

static StkPackageKind
look_up_package (const char *file)
{
  static GHashTable *known;
  g_autofree char *package = stk_file_dup_package (file);

  if (g_once_init_enter (&known))
    {
      GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

      add_names (table, standard_modules, STK_PACKAGE_STANDARD);
      add_names (table, common_packages, STK_PACKAGE_COMMON);
      add_names (table, frameworks, STK_PACKAGE_FRAMEWORK);
      g_once_init_leave (&known, table);
    }
  return GPOINTER_TO_UINT (g_hash_table_lookup (known, package));
}

/* The path below site-packages, dist-packages or a wheel as pex unpacks it, or NULL. */
static const char *
find_packaged_part (const char *file)
{
  static const char *const folders[] = { "site-packages/", "dist-packages/", ".whl/" };

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      const char *found = g_strrstr (file, folders[i]);

      if (found != NULL)
        return found + strlen (folders[i]);
    }
  return NULL;
}

/* The same, or else the path below lib/pythonX.Y. */
static const char *
find_installed_part (const char *file)
{
  static const char *const standard[] = { "/lib/python", "/lib64/python" };
  const char *packaged = find_packaged_part (file);

  if (packaged != NULL)
    return packaged;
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
  StkPackageKind kind;

  /* "~" is where pstats puts built-in functions. */
  if (find_installed_part (file) != NULL || is_generated (file) || g_str_equal (file, "~"))
    return TRUE;
  if (*file == '/')
    return g_str_has_prefix (file, "/usr/bin/");

  /* Those packages are folders, so celery.py or datasets.py is the user's. */
  kind = look_up_package (file);
  return kind == STK_PACKAGE_STANDARD
         || (kind != STK_PACKAGE_UNKNOWN
             && (strchr (file, '/') != NULL || !g_str_has_suffix (file, ".py")));
}

StkPackageKind
stk_file_get_package_kind (const char *file)
{
  return find_packaged_part (file) != NULL ? look_up_package (file) : STK_PACKAGE_NONE;
}

gboolean
stk_file_is_in_known_package (const char *file)
{
  StkPackageKind kind = file[strcspn (file, "./")] == '/' && *file != '/' ? look_up_package (file)
                                                                          : STK_PACKAGE_UNKNOWN;

  return kind == STK_PACKAGE_COMMON || kind == STK_PACKAGE_FRAMEWORK;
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
