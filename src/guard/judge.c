/* Decides what a fault or a request means. After an error the program goes on: a bad free is left
 * undone, and a bad access is let through. */
#include "guard/state.h"

#include "proc/memory.h"

#include <sys/mman.h>
#include <sys/ptrace.h>

/* Reading leaves the pages closed to writing, which is the worse error, and is reported too. */
static bool let_through(struct task *task, const struct slot *slot, remote_addr address,
                        bool is_write)
{
    struct range pages = slot_open_pages(slot);

    if (!range_holds(pages, address))
        pages = (struct range){page_start(address), POOL_PAGE};
    else if (slot->state != SLOT_FREED)
        pages = (struct range){slot->guard, POOL_PAGE}; /* a syscall is to run on into it */
    return task_run_syscall(
               task, abis, "mprotect",
               ARGUMENTS(pages.start, pages.size, PROT_READ | (is_write ? PROT_WRITE : 0))) == 0;
}

static void report_access(struct guarded_thread *thread, const struct suspect *suspect,
                          remote_addr address, bool is_write, const struct innermost_frame *frame)
{
    bool is_freed = suspect->slot.state == SLOT_FREED;

    if (!is_freed && is_write)
        RESIDENT_SET(thread->heap, slots[suspect->index].has_overflown);
    RESIDENT_SET(thread->heap, control.has_open_guards);
    evidence_report(thread,
                    (struct heap_error){is_freed ? HEAP_USE_AFTER_FREE : HEAP_OVERFLOW,
                                        is_write ? HEAP_WRITE : HEAP_READ, .address = address},
                    suspect, frame);
}

/* Either the program has protected its own block, or the slot has changed hands since the fault. A
 * second try tells which. */
static bool try_again(struct guarded_thread *thread, remote_addr address)
{
    thread->retried = thread->retried == address ? 0 : address;
    return thread->retried != 0;
}

/* What was taken for a read was none, if it faults again where it can read. */
static bool has_written(struct guarded_thread *thread, const struct registers *registers,
                        remote_addr address)
{
    pid_t tid = thread->task->thread.tid;
    bool is_again = thread->let_through == address;

    thread->let_through = address;
    return fault_is_write(tid, registers, address) ||
           (is_again && memory_read(tid, address, &(uint8_t){0}, 1));
}

bool judge_fault(struct guarded_thread *thread, const siginfo_t *signal)
{
    struct guarded_heap *heap = thread->heap;
    remote_addr address = (uintptr_t)signal->si_addr;
    pid_t tid = thread->task->thread.tid;
    struct innermost_frame frame;
    struct registers registers;
    struct suspect suspect;

    if (signal->si_code != SEGV_ACCERR || !range_holds(heap->pool, address) ||
        !evidence_find_slot(heap, address, &suspect) || !registers_read(tid, &registers) ||
        !arch_read_frame(tid, &frame))
        return false;
    if (suspect.slot.state != SLOT_FREED && range_holds(slot_open_pages(&suspect.slot), address))
        return try_again(thread, address);

    bool is_write = has_written(thread, &registers, address);
    bool is_jump = page_start(registers_pc(&registers)) == page_start(address);
    bool goes_on = !is_jump && let_through(thread->task, &suspect.slot, address, is_write);
    report_access(thread, &suspect, address, is_write, &frame);
    return goes_on;
}

static void judge_buffer(struct guarded_thread *thread, remote_addr address, bool is_write,
                         const struct innermost_frame *frame)
{
    struct suspect suspect;

    if (!evidence_find_slot(thread->heap, address, &suspect))
        return;
    let_through(thread->task, &suspect.slot, address, is_write);
    report_access(thread, &suspect, address, is_write, frame);
}

static void judge_canaries(struct guarded_thread *thread, struct suspect suspect,
                           const struct innermost_frame *frame)
{
    remote_addr address =
        suspect.slot.has_overflown ? 0 : evidence_find_damage(thread->heap, &suspect.slot);

    suspect.slot.state = SLOT_LIVE; /* as it was then */
    if (address)
        evidence_report(
            thread,
            (struct heap_error){HEAP_OVERFLOW, frame ? HEAP_FREE : HEAP_EXIT, .address = address},
            &suspect, frame);
}

void judge_at_exit(struct guarded_thread *thread)
{
    const struct guarded_heap *heap = thread->heap;
    uint32_t count = 0;

    if (!RESIDENT_READ(heap, control.slot_count, &count) || count > MAX_SLOTS)
        return;

    auto_free struct slot *slots = xcalloc(count + 1, sizeof *slots);
    memory_peek(heap->memory, RESIDENT_AT(heap, slots), slots, count * sizeof *slots);
    for (size_t i = 0; i < count; i++)
        if (slots[i].state == SLOT_LIVE)
            judge_canaries(thread, (struct suspect){i, slots[i]}, NULL);
}

