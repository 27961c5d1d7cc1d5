/* The notes that we write, in the kernel's order: debuggers give each thread those that follow its
 * NT_PRSTATUS. */
#include "arch/core.h"
#include "inspect/core/format.h"
#include "inspect/core/headers.h"
#include "proc/procfs.h"

#include <sys/ptrace.h>
#include <sys/uio.h>

enum { MAX_REGISTER_SET_SIZE = 64 << 10, MAX_FIXED_NOTE_SIZE = 512 };

struct notes {
    struct buffer bytes;
    struct snapshot *snapshot;
    size_t word;
    struct buffer status; /* of the process, from /proc */
};

static void add_padded(struct buffer *out, const void *bytes, size_t size)
{
    buffer_add_bytes(out, bytes, size);
    buffer_add_repeated(out, '\0', align_up(size, sizeof(uint32_t)) - size);
}

static void add_note(struct notes *notes, const char *owner, uint32_t type, const void *bytes,
                     size_t size)
{
    Elf32_Nhdr header = {strlen(owner) + 1, size, type};

    buffer_add_bytes(&notes->bytes, &header, sizeof header);
    add_padded(&notes->bytes, owner, header.n_namesz);
    add_padded(&notes->bytes, bytes, size);
}

static void put(char *at, uint64_t value, size_t size)
{
    memcpy(at, &value, size);
}

/* Such a field lists an id for each pid namespace, and the process's own comes last. */
static uint64_t inner_id(struct notes *notes, const char *key)
{
    return file_last_number(buffer_text(&notes->status), key);
}

static void put_ids(struct notes *notes, char *at, uint64_t own)
{
    const uint64_t ids[] = {own, inner_id(notes, "PPid"), inner_id(notes, "NSpgid"),
                            inner_id(notes, "NSsid")};

    for (size_t i = 0; i < COUNT_OF(ids); i++)
        put(at + i * sizeof(int32_t), ids[i], sizeof(int32_t));
}

/* One that was left asleep has what /proc shows. */
static struct registers registers_of(const struct snapshot_thread *thread, const struct abi *abi)
{
    const struct snapshot_syscall *syscall = &thread->syscall;
    struct register_numbers numbers = arch_register_numbers(abi);
    const uint64_t *values = thread->frame.registers.values;

    if (thread->has_registers)
        return thread->registers;

    struct registers registers =
        arch_registers_at(abi, values[numbers.pc], values[numbers.stack_pointer]);
    for (size_t i = 0; syscall->abi && i < SYSCALL_ARGUMENTS; i++)
        registers_set_syscall_argument(&registers, syscall->abi, i, syscall->arguments[i]);
    return registers;
}

static void add_thread_status(struct notes *notes, const struct snapshot_thread *thread)
{
    const struct abi *abi = notes->snapshot->abi;
    struct status_layout layout = status_layout(notes->word);
    size_t has_floats_at = layout.registers + arch_register_set_size(abi);
    struct registers registers = registers_of(thread, abi);
    struct proc_status status;
    char note[MAX_FIXED_NOTE_SIZE] = {0};

    put(note, (uint64_t)thread->signal, sizeof(int32_t));
    put(note + layout.signal, (uint64_t)thread->signal, sizeof(int16_t));
    if (proc_read_status(thread->tid, &status)) {
        put(note + layout.pending, status.pending, notes->word);
        put(note + layout.blocked, status.blocked, notes->word);
    }
    put_ids(notes, note + layout.id, (uint64_t)thread->inner_tid);
    arch_registers_to_set(abi, &registers, note + layout.registers);
    put(note + has_floats_at, thread->has_registers, sizeof(int32_t));
    add_note(notes, "CORE", NT_PRSTATUS, note, has_floats_at + notes->word);
}

static void add_other_registers(struct notes *notes, const struct snapshot_thread *thread)
{
    auto_free char *bytes = xcalloc(1, MAX_REGISTER_SET_SIZE);

    for (const uint32_t *type = arch_register_notes(notes->snapshot->abi); *type; type++) {
        struct iovec set = {bytes, MAX_REGISTER_SET_SIZE};
        if (ptrace(PTRACE_GETREGSET, thread->tid, (uintptr_t)*type, &set) == 0)
            add_note(
                notes, *type == NT_FPREGSET ? "CORE" : "LINUX", *type, bytes,
                arch_normalize_register_note(*type, bytes, set.iov_len, MAX_REGISTER_SET_SIZE));
    }
}

static void add_thread_note(struct notes *notes, const struct snapshot_thread *thread)
{
    struct thread_note note = {
        .pid = notes->snapshot->pid,
        .tid = thread->tid,
        .has_registers = thread->has_registers,
        .audit_arch = thread->syscall.abi ? thread->syscall.abi->audit_arch : 0,
        .number = thread->syscall.number,
        .known_registers = thread->frame.registers.known,
        .thread_pointer = thread->thread_pointer,
    };

    memcpy(note.name, thread->name, sizeof note.name);
    memcpy(note.arguments, thread->syscall.arguments, sizeof note.arguments);
    add_note(notes, OWN_NOTES, NOTE_THREAD, &note, sizeof note);
}

