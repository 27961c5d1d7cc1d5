/* write_core LIBRARY native|other kernel|own: a core of a few pages that is the same every time,
 * which no real one is. Two threads wait for each other's mutex. */
#include "arch/core.h"
#include "desc/lookup.h"
#include "inspect/core/format.h"
#include "proc/files.h"

#include <linux/futex.h>

enum { CODE = 0x10000, HEAP = 0x20000, STACK = 0x30000, SEGMENTS = 4, PID = 70, THREADS = 2 };
enum { BLOCK = HEAP + 0x2a0, BLOCK_SIZE = 0x30, STACK_SIZE = 256, PATH_SIZE = 16 };

static const struct abi *abi;
static const char library_path[PATH_SIZE] = "/nowhere/lib.so";

static void put(struct buffer *out, size_t offset, uint64_t number, size_t size)
{
    if (offset + size > out->length)
        buffer_add_repeated(out, 0, offset + size - out->length);
    memcpy(buffer_text(out) + offset, &number, size);
}

static void add_words(struct buffer *out, size_t count, const uint64_t *words)
{
    for (size_t i = 0; i < count; i++)
        put(out, out->length, words[i], abi->word_size);
}

#define ADD_WORDS(out, ...) \
    add_words(out, COUNT_OF(((uint64_t[]){__VA_ARGS__})), (uint64_t[]){__VA_ARGS__})

/* Empties the contents. */
static void add_note(struct buffer *out, uint32_t type, struct buffer *contents)
{
    char name[8] = {0};
    Elf32_Nhdr header = {(uint32_t)sprintf(name, type >= NOTE_THREAD ? OWN_NOTES : "CORE") + 1,
                         (uint32_t)contents->length, type};

    buffer_add_bytes(out, &header, sizeof header);
    buffer_add_bytes(out, name, sizeof name);
    buffer_add_bytes(out, contents->bytes, contents->length);
    buffer_add_repeated(out, 0, -out->length % sizeof(uint32_t));
    contents->length = 0;
}

static void add_thread(struct buffer *out, int index, remote_addr pc, bool is_own)
{
    struct status_layout layout = status_layout(abi->word_size);
    struct registers registers = arch_registers_at(abi, pc, STACK);
    struct thread_note own = {PID,
                              PID + index,
                              "worker",
                              true,
                              abi->audit_arch,
                              (uint64_t)abi_syscall_number(abi, "futex"),
                              {BLOCK + index * BLOCK_SIZE, FUTEX_WAIT_PRIVATE, 2},
                              UINT64_MAX,
                              STACK + STACK_SIZE / 2};
    auto_buffer struct buffer note = {0};

    put(&note, layout.signal, SIGSEGV, sizeof(int16_t));
    put(&note, layout.id, PID + index, sizeof(int32_t));
    put(&note, layout.registers + arch_register_set_size(abi), 0, abi->word_size);
    arch_registers_to_set(abi, &registers, note.bytes + layout.registers);
    add_note(out, NT_PRSTATUS, &note);
    buffer_add_bytes(&note, &own, sizeof own);
    if (is_own)
        add_note(out, NOTE_THREAD, &note);
}

static void add_mapping(struct buffer *out, struct extent extent, uint32_t flags, const char *path)
{
    struct mapping_note entry = {extent.start, extent.end, 0, MAPPING_READABLE | flags,
                                 (uint32_t)strlen(path) + 1};

    buffer_add_bytes(out, &entry, sizeof entry);
    buffer_add_bytes(out, path, entry.path_size);
}

static void add_process(struct buffer *out, remote_addr code_end, bool is_own)
{
    struct process_layout layout = process_layout(abi->word_size);
    auto_buffer struct buffer note = {0};

    put(&note, layout.id, PID, sizeof(int32_t));
    put(&note, layout.size - 1, 0, 1);
    memcpy(note.bytes + layout.name, "sample", sizeof "sample");
    memcpy(note.bytes + layout.arguments, "sample -v ", sizeof "sample -v ");
    add_note(out, NT_PRPSINFO, &note);
    put(&note, offsetof(siginfo_t, si_signo), SIGSEGV, sizeof(int32_t));
    put(&note, offsetof(siginfo_t, si_code), SEGV_MAPERR, sizeof(uint64_t));
    add_note(out, NT_SIGINFO, &note);
    ADD_WORDS(&note, AT_RANDOM, STACK, AT_SYSINFO_EHDR, 0);
    add_note(out, NT_AUXV, &note);
    ADD_WORDS(&note, 1, MIN_PAGE_SIZE, CODE, code_end, 0);
    buffer_add_bytes(&note, library_path, sizeof library_path);
    add_note(out, NT_FILE, &note);
    add_mapping(&note, (struct extent){CODE, code_end}, MAPPING_EXECUTABLE, library_path);
    add_mapping(&note, (struct extent){HEAP, HEAP + MIN_PAGE_SIZE},
                MAPPING_WRITABLE | MAPPING_ZERO_FILLED, "[heap]");
    add_mapping(&note, (struct extent){STACK, STACK + MIN_PAGE_SIZE}, MAPPING_WRITABLE, "[stack]");
    if (is_own)
        add_note(out, NOTE_MAPPINGS, &note);
}

