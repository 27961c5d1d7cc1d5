#include "stack/unwinder.h"

#include "stack/libunwind.h"
#include "stack/regions.h"

/* Damaged stacks and tables can lead in circles, or on for ever. */
enum { MAX_STACK_SWITCHES = 64, MAX_FRAMES = 1 << 20 };

struct unwinder {
    struct unwinder_options options;
    struct regions *regions;
    struct libunwind *libunwind; /* NULL until it is needed */

    /* The stack that is being captured. */
    VECTOR(struct stack_frame) frames;
    struct arena arena;
};

struct walk {
    struct unwinder *unwinder;
    struct innermost_frame thread; /* its registers move outwards */
    struct register_numbers numbers;
    struct stack_window *window;
    struct module_handle opened;
    enum arrival arrival;
    bool is_guess; /* the program counter */
    unsigned stack_switches;
};

struct unwinder *unwinder_new(const struct unwinder_options *options)
{
    struct unwinder *unwinder = NEW(struct unwinder);

    unwinder->options = *options;
    unwinder->options.frame_limit = MIN(options->frame_limit ?: DEFAULT_FRAME_LIMIT, MAX_FRAMES);
    unwinder->regions =
        regions_new((struct site_details){options->sources, options->inlines, options->bare_names});
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    regions_free(unwinder->regions);
    libunwind_unload(unwinder->libunwind);
    vector_free(&unwinder->frames);
    arena_free(&unwinder->arena);
    free(unwinder);
}

void unwinder_forget(struct unwinder *unwinder, pid_t pid)
{
    regions_forget(unwinder->regions, pid);
}

static void report_damage(const struct unwinder *unwinder, struct module *module)
{
    struct error *damage = module_take_damage(module);

    if (damage && unwinder->options.warn)
        unwinder->options.warn(unwinder->options.context, damage->message);
    error_free(damage);
}

/* Generated code keeps frame pointers if it keeps anything, and an interpreter returns to places in
 * it that follow no call. A thread that was interrupted where there is no code at all has called a
 * bad pointer. */
static struct site site_outside_modules(const struct walk *walk, bool has_code)
{
    const struct abi *abi = walk->thread.abi;
    struct frame_layout layout = has_code && walk->arrival != ARRIVED_AT_ENTRY
                                     ? arch_frame_pointer_layout(abi)
                                     : arch_entry_layout(abi);

    return (struct site){.recipe = recipe_from_layout(&walk->unwinder->arena, abi, &layout),
                         .follows_call = has_code};
}

/* Fails if the program counter cannot be what it seems. */
static bool find_frame(struct walk *walk, struct stack_frame *frame, struct site *site)
{
    struct unwinder *unwinder = walk->unwinder;
    remote_addr pc = walk->thread.registers.values[walk->numbers.pc];
    bool returns = walk->arrival == ARRIVED_BY_RETURN;
    struct region region = regions_find(unwinder->regions, pc - returns);
    const struct mapping *mapping = region.file.mapping;

    if (!mapping && returns)
        return false;
    *frame = (struct stack_frame){.pc = pc};
    if (is_known(&walk->thread.registers, walk->numbers.stack_pointer))
        frame->stack_pointer = walk->thread.registers.values[walk->numbers.stack_pointer];
    if (mapping && (mapping_has_file(mapping) || mapped_file_is_vdso(mapping))) {
        frame->module = arena_copy(&unwinder->arena, mapping->path, strlen(mapping->path));
        frame->offset = pc - mapping->start + mapping->offset;
    }
    if (region.module) {
        *site =
            *module_site(region.module, region.file, frame->offset, walk->arrival, &walk->opened);
        report_damage(unwinder, region.module);
        if (!site->recipe && unwinder->options.tries_frame_pointers)
            site->recipe = site_outside_modules(walk, true).recipe;
    } else {
        *site = site_outside_modules(walk, mapping);
    }
    frame->function = site->function;
    frame->function_offset = site->function_offset;
    frame->function_start = site->function_start;
    frame->source = site->source;
    frame->line = site->line;
    return !walk->is_guess || site->follows_call || (site->recipe && site->recipe->is_signal_frame);
}

static bool ask_libunwind(struct walk *walk, const struct site *site)
{
    struct unwinder *unwinder = walk->unwinder;
    remote_addr pc = walk->thread.registers.values[walk->numbers.pc];

    if (site->to_index == 0 || walk->thread.abi != abis)
        return false;
    unwinder->libunwind = unwinder->libunwind ?: libunwind_load();
    return libunwind_step(unwinder->libunwind, walk->window->view, pc + (uint64_t)site->to_index,
                          pc - site->follows_call, &walk->thread.registers);
}

/* Of a thread that sleeps, /proc gives only the program counter and the stack pointer. */
static const struct recipe *recipe_without_frame_pointer(const struct walk *walk)
{
    const struct frame_registers *registers = &walk->thread.registers;
    remote_addr pc = registers->values[walk->numbers.pc];

    if (is_known(registers, walk->numbers.frame_pointer))
        return NULL;

    struct region region =
        regions_find(walk->unwinder->regions, pc - (walk->arrival == ARRIVED_BY_RETURN));
    const struct mapping *mapping = region.file.mapping;
    return region.module ? module_recipe_from_start(region.module, region.file,
                                                    pc - mapping->start + mapping->offset)
                         : NULL;
}

