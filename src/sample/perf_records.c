#include "sample/perf_records.h"

#include "arch/sample.h"

#include <sys/mman.h>

struct sample_record {
    struct perf_event_header header;
    pid_t pid, tid;
    uint64_t time, period, chain_length;
    uint64_t words[]; /* the chain; an ABI and the registers; a size, the stack and the size used */
};

struct mapping_record {
    struct perf_event_header header;
    pid_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct name_record {
    struct perf_event_header header;
    pid_t pid, tid;
    char name[];
};

struct task_record {
    struct perf_event_header header;
    pid_t pid, parent_pid, tid, parent_tid;
};

struct loss_record {
    struct perf_event_header header;
    uint64_t id, count;
};

void perf_records_request(struct perf_event_attr *attributes, size_t stack_size)
{
    attributes->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                              PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                              PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = arch_sampled_registers;
    attributes->sample_stack_user = (uint32_t)stack_size;
    attributes->exclude_callchain_user = true;
    attributes->exclude_callchain_kernel = attributes->exclude_kernel;
    attributes->mmap = attributes->mmap2 = attributes->task = true;
    attributes->comm = attributes->comm_exec = true;
    attributes->sample_id_all = attributes->use_clockid = true;
    attributes->clockid = CLOCK_MONOTONIC;
}

/* sample_id_all ends every other record with its time. */
nanoseconds perf_record_time(const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        return (nanoseconds)((const struct sample_record *)record)->time;
    return ((const nanoseconds *)record)[record->size / sizeof(nanoseconds) - 1];
}

static struct sample *parse_sample(const struct sample_record *record)
{
    const uint64_t *word = record->words + record->chain_length;
    uint64_t abi = *word++;
    const uint64_t *registers = word;

    if (abi != PERF_SAMPLE_REGS_ABI_NONE)
        word += __builtin_popcountll(arch_sampled_registers);

    uint64_t room = *word++;
    struct sample *sample =
        sample_new(record->chain_length, room > 0 ? word[room / sizeof *word] : 0);
    memcpy(sample->stack, word, sample->stack_size);
    sample->kernel_count = 0;
    for (size_t i = 0; i < record->chain_length; i++)
        if (record->words[i] < PERF_CONTEXT_MAX)
            sample->kernel[sample->kernel_count++] = record->words[i];
    if (abi == PERF_SAMPLE_REGS_ABI_NONE ||
        !arch_frame_from_sample(registers, abi == PERF_SAMPLE_REGS_ABI_32, &sample->frame))
        sample->frame.abi = NULL;
    return sample;
}

/* Only a sample from user mode proves that there is code at its pc. */
static void on_sample(const struct record_reader *reader, const struct sample_record *record)
{
    struct sample *sample = parse_sample(record);
    remote_addr pc = sample->kernel_count == 0 ? frame_pc(&sample->frame) : 0;

    sample->tid = record->tid;
    sample->weight = reader->weighs_by_period ? record->period : 1;
    sample->code = processes_code(reader->processes, record->pid, record->tid, pc, true);
    collector_add(reader->collector, sample);
}

static void on_mapping(const struct record_reader *reader, const struct mapping_record *record)
{
    bool is_anonymous = strcmp(record->path, "//anon") == 0;

    processes_map(reader->processes, record->pid,
                  (struct mapping){.start = record->start,
                                   .end = record->start + record->length,
                                   .offset = record->inode != 0 ? record->offset : 0,
                                   .inode = record->inode,
                                   .readable = record->protection & PROT_READ,
                                   .writable = record->protection & PROT_WRITE,
                                   .executable = record->protection & PROT_EXEC,
                                   .shared = record->flags & MAP_SHARED,
                                   .path = is_anonymous ? "" : record->path});
}

static void on_name(const struct record_reader *reader, const struct name_record *record)
{
    if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
        processes_exec(reader->processes, record->pid);
    if (record->tid == record->pid)
        processes_rename(reader->processes, record->pid, record->name);
}

void perf_record_handle(const struct record_reader *reader, const struct perf_event_header *record)
{
    const struct task_record *task = (const void *)record;

    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        on_sample(reader, (const void *)record);
        break;
    case PERF_RECORD_MMAP2:
        on_mapping(reader, (const void *)record);
        break;
    case PERF_RECORD_COMM:
        on_name(reader, (const void *)record);
        break;
    case PERF_RECORD_FORK:
        processes_add_thread(reader->processes, task->pid, task->parent_pid);
        break;
    case PERF_RECORD_EXIT:
        processes_remove_thread(reader->processes, task->pid);
        break;
    case PERF_RECORD_LOST:
        if (!reader->skips_losses)
            collector_count_lost(reader->collector, ((const struct loss_record *)record)->count);
        break;
    default:
        break;
    }
}
