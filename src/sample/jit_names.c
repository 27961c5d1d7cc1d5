#include "sample/jit_names.h"

#include "sample/perf_map.h"

/* Some frames always lack a name or a caller, which is worth no advice. */
enum { TOLERATED_PERCENT = 20 };

/* The frames of one sample need only one look at the file. */
#define FRESH_FOR MILLISECOND

enum runtime { RUNTIME_OTHER, RUNTIME_NODE, RUNTIME_JAVA, RUNTIMES };

struct unnamed {
    remote_addr address;
    struct flame_frame *placeholder;
    uint64_t sightings;
};

struct jit_process {
    struct code_map *code;
    struct perf_map map;
    nanoseconds updated;
    struct map unnamed; /* by address */
    uint64_t sightings, breaks;
};

struct jit_names {
    struct flame_graph *graph;
    struct map processes;
    void (*advise)(void *context, const char *text);
    void *context;
    bool was_advised[RUNTIMES];
};

struct jit_names *jit_names_new(struct flame_graph *graph,
                                void (*advise)(void *context, const char *text), void *context)
{
    struct jit_names *names = NEW(struct jit_names);

    *names = (struct jit_names){.graph = graph, .advise = advise, .context = context};
    return names;
}

void jit_names_free(struct jit_names *names)
{
    jit_names_end_all(names);
    map_free(&names->processes);
    free(names);
}

static struct jit_process *find_process(struct jit_names *names, struct code_map *code)
{
    struct jit_process *process = map_get(&names->processes, (uint64_t)code->pid);

    if (!process) {
        process = NEW(struct jit_process);
        process->code = code_map_share(code);
        map_put(&names->processes, (uint64_t)code->pid, process);
    }
    return process;
}

struct flame_frame *jit_names_find(struct jit_names *names, struct code_map *code,
                                   remote_addr address)
{
    struct jit_process *process = find_process(names, code);

    process->sightings++;
    if (clock_now() - process->updated > FRESH_FOR) {
        perf_map_update(&process->map, code);
        process->updated = clock_now();
    }

    const char *name = perf_map_find(&process->map, address);
    if (name)
        return flame_frame(names->graph, FRAME_JIT, name, "");

    struct unnamed *unnamed = map_get(&process->unnamed, address);
    if (!unnamed) {
        unnamed = NEW(struct unnamed);
        *unnamed = (struct unnamed){address, flame_placeholder(names->graph)};
        map_put(&process->unnamed, address, unnamed);
    }
    unnamed->sightings++;
    return unnamed->placeholder;
}

void jit_names_note_break(struct jit_names *names, struct code_map *code)
{
    find_process(names, code)->breaks++;
}

static enum runtime runtime_of(const struct code_map *code)
{
    vector_each(mapping, &code->maps.mappings) {
        const char *file = basename(mapping->path);

        if (strcmp(file, "libjvm.so") == 0)
            return RUNTIME_JAVA;
        if (strcmp(file, "node") == 0 || strcmp(file, "nodejs") == 0 ||
            strncmp(file, "libnode.", strlen("libnode.")) == 0)
            return RUNTIME_NODE;
    }
    return RUNTIME_OTHER;
}

static char *advice_for_names(const struct code_map *code, enum runtime runtime)
{
    if (runtime == RUNTIME_NODE)
        return xstrdup(
            "node's JIT frames have no names; run it as `node --perf-basic-prof`, and add "
            "--interpreted-frames-native-stack for functions that are not compiled yet");
    if (runtime == RUNTIME_JAVA)
        return xasprintf("Java's JIT frames have no names; run it as `java "
                         "-XX:+PreserveFramePointer`, and run `jcmd %d Compiler.perfmap` before "
                         "the profile ends, or add -XX:+UnlockDiagnosticVMOptions "
                         "-XX:+DumpPerfMapAtExit",
                         code->pid);
    return xasprintf("the JIT frames of %s have no names; have its runtime keep frame pointers "
                     "and write /tmp/perf-%d.map",
                     code->name, code->inner_pid);
}

static void advise(struct jit_names *names, const struct jit_process *process, uint64_t nameless)
{
    enum runtime runtime = runtime_of(process->code);
    uint64_t tolerated = process->sightings * TOLERATED_PERCENT / 100;
    auto_free char *text = NULL;

    if (process->map.is_cut)
        text = xasprintf("/tmp/perf-%d.map is too large to be read whole, so names may be missing "
                         "or out of date",
                         process->code->inner_pid);
    else if (nameless > tolerated)
        text = advice_for_names(process->code, runtime);
    else if (process->breaks > tolerated && runtime == RUNTIME_JAVA)
        text =
            xstrdup("stacks end at Java's JIT frames; run it as `java -XX:+PreserveFramePointer`");
    if (text && !names->was_advised[runtime]) {
        names->was_advised[runtime] = true;
        names->advise(names->context, text);
    }
}

void jit_names_end_process(struct jit_names *names, pid_t pid)
{
    struct jit_process *process = map_get(&names->processes, (uint64_t)pid);
    uint64_t nameless = 0;

    if (!process)
        return;
    perf_map_update(&process->map, process->code);
    map_each(struct unnamed, unnamed, &process->unnamed) {
        const char *name = perf_map_find(&process->map, unnamed->address);

        unnamed->placeholder->meaning =
            flame_frame(names->graph, FRAME_JIT, name ?: UNNAMED_JIT, "");
        nameless += name ? 0 : unnamed->sightings;
        free(unnamed);
    }
    advise(names, process, nameless);
    map_free(&process->unnamed);
    perf_map_free(&process->map);
    code_map_release(process->code);
    map_remove(&names->processes, (uint64_t)pid);
    free(process);
}

void jit_names_end_all(struct jit_names *names)
{
    map_drain(const struct jit_process, process, &names->processes)
        jit_names_end_process(names, process->code->pid);
}
