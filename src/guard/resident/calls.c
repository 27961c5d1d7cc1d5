/* Does what each of the allocator's functions means, for the blocks that are to be guarded. */
#include "guard/resident/resident.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>

enum {
    MALLOCX_ALIGNMENT = 0x3f, /* its logarithm */
    MALLOCX_ZERO = 0x40,
    LEAST_ALIGNMENT = 8, /* of any allocator's blocks */
    MAX_THREAD_STACK = 64 << 20,
    MAX_ACQUITTALS = 16, /* each costs a stop */
};

/* Such as musl's calloc, which looks at what lies before the block that malloc gives it. */
static bool is_called_by_allocator(const struct service *service)
{
    const struct control *control = service->control;
    uint64_t return_address = *(const uint64_t *)(service->entry + 1);

    for (uint32_t i = 0; i < control->hook_count; i++)
        if (range_holds(control->hooks[i].function, return_address))
            return true;
    return false;
}

static void count_passed(const struct service *service)
{
    ADD(service->stripe->passed, 1);
    if (!service->control->has_passed)
        service->control->has_passed = true;
}

static uint64_t next_countdown(const struct service *service)
{
    return is_guarding(service) ? random_below(2 * service->control->sample) : UINT64_MAX;
}

/* An allocator sets itself up at its first call, and tcmalloc relies on having had one. */
static void wake_original(const struct service *service)
{
    uint64_t (*original)(uint64_t) = pointer_to(service->control->original_malloc);

    if (service->control->has_woken)
        return;
    service->control->has_woken = true;
    original(1);
}

/* 0 if the original is to do it. */
static uint64_t allocate(const struct service *service, struct wish wish, bool is_eligible)
{
    uint64_t block = is_eligible && is_guarding(service) && !is_called_by_allocator(service)
                         ? pool_allocate(service, wish)
                         : 0;

    service->stripe->countdown = next_countdown(service);
    if (block)
        ADD(service->stripe->guarded, 1);
    else
        count_passed(service);
    return block;
}

static struct wish mallocx_wish(uint64_t size, uint64_t flags)
{
    return (struct wish){size, UINT64_C(1) << (flags & MALLOCX_ALIGNMENT), flags & MALLOCX_ZERO};
}

/* Any other flag chooses an arena or a cache. */
static bool is_plain_mallocx(uint64_t flags)
{
    return (uint32_t)flags <= (MALLOCX_ALIGNMENT | MALLOCX_ZERO);
}

/* Whatever is odd about the arguments is left to the original, which knows how to fail. */
static uint64_t serve_allocation(const struct service *service)
{
    const uint64_t *arguments = service->entry->arguments;
    uint64_t first = arguments[0], second = arguments[1], size = 0;
    bool fits;

    switch (service->hook->purpose) {
    case PURPOSE_CALLOC:
        fits = !__builtin_mul_overflow(first, second, &size);
        return allocate(service, (struct wish){size, .is_zeroed = true}, fits);
    case PURPOSE_MEMALIGN:
        return allocate(service, (struct wish){second, first}, first != 0);
    case PURPOSE_POSIX_MEMALIGN:
        return allocate(service, (struct wish){arguments[2], second}, second >= sizeof(void *));
    case PURPOSE_VALLOC:
        return allocate(service, (struct wish){first, POOL_PAGE}, true);
    case PURPOSE_PVALLOC:
        size = page_start(first + POOL_PAGE - 1);
        return allocate(service, (struct wish){size, POOL_PAGE}, size != 0);
    case PURPOSE_ALIGNED_NEW:
        return allocate(service, (struct wish){first, second}, true);
    case PURPOSE_MALLOCX:
        return allocate(service, mallocx_wish(first, second), is_plain_mallocx(second));
    case PURPOSE_REALLOC:
        return allocate(service, (struct wish){second}, true);
    default:
        return allocate(service, (struct wish){first}, true);
    }
}

static bool is_suspect(const struct service *service, uint64_t address)
{
    const struct control *control = service->control;
    uint64_t top = (uintptr_t)service->entry;
    struct range stack = {top, machine_thread_block() - top};

    if (!control->has_passed || address % LEAST_ALIGNMENT != 0 ||
        range_holds(control->main_stack, address) ||
        (stack.size < MAX_THREAD_STACK && range_holds(stack, address)))
        return true;
    for (uint32_t i = 0; i < control->foreign_count; i++)
        if (range_holds(control->foreign[i], address))
            return true;
    return false;
}

/* Of an address outside the pool. */
static bool is_invalid(const struct service *service, uint64_t address)
{
    if (service->control->acquittals >= MAX_ACQUITTALS || !is_suspect(service, address))
        return false;
    if (tracer_ask(service, REQUEST_JUDGE, address) == ANSWER_INVALID)
        return true;
    service->control->acquittals++;
    return false;
}

static bool serve_free(const struct service *service, uint64_t address)
{
    if (!range_holds(service->control->pool, address))
        return is_invalid(service, address);
    pool_free(service, address);
    return true;
}

