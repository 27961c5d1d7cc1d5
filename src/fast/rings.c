/* Reads the threads' rings, and reports their records in the order of their times.
 *
 * A record is published before its syscall is made, and the counter is read before the rings are.
 * So whatever caused a call to return has been published by then too, and comes out first. */
#include "fast/state.h"

/* Soon enough that a call which blocks appears at once to a person. */
#define LONGEST_PAUSE (20 * MILLISECOND)
#define SHORTEST_PAUSE (10 * MICROSECOND)

enum { COMFORTABLE_FILL = RING_SIZE / 8 };

/* Every read and write changes an eventfd's count, which is better left out than shown late. */
static bool find_lasting_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                              struct buffer *out)
{
    struct source *live = &CONTAINER_OF(source, struct fast, facts)->replayed->live.source;
    size_t start = out->length;
    struct fd_details details;

    if (!live->fact(live, phase, fact, key, out))
        return false;
    if (fact != FACT_FD_DETAILS)
        return true;
    memcpy(&details, out->bytes + start, sizeof details);
    out->length = details.kind == FD_EVENTFD ? start : out->length;
    return details.kind != FD_EVENTFD;
}

void rings_init(struct fast *fast)
{
    tick_clock_start(&fast->clock);
    fast->facts.fact = find_lasting_fact;
    recording_init(&fast->recording, &fast->facts);
}

void rings_add_writer(struct runner *runner)
{
    if (!runner->is_writer)
        vector_push(&runner->fast->writers, runner);
    runner->is_writer = true;
    runner->is_in_call = false;
    runner->fast->pause = MIN(runner->fast->pause, MILLISECOND);
}

static bool replay_syscall(struct runner *runner, const struct call_record *record)
{
    if (runner->is_in_call || record->subject >= SYSCALL_NUMBERS)
        return false;
    runner->is_in_call = true;
    task_begin_syscall(runner->task,
                       &(struct syscall_entry){abis, record->subject, record->arguments,
                                               record->stack_pointer, record->return_address});
    return true;
}

static bool replay_syscall_end(struct runner *runner, const struct syscall_end_record *record)
{
    if (!runner->is_in_call)
        return false;
    runner->is_in_call = false;
    runner->fast->counts.recorded++;
    task_end_syscall(runner->task, (int64_t)record->result);
    return true;
}

static bool replay_function(struct runner *runner, const struct call_record *record)
{
    struct call call;

    clear_memory(&call, sizeof call);
    call.abi = abis;
    call.entry = record->subject;
    call.return_address = record->return_address;
    call.stack_pointer = record->stack_pointer;
    call.stack_arguments = record->stack_pointer + abis->word_size;
    call.register_count = CAPTURE_ARGUMENTS;
    memcpy(call.registers, record->arguments, sizeof record->arguments);
    runner->fast->counts.recorded++;
    probes_replay_entry(runner->task, &call);
    return true;
}

static bool replay_function_end(struct runner *runner, const struct function_end_record *record)
{
    struct registers registers;

    agent_registers_at_return(&registers, record->stack_pointer, record->result);
    probes_replay_return(runner->task, record->address, &registers);
    return true;
}

static bool replay(struct runner *runner, const void *bytes, struct record header)
{
    static const uint32_t sizes[] = {
        [RECORD_SYSCALL] = sizeof(struct call_record),
        [RECORD_SYSCALL_END] = sizeof(struct syscall_end_record),
        [RECORD_FUNCTION] = sizeof(struct call_record),
        [RECORD_FUNCTION_END] = sizeof(struct function_end_record),
        [RECORD_ALLOCATOR] = offsetof(struct allocator_record, call.callers),
        [RECORD_ALLOCATOR_END] = sizeof(struct allocator_end_record),
    };
    struct recording *recording = &runner->fast->recording;

    if (header.kind >= COUNT_OF(sizes) || header.size < sizes[header.kind])
        return false;
    recording->pieces = (const uint8_t *)bytes + sizes[header.kind];
    recording->size = header.size - sizes[header.kind];
    switch (header.kind) {
    case RECORD_SYSCALL:
        return replay_syscall(runner, bytes);
    case RECORD_SYSCALL_END:
        return replay_syscall_end(runner, bytes);
    case RECORD_ALLOCATOR:
        return allocations_replay_call(runner, bytes);
    case RECORD_ALLOCATOR_END:
        return allocations_replay_end(runner, bytes);
    case RECORD_FUNCTION:
        return !runner->is_in_call && replay_function(runner, bytes);
    default:
        return !runner->is_in_call && replay_function_end(runner, bytes);
    }
}

