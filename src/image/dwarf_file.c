#include "image/dwarf_file.h"

#include "base/buffer.h"
#include "image/debug_file.h"
#include "image/elf_file.h"
#include "proc/maps.h"

/* The next section with this name and some contents, after the one given or from the start. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, const char *wanted)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    while ((section = elf_nextscn(elf, section))) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && header.sh_type != SHT_NOBITS && strcmp(name, wanted) == 0)
            return section;
    }
    return NULL;
}

static struct buffer section_contents(Elf *elf, const char *name)
{
    const Elf_Data *data = elf_getdata(next_section(elf, NULL, name), NULL);
    struct buffer contents = {0};

    if (data && data->d_buf)
        buffer_add_bytes(&contents, data->d_buf, data->d_size);
    return contents;
}

static bool has_debug_section(Elf *elf, const char *name)
{
    auto_free char *plain = xasprintf(".debug_%s", name);
    auto_free char *compressed = xasprintf(".zdebug_%s", name);

    return next_section(elf, NULL, plain) || next_section(elf, NULL, compressed);
}

/* libdw would open the path in such a section, be it a FIFO or a device. */
static void hide_sections(Elf *elf, const char *name)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = next_section(elf, section, name));) {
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
        for (Elf_Scn *section = NULL; (section = next_section(elf, section, names[i]));) {
            const Elf_Data *data = elf_getdata(section, NULL);
            if (data && data->d_buf && data->d_size > 0 &&
                ((const char *)data->d_buf)[data->d_size - 1] != '\0')
                return false;
        }
    return true;
}

/* Takes over elf, whose descriptor may then be closed. NULL if it is damaged. */
static Dwarf *begin(Elf *elf)
{
    hide_sections(elf, ".gnu_debugaltlink");
    hide_sections(elf, ".zgnu_debugaltlink");

    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf && strings_are_terminated(elf)) {
        elf_cntl(elf, ELF_C_FDDONE);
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

static Dwarf *open_with_build_id(pid_t root, const char *path, const char *id, size_t length)
{
    auto_close int fd = open_in_root(root, path);
    Elf *elf = elf_file_begin(fd);
    auto_buffer struct buffer note = section_contents(elf, ".note.gnu.build-id");

    if (note.length > length && memcmp(note.bytes + note.length - length, id, length) == 0)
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
    buffer_add(&by_id, "/usr/lib/debug/.build-id/");
    for (size_t i = id_at; i < link->length; i++) {
        buffer_add_digits(&by_id, (uint8_t)path[i], 16, 2);
        buffer_add(&by_id, i == id_at ? "/" : "");
    }
    buffer_add(&by_id, ".debug");

    const char *paths[] = {buffer_text(&by_id), path};
    const pid_t roots[] = {tid, getpid()};
    Dwarf *found = NULL;
    for (size_t i = 0; i < COUNT_OF(paths) && *paths[i] == '/'; i++)
        for (size_t j = 0; j < COUNT_OF(roots) && !found; j++)
            found = open_with_build_id(roots[j], paths[i], path + id_at, link->length - id_at);
    return found;
}

/* Returns whether the file has the section. */
static bool open_if_present(struct dwarf_file *file, int fd, pid_t tid, const char *name)
{
    Elf *elf = elf_file_begin(fd);

    if (!has_debug_section(elf, name)) {
        elf_end(elf);
        return false;
    }

    auto_buffer struct buffer link = section_contents(elf, ".gnu_debugaltlink");
    file->dwarf = begin(elf);
    file->alternate = file->dwarf ? open_alternate(tid, &link) : NULL;
    if (file->alternate)
        dwarf_setalt(file->dwarf, file->alternate);
    return true;
}

struct error *dwarf_file_open(struct dwarf_file *file, int fd, pid_t tid, const char *path,
                              const char *name)
{
    if (!open_if_present(file, fd, tid, name)) {
        auto_close int debug = debug_file_open(tid, fd, path);
        if (debug < 0 || !open_if_present(file, debug, tid, name))
            return NULL;
    }
    return file->dwarf ? NULL : error_new("the debug information of %s is damaged", path);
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
