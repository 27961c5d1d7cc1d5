/* Watches the few functions that tell when calls are left without a return, though nobody has
 * selected them. A jump often lands just before the return address of a call that it has left, and
 * would pass for that call's return. */
#include "probe/state.h"

static const struct {
    const char *name;
    enum landmark landmark;
} landmarks[] = {
    {"longjmp", LANDMARK_LONGJMP},           {"_longjmp", LANDMARK_LONGJMP},
    {"siglongjmp", LANDMARK_LONGJMP},        {"__longjmp_chk", LANDMARK_LONGJMP},
    {"__cxa_begin_catch", LANDMARK_CATCH},   {"__rust_panic_cleanup", LANDMARK_CATCH},
    {"makecontext", LANDMARK_MAKE_UCONTEXT}, {"make_fcontext", LANDMARK_MAKE_FCONTEXT},
};

static void plant(struct space *space, const struct object *object, const struct symbol *symbol,
                  enum landmark landmark)
{
    struct breakpoint *breakpoint = symbol && symbol->is_function && !symbol->is_ifunc
                                        ? breakpoint_plant(space, object->bias + symbol->address)
                                        : NULL;

    if (breakpoint)
        breakpoint->landmark = landmark;
}

/* It may have made them before we came. A library has no frame that lasts to carve a stack from. */
static void note_coroutines(struct space *space, const struct object *user, enum landmark landmark)
{
    space->has_inner_stacks |=
        space->was_running && user == space->objects.items &&
        (landmark == LANDMARK_MAKE_UCONTEXT || landmark == LANDMARK_MAKE_FCONTEXT);
}

void landmarks_plant_exported(struct space *space, const struct object *object)
{
    for (size_t i = 0; i < COUNT_OF(landmarks); i++) {
        plant(space, object, image_export(object->image, landmarks[i].name), landmarks[i].landmark);
        if (image_got_entry(object->image, landmarks[i].name))
            note_coroutines(space, object, landmarks[i].landmark);
    }
}

void landmarks_consider(struct space *space, const struct object *object,
                        const struct symbol *symbol)
{
    for (size_t i = 0; i < COUNT_OF(landmarks); i++) {
        if (strcmp(symbol->name, landmarks[i].name) != 0)
            continue;
        plant(space, object, symbol, landmarks[i].landmark);
        note_coroutines(space, object, landmarks[i].landmark);
    }
}

/* glibc scrambles the addresses in a jmp_buf, and musl does not. */
static void on_longjmp(struct probed *probed, const struct call *call,
                       const struct registers *registers)
{
    struct landing plain, unscrambled;

    if (!arch_read_jump_buffer(call, probed->task->thread.tid, registers, &plain, &unscrambled))
        return;
    if (space_object_at(probed->space, plain.pc))
        frames_end_jumped(&probed->stack, call->stack_pointer, plain.stack_pointer);
    else if (space_object_at(probed->space, unscrambled.pc))
        frames_end_jumped(&probed->stack, call->stack_pointer, unscrambled.stack_pointer);
}

static void on_new_coroutine(struct probed *probed, enum landmark landmark, const struct call *call)
{
    enum { WORDS_BEFORE_STACK = 2 }; /* in a ucontext_t */
    struct space *space = probed->space;
    remote_addr stack = call->registers[0];

    if (landmark == LANDMARK_MAKE_UCONTEXT)
        stack = space_read_word(space, stack + WORDS_BEFORE_STACK * (size_t)space->abi->word_size);
    space->has_inner_stacks |= frames_stack_holds(&probed->stack, stack);
}

void landmarks_on_hit(struct probed *probed, enum landmark landmark,
                      const struct registers *registers)
{
    struct call call = {.abi = probed->space->abi};
    struct call_frame where = arch_enter_function(&call, probed->task->thread.tid, registers);

    if (landmark == LANDMARK_LONGJMP)
        on_longjmp(probed, &call, registers);
    else if (landmark == LANDMARK_CATCH)
        frames_end_abandoned(&probed->stack, where);
    else
        on_new_coroutine(probed, landmark, &call);
}
