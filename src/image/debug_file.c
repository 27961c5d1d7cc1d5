#include "image/debug_file.h"

#include "base/untrusted.h"
#include "image/elf_file.h"
#include "proc/maps.h"

#include <sys/stat.h>
#include <zlib.h>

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
        if (note.n_type != NT_GNU_BUILD_ID || note.n_descsz > MIN_PAGE_SIZE ||
            note.n_namesz != sizeof ELF_NOTE_GNU ||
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

    elf_read_build_id(elf, &identity.build_id);
    read_build_id(elf_getdata(elf_file_next_section(elf, NULL, ".note.gnu.build-id"), NULL),
                  &identity.build_id);
    read_link(elf_getdata(elf_file_next_section(elf, NULL, ".gnu_debuglink"), NULL), &identity);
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
    struct stat status;

    if (wanted->build_id.length == 0)
        return fstat(fd, &status) == 0 && (uint64_t)status.st_size <= MAX_DEBUG_SIZE &&
               checksum(fd) == wanted->link_checksum;

    struct identity found = identify(fd);
    bool same = strcmp(buffer_text(&found.build_id), buffer_text(&wanted->build_id)) == 0;
    identity_free(&found);
    return same;
}

static bool is_at_path_in_our_root(int fd, const char *path)
{
    auto_close int handle = untrusted_find(OUR_ROOT, path, LINKS_REFUSED);
    struct stat opened, named;

    return handle >= 0 && fstat(handle, &named) == 0 && fstat(fd, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

int debug_file_open_in(enum debug_root root, pid_t tid, const char *path)
{
    if (root == DEBUG_ROOT_ITS_OWN) {
        auto_close int its_own = tid != 0 ? thread_root(tid) : -1;
        return untrusted_open(tid != 0 ? its_own : OUR_ROOT, path, LINKS_FOLLOWED);
    }
    if (strncmp(path, DEBUG_DIRECTORY "/", strlen(DEBUG_DIRECTORY "/")) != 0 ||
        strstr(path, "/../"))
        return -1;
    return untrusted_open(OUR_ROOT, path, LINKS_FOLLOWED);
}

/* Takes over the descriptor. */
static int keep_if_matching(int fd, struct identity *wanted)
{
    if (fd >= 0 && matches(fd, wanted))
        return fd;
    cleanup_close(&fd);
    return -1;
}

static int open_candidate(pid_t tid, struct identity *wanted, const char *path)
{
    int fd = -1;

    for (enum debug_root root = 0; root < DEBUG_ROOTS && fd < 0; root++)
        fd = keep_if_matching(debug_file_open_in(root, tid, path), wanted);
    return fd;
}

/* The kernel gives the paths of a chroot from our root, and a thread that has ended has no other.
 */
static int open_by_link(pid_t tid, struct identity *wanted, int fd, const char *path)
{
    const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_DIRECTORY, ""}};
    int directory = (int)(basename(path) - path), found = -1;

    /* A file has its own build id, so it must not be a candidate. */
    for (size_t i = strcmp(wanted->link, basename(path)) == 0; i < COUNT_OF(places) && found < 0;
         i++) {
        auto_free char *candidate = xasprintf("%s%.*s%s%s", places[i].before, directory, path,
                                              places[i].after, wanted->link);

        found = open_candidate(tid, wanted, candidate);
        if (found < 0 && !*places[i].before && is_at_path_in_our_root(fd, path))
            found = keep_if_matching(untrusted_open(OUR_ROOT, candidate, LINKS_REFUSED), wanted);
    }
    return found;
}

int debug_file_open(pid_t tid, int fd, const char *path)
{
    struct identity wanted = identify(fd);
    const char *id = buffer_text(&wanted.build_id);
    int found = -1;

    if (*id) {
        auto_free char *by_id = xasprintf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2);
        found = open_candidate(tid, &wanted, by_id);
    }
    if (found < 0 && wanted.link)
        found = open_by_link(tid, &wanted, fd, path);
    identity_free(&wanted);
    return found;
}