static void judge_bad_free(struct guarded_thread *thread, remote_addr address,
                           const struct innermost_frame *frame)
{
    struct suspect suspect;
    bool is_near = evidence_find_slot(thread->heap, address, &suspect);
    bool is_double = is_near && suspect.slot.block.start == address;

    evidence_report(thread,
                    (struct heap_error){is_double ? HEAP_DOUBLE_FREE : HEAP_INVALID_FREE, HEAP_FREE,
                                        .address = address},
                    is_near ? &suspect : NULL, frame);
}

/* An allocator that has been used may have taken its blocks from an array of its own. */
static bool is_in_file(const struct guarded_heap *heap, remote_addr address)
{
    struct control control;

    if (!RESIDENT_READ(heap, control, &control) ||
        (control.has_passed && range_holds(heap->allocator, address)))
        return false;
    for (size_t i = 0; i < MIN(control.foreign_count, MAX_FOREIGN_RANGES); i++)
        if (range_holds(control.foreign[i], address))
            return true;
    return false;
}

/* NULL if it could be a block. A thread's stack ends where its control block begins, and has a
 * guard page below, which keeps it apart from other mappings. */
static const char *find_wrong_place(const struct guarded_thread *thread,
                                    const struct request *request)
{
    if (is_in_file(thread->heap, request->address))
        return "a global variable or a constant";

    auto_maps struct maps maps = maps_read(thread->task->thread.tid);
    const struct mapping *mapping = maps_find(&maps, request->address);
    remote_addr stack_pointer = request->visit.stack_pointer;

    if (!mapping)
        return maps.mappings.count > 0 ? "not mapped" : NULL;
    if (strcmp(mapping->path, "[stack]") == 0 ||
        (mapping->start < stack_pointer && stack_pointer <= request->address &&
         request->address < request->thread_block && request->thread_block < mapping->end &&
         request->thread_block + 2 * POOL_PAGE > mapping->end))
        return "on the stack";
    return request->address % sizeof(remote_addr) != 0 ? "not aligned as a block is" : NULL;
}

static enum answer answer(struct guarded_thread *thread, const struct request *request)
{
    const struct visit *visit = &request->visit;
    struct innermost_frame frame =
        frame_at_entry(visit->function, visit->stack_pointer, visit->kept);
    struct heap_error invalid = {HEAP_INVALID_FREE, HEAP_FREE, .address = request->address};
    struct suspect suspect;

    switch (request->kind) {
    case REQUEST_CONTACT:
        guard_count(thread->guard, thread->heap);
        break;
    case REQUEST_BAD_FREE:
        judge_bad_free(thread, request->address, &frame);
        break;
    case REQUEST_JUDGE:
        if (!(invalid.place = find_wrong_place(thread, request)))
            break;
        evidence_report(thread, invalid, NULL, &frame);
        return ANSWER_INVALID;
    case REQUEST_DAMAGE:
        if (evidence_find_slot(thread->heap, request->address, &suspect))
            judge_canaries(thread, suspect, &frame);
        break;
    case REQUEST_BAD_READ:
    case REQUEST_BAD_WRITE:
        judge_buffer(thread, request->address, request->kind == REQUEST_BAD_WRITE, &frame);
        break;
    case REQUEST_SANDBOX:
        guard_give_up(thread, error_new("it is entering a sandbox, so the check ends here"));
        break;
    }
    return ANSWER_GO_ON;
}

/* The signal is blocked again at once, so that one which is meant for the program stays pending. */
bool judge_request(struct guarded_thread *thread)
{
    const struct guarded_heap *heap = thread->heap;
    pid_t tid = thread->task->thread.tid;
    struct registers registers;
    struct request request;
    uint64_t all = UINT64_MAX;

    if (!registers_read(tid, &registers) ||
        registers_pc(&registers) != heap->code + resident_image.request_point)
        return false;
    ptrace(PTRACE_SETSIGMASK, tid, sizeof all, &all);
    if (memory_peek(heap->memory, registers_syscall_argument(&registers, abis, REQUEST_ARGUMENT),
                    &request, sizeof request) != sizeof request) {
        guard_give_up(thread, error_new("we may not look into it"));
        return true;
    }
    registers_set_result(&registers, answer(thread, &request));
    registers_write(tid, &registers);
    return true;
}
