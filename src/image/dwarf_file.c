#include "image/dwarf_file.h"

#include "base/buffer.h"
#include "base/exhaustion.h"
#include "image/debug_file.h"
#include "image/elf_file.h"

#include <endian.h>
#include <limits.h>

enum { MAX_NOTE_SIZE = 2 * PATH_MAX };

static struct buffer section_contents(Elf *elf, const char *name)
{
    const Elf_Data *data = elf_file_data(elf_file_next_section(elf, NULL, name));
    struct buffer contents = {0};

    if (data && data->d_buf && data->d_size <= MAX_NOTE_SIZE)
        buffer_add_bytes(&contents, data->d_buf, data->d_size);
    return contents;
}

static bool has_debug_section(Elf *elf, const char *name)
{
    auto_free char *plain = xasprintf(".debug_%s", name);
    auto_free char *compressed = xasprintf(".zdebug_%s", name);

    return elf_file_next_section(elf, NULL, plain) || elf_file_next_section(elf, NULL, compressed);
}

/* libdw would open the path in such a section, be it a FIFO or a device. */
static void hide_sections(Elf *elf, const char *name)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_file_next_section(elf, section, name));) {
        gelf_getshdr(section, &header);
        header.sh_type = SHT_NOBITS;
        gelf_update_shdr(section, &header);
    }
}

/* libdw has decompressed these by now, and would read on past the end of their last string. */
static bool strings_are_terminated(Elf *elf)
{
    static const char *const names[] = {".debug_str", ".debug_line_str", ".zdebug_str",
                                        ".zdebug_line_str"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (Elf_Scn *section = NULL; (section = elf_file_next_section(elf, section, names[i]));) {
            const Elf_Data *data = elf_file_data(section);
            if (data && data->d_buf && data->d_size > 0 &&
                ((const char *)data->d_buf)[data->d_size - 1] != '\0')
                return false;
        }
    return true;
}

/* From the header of a compressed section, which is not read. In GNU's older format, that is "ZLIB"
 * and a big-endian size. */
static uint64_t unpacked_size(Elf *elf, int fd, const GElf_Shdr *section)
{
    union {
        Elf32_Chdr narrow;
        Elf64_Chdr wide;
        struct __attribute__((packed)) {
            char magic[4];
            uint64_t size;
        } gnu;
    } header = {0};

    if (pread(fd, &header, sizeof header, (off_t)section->sh_offset) <= 0)
        return 0;
    if (section->sh_flags & SHF_COMPRESSED)
        return gelf_getclass(elf) == ELFCLASS64 ? header.wide.ch_size : header.narrow.ch_size;
    return memcmp(header.gnu.magic, "ZLIB", sizeof header.gnu.magic) == 0 ? be64toh(header.gnu.size)
                                                                          : 0;
}

/* libdw reads and decompresses all of its sections as it begins. */
static bool is_too_large(Elf *elf, int fd)
{
    uint64_t room = MAX_DEBUG_SIZE;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
            !strstr(elf_file_section_name(elf, &header), "debug"))
            continue;

        uint64_t unpacked = unpacked_size(elf, fd, &header), size = MAX(header.sh_size, unpacked);
        if (size > MIN(room, MAX_ELF_TABLE_SIZE))
            return true;
        room -= size;
    }
    return false;
}

/* libdw wants the attribute, which _Noreturn is not. */
static __attribute__((noreturn)) void on_exhaustion(void)
{
    exhaustion_give_up();
}

/* Takes over elf, whose descriptor may then be closed. NULL if it is damaged. */
static Dwarf *begin(Elf *elf)
{
    hide_sections(elf, ".gnu_debugaltlink");
    hide_sections(elf, ".zgnu_debugaltlink");

    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf && strings_are_terminated(elf)) {
        elf_cntl(elf, ELF_C_FDDONE);
        dwarf_new_oom_handler(dwarf, on_exhaustion);
        return dwarf;
    }
    dwarf_end(dwarf);
    elf_end(elf);
    return NULL;
}

