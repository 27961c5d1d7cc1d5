/* Puts the agent, and the memory that it shares with us, into a process. */
#include "fast/state.h"

#include "base/untrusted.h"
#include "proc/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { FIRST_LANES = 2, MOST_LANES_AT_ONCE = 64 };

static const char *find_obstacle(const struct task *task)
{
    struct proc_status status;
    struct registers registers;

    if (!registers_read(task->thread.tid, &registers) || !agent_suits(&registers))
        return "it is not a 64-bit program";
    if (memory_is_forbidden(task->thread.tid))
        return "it is not dumpable";
    if (!proc_read_status(task->thread.tid, &status) || task_is_sandboxed(task, &status))
        return "it has a seccomp filter";
    return binding_is_supported(task) ? NULL : "it needs Linux 6.4 or later";
}

static bool map_agent(struct host *host, struct task *task)
{
    size_t size = align_up(agent_image_size, SHARED_PAGE);

    host->agent = areas_map(
        host, task, "mmap", size,
        ARGUMENTS(0, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX));
    return host->agent && memory_poke(host->memory, host->agent, &agent_image, agent_image_size);
}

/* It must be the empty file that we asked for, and must never shrink under our mappings. */
static int open_shared(pid_t tid, int64_t fd)
{
    auto_free char *path = proc_path(tid, "fd/%d", (int)fd);
    auto_close int handle = open(path, O_PATH | O_CLOEXEC);
    struct stat status;

    if (fstat(handle, &status) != 0 || status.st_nlink != 0 || status.st_size != 0)
        return -1;

    int file = untrusted_reopen(handle, O_RDWR);
    if (file >= 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
        close(file);
        return -1;
    }
    return file;
}

