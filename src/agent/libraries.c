/* Who could change the code that is loaded with a program. Loaders differ in where they look first,
 * so each needed name is checked in every folder that any of the files names. */

#include "agent/agent.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of files, of folders and of names. py-spy has about ten. */
#define MAX_ITEMS 256

#define LOADER_CACHE "/etc/ld.so.cache"
#define CPU_FOLDERS "glibc-hwcaps"

/* Where glibc before 2.37 looks first in each folder, by the start of the name. */
static const char *const old_cpu_folders[] = {
  "tls", "x86_64", "haswell", "xeon_phi", "avx512_1", "i686", "sse2", "aarch64", "atomics",
  "v7l", "v8l",    "vfp",     "neon",     "power",    "dfp",  "z1",   "altivec",
};

static const char *const default_folders[] = {
  "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib",
};

typedef struct
{
  char *items[MAX_ITEMS];
  size_t count;
  size_t done;
} Queue;

typedef struct
{
  uid_t user;
  char *culprit;
  const char *file; /* the one that is being read */
  Queue files;
  Queue folders;
  Queue names;
  char *cache;
  size_t cache_size;
} Search;

static bool
push (Queue *queue, const char *item)
{
  for (size_t i = 0; i < queue->count; i++)
    if (strcmp (queue->items[i], item) == 0)
      return true;
  if (queue->count == MAX_ITEMS || (queue->items[queue->count] = strdup (item)) == NULL)
    return false;
  queue->count++;
  return true;
}

static void
clear (Queue *queue)
{
  for (size_t i = 0; i < queue->count; i++)
    free (queue->items[i]);
}

/* A relative path depends on the folder that the program is started in. */
static bool
check (Search *self, const char *path)
{
  char culprit[PATH_MAX];

  if (path[0] != '/')
    return false;
  if (is_trusted_path (path, self->user, culprit))
    return true;
  strcpy (self->culprit, culprit);
  return false;
}

/* Its last link is not followed: $ORIGIN is the folder in which a library was found. */
static bool
add_file (Search *self, const char *path)
{
  char folder[PATH_MAX];
  char real[PATH_MAX];
  char file[PATH_MAX];

  if (!check (self, path))
    return false;
  if (access (path, F_OK) != 0)
    return true;
  snprintf (folder, sizeof folder, "%.*s", (int) (base_name (path) - path), path);
  if (realpath (folder, real) == NULL || !join_path (file, real, strlen (real), base_name (path)))
    return false;
  return push (&self->files, file);
}

static bool
add_file_in (Search *self, const char *folder, const char *name)
{
  char path[PATH_MAX];

  return join_path (path, folder, strlen (folder), name) && add_file (self, path);
}

static bool
add_folder (Search *self, const char *path)
{
  char real[PATH_MAX];

  if (!check (self, path))
    return false;
  if (realpath (path, real) == NULL)
    return errno == ENOENT;
  return push (&self->folders, real);
}

/* Of the loader's variables, only $ORIGIN at the start has a value that is known here. */
static bool
expand (const Search *self, const char *text, size_t length, char path[PATH_MAX])
{
  static const char *const origins[] = { "$ORIGIN", "${ORIGIN}" };
  size_t origin = 0;
  size_t skipped = 0;

  for (size_t i = 0; i < COUNT (origins); i++)
    if (starts_with (text, origins[i]) && strcspn (text, "/:") == strlen (origins[i]))
      {
        origin = base_name (self->file) - self->file;
        skipped = strlen (origins[i]) + (text[strlen (origins[i])] == '/');
      }
  return memchr (text + skipped, '$', length - skipped) == NULL
         && snprintf (path, PATH_MAX, "%.*s%.*s", (int) origin, self->file,
                      (int) (length - skipped), text + skipped)
                < PATH_MAX;
}

static bool
add_need (ElfNeed need, const char *text, void *data)
{
  Search *self = data;
  bool is_list = need == ELF_FOLDERS || need == ELF_LIBRARIES;

  if (need == ELF_LOADER)
    return add_file (self, text);
  /* An empty list is none, but an empty entry is the current folder. */
  if (text[0] == '\0')
    return true;
  for (;; text++)
    {
      size_t length = is_list ? strcspn (text, ":") : strlen (text);
      char path[PATH_MAX];

      if (!expand (self, text, length, path))
        return false;
      if (!(need == ELF_FOLDERS          ? add_folder (self, path)
            : strchr (path, '/') != NULL ? add_file (self, path)
                                         : push (&self->names, path)))
        return false;
      text += length;
      if (*text == '\0')
        return true;
    }
}

