#include "image/debug_file.h"

#include "image/elf_file.h"
#include "proc/maps.h"

#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct identity {
    struct buffer build_id; /* in hex; empty if it has none */
    char *link;             /* the name of its debug file, or NULL */
    uint32_t link_checksum;
};

static void read_build_id(Elf_Data *notes, struct buffer *out)
{
    size_t name_at, bytes_at;
    GElf_Nhdr note;

    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name_at, &bytes_at)) > 0;) {
        const uint8_t *bytes = notes->d_buf;
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
            memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
            continue;
        out->length = 0;
        for (size_t i = 0; i < note.n_descsz; i++)
            buffer_add_digits(out, bytes[bytes_at + i], 16, 2);
    }
}

void elf_read_build_id(Elf *elf, struct buffer *out)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE && segment.p_filesz <= MIN_PAGE_SIZE)
            read_build_id(elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz,
                                               segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR),
                          out);
}

/* A name, padding to four bytes, and a checksum. */
static void read_link(const Elf_Data *section, struct identity *identity)
{
    size_t length = section && section->d_buf ? strnlen(section->d_buf, section->d_size) : 0;
    size_t checksum_at = align_up(length + 1, sizeof(uint32_t));

    if (length == 0 || checksum_at + sizeof(uint32_t) > section->d_size ||
        memchr(section->d_buf, '/', length))
        return;
    identity->link = xstrdup(section->d_buf);
    memcpy(&identity->link_checksum, (char *)section->d_buf + checksum_at, sizeof(uint32_t));
}

static struct identity identify(int fd)
{
    auto_elf Elf *elf = elf_file_begin(fd);
    struct identity identity = {0};
    size_t names = 0;
    GElf_Shdr header;

    elf_read_build_id(elf, &identity.build_id);
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && header.sh_type == SHT_NOTE && strcmp(name, ".note.gnu.build-id") == 0)
            read_build_id(elf_getdata(section, NULL), &identity.build_id);
        if (name && !identity.link && strcmp(name, ".gnu_debuglink") == 0)
            read_link(elf_getdata(section, NULL), &identity);
    }
    return identity;
}

static void identity_free(struct identity *identity)
{
    buffer_free(&identity->build_id);
    free(identity->link);
}

static uint32_t checksum(int fd)
{
    uint8_t block[64 << 10];
    uLong sum = 0;
    ssize_t count;

    for (off_t at = 0; (count = pread(fd, block, sizeof block, at)) > 0; at += count)
        sum = crc32(sum, block, (uInt)count);
    return (uint32_t)sum;
}

static bool matches(int fd, struct identity *wanted)
{
    if (wanted->build_id.length == 0)
        return checksum(fd) == wanted->link_checksum;

    struct identity found = identify(fd);
    bool same = strcmp(buffer_text(&found.build_id), buffer_text(&wanted->build_id)) == 0;
    identity_free(&found);
    return same;
}

/* Takes over the path. */
static int open_candidate(pid_t tid, struct identity *wanted, char *path)
{
    const pid_t roots[] = {tid, getpid()};
    int fd = -1;

    for (size_t i = 0; i < COUNT_OF(roots) && fd < 0; i++) {
        fd = open_in_root(roots[i], path);
        if (fd >= 0 && !matches(fd, wanted)) {
            close(fd);
            fd = -1;
        }
    }
    free(path);
    return fd;
}

int debug_file_open(pid_t tid, int fd, const char *path)
{
    struct identity wanted = identify(fd);
    const char *id = buffer_text(&wanted.build_id);
    int directory = (int)(basename(path) - path), found = -1;
    const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_DIRECTORY, ""}};

    if (*id)
        found = open_candidate(tid, &wanted,
                               xasprintf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2));
    for (size_t i = 0; i < COUNT_OF(places) && found < 0 && wanted.link; i++) {
        /* A file has its own build id. */
        if (i > 0 || strcmp(wanted.link, basename(path)) != 0)
            found = open_candidate(tid, &wanted,
                                   xasprintf("%s%.*s%s%s", places[i].before, directory, path,
                                             places[i].after, wanted.link));
    }
    identity_free(&wanted);
    return found;
}
