/* Finds the moment to install the allocator: when a program's libraries are all there, and none of
 * their code has run. The loader calls a hook then, and has the only breakpoint that we plant. */
#include "guard/state.h"

#include "engine/bypass.h"
#include "image/symbols.h"
#include "proc/memory.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>

static void free_objects(object_list *objects)
{
    vector_each(object, objects)
        image_release(object->image);
    vector_free(objects);
}

/* NULL for the vDSO, and for a file that cannot be read. */
static struct image *read_image_at(pid_t tid, const struct maps *maps, remote_addr address)
{
    const struct mapping *mapping = maps_find(maps, address);
    auto_close int fd = mapping && mapping->inode ? mapping_open(tid, mapping) : -1;
    struct image *image = NULL;

    if (fd >= 0)
        error_free(image_read(fd, &image));
    return image;
}

static struct error *install_in_static(struct guarded_thread *thread, struct loaded_object program,
                                       int fd)
{
    pid_t tid = thread->task->thread.tid;
    auto_buffer struct buffer path = {0};
    struct symbols symbols = {0};

    proc_read_link(tid, "exe", &path);
    error_free(symbols_read(&symbols, program.image, fd, tid, buffer_text(&path)));
    program.symbols = &symbols;

    struct error *error = symbols.functions.count == 0
                              ? error_new("it is static, and has no symbols")
                              : install_resident(thread, &(object_list){&program, 1});
    symbols_free(&symbols);
    return error;
}

static struct error *await_loader(struct guarded_heap *heap, struct loaded_object loader)
{
    const struct symbol *hook = loader.image ? image_export(loader.image, "_dl_debug_state") : NULL;
    struct startup *startup = &heap->startup;

    if (!hook)
        return error_new("its loader has no interface for debuggers");

    const struct symbol *r_debug = image_export(loader.image, "_r_debug");
    remote_addr address = loader.bias + hook->address;
    startup->loader.r_debug = r_debug ? loader.bias + r_debug->address : 0;
    if (!memory_peek(heap->memory, address, startup->original, arch_breakpoint.length) ||
        !memory_poke(heap->memory, address, arch_breakpoint.bytes, arch_breakpoint.length))
        return error_new("its memory cannot be written");
    startup->breakpoint = address;
    return NULL;
}

/* With no interpreter, the program is static, or is the loader itself. */
static struct error *begin_with(struct guarded_thread *thread, struct image *image, int fd)
{
    struct guarded_heap *heap = thread->heap;
    pid_t tid = thread->task->thread.tid;

    if (image->abi != abis)
        return error_new("it is not a 64-bit program");

    struct loaded_object program = {image,
                                    proc_auxv(tid, abis->word_size, AT_ENTRY) - image->entry};
    remote_addr base = proc_auxv(tid, abis->word_size, AT_BASE);
    heap->startup.loader =
        (struct link_map_source){heap->memory, abis->word_size,
                                 image->debug_pointer ? program.bias + image->debug_pointer : 0};
    if (!base)
        return image_export(image, "_dl_debug_state") ? await_loader(heap, program)
                                                      : install_in_static(thread, program, fd);

    auto_maps struct maps maps = maps_read(tid);
    struct loaded_object loader = {read_image_at(tid, &maps, base), base};
    struct error *error = await_loader(heap, loader);
    image_release(loader.image);
    return error;
}

static struct error *begin(struct guarded_thread *thread)
{
    pid_t tid = thread->task->thread.tid;
    struct proc_status *status = &thread->heap->startup.signals;
    auto_free char *path = proc_path(tid, "exe");
    auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct image *image = NULL;

    if (fd < 0 || thread->heap->memory < 0 || !proc_read_status(tid, status))
        return error_new("we may not look into it");
    if (task_is_sandboxed(thread->task, status))
        return error_new("it has a seccomp filter");

    struct error *error = image_read(fd, &image) ?: begin_with(thread, image, fd);
    image_release(image);
    return error;
}

void startup_begin(struct guarded_thread *thread)
{
    struct error *error = begin(thread);

    if (error)
        guard_give_up(thread, error);
}

void startup_cancel(struct guarded_heap *heap)
{
    if (heap->startup.breakpoint)
        memory_poke(heap->memory, heap->startup.breakpoint, heap->startup.original,
                    arch_breakpoint.length);
    heap->startup.breakpoint = 0;
}

/* The kernel forces a breakpoint's signal through, and so unblocks it and stops ignoring it. */
static void restore_signals(struct task *task, const struct proc_status *before, remote_addr stack)
{
    const uint64_t ignoring[] = {(uintptr_t)SIG_IGN, 0, 0, 0};
    remote_addr place = stack - arch_red_zone - sizeof ignoring;

    if (before->blocked & signal_bit(SIGTRAP))
        ptrace(PTRACE_SETSIGMASK, task->thread.tid, sizeof before->blocked, &before->blocked);
    if ((before->ignored & signal_bit(SIGTRAP)) &&
        memory_write(task->thread.tid, place, ignoring, sizeof ignoring))
        task_run_syscall(task, abis, "rt_sigaction",
                         ARGUMENTS(SIGTRAP, place, 0, sizeof(uint64_t)));
}

static void install_in_dynamic(struct guarded_thread *thread, const link_list *links)
{
    pid_t tid = thread->task->thread.tid;
    auto_maps struct maps maps = maps_read(tid);
    object_list objects = {0};

    vector_each(link, links) {
        struct image *image = read_image_at(tid, &maps, link->dynamic);
        if (image)
            vector_push(&objects, (struct loaded_object){image, link->bias});
    }

    struct error *error = install_resident(thread, &objects);
    if (error)
        guard_give_up(thread, error);
    free_objects(&objects);
}

bool startup_claim_trap(struct guarded_thread *thread, const siginfo_t *signal)
{
    struct startup *startup = &thread->heap->startup;
    struct task *task = thread->task;
    struct registers registers;
    link_list links = {0};

    if (!startup->breakpoint || !arch_is_breakpoint_signal(signal) ||
        !registers_read(task->thread.tid, &registers) ||
        arch_breakpoint_address(signal, &registers) != startup->breakpoint)
        return false;
    registers_return(task->thread.tid, &registers);
    registers_write(task->thread.tid, &registers);
    restore_signals(task, &startup->signals, registers_sp(&registers));
    if (task->shown && link_map_read(startup->loader, &links)) {
        startup_cancel(thread->heap);
        install_in_dynamic(thread, &links);
    }
    vector_free(&links);
    return true;
}