static ElfResult
read_needs (Search *self, const char *file)
{
  self->file = file;
  return elf_visit (file, add_need, self);
}

static bool
is_cpu_folder (const char *parent, const char *name)
{
  if (strcmp (base_name (parent), CPU_FOLDERS) == 0)
    return name[0] != '.';
  for (size_t i = 0; i < COUNT (old_cpu_folders); i++)
    if (starts_with (name, old_cpu_folders[i]) && strchr (name, '-') == NULL)
      return true;
  return strcmp (name, CPU_FOLDERS) == 0;
}

/* Every library counts, since the program may load more while it runs. */
static bool
search_folder (Search *self, const char *folder)
{
  DIR *entries = opendir (folder);
  const struct dirent *entry;
  bool trusted = true;

  if (entries == NULL)
    return errno == ENOTDIR;
  while (trusted && (entry = readdir (entries)) != NULL)
    {
      char path[PATH_MAX];

      if (!join_path (path, folder, strlen (folder), entry->d_name))
        trusted = false;
      else if (strstr (entry->d_name, ".so") != NULL)
        trusted = check (self, path);
      else if (is_cpu_folder (folder, entry->d_name))
        trusted = add_folder (self, path);
    }
  closedir (entries);

  for (size_t i = 0; trusted && i < self->names.done; i++)
    trusted = add_file_in (self, folder, self->names.items[i]);
  return trusted;
}

/* Every format of the cache holds its paths as plain strings. */
static bool
search_cache (Search *self, const char *name)
{
  size_t size = strlen (name) + 1;
  const char *end = self->cache + self->cache_size;

  for (const char *at = self->cache; (at = memmem (at, end - at, name, size)) != NULL; at += size)
    {
      const char *before = memrchr (self->cache, '\0', at - self->cache);

      if (before != NULL && before[1] == '/' && at[-1] == '/' && !add_file (self, before + 1))
        return false;
    }
  return true;
}

static bool
search_name (Search *self, const char *name)
{
  for (size_t i = 0; i < self->folders.done; i++)
    if (!add_file_in (self, self->folders.items[i], name))
      return false;

  /* Who may add files to these is the system's affair, as it is for every program. */
  for (size_t i = 0; i < COUNT (default_folders); i++)
    {
      char path[PATH_MAX];

      if (join_path (path, default_folders[i], strlen (default_folders[i]), name)
          && access (path, F_OK) == 0 && !add_file (self, path))
        return false;
    }
  return self->cache == MAP_FAILED || search_cache (self, name);
}

/* The loader passes over a library for another processor. */
static bool
search (Search *self)
{
  bool trusted = true;

  while (trusted)
    if (self->files.done < self->files.count)
      trusted = read_needs (self, self->files.items[self->files.done++]) != ELF_FAILED;
    else if (self->folders.done < self->folders.count)
      trusted = search_folder (self, self->folders.items[self->folders.done++]);
    else if (self->names.done < self->names.count)
      trusted = search_name (self, self->names.items[self->names.done++]);
    else
      return true;
  return false;
}

static void
map_cache (Search *self)
{
  int fd = open (LOADER_CACHE, O_RDONLY | O_CLOEXEC);
  struct stat info;

  if (fd < 0)
    return;
  if (fstat (fd, &info) == 0)
    self->cache = mmap (NULL, self->cache_size = info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close (fd);
}

Trust
find_trust (const char *program, uid_t user, char culprit[PATH_MAX])
{
  Search self = { .user = user, .culprit = culprit, .cache = MAP_FAILED };
  char real[PATH_MAX];
  ElfResult result;
  bool trusted;

  culprit[0] = '\0';
  if (!check (&self, program) || realpath (program, real) == NULL)
    return TRUST_NONE;
  result = read_needs (&self, real);
  if (result == ELF_FOREIGN)
    return TRUST_SCRIPT;

  map_cache (&self);
  trusted = result == ELF_READ && search (&self);
  if (self.cache != MAP_FAILED)
    munmap (self.cache, self.cache_size);
  clear (&self.files);
  clear (&self.folders);
  clear (&self.names);
  return trusted ? TRUST_WHOLE : TRUST_NONE;
}