static uint64_t allocate_successor(const struct service *service)
{
    const struct control *control = service->control;
    uint64_t size = service->entry->arguments[1];
    bool has_flags = service->hook->purpose == PURPOSE_RALLOCX;
    uint64_t flags = has_flags ? service->entry->arguments[2] : 0;
    uint64_t (*original)(uint64_t, uint64_t) =
        pointer_to(has_flags ? control->original_mallocx : control->original_malloc);

    return allocate(service, mallocx_wish(size, flags),
                    is_plain_mallocx(flags) && size >= next_countdown(service))
               ?: original(size, flags);
}

/* The block always moves, so that a pointer to the old one is caught. */
static bool serve_reallocation(const struct service *service, uint64_t address)
{
    uint64_t size = service->entry->arguments[1], *moved = &service->entry->result;
    bool is_ours = range_holds(service->control->pool, address);

    if (!is_ours && !is_invalid(service, address)) {
        count_passed(service);
        return false;
    }
    *moved = 0;
    if ((size != 0 || !service->control->realloc_to_nothing_frees) &&
        !(*moved = allocate_successor(service)))
        return true;
    if (!is_ours)
        return true;

    const struct slot *slot = pool_find(service, address);
    if (slot && LOAD(slot->state) == SLOT_LIVE)
        machine_copy(pointer_to(*moved), pointer_to(address),
                     size < slot->block.size ? size : slot->block.size);
    pool_free(service, address);
    return true;
}

static bool serve_usable_size(const struct service *service, uint64_t address)
{
    if (!range_holds(service->control->pool, address))
        return false;

    const struct slot *slot = pool_find(service, address);
    service->entry->result = slot ? slot->block.size : 0;
    return true;
}

/* We read the time stamp counter, so a ban on that is a sandbox too. */
static bool confines(const uint64_t *arguments)
{
    if ((int)arguments[0] == PR_SET_TSC)
        return arguments[1] == PR_TSC_SIGSEGV;
    return (int)arguments[0] == PR_SET_SECCOMP &&
           (arguments[1] == SECCOMP_MODE_STRICT || arguments[2] != 0);
}

/* libseccomp probes for features with calls that are meant to fail. */
static bool enters_sandbox(enum purpose purpose, const uint64_t *arguments)
{
    if (purpose == PURPOSE_PRCTL)
        return confines(arguments);
    if (arguments[0] == SYS_prctl)
        return confines(arguments + 1);
    return arguments[0] == SYS_seccomp &&
           ((uint32_t)arguments[1] == SECCOMP_SET_MODE_FILTER
                ? arguments[3] != 0
                : (uint32_t)(arguments[1] | arguments[2]) == SECCOMP_SET_MODE_STRICT);
}

/* The kernel would only fail the call, or cut it short. */
static void check_buffer(const struct service *service, enum request_kind kind)
{
    const uint64_t *arguments = service->entry->arguments;
    uint64_t stray = pool_find_stray_byte(service, (struct range){arguments[1], arguments[2]});

    if (stray)
        tracer_ask(service, kind, stray);
}

/* A sandbox might punish our syscalls; and an exec takes the counts away with it. */
static void watch_syscall(const struct service *service)
{
    enum purpose purpose = service->hook->purpose;

    if (purpose == PURPOSE_FILL || purpose == PURPOSE_DRAIN)
        check_buffer(service, purpose == PURPOSE_FILL ? REQUEST_BAD_WRITE : REQUEST_BAD_READ);
    else if (purpose == PURPOSE_EXECVE)
        tracer_ask(service, REQUEST_CONTACT, 0);
    else if (enters_sandbox(purpose, service->entry->arguments) &&
             tracer_ask(service, REQUEST_SANDBOX, 0) != ANSWER_NONE)
        pool_open(service);
}

bool resident_serve(struct resident *resident, const struct resident_hook *hook,
                    struct entry *entry, struct stripe *stripe)
{
    const struct service service = {resident, &resident->control, hook, entry, stripe};
    uint64_t first = entry->arguments[0];

    if (is_of_syscall(hook->purpose)) {
        watch_syscall(&service);
        return false;
    }
    tracer_keep_contact(&service);
    if (hook->purpose == PURPOSE_USABLE_SIZE)
        return serve_usable_size(&service, first);
    if (hook->purpose == PURPOSE_FREE)
        return serve_free(&service, first);
    if (hook->purpose == PURPOSE_RALLOCX || (hook->purpose == PURPOSE_REALLOC && first != 0))
        return serve_reallocation(&service, first);
    wake_original(&service);

    uint64_t block = serve_allocation(&service);
    if (block && hook->purpose == PURPOSE_POSIX_MEMALIGN)
        *(uint64_t *)pointer_to(first) = block;
    entry->result = hook->purpose == PURPOSE_POSIX_MEMALIGN ? 0 : block;
    return block != 0;
}
