/* Reads from a program or library what tells the loader to load other files. */

#include "agent/agent.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Real files have about 12 and 40. */
#define MAX_SEGMENTS 128
#define MAX_DYNAMIC_ENTRIES 1024

#define OWN_CLASS (__ELF_NATIVE_CLASS == 64 ? ELFCLASS64 : ELFCLASS32)
#define OWN_ORDER (__BYTE_ORDER == __LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB)

typedef ElfW (Ehdr) Header;
typedef ElfW (Phdr) Segment;
typedef ElfW (Dyn) Dynamic;

typedef struct
{
  int fd;
  Segment segments[MAX_SEGMENTS];
  size_t n_segments;
  ElfVisitor visit;
  void *data;
} Reader;

static bool
read_at (int fd, void *bytes, size_t size, off_t offset)
{
  return pread (fd, bytes, size, offset) == (ssize_t) size;
}

/* The loader goes by addresses, whatever the section headers say. -1 if it is not in the file. */
static off_t
find_offset (const Reader *self, uint64_t address)
{
  for (size_t i = self->n_segments; i-- > 0;)
    {
      const Segment *segment = &self->segments[i];

      if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
        return (off_t) (segment->p_offset + (address - segment->p_vaddr));
    }
  return -1;
}

static bool
visit_text (const Reader *self, ElfNeed need, off_t offset)
{
  char text[PATH_MAX];
  ssize_t size = pread (self->fd, text, sizeof text, offset);

  return size > 0 && memchr (text, '\0', size) != NULL && self->visit (need, text, self->data);
}

static bool
visit_entry (const Reader *self, const Dynamic *entry, uint64_t strings)
{
  off_t offset = find_offset (self, strings + entry->d_un.d_val);

  switch (entry->d_tag)
    {
    case DT_RPATH:
    case DT_RUNPATH:
      return visit_text (self, ELF_FOLDERS, offset);
    case DT_NEEDED:
    case DT_FILTER:
    case DT_AUXILIARY:
      return visit_text (self, ELF_LIBRARY, offset);
    case DT_AUDIT:
    case DT_DEPAUDIT:
      return visit_text (self, ELF_LIBRARIES, offset);
    default:
      return true;
    }
}

static bool
visit_dynamic (const Reader *self, const Segment *segment)
{
  Dynamic entries[MAX_DYNAMIC_ENTRIES];
  ssize_t size = pread (self->fd, entries, sizeof entries, find_offset (self, segment->p_vaddr));
  size_t room = size > 0 ? size / sizeof (Dynamic) : 0;
  uint64_t strings = 0;
  size_t count;

  for (count = 0; count < room && entries[count].d_tag != DT_NULL; count++)
    if (entries[count].d_tag == DT_STRTAB)
      strings = entries[count].d_un.d_ptr;
  if (count == room)
    return false;
  for (size_t i = 0; i < count; i++)
    if (!visit_entry (self, &entries[i], strings))
      return false;
  return true;
}

static ElfResult
visit_file (Reader *self)
{
  struct stat info;
  Header header;

  if (fstat (self->fd, &info) != 0)
    return ELF_FAILED;
  if (!S_ISREG (info.st_mode) || !read_at (self->fd, &header, sizeof header, 0)
      || memcmp (header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != OWN_CLASS
      || header.e_ident[EI_DATA] != OWN_ORDER)
    return ELF_FOREIGN;

  self->n_segments = header.e_phnum;
  if (self->n_segments > MAX_SEGMENTS || header.e_phentsize != sizeof (Segment)
      || !read_at (self->fd, self->segments, self->n_segments * sizeof (Segment),
                   (off_t) header.e_phoff))
    return ELF_FAILED;
  for (size_t i = 0; i < self->n_segments; i++)
    {
      const Segment *segment = &self->segments[i];

      if ((segment->p_type == PT_INTERP
           && !visit_text (self, ELF_LOADER, (off_t) segment->p_offset))
          || (segment->p_type == PT_DYNAMIC && !visit_dynamic (self, segment)))
        return ELF_FAILED;
    }
  return ELF_READ;
}

ElfResult
elf_visit (const char *path, ElfVisitor visit, void *data)
{
  Reader self = { .fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY),
                  .visit = visit,
                  .data = data };
  ElfResult result;

  if (self.fd < 0)
    return ELF_FAILED;
  result = visit_file (&self);
  close (self.fd);
  return result;
}
