/* What the resident allocator keeps for the tracer, and asks of it. */
#include "guard/resident/resident.h"

#include <errno.h>

/* Some tens of milliseconds. */
#define CONTACT_TICKS (UINT64_C(1) << 27)

static void describe_visit(const struct service *service, struct visit *visit)
{
    visit->function = service->hook->function.start;
    visit->stack_pointer = (uintptr_t)(service->entry + 1);
    for (size_t i = 0; i < KEPT_REGISTERS; i++)
        visit->kept[i] = service->entry->kept[i];
}

/* The kernel reads the set before it looks at the request. */
static bool is_readable(uint64_t address)
{
    return SYSCALL(rt_sigprocmask, UINT32_MAX, address, 0, sizeof(uint64_t)) == -EINVAL;
}

/* A coroutine's stack can end anywhere. */
void copy_stack(const struct service *service, struct stack_copy *copy)
{
    describe_visit(service, &copy->visit);

    uint64_t start = copy->visit.stack_pointer, next_page = page_start(start) + POOL_PAGE;
    struct range main_stack = service->control->main_stack;
    bool is_whole = next_page - start >= sizeof copy->bytes ||
                    (range_holds(main_stack, start) ? range_holds(main_stack, next_page)
                                                    : is_readable(next_page));

    copy->size = (uint32_t)(is_whole ? sizeof copy->bytes : next_page - start);
    copy->tid = (int32_t)SYSCALL(gettid, 0);
    machine_copy(copy->bytes, pointer_to(start), copy->size);
}

enum answer tracer_ask(const struct service *service, enum request_kind kind, uint64_t address)
{
    const uint64_t all = UINT64_MAX, others = ~(UINT64_C(1) << (REQUEST_SIGNAL - 1));
    struct request request = {kind, address, kind == REQUEST_JUDGE ? machine_thread_block() : 0};
    uint64_t former = 0;

    if (!is_guarding(service))
        return ANSWER_NONE;
    describe_visit(service, &request.visit);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, (uintptr_t)&all, (uintptr_t)&former, sizeof all);
    SYSCALL(tgkill, SYSCALL(getpid, 0), SYSCALL(gettid, 0), REQUEST_SIGNAL);

    int64_t answer = machine_let_signal_in(&request, &others);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, (uintptr_t)&former, 0, sizeof former);
    if (answer > ANSWER_NONE)
        return (enum answer)answer;
    pool_open(service);
    return ANSWER_NONE;
}

void tracer_keep_contact(const struct service *service)
{
    struct control *control = service->control;

    if (LOAD(control->state) == GUARD_UNWANTED) {
        pool_open(service);
    } else if (is_guarding(service) && machine_ticks() - control->last_contact > CONTACT_TICKS) {
        control->last_contact = machine_ticks();
        tracer_ask(service, REQUEST_CONTACT, 0);
    }
}