static void give_up_ring(struct runner *runner)
{
    engine_notice(runner->task->engine,
                  "--fast: thread %d has overwritten its records, so some of its calls are missing",
                  runner->task->thread.tid);
    runner->tail = runner->head;
    runner->is_unfit = true;
    if (runner->is_bound)
        task_disturb(runner->task);
}

static void report_miss(struct runner *runner, enum record_kind kind)
{
    bool is_syscall = kind == RECORD_SYSCALL || kind == RECORD_SYSCALL_END;

    runner->fast->recording.has_missed = false;
    engine_notice(runner->task->engine,
                  "--fast: an argument of %s was not captured, and is shown as its address",
                  is_syscall ? runner->task->syscall.name : "a function");
    if (is_syscall)
        treatment_demote(runner->host, &runner->task->syscall);
}

static const volatile struct record *next_record(const struct runner *runner)
{
    return (const struct record *)(runner->place.lane->ring + runner->tail % RING_SIZE);
}

/* It works on a copy, which the program cannot change after it has been checked. */
static void consume(struct runner *runner, uint64_t horizon)
{
    struct fast *fast = runner->fast;
    const volatile struct record *shared = next_record(runner);
    struct record header = {shared->size, shared->kind, MIN(runner->next_ticks, horizon)};

    if (header.size > MIN(MAX_RECORD, runner->head - runner->tail) ||
        header.size % PIECE_ALIGNMENT != 0) {
        give_up_ring(runner);
        return;
    }
    __builtin_prefetch((const uint8_t *)shared + LOOK_AHEAD);
    __builtin_prefetch((const uint8_t *)shared + LOOK_AHEAD + CACHE_LINE);
    memcpy(fast->record, (const void *)shared, header.size);
    runner->tail += header.size;
    task_replay_at(runner->task, MAX(tick_clock_time(&fast->clock, header.ticks), 1));
    if (!replay(runner, fast->record, header))
        give_up_ring(runner);
    else if (fast->recording.has_missed)
        report_miss(runner, header.kind);
}

static bool has_record_by(struct runner *runner, uint64_t ticks)
{
    if (runner->tail == runner->head)
        return false;
    runner->next_ticks = next_record(runner)->ticks;
    return runner->next_ticks <= ticks;
}

/* Its next record, and those that follow by this time. */
static void consume_run(struct runner *runner, uint64_t until, uint64_t horizon)
{
    struct task *task = runner->task;
    uint64_t released = runner->tail;

    runner->fast->replayed = task;
    task->thread.source = &runner->fast->recording.source;
    do {
        consume(runner, horizon);
        if (runner->tail - released >= COMFORTABLE_FILL)
            __atomic_store_n(&runner->place.lane->tail, released = runner->tail, __ATOMIC_RELEASE);
    } while (has_record_by(runner, until));
    __atomic_store_n(&runner->place.lane->tail, runner->tail, __ATOMIC_RELEASE);
    task->thread.source = &task->live.source;
    task_replay_at(task, 0);
    runner->streak = 0;
}

static void sift_down(runner_list *queue, size_t at)
{
    struct runner **items = queue->items;

    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        child +=
            child + 1 < queue->count && items[child + 1]->next_ticks < items[child]->next_ticks;
        if (items[at]->next_ticks <= items[child]->next_ticks)
            return;
        struct runner *parent = items[at];
        items[at] = items[child];
        items[child] = parent;
    }
}

