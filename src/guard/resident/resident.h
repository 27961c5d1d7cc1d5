/* The resident allocator's parts, to each other. It runs inside the program, with no C library.
 *
 * It takes no lock. So a signal handler can enter it at any point, and a fork can at worst leave
 * the child without the slots that other threads were busy with. */
#ifndef GUARD_RESIDENT_RESIDENT_H
#define GUARD_RESIDENT_RESIDENT_H

#include "arch/x86_64/guard/machine.h"
#include "guard/resident/layout.h"

#include <sys/syscall.h>

#define SYSCALL(name, ...) machine_syscall(SYS_##name, (const uint64_t[6]){__VA_ARGS__})
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define ADD(variable, amount) __atomic_fetch_add(&(variable), amount, __ATOMIC_ACQ_REL)
#define REPLACE(variable, expected, value)                                            \
    __atomic_compare_exchange_n(&(variable), &(typeof(variable)){expected}, value, 0, \
                                __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/* The call that is being served. */
struct service {
    struct resident *resident;
    struct control *control;
    const struct resident_hook *hook;
    struct entry *entry;
    struct stripe *stripe; /* only of a call that allocates */
};

struct wish {
    uint64_t size, alignment;
    bool is_zeroed;
};

static inline void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* The clock's low bits are noise, and need no state that threads or forks would share. */
static inline uint64_t random_below(uint64_t limit)
{
    uint64_t bits = machine_ticks() * 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return (uint64_t)((unsigned __int128)bits * limit >> 64);
}

static inline bool is_guarding(const struct service *service)
{
    return LOAD(service->control->state) != GUARD_OFF;
}

/* calls.c: the entrances call this. Unless it has served the call, the original does. */
bool resident_serve(struct resident *resident, const struct resident_hook *hook,
                    struct entry *entry, struct stripe *stripe);

/* pool.c */

/* The address of a new block, or 0. */
uint64_t pool_allocate(const struct service *service, struct wish wish);

/* Of the block that begins at this address in the pool, live or not; or NULL. */
struct slot *pool_find(const struct service *service, uint64_t address);

/* The first byte of a buffer that is in a slot, but not in its live block; or 0. */
uint64_t pool_find_stray_byte(const struct service *service, struct range buffer);

/* The address is in the pool. What is wrong with it is reported, and does no harm. */
void pool_free(const struct service *service, uint64_t address);

/* For good: every page that was ever used can be touched again. */
void pool_open(const struct service *service);

/* tracer.c */

void copy_stack(const struct service *service, struct stack_copy *copy);

/* If no tracer answers, the guarding ends. */
enum answer tracer_ask(const struct service *service, enum request_kind kind, uint64_t address);

/* Finds out, now and then, whether there still is a tracer. */
void tracer_keep_contact(const struct service *service);

#endif