/* glibc's: a thread's cache, a block with a mutex and a pointer for each thread, and the top. */
static void add_heap(struct buffer *out)
{
    size_t word = abi->word_size, at = BLOCK - HEAP;

    put(out, 16 - word, at - 16 + 1, word);
    for (int i = 0; i < THREADS; i++, at += BLOCK_SIZE) {
        put(out, at - word, BLOCK_SIZE + 1, word);
        put(out, at, 2, sizeof(int32_t));
        put(out, at + 8, PID + !i, sizeof(int32_t));
        put(out, at + (word == 8 ? 12 : 16), 1, sizeof(int32_t));
        put(out, at + BLOCK_SIZE - 2 * word, BLOCK + !i * BLOCK_SIZE, word);
    }
    put(out, at - word, (MIN_PAGE_SIZE - at) + 16 + 1, word);
    put(out, MIN_PAGE_SIZE - 1, 0, 1);
}

static void add_headers(struct buffer *out, const struct buffer segments[SEGMENTS])
{
    static const remote_addr addresses[SEGMENTS] = {0, STACK, HEAP, CODE};
    bool is_wide = abi->word_size == sizeof(uint64_t);
    size_t header_size = is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    size_t entry_size = is_wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    size_t offset = header_size + SEGMENTS * entry_size;
    char identity[EI_NIDENT] = {ELFMAG0,     ELFMAG1,   ELFMAG2, ELFMAG3, ELFCLASS32 + is_wide,
                                ELFDATA2LSB, EV_CURRENT};

    buffer_add_bytes(out, identity, sizeof identity);
    buffer_add_bytes(out, (uint16_t[]){ET_CORE, (uint16_t)abi->elf_machine, EV_CURRENT, 0}, 8);
    ADD_WORDS(out, 0, header_size, 0);
    buffer_add_bytes(out, (uint16_t[]){0, 0, header_size, entry_size, SEGMENTS, 0, 0, 0}, 16);
    for (size_t i = 0; i < SEGMENTS; offset += segments[i++].length) {
        uint64_t flags = PF_R | (addresses[i] == CODE ? PF_X : PF_W), size = segments[i].length;

        put(out, out->length, i == 0 ? PT_NOTE : PT_LOAD, sizeof(uint32_t));
        put(out, out->length, flags, is_wide ? sizeof(uint32_t) : 0);
        ADD_WORDS(out, offset, addresses[i], 0, size, align_up(size, MIN_PAGE_SIZE));
        put(out, out->length, flags, is_wide ? 0 : sizeof(uint32_t));
        ADD_WORDS(out, 1);
    }
}

int main(int argc, char **argv)
{
    static struct buffer out, segments[SEGMENTS];
    struct buffer *notes = segments, *stack = notes + 1, *heap = stack + 1, *code = heap + 1;
    uint64_t entry = 0;

    if (argc != 4 || !file_read(argv[1], code))
        return EXIT_FAILURE;
    abi = &abis[strcmp(argv[2], "native") == 0 ? 0 : abi_count - 1];
    memcpy(&entry, code->bytes + offsetof(Elf32_Ehdr, e_entry), abi->word_size);
    put(code, align_up(code->length + 1, MIN_PAGE_SIZE) - 1, 0, 1);

    bool is_own = strcmp(argv[3], "own") == 0;
    for (int i = 0; i < THREADS; i++)
        add_thread(notes, i, CODE + entry, is_own);
    add_process(notes, CODE + code->length, is_own);
    while (stack->length < STACK_SIZE)
        ADD_WORDS(stack, CODE + entry + stack->length / 4, STACK + stack->length + 32, BLOCK);
    add_heap(heap);
    add_headers(&out, segments);
    for (size_t i = 0; i < SEGMENTS; i++)
        buffer_add_bytes(&out, segments[i].bytes, segments[i].length);
    return fwrite(out.bytes, out.length, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
