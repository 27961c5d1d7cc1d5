/* Carries out the user's injections. */
#include "engine/internal.h"

#include "desc/lookup.h"
#include "proc/memory.h"

static const struct injection *find_injection(const struct task *task)
{
    const injection_list *injections = &task->engine->options.injections;

    for (size_t i = injections->count; i-- > 0;)
        if (syscall_set_has(&injections->items[i]->syscalls, task->syscall.abi, task->syscall.desc))
            return injections->items[i];
    return NULL;
}

static bool is_due(struct task *task, const struct injection *injection)
{
    uint64_t key = (uintptr_t)task->syscall.desc;
    uint64_t count = (uintptr_t)map_get(&task->tampering.counts, key) + 1;

    map_put(&task->tampering.counts, key, (void *)(uintptr_t)count);
    return count >= injection->first && count <= injection->last &&
           (count - injection->first) % injection->step == 0;
}

/* An argument may point to a constant, which only /proc can overwrite. */
static bool write_anywhere(pid_t tid, remote_addr address, const struct poke *poke)
{
    if (memory_write(tid, address, poke->bytes, poke->size))
        return true;

    auto_close int memory = memory_open(tid);
    return memory_poke(memory, address, poke->bytes, poke->size);
}

static void meddle(struct task *task, const struct meddling *meddling)
{
    struct call *call = &task->syscall;

    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
        if (meddling->pokes[i].size == 0)
            continue;
        if (write_anywhere(task->thread.tid, call->registers[i], &meddling->pokes[i]))
            call->tampered |= TAMPERED_ARGUMENTS;
        else
            engine_notice(task->engine, "cannot poke argument %zu of %s: it points to no memory",
                          i + 1, call->name);
    }
    if (meddling->delays) {
        call->tampered |= TAMPERED_TIMING;
        task->hold.until = clock_now() + meddling->delay;
    }
}

static void skip_call(struct task *task, const char *stand_in)
{
    int64_t number = stand_in ? abi_syscall_number(task->syscall.abi, stand_in) : -1;
    struct registers registers;

    if (!registers_read(task->thread.tid, &registers))
        return;
    registers_forget_syscall(&registers);
    if (number >= 0)
        registers_set_syscall_number(&registers, (uint64_t)number);
    if (registers_write(task->thread.tid, &registers))
        task->syscall.tampered |= TAMPERED_RESULT;
}

/* A call that the engine made the task start again was counted the first time. */
int tamper_on_entry(struct task *task)
{
    bool is_ours = task->before_exec || task->restart.active || task->remainder.active;
    const struct injection *injection = is_ours ? NULL : find_injection(task);

    if (!injection || !is_due(task, injection))
        return 0;
    task->tampering.injection = injection;
    if (injection->replaces)
        skip_call(task, injection->stand_in);
    meddle(task, &injection->entry);
    return injection->signal;
}

static void replace_result(struct task *task, const struct injection *injection)
{
    struct call *call = &task->syscall;
    struct registers registers;

    call->error = injection->error;
    call->result = extend(injection->error ? -(uint64_t)injection->error : injection->result,
                          call->abi->word_size, true);
    task_leave_syscall(task);
    if (registers_read(task->thread.tid, &registers)) {
        registers_set_result(&registers, (int64_t)call->result);
        registers_write(task->thread.tid, &registers);
    }
}

void tamper_on_exit(struct task *task)
{
    const struct injection *injection = task->tampering.injection;

    if (!injection)
        return;
    task->tampering.injection = NULL;
    if (task_call_is_replaced(task))
        replace_result(task, injection);
    if (task->shown)
        meddle(task, &injection->exit);
}