static void merge(runner_list *queue, uint64_t horizon)
{
    for (size_t at = queue->count / 2; at-- > 0;)
        sift_down(queue, at);
    while (queue->count > 0) {
        struct runner *first = queue->items[0];
        uint64_t until = horizon;

        for (size_t child = 1; child <= 2 && child < queue->count; child++)
            until = MIN(until, queue->items[child]->next_ticks);
        consume_run(first, until, horizon);
        if (!has_record_by(first, horizon))
            queue->items[0] = queue->items[--queue->count];
        sift_down(queue, 0);
    }
}

/* Returns how much it holds. */
static uint64_t read_head(struct runner *runner)
{
    uint64_t head = __atomic_load_n(&runner->place.lane->head, __ATOMIC_ACQUIRE);

    if (runner->is_unfit)
        return 0;
    if (head - runner->tail > RING_SIZE || head % PIECE_ALIGNMENT != 0)
        give_up_ring(runner);
    else
        runner->head = head;
    return runner->head - runner->tail;
}

/* Returns how much the fullest ring held. */
static uint64_t drain(struct fast *fast, struct runner *stopped)
{
    uint64_t horizon = tick_clock_read(&fast->clock), fullest = 0;
    runner_list *writers = &fast->writers;

    sleepers_answer_bells(fast);

    nanoseconds now = writers->count >= MANY_WRITERS ? clock_now() : 0;
    for (size_t i = writers->count; i-- > 0;) {
        struct runner *writer = writers->items[i];
        uint64_t held = read_head(writer);

        fullest = MAX(fullest, held);
        if (has_record_by(writer, horizon))
            vector_push(&fast->queue, writer);
        if (sleepers_admit(writer, now != 0 && held == 0, now))
            writers->items[i] = writers->items[--writers->count];
    }
    merge(&fast->queue, horizon);
    if (stopped && stopped->is_writer && has_record_by(stopped, UINT64_MAX))
        consume_run(stopped, UINT64_MAX, horizon);
    return fullest;
}

static bool has_writers(const struct fast *fast)
{
    return fast->writers.count > 0 || fast->dormant.count > 0;
}

void rings_drain(struct fast *fast, struct runner *stopped)
{
    if (!has_writers(fast))
        return;
    sleepers_wake(stopped);
    drain(fast, stopped);
    if (!stopped->is_writer || stopped->is_bound)
        return;

    size_t index = 0;
    while (fast->writers.items[index] != stopped)
        index++;
    fast->writers.items[index] = fast->writers.items[--fast->writers.count];
    stopped->is_writer = false;
    if (stopped->place.lane->passed != stopped->passed_before)
        stopped->streak = 0;
    stopped->passed_before = stopped->place.lane->passed;
}

/* Big batches cost both sides less, so the pause is the time that the busiest ring needs for one.
 * If that was too long, the ring fills up, and its thread stops and wakes us. */
nanoseconds rings_catch_up(struct bypass *bypass)
{
    struct fast *fast = CONTAINER_OF(bypass, struct fast, bypass);

    if (!has_writers(fast))
        return NO_HURRY;

    nanoseconds now = clock_now(), passed = MIN(now - fast->last_look, LONGEST_PAUSE);
    if (passed < SHORTEST_PAUSE)
        return 0;

    nanoseconds fullest = (nanoseconds)drain(fast, NULL);
    fast->last_look = now;
    fast->pause =
        MIN(MIN(passed * COMFORTABLE_FILL / MAX(fullest, 1), 2 * MAX(passed, fast->pause)),
            LONGEST_PAUSE);
    return MAX(now + fast->pause - clock_now(), 0);
}

bool rings_has_published(const struct runner *runner, struct agent_visit visit)
{
    return visit.is_marked && runner->place.lane->head != runner->place.lane->newest;
}

void rings_retract(struct runner *runner)
{
    struct lane *lane = runner->place.lane;
    uint64_t newest = lane->newest;

    if (newest >= runner->tail)
        lane->head = newest;
}