static bool move_to_caller(struct walk *walk, const struct site *site)
{
    const struct recipe *recipe = site->recipe;
    struct frame_registers *registers = &walk->thread.registers;
    remote_addr stack_pointer = registers->values[walk->numbers.stack_pointer];
    bool followed = recipe_follow(recipe, walk->thread.abi, walk->window, registers);
    const struct recipe *other = followed ? NULL : recipe_without_frame_pointer(walk);

    if (!followed && !(other && recipe_follow(other, walk->thread.abi, walk->window, registers)) &&
        !ask_libunwind(walk, site))
        return false;
    registers->values[walk->numbers.pc] &= ~walk->thread.signature_bits;
    walk->arrival = recipe->is_signal_frame ? ARRIVED_ANYWHERE : ARRIVED_BY_RETURN;
    walk->is_guess = (recipe->is_guess || !followed) && !recipe->is_signal_frame;
    if (walk->arrival == ARRIVED_BY_RETURN && walk->numbers.link != 0)
        set_known(registers, walk->numbers.link, false);
    if (is_known(registers, walk->numbers.stack_pointer))
        walk->stack_switches += registers->values[walk->numbers.stack_pointer] <= stack_pointer;
    return walk->stack_switches <= MAX_STACK_SWITCHES;
}

/* Go, and some threads, end their stacks so. */
static bool returns_to_nothing(const struct walk *walk)
{
    return walk->thread.registers.values[walk->numbers.pc] == 0 &&
           walk->arrival == ARRIVED_BY_RETURN && !walk->is_guess;
}

/* The line table speaks of the innermost function, and each inlined one says where it was called.
 */
static void push_frames(struct unwinder *unwinder, struct stack_frame frame,
                        const struct site *site)
{
    for (size_t i = site->inlined_count; i-- > 0;) {
        struct stack_frame inlined = frame;

        inlined.function = site->inlined[i].function;
        inlined.function_offset = 0;
        inlined.is_inlined = true;
        vector_push(&unwinder->frames, inlined);
        if (unwinder->options.sources) {
            frame.source = site->inlined[i].source;
            frame.line = site->inlined[i].line;
        }
    }
    vector_push(&unwinder->frames, frame);
}

static enum stack_end walk_stack(struct walk *walk)
{
    struct unwinder *unwinder = walk->unwinder;
    struct stack_frame frame;
    struct site site;

    while (find_frame(walk, &frame, &site)) {
        if (unwinder->frames.count >= unwinder->options.frame_limit)
            return STACK_TOO_DEEP;
        push_frames(unwinder, frame, &site);
        if (unwinder->options.visit && walk->arrival == ARRIVED_BY_RETURN)
            unwinder->options.visit(unwinder->options.context, frame.pc, site.recipe);
        if (unwinder->options.names_only || (site.recipe && site.recipe->is_root))
            return STACK_COMPLETE;
        if (!site.recipe || !move_to_caller(walk, &site))
            break;
        if (returns_to_nothing(walk))
            return STACK_COMPLETE;
    }
    return STACK_BROKEN;
}

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static void move_text(const char **text, char **next)
{
    if (*text) {
        char *copy = *next;
        *next = stpcpy(copy, *text) + 1;
        *text = copy;
    }
}

/* With its own strings, a stack does not keep its modules in memory. */
static struct stack *pack(const struct unwinder *unwinder, enum stack_end end)
{
    size_t count = unwinder->frames.count;
    size_t size = sizeof(struct stack) + count * sizeof(struct stack_frame);

    vector_each(frame, &unwinder->frames)
        size += text_size(frame->module) + text_size(frame->function) + text_size(frame->source);

    struct stack *stack = xreallocarray(NULL, size, 1);
    char *next = (char *)(stack->frames + count);
    *stack = (struct stack){end, count};
    for (size_t i = 0; i < count; i++) {
        stack->frames[i] = unwinder->frames.items[i];
        move_text(&stack->frames[i].module, &next);
        move_text(&stack->frames[i].function, &next);
        move_text(&stack->frames[i].source, &next);
    }
    return stack;
}

static bool stands_after_syscall(const struct walk *walk, remote_addr pc)
{
    struct code syscall = arch_syscall_instruction(walk->thread.abi), found;

    return process_view_read(walk->window->view, pc - syscall.length, found.bytes,
                             syscall.length) &&
           memcmp(found.bytes, syscall.bytes, syscall.length) == 0;
}

static struct stack *unwind(struct unwinder *unwinder, const struct process_view *view,
                            const struct innermost_frame *frame, remote_addr entry)
{
    struct stack_window window = {.view = view};
    struct walk walk = {.unwinder = unwinder,
                        .thread = *frame,
                        .numbers = arch_register_numbers(frame->abi),
                        .window = &window,
                        .opened.fd = -1};
    remote_addr *pc = &walk.thread.registers.values[walk.numbers.pc];

    unwinder->frames.count = 0;
    arena_reset(&unwinder->arena);
    if (entry != 0 || frame->is_at_entry) {
        *pc = entry ?: *pc;
        walk.arrival = ARRIVED_AT_ENTRY;
    } else if (stands_after_syscall(&walk, *pc)) {
        walk.arrival = ARRIVED_BY_RETURN;
    }

    enum stack_end end = walk_stack(&walk);
    cleanup_close(&walk.opened.fd);
    return pack(unwinder, end);
}

struct stack *unwinder_capture(struct unwinder *unwinder, const struct thread *thread,
                               remote_addr entry)
{
    struct innermost_frame frame;

    if (arch_read_frame(thread->tid, &frame))
        return unwind(unwinder, regions_begin_live(unwinder->regions, thread), &frame, entry);
    unwinder->frames.count = 0;
    return pack(unwinder, STACK_BROKEN);
}

struct stack *unwinder_walk(struct unwinder *unwinder, const struct process_view *view,
                            const struct innermost_frame *frame)
{
    regions_begin(unwinder->regions, view);
    return unwind(unwinder, view, frame, 0);
}
