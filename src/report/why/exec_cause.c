/* Why a program that is there could not be run. */
#include "base/text.h"
#include "desc/lookup.h"
#include "report/why/path_cause.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>

enum { HEAD_SIZE = 256 }; /* as much as the kernel reads of a #! line */

static bool explain_helper(struct buffer *cause, const struct attempt *attempt, const char *role,
                           char *path)
{
    auto_buffer struct buffer inner = {0};
    struct attempt nested = {attempt->view, {path, AT_FDCWD}, INTENT_RUNS, attempt->error};
    size_t length = strlen(path);

    if (length > 0 && path[length - 1] == '\r' && attempt->error == ENOENT) {
        buffer_add(cause, "it exists; its #! line has a Windows line ending");
        return true;
    }

    enum finding finding = explain_path(&inner, &nested);
    if (finding == FINDING_ABSENT)
        buffer_add_format(cause, "it exists; its %s %s does not", role, path);
    else if (finding == FINDING_FAULT)
        buffer_add_format(cause, "it exists, but for its %s %s: %s", role, path,
                          buffer_text(&inner));
    else if (attempt->error != EACCES)
        buffer_add_format(cause, "it exists; its %s %s cannot be run", role, path);
    return finding != FINDING_NONE || attempt->error != EACCES;
}

static bool find_loader(Elf *elf, int file, char path[PATH_MAX])
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return pread(file, path, MIN(segment.p_filesz, PATH_MAX - 1), (off_t)segment.p_offset) >
                   0;
    return false;
}

static bool explain_elf(struct buffer *cause, const struct attempt *attempt, Elf *elf, int file)
{
    char loader[PATH_MAX] = "";
    GElf_Ehdr header;

    if (attempt->error != ENOEXEC)
        return find_loader(elf, file, loader) && explain_helper(cause, attempt, "loader", loader);
    if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        buffer_add(cause, "it is an ELF file, but not a program");
    else if (!abi_by_elf_machine(header.e_machine, gelf_getclass(elf) == ELFCLASS64 ? 8 : 4))
        buffer_add_format(cause, "it is built for another CPU (ELF machine %u), not %s",
                          header.e_machine, abis->name);
    else
        return false;
    return true;
}

bool explain_program(struct buffer *cause, const struct attempt *attempt,
                     const struct walk_step *program)
{
    auto_close int file = walk_step_open(program);
    char head[HEAD_SIZE + 1] = "";

    if (read(file, head, HEAD_SIZE) < 0)
        return false;
    if (starts_with(head, "#!")) {
        char *interpreter = head + 2 + strspn(head + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return explain_helper(cause, attempt, "interpreter", interpreter);
    }
    if (memcmp(head, ELFMAG, SELFMAG) != 0) {
        if (attempt->error == ENOEXEC)
            buffer_add(cause, starts_with(head, "\xef\xbb\xbf#!")
                                  ? "a byte order mark comes before its #!"
                                  : "it is neither an ELF file nor a script that begins with #!");
        return attempt->error == ENOEXEC;
    }
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool explained = explain_elf(cause, attempt, elf, file);
    elf_end(elf);
    return explained;
}
