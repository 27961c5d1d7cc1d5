#include "sample/processes.h"

#include "base/dict.h"
#include "proc/procfs.h"

/* A young process is still loading its libraries, so its map gets old sooner. */
#define LONGEST_TRUST (200 * MILLISECOND)

struct sampled_process {
    struct code_map *code;
    size_t threads;
    nanoseconds began, read_at; /* 0 if it was not read since then */
};

struct processes {
    struct collector *collector;
    struct map by_pid;
    struct dict paths;
};

struct processes *processes_new(struct collector *collector)
{
    struct processes *processes = NEW(struct processes);

    processes->collector = collector;
    return processes;
}

static void process_free(struct sampled_process *process)
{
    code_map_release(process->code);
    free(process);
}

void processes_free(struct processes *processes)
{
    map_each(struct sampled_process, process, &processes->by_pid)
        process_free(process);
    map_free(&processes->by_pid);
    dict_free(&processes->paths);
    free(processes);
}

/* Samples that wait to be unwound keep the map that they were taken with. */
static struct code_map *code_to_change(struct sampled_process *process)
{
    struct code_map *shared = process->code;

    if (shared->references > 1) {
        process->code = code_map_copy(shared, shared->pid);
        code_map_release(shared);
    }
    return process->code;
}

static void set_name(struct code_map *code, const char *name)
{
    snprintf(code->name, sizeof code->name, "%s", name);
}

static void read_process(struct processes *processes, struct sampled_process *process, pid_t tid)
{
    auto_maps struct maps maps = maps_read(tid);
    auto_buffer struct buffer name = {0};

    process->read_at = clock_now();
    if (maps.mappings.count == 0)
        return;

    struct code_map *code = code_to_change(process);
    code->maps.mappings.count = 0;
    vector_each(mapping, &maps.mappings) {
        mapping->path = dict_intern(&processes->paths, mapping->path);
        vector_push(&code->maps.mappings, *mapping);
    }
    if (proc_read_comm(code->pid, &name))
        set_name(code, buffer_text(&name));
    code_map_locate(code, tid);
}

static struct sampled_process *find(struct processes *processes, pid_t pid, pid_t creator)
{
    struct sampled_process *process = map_get(&processes->by_pid, (uint64_t)pid);

    if (process)
        return process;

    const struct sampled_process *parent = map_get(&processes->by_pid, (uint64_t)creator);
    process = NEW(struct sampled_process);
    process->code = parent ? code_map_copy(parent->code, pid) : code_map_new(pid);
    process->began = clock_now();
    map_put(&processes->by_pid, (uint64_t)pid, process);
    if (!parent)
        read_process(processes, process, proc_live_thread(pid));
    return process;
}

void processes_add_thread(struct processes *processes, pid_t pid, pid_t creator)
{
    find(processes, pid, creator)->threads++;
}

void processes_remove_thread(struct processes *processes, pid_t pid)
{
    struct sampled_process *process = map_get(&processes->by_pid, (uint64_t)pid);

    if (!process || process->threads-- > 1)
        return;
    collector_end_process(processes->collector, pid);
    map_remove(&processes->by_pid, (uint64_t)pid);
    process_free(process);
}

void processes_exec(struct processes *processes, pid_t pid)
{
    struct sampled_process *process = find(processes, pid, 0);
    struct code_map *code = code_to_change(process);

    collector_end_process(processes->collector, pid);
    *process = (struct sampled_process){.code = code, .threads = 1, .began = clock_now()};
    code->maps.mappings.count = 0;
    code_map_locate(code, pid);
}

void processes_rename(struct processes *processes, pid_t pid, const char *name)
{
    set_name(code_to_change(find(processes, pid, 0)), name);
}

void processes_map(struct processes *processes, pid_t pid, struct mapping mapping)
{
    mapping.path = dict_intern(&processes->paths, mapping.path);
    code_map_add(code_to_change(find(processes, pid, 0)), mapping);
}

struct code_map *processes_code(struct processes *processes, pid_t pid, pid_t tid, remote_addr pc,
                                bool is_kept_up)
{
    struct sampled_process *process = find(processes, pid, 0);
    const struct mapping *mapping = maps_find(&process->code->maps, pc);
    nanoseconds trust = MIN(process->read_at - process->began, LONGEST_TRUST);

    if ((pc != 0 && !(mapping && mapping->executable)) ||
        (!is_kept_up && clock_now() - process->read_at > trust))
        read_process(processes, process, tid);
    if (!process->code->is_located)
        code_map_locate(code_to_change(process), tid);
    return code_map_share(process->code);
}