static void add_process(struct notes *notes)
{
    struct process_layout layout = process_layout(notes->word);
    const char *status = buffer_text(&notes->status);
    auto_buffer struct buffer name = {0}, arguments = {0};
    char note[MAX_FIXED_NOTE_SIZE] = {0};
    size_t half = notes->word / 2;

    note[layout.state] = 'R';
    put(note + layout.user, file_number(status, "Uid", 10), half);
    put(note + layout.user + half, file_number(status, "Gid", 10), half);
    put_ids(notes, note + layout.id, inner_id(notes, "NStgid"));
    proc_read_comm(notes->snapshot->pid, &name);
    snprintf(note + layout.name, layout.arguments - layout.name, "%s", buffer_text(&name));
    proc_read(notes->snapshot->live_tid, "cmdline", &arguments);
    for (size_t i = 0; i + 1 < MIN(arguments.length, layout.size - layout.arguments); i++)
        note[layout.arguments + i] = arguments.bytes[i] ?: ' ';
    add_note(notes, "CORE", NT_PRPSINFO, note, layout.size);
}

/* With narrow words, no padding comes before the address or the sender's ids. */
static void add_signal(struct notes *notes, const siginfo_t *signal)
{
    const size_t head = 3 * sizeof(int32_t);
    char note[sizeof *signal] = {0};

    memcpy(note, signal, notes->word == sizeof(void *) ? sizeof note : head);
    if (notes->word < sizeof(void *))
        memcpy(note + head, &signal->si_addr, sizeof signal->si_addr);
    add_note(notes, "CORE", NT_SIGINFO, note, sizeof note);
}

static void add_auxiliary_vector(struct notes *notes)
{
    auto_buffer struct buffer vector = {0};

    if (proc_read(notes->snapshot->live_tid, "auxv", &vector) && vector.length > 0)
        add_note(notes, "CORE", NT_AUXV, vector.bytes, vector.length);
}

/* Shared memory is left out, since a debugger would try to open it. */
static void add_files(struct notes *notes, const struct core_plan *plan)
{
    const struct maps *maps = &notes->snapshot->maps;
    auto_buffer struct buffer note = {0}, paths = {0};
    uint64_t page_size = (uint64_t)getpagesize(), count = 0;

    buffer_add_repeated(&note, '\0', notes->word);
    buffer_add_bytes(&note, &page_size, notes->word);
    vector_each(mapping, &maps->mappings) {
        const uint64_t words[] = {mapping->start, mapping->end, mapping->offset / page_size};
        if (mapping->path[0] != '/' || (plan->mapping_flags.items[mapping - maps->mappings.items] &
                                        (MAPPING_ZERO_FILLED | MAPPING_WITHHELD)))
            continue;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            buffer_add_bytes(&note, &words[i], notes->word);
        buffer_add_bytes(&paths, mapping->path, strlen(mapping->path) + 1);
        count++;
    }
    put(note.bytes, count, notes->word);
    buffer_add_bytes(&note, buffer_text(&paths), paths.length);
    add_note(notes, "CORE", NT_FILE, note.bytes, note.length);
}

static void add_mappings(struct notes *notes, const struct core_plan *plan)
{
    const uint32_t *flags = plan->mapping_flags.items;
    auto_buffer struct buffer note = {0};

    vector_each(mapping, &notes->snapshot->maps.mappings) {
        struct mapping_note entry = {mapping->start, mapping->end, mapping->offset, *flags++,
                                     strlen(mapping->path) + 1};
        buffer_add_bytes(&note, &entry, sizeof entry);
        buffer_add_bytes(&note, mapping->path, entry.path_size);
    }
    add_note(notes, OWN_NOTES, NOTE_MAPPINGS, buffer_text(&note), note.length);
}

struct buffer core_notes(struct snapshot *snapshot, const struct core_plan *plan,
                         const siginfo_t *signal)
{
    struct notes notes = {.snapshot = snapshot, .word = snapshot->abi->word_size};

    proc_read(snapshot->live_tid, "status", &notes.status);
    vector_each(thread, &snapshot->threads) {
        add_thread_status(&notes, thread);
        if (thread == snapshot->threads.items) {
            add_process(&notes);
            if (signal)
                add_signal(&notes, signal);
            add_auxiliary_vector(&notes);
            add_files(&notes, plan);
            add_mappings(&notes, plan);
        }
        if (thread->has_registers)
            add_other_registers(&notes, thread);
        add_thread_note(&notes, thread);
    }
    buffer_free(&notes.status);
    return notes.bytes;
}
