/* The ring of a thread under --fast, which the program can overwrite. Syscalls go on to the log,
 * with their captured memory, and an allocator's calls to the table of its heap. */
#include "tests/fuzz/run.h"

#include "engine/internal.h"
#include "fast/state.h"
#include "heap/heap.h"
#include "probe/state.h"

static struct command_line commands[] = {{"--fast"}, {"--fast --json -v"}, {"--fast -C -T -r"}};

/* They are too large to make for each input. */
static struct control control;
static struct lane lane;

struct client {
    struct engine_client client;
    struct run run;
};

uint64_t __wrap_agent_ticks(void)
{
    return (uint64_t)clock_now();
}

static void on_event(struct engine_client *client, const struct event *event)
{
    outputs_handle(&CONTAINER_OF(client, struct client, client)->run.outputs, event);
}

static void on_notice(struct engine_client *client, const char *message)
{
    check_warning(client, message);
}

/* The records begin near the end of the ring, and the head may claim that there are more. */
static void drain(struct task *task, struct input input)
{
    auto_free struct fast *fast = NEW(struct fast);
    struct host host = {fast, .control = &control};
    struct runner runner = {fast, task, &host, .place = {&lane}};
    uint64_t excess = take_number(&input, 1);

    runner.head = runner.tail = -take_number(&input, 1) * PIECE_ALIGNMENT;
    lane.head = runner.tail + input.size + excess / 128 * excess;

    uint8_t *start = memcpy(lane.ring + runner.tail % RING_SIZE, input.bytes, input.size);
    memcpy(lane.ring, lane.ring + RING_SIZE, input.size);
    rings_init(fast);
    rings_add_writer(&runner);
    rings_drain(fast, &runner);
    CHECK(runner.tail == runner.head);
    memset(start, 0, input.size);
    memset(lane.ring, 0, input.size);
    vector_free(&fast->writers);
    vector_free(&fast->queue);
}

static void drain_with_heap(struct task *task, struct input input)
{
    struct heap_listener listener = heap_listener((uint32_t)take_number(&input, 1), 8);
    struct probes probes = {.heap = &(struct heap_probes){&listener}};
    struct space space = {.abi = abis};
    struct probed probed = {&probes, task, &space, .stack.runner = &probed};

    task->extension_state = &probed;
    drain(task, input);
    task->extension_state = NULL;
    allocators_release(space.heap);
    free(probed.heap);
}

void fuzz(struct input input)
{
    struct client client = {{.handle = on_event, .notice = on_notice}};
    struct engine engine = {.client = &client.client, .state = ENGINE_TRACING};
    struct task *task = task_new(&engine, NO_SUCH_TASK, NO_SUCH_TASK);
    struct tracee tracee;

    tracee_init(&tracee, &(struct input){input.bytes, 0});
    run_start(&client.run, &TAKE_ONE_OF(&input, commands), &tracee);
    engine.options.syscalls = client.run.outputs.options->engine.syscalls;
    task->shown = true;
    drain_with_heap(task, input);
    task_end_calls(task, CALL_UNFINISHED);
    run_finish(&client.run);
    map_free(&engine.tasks);
    dict_free(&engine.notices);
    free(task);
}
