/* Takes the threads and the names of files from a core's notes. */
#include "arch/core.h"
#include "desc/lookup.h"
#include "inspect/core/core.h"

struct note {
    uint32_t type;
    const char *bytes;
    size_t size;
};

/* 0 past its end. */
static uint64_t number_at(struct note note, size_t offset, size_t size)
{
    uint64_t number = 0;

    if (offset + size <= note.size)
        memcpy(&number, note.bytes + offset, size);
    return number;
}

static const char *keep_text(struct core *core, const char *bytes, size_t most)
{
    return arena_copy(&core->strings.arena, bytes, strnlen(bytes, most));
}

/* The kernel gives every thread the first one's signal, and gcore gives them the stop that it
 * caused. */
static bool read_status(struct core *core, struct note note)
{
    const struct abi *abi = core->snapshot.abi;
    struct status_layout layout = status_layout(abi->word_size);
    size_t set_size = arch_register_set_size(abi);
    pid_t tid = (pid_t)number_at(note, layout.id, sizeof(int32_t));
    int signal = (int)number_at(note, layout.signal, sizeof(int16_t));
    struct snapshot_thread thread = {.tid = tid, .inner_tid = tid, .has_registers = true};

    if (note.size < layout.registers + set_size ||
        !arch_frame_from_register_set(note.bytes + layout.registers, set_size, &thread.frame))
        return false;
    thread.registers = arch_registers_from_set(abi, note.bytes + layout.registers);
    if (core->snapshot.threads.count == 0 && signal != SIGSTOP)
        thread.signal = core->facts.signal = signal;
    vector_push(&core->snapshot.threads, thread);
    return true;
}

static bool read_process(struct core *core, struct note note)
{
    struct process_layout layout = process_layout(core->snapshot.abi->word_size);

    if (note.size < layout.size)
        return false;
    if (!core->is_ours)
        core->snapshot.pid = (pid_t)number_at(note, layout.id, sizeof(int32_t));
    core->name = keep_text(core, note.bytes + layout.name, layout.arguments - layout.name);

    size_t length = strnlen(note.bytes + layout.arguments, layout.size - layout.arguments);
    while (length > 0 && note.bytes[layout.arguments + length - 1] == ' ')
        length--;
    core->facts.command = keep_text(core, note.bytes + layout.arguments, length);
    return true;
}

static void read_signal(struct core *core, struct note note)
{
    size_t word = core->snapshot.abi->word_size;
    int signal = (int)number_at(note, offsetof(siginfo_t, si_signo), sizeof(int32_t));
    int code = (int)number_at(note, offsetof(siginfo_t, si_code), sizeof(int32_t));
    bool is_fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;

    if (signal != core->facts.signal || !is_fault || code <= 0 || code == SI_KERNEL)
        return;
    core->facts.has_fault_address = true;
    core->facts.fault_address = number_at(note, align_up(3 * sizeof(int32_t), word), word);
}

static void read_auxiliary_vector(struct core *core, struct note note)
{
    size_t word = core->snapshot.abi->word_size;

    for (size_t at = 0; at < note.size; at += 2 * word) {
        uint64_t key = number_at(note, at, word), value = number_at(note, at + word, word);
        if (key == AT_SYSINFO_EHDR)
            core->vdso = value;
        else if (key == AT_RANDOM)
            core->first_stack = value;
    }
}

/* A count and a unit; a start, an end and an offset for each; and then all the paths. */
static bool read_files(struct core *core, struct note note)
{
    size_t word = core->snapshot.abi->word_size;
    uint64_t count = number_at(note, 0, word), unit = number_at(note, word, word);

    if (count > note.size)
        return false;
    for (size_t i = 0, path_at = (2 + 3 * count) * word; i < count; i++) {
        size_t at = (2 + 3 * i) * word;
        if (path_at >= note.size)
            return false;

        const char *path = keep_text(core, note.bytes + path_at, note.size - path_at);
        vector_push(&core->files, (struct core_mapping){
                                      {number_at(note, at, word), number_at(note, at + word, word)},
                                      number_at(note, at + 2 * word, word) * unit,
                                      MAPPING_READABLE | MAPPING_UNDESCRIBED,
                                      path});
        path_at += strlen(path) + 1;
    }
    return true;
}

