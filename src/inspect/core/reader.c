#include "inspect/core/core.h"

#include "base/untrusted.h"
#include "desc/lookup.h"
#include "image/elf_file.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { MAX_NOTES_SIZE = 256 << 20 };

/* What the program headers have shown so far. */
struct survey {
    uint64_t expected_size, claimed, notes_size;
    size_t damaged;
    bool has_lost_notes;
};

void core_add_problem(struct core *core, const char *format, ...)
{
    auto_buffer struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&text, format, args);
    va_end(args);
    vector_push(&core->facts.problems, dict_intern(&core->strings, buffer_text(&text)));
}

const struct core_facts *core_facts(struct snapshot *snapshot)
{
    return &core_of(snapshot)->facts;
}

static void close_core(struct snapshot *snapshot)
{
    struct core *core = core_of(snapshot);

    cleanup_close(&core->fd);
    maps_free(&snapshot->maps);
    vector_free(&snapshot->threads);
    vector_free(&core->facts.problems);
    vector_free(&core->segments);
    vector_free(&core->files);
    vector_free(&core->described);
    vector_free(&core->mapping_flags);
    vector_free(&core->binaries);
    dict_free(&core->strings);
    free(core);
}

/* systemd-coredump and apport keep cores so. */
static struct error *explain_foreign_format(const struct core *core)
{
    static const struct {
        const char *magic, *what, *remedy;
    } formats[] = {
        {"\x28\xb5\x2f\xfd", "compressed", "unzstd"},  {"\x1f\x8b", "compressed", "gunzip"},
        {"\xfd\x37zXZ", "compressed", "unxz"},         {"\x04\x22\x4d\x18", "compressed", "unlz4"},
        {"ProblemType:", "a report", "apport-unpack"},
    };
    char start[16] = {0};

    if (pread(core->fd, start, sizeof start - 1, 0) <= 0)
        return error_new("%s is empty", core->path);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strncmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
            return error_new("%s is %s; unpack it with %s", core->path, formats[i].what,
                             formats[i].remedy);
    if (memcmp(start, ELFMAG, SELFMAG) == 0)
        return error_new("the ELF header of %s is truncated or damaged, or counts over %d segments",
                         core->path, MAX_ELF_HEADERS);
    return error_new("%s is not a core file", core->path);
}

static struct error *check_header(struct core *core, Elf *elf)
{
    GElf_Ehdr header;

    if (!gelf_getehdr(elf, &header))
        return explain_foreign_format(core);
    if (header.e_type != ET_CORE)
        return error_new("%s is not a core file, but %s", core->path,
                         header.e_type == ET_EXEC || header.e_type == ET_DYN
                             ? "a program or a library"
                             : "another kind of ELF file");
    core->snapshot.abi = abi_by_elf_machine(
        header.e_machine, gelf_getclass(elf) == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t));
    if (!core->snapshot.abi || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_new("%s is from another kind of processor (ELF machine %u); read it on one",
                         core->path, header.e_machine);
    return NULL;
}

static uint64_t present_size(const struct core *core, const GElf_Phdr *header)
{
    return header->p_offset < core->size ? MIN(header->p_filesz, core->size - header->p_offset) : 0;
}

static void read_notes(struct core *core, const GElf_Phdr *header, struct survey *survey)
{
    size_t size = MIN(present_size(core, header), MAX_NOTES_SIZE - survey->notes_size);
    auto_free char *bytes = xcalloc(size + 1, 1);
    ssize_t count = pread(core->fd, bytes, size, (off_t)header->p_offset);

    survey->notes_size += size;
    if (!core_read_notes(core, bytes, (size_t)MAX(count, 0)) || size < header->p_filesz)
        survey->has_lost_notes = true;
}

/* Segments that shared their bytes could make a small file endless. */
static void add_segment(struct core *core, const GElf_Phdr *header, struct survey *survey)
{
    uint64_t present = present_size(core, header);

    if (header->p_vaddr + header->p_memsz <= header->p_vaddr ||
        header->p_filesz > header->p_memsz || present > core->size - survey->claimed) {
        survey->damaged += header->p_memsz > 0;
        return;
    }
    survey->claimed += present;
    vector_push(&core->segments,
                (struct core_segment){{header->p_vaddr, header->p_vaddr + header->p_memsz},
                                      header->p_offset,
                                      header->p_filesz,
                                      (header->p_flags & PF_R ? MAPPING_READABLE : 0) |
                                          (header->p_flags & PF_W ? MAPPING_WRITABLE : 0) |
                                          (header->p_flags & PF_X ? MAPPING_EXECUTABLE : 0)});
}