/* Makes the file longer, and maps the new part after a private page. NULL if that fails. */
static void *extend_shared(struct host *host, size_t size)
{
    uint8_t *view = ftruncate(host->shared, (off_t)(host->shared_size + size)) == 0
                        ? mmap(NULL, SHARED_PAGE + size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                        : MAP_FAILED;

    if (view == MAP_FAILED)
        return NULL;
    vector_push(&host->views, (struct iovec){view, SHARED_PAGE + size});
    view = mmap(view + SHARED_PAGE, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                host->shared, (off_t)host->shared_size);
    return view == MAP_FAILED ? NULL : view;
}

static void add_lanes(struct host *host, struct lane *lanes, size_t count)
{
    for (size_t i = count; i-- > 0;)
        vector_push(&host->free_lanes,
                    (struct lane_place){&lanes[i], host->shared_end + i * sizeof *lanes,
                                        (off_t)(host->shared_size + i * sizeof *lanes)});
    host->shared_end += count * sizeof *lanes;
    host->shared_size += count * sizeof *lanes;
}

static bool map_shared(struct host *host, struct task *task, int64_t fd)
{
    size_t size = sizeof(struct control) + FIRST_LANES * sizeof(struct lane);

    host->shared = open_shared(task->thread.tid, fd);
    host->control = extend_shared(host, size);
    if (!host->control || !lifeline_hold(&host->fast->lifelines, &host->control->lifeline))
        return false;
    host->control_address = areas_map(host, task, "mmap", size,
                                      ARGUMENTS(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd));
    if (!host->control_address)
        return false;
    task_run_syscall(task, abis, "madvise", ARGUMENTS(host->control_address, size, MADV_DONTDUMP));
    host->control->describes_fds = host->fast->options.describes_fds;
    host->shared_size = sizeof(struct control);
    host->shared_end = host->control_address + sizeof(struct control);
    add_lanes(host, (struct lane *)(host->control + 1), FIRST_LANES);
    return true;
}

/* The fd lives only while we are busy here, so no other thread can begin a call meanwhile. */
static const char *share_memory(struct host *host, struct task *task)
{
    int64_t fd = task_run_syscall(
        task, abis, "memfd_create",
        ARGUMENTS(host->agent + agent_image.memory_name, MFD_CLOEXEC | MFD_ALLOW_SEALING));

    if (fd < 0)
        return fd == -EMFILE ? "it has no descriptor to spare" : "it cannot make shared memory";

    bool is_mapped = map_shared(host, task, fd);
    task_run_syscall(task, abis, "close", ARGUMENTS(fd));
    return is_mapped ? NULL : "we cannot share memory with it";
}

static void install_agent(struct host *host, struct task *task)
{
    const char *obstacle =
        find_obstacle(task)
            ?: (map_agent(host, task) ? share_memory(host, task) : "we cannot add code to it");

    if (!obstacle) {
        host->state = HOST_INSTALLED;
        allocations_install(host, task);
        return;
    }
    areas_unmap(host, task);
    install_release(host);
    host_refuse(host, task, obstacle);
}

/* With no fd left, more of the file is reached by mapping its last page again, longer. */
static void grow(struct host *host, struct task *task)
{
    size_t count =
        MIN((host->shared_size - sizeof(struct control)) / sizeof(struct lane), MOST_LANES_AT_ONCE);
    size_t size = count * sizeof(struct lane);
    struct lane *lanes = extend_shared(host, size);
    remote_addr address = lanes ? areas_map(host, task, "mremap", SHARED_PAGE + size,
                                            ARGUMENTS(host->shared_end - SHARED_PAGE, 0,
                                                      SHARED_PAGE + size, MREMAP_MAYMOVE))
                                : 0;

    if (!address)
        return;
    host->shared_end = address + SHARED_PAGE;
    add_lanes(host, lanes, count);
}

static bool may_replace_fd(const struct task *task)
{
    const char *name = task->syscall.name;

    return task->in_syscall && (strncmp(name, "dup", 3) == 0 || strncmp(name, "close", 5) == 0);
}

/* A thread that has not stopped yet may be in a vfork, whose child we do not trace. */
bool install_must_wait(const struct runner *runner)
{
    const struct host *host = runner->host;

    if (host->state != HOST_COLD)
        return false;
    vector_each(other, &host->runners) {
        const struct task *task = (*other)->task;
        if (*other != runner && !task->exiting &&
            (task->fresh || task->creating || may_replace_fd(task)))
            return true;
    }
    return false;
}

void install_runner(struct runner *runner)
{
    struct host *host = runner->host;
    struct task *task = runner->task;

    if (!runner->wants_lane)
        return;
    runner->wants_lane = false;
    if (!host_is_warm(host) || install_must_wait(runner))
        return;
    if (host->state == HOST_COLD)
        install_agent(host, task);
    if (host->state == HOST_INSTALLED && host->free_lanes.count == 0)
        grow(host, task);
    if (host->state != HOST_INSTALLED)
        return;
    if (host->free_lanes.count == 0) {
        runner->is_unfit = true;
        host_refuse(host, task, "some of it, as there is no memory for more threads");
        return;
    }
    runner->place = host->free_lanes.items[--host->free_lanes.count];

    struct lane *lane = runner->place.lane;
    agent_prepare_frame(&lane->frame, host->agent, host->control_address);
    lane->control = host->control_address;
    lane->watched_signals = FORCED_SIGNALS;
    lane->head = lane->tail = lane->passed = 0;
    probes_prepare_replay(task);
}

void install_release_lane(struct runner *runner)
{
    struct host *host = runner->host;

    if (!runner->place.lane)
        return;
    runner->fast->counts.passed += runner->place.lane->passed;
    if (host->references > 1)
        fallocate(host->shared, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, runner->place.offset,
                  sizeof(struct lane));
    vector_push(&host->free_lanes, runner->place);
}

void install_release(struct host *host)
{
    if (host->control)
        lifeline_drop(&host->fast->lifelines, &host->control->lifeline);
    vector_each(view, &host->views)
        munmap(view->iov_base, view->iov_len);
    vector_free(&host->views);
    vector_free(&host->free_lanes);
    cleanup_close(&host->shared);
    host->control = NULL;
    host->shared = -1;
}