static void end(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);

    dwarf_end(dwarf);
    elf_end(elf);
}

static Dwarf *open_with_build_id(int fd, const char *id, size_t length)
{
    Elf *elf = elf_file_begin(fd);
    auto_buffer struct buffer note = section_contents(elf, ".note.gnu.build-id");

    if (note.length > length && memcmp(note.bytes + note.length - length, id, length) == 0 &&
        !is_too_large(elf, fd))
        return begin(elf);
    elf_end(elf);
    return NULL;
}

/* The link is a path, a NUL and a build id. */
static Dwarf *open_alternate(pid_t tid, struct buffer *link)
{
    const char *path = buffer_text(link);
    size_t id_at = strlen(path) + 1;
    auto_buffer struct buffer by_id = {0};

    if (id_at >= link->length)
        return NULL;
    buffer_add(&by_id, DEBUG_DIRECTORY "/.build-id/");
    for (size_t i = id_at; i < link->length; i++) {
        buffer_add_digits(&by_id, (uint8_t)path[i], 16, 2);
        buffer_add(&by_id, i == id_at ? "/" : "");
    }
    buffer_add(&by_id, ".debug");

    const char *paths[] = {buffer_text(&by_id), path};
    Dwarf *found = NULL;
    for (size_t i = 0; i < COUNT_OF(paths) && *paths[i] == '/'; i++)
        for (enum debug_root root = 0; root < DEBUG_ROOTS && !found; root++) {
            auto_close int fd = debug_file_open_in(root, tid, paths[i]);
            found = open_with_build_id(fd, path + id_at, link->length - id_at);
        }
    return found;
}

/* Takes over elf. */
static struct error *read_dwarf(struct dwarf_file *file, Elf *elf, int fd, pid_t tid,
                                const char *path)
{
    if (is_too_large(elf, fd)) {
        elf_end(elf);
        return error_new(
            "the debug information of %s is damaged, or larger than 4 GiB (2 GiB a section)", path);
    }

    auto_buffer struct buffer link = section_contents(elf, ".gnu_debugaltlink");
    if (!(file->dwarf = begin(elf)))
        return error_new("the debug information of %s is damaged", path);
    if ((file->alternate = open_alternate(tid, &link)))
        dwarf_setalt(file->dwarf, file->alternate);
    return NULL;
}

/* NULL unless the file has the section. */
static Elf *begin_if_present(int fd, const char *name)
{
    Elf *elf = elf_file_begin(fd);

    if (has_debug_section(elf, name))
        return elf;
    elf_end(elf);
    return NULL;
}

struct error *dwarf_file_open(struct dwarf_file *file, int fd, pid_t tid, const char *path,
                              const char *name)
{
    Elf *elf = begin_if_present(fd, name);

    if (elf)
        return read_dwarf(file, elf, fd, tid, path);

    auto_close int debug = debug_file_open(tid, fd, path);
    elf = begin_if_present(debug, name);
    return elf ? read_dwarf(file, elf, debug, tid, path) : NULL;
}

void dwarf_file_close(struct dwarf_file *file)
{
    end(file->dwarf);
    end(file->alternate);
    vector_free(&file->units.kept);
    map_each(struct code_ranges, ranges, &file->functions) {
        vector_free(&ranges->kept);
        free(ranges);
    }
    map_free(&file->functions);
    *file = (struct dwarf_file){0};
}

/* Not from .debug_aranges, which clang does not write. */
static void index_units(struct dwarf_file *file)
{
    Dwarf_Die unit;

    for (Dwarf_CU *each = NULL;
         dwarf_get_units(file->dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;)
        if (unit.addr)
            code_ranges_add(&file->units, &unit);
    code_ranges_sort(&file->units);
    file->has_units = true;
}

bool dwarf_file_find_unit(struct dwarf_file *file, uint64_t address, Dwarf_Die *unit)
{
    if (file->dwarf && !file->has_units)
        index_units(file);
    return code_ranges_find(&file->units, file->dwarf, address, unit);
}