static int compare_segments(const void *a, const void *b)
{
    return COMPARE(((const struct core_segment *)a)->extent.start,
                   ((const struct core_segment *)b)->extent.start);
}

/* It is likelier that one segment's size is wrong than the addresses of those that it covers. */
static void separate_segments(struct core *core, struct survey *survey)
{
    vector_sort(&core->segments, compare_segments);
    for (size_t i = 1; i < core->segments.count; i++) {
        struct core_segment *segment = &core->segments.items[i - 1];
        if (segment->extent.end <= segment[1].extent.start)
            continue;
        survey->damaged++;
        segment->extent.end = segment[1].extent.start;
        segment->stored = MIN(segment->stored, segment->extent.end - segment->extent.start);
    }
}

static void report_survey(struct core *core, const struct survey *survey)
{
    size_t threads = core->snapshot.threads.count;

    if (survey->expected_size > core->size)
        core_add_problem(core, "%s is truncated: it has %" PRIu64 " of its %" PRIu64 " bytes",
                         core->path, core->size, survey->expected_size);
    if (survey->damaged > 0)
        core_add_problem(core, "%s is damaged: the headers of %zu of its segments make no sense",
                         core->path, survey->damaged);
    if (survey->has_lost_notes && survey->notes_size == MAX_NOTES_SIZE)
        core_add_problem(core, "%s has over %d MiB of notes, so threads may be missing", core->path,
                         MAX_NOTES_SIZE >> 20);
    else if (survey->has_lost_notes || threads == 0)
        core_add_problem(core, "the notes of %s are truncated or damaged, so %s", core->path,
                         threads == 0 ? "its threads are unknown" : "threads may be missing");
}

static struct error *read_segments(struct core *core, Elf *elf)
{
    struct survey survey = {0};
    GElf_Phdr header;
    int count = 0;

    for (; gelf_getphdr(elf, count, &header); count++) {
        if (header.p_offset > INT64_MAX / 2 || header.p_filesz > INT64_MAX / 2 ||
            (header.p_type > PT_NOTE && header.p_type < PT_LOPROC)) {
            survey.damaged++;
            continue;
        }
        if (header.p_type == PT_NOTE)
            read_notes(core, &header, &survey);
        else if (header.p_type == PT_LOAD)
            add_segment(core, &header, &survey);
        if (header.p_filesz > 0)
            survey.expected_size = MAX(survey.expected_size, header.p_offset + header.p_filesz);
    }
    if (count == 0)
        return error_new("%s is truncated or damaged: its list of segments cannot be read",
                         core->path);
    separate_segments(core, &survey);
    report_survey(core, &survey);
    return NULL;
}

static struct error *read_core(struct core *core)
{
    auto_close int handle = open(core->path, O_PATH | O_CLOEXEC);
    struct stat status;

    if (handle < 0 || fstat(handle, &status) != 0)
        return error_from_errno("cannot open %s", core->path);
    if (!S_ISREG(status.st_mode))
        return error_new("%s is not a regular file", core->path);
    if ((core->fd = untrusted_reopen(handle, O_RDONLY)) < 0)
        return error_from_errno("cannot open %s", core->path);
    core->size = (uint64_t)status.st_size;

    auto_elf Elf *elf = elf_file_begin(core->fd);
    struct error *error = check_header(core, elf) ?: read_segments(core, elf);
    if (error)
        return error;
    core_assemble_mappings(core);
    core_find_binaries(core);
    core_infer_permissions(core);
    if (!core->is_ours)
        core_complete_threads(core);
    return NULL;
}

struct error *core_open(const char *path, struct snapshot **snapshot)
{
    struct core *core = NEW(struct core);

    core->snapshot = (struct snapshot){.read = core_read,
                                       .find_data = core_find_data,
                                       .open_file = core_open_binary,
                                       .close = close_core};
    core->path = dict_intern(&core->strings, path);
    core->fd = -1;
    core->facts.command = "";

    struct error *error = read_core(core);
    *snapshot = error ? NULL : &core->snapshot;
    if (error)
        close_core(&core->snapshot);
    return error;
}