static bool read_own_mappings(struct core *core, struct note note)
{
    struct mapping_note entry;

    for (size_t at = 0; at < note.size; at += entry.path_size) {
        if (note.size - at < sizeof entry)
            return false;
        memcpy(&entry, note.bytes + at, sizeof entry);
        at += sizeof entry;
        if (entry.path_size > note.size - at)
            return false;
        vector_push(&core->described,
                    (struct core_mapping){{entry.start, entry.end},
                                          entry.offset,
                                          entry.flags,
                                          keep_text(core, note.bytes + at, entry.path_size)});
    }
    return true;
}

static bool read_own_thread(struct core *core, struct note note)
{
    struct thread_note own;

    if (note.size < sizeof own || core->snapshot.threads.count == 0)
        return false;
    memcpy(&own, note.bytes, sizeof own);

    struct snapshot_thread *thread = vector_last(&core->snapshot.threads);
    core->is_ours = true;
    core->snapshot.pid = own.pid;
    thread->tid = own.tid;
    memcpy(thread->name, own.name, sizeof thread->name - 1);
    thread->has_registers = own.has_registers;
    thread->frame.registers.known &= own.known_registers;
    thread->thread_pointer = own.thread_pointer;
    thread->syscall = (struct snapshot_syscall){abi_by_audit_arch(own.audit_arch), own.number};
    memcpy(thread->syscall.arguments, own.arguments, sizeof own.arguments);
    return true;
}

static bool read_note(struct core *core, struct note note)
{
    switch (note.type) {
    case NT_PRSTATUS:
        return read_status(core, note);
    case NT_PRPSINFO:
        return read_process(core, note);
    case NT_SIGINFO:
        read_signal(core, note);
        return true;
    case NT_AUXV:
        read_auxiliary_vector(core, note);
        return true;
    case NT_FILE:
        return read_files(core, note);
    case NOTE_MAPPINGS:
        if (read_own_mappings(core, note))
            return true;
        core->described.count = 0; /* the segments tell nearly as much */
        return false;
    case NOTE_THREAD:
        return read_own_thread(core, note);
    default:
        return true;
    }
}

static void find_thread_pointer(struct core *core, struct note note)
{
    if (core->snapshot.threads.count == 0)
        return;

    struct snapshot_thread *thread = vector_last(&core->snapshot.threads);
    thread->thread_pointer =
        thread->thread_pointer
            ?: arch_thread_pointer_in_note(core->snapshot.abi, &thread->registers, note.type,
                                           note.bytes, note.size);
}

static bool is_known_owner(const char *name, size_t size)
{
    return size > 0 && name[size - 1] == '\0' &&
           (strcmp(name, "CORE") == 0 || strcmp(name, "LINUX") == 0 ||
            strcmp(name, OWN_NOTES) == 0);
}

bool core_read_notes(struct core *core, const char *bytes, size_t size)
{
    bool is_whole = true;
    Elf32_Nhdr header;

    for (size_t at = 0; at < size;) {
        if (size - at < sizeof header)
            return false;
        memcpy(&header, bytes + at, sizeof header);

        size_t name_at = at + sizeof header;
        size_t bytes_at = name_at + align_up(header.n_namesz, sizeof(uint32_t));
        if (header.n_namesz == 0 || bytes_at + header.n_descsz > size)
            return false;

        struct note note = {header.n_type, bytes + bytes_at, header.n_descsz};
        if (is_known_owner(bytes + name_at, header.n_namesz)) {
            is_whole &= read_note(core, note);
            find_thread_pointer(core, note);
        }
        at = bytes_at + align_up(header.n_descsz, sizeof(uint32_t));
    }
    return is_whole;
}

void core_complete_threads(struct core *core)
{
    const struct abi *abi = core->snapshot.abi;

    vector_each(thread, &core->snapshot.threads) {
        struct code next = {0};
        next.length = core_read(&core->snapshot, registers_pc(&thread->registers), next.bytes,
                                sizeof next.bytes);

        int64_t number = arch_interrupted_syscall(abi, &thread->registers, next);
        if (number >= 0)
            thread->syscall = (struct snapshot_syscall){abi, (uint64_t)number};
        for (size_t i = 0; number >= 0 && i < SYSCALL_ARGUMENTS; i++)
            thread->syscall.arguments[i] = registers_syscall_argument(&thread->registers, abi, i);
        if (thread->tid == core->snapshot.pid && core->name)
            snprintf(thread->name, sizeof thread->name, "%s", core->name);
    }
}
