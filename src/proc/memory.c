#include "proc/memory.h"

#include "proc/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* For sandboxes that allow ptrace and forbid process_vm_readv. */
static size_t read_by_words(pid_t tid, remote_addr address, char *bytes, size_t size)
{
    size_t done = 0;

    while (done < size) {
        size_t skip = (address + done) % sizeof(long);
        errno = 0;
        long word = ptrace(PTRACE_PEEKDATA, tid, address + done - skip, NULL);
        if (errno != 0)
            break;
        size_t count = MIN(sizeof word - skip, size - done);
        memcpy(bytes + done, (char *)&word + skip, count);
        done += count;
    }
    return done;
}

size_t memory_read_some(pid_t tid, remote_addr address, void *bytes, size_t size)
{
    struct iovec local = {bytes, size}, remote = {(void *)(uintptr_t)address, size};
    ssize_t count = process_vm_readv(tid, &local, 1, &remote, 1, 0);

    if (count >= 0)
        return (size_t)count;
    return errno == EPERM || errno == ENOSYS ? read_by_words(tid, address, bytes, size) : 0;
}

bool memory_read(pid_t tid, remote_addr address, void *bytes, size_t size)
{
    return memory_read_some(tid, address, bytes, size) == size;
}

bool memory_write(pid_t tid, remote_addr address, const void *bytes, size_t size)
{
    struct iovec local = {(void *)bytes, size}, remote = {(void *)(uintptr_t)address, size};
    ssize_t count = process_vm_writev(tid, &local, 1, &remote, 1, 0);

    if (count >= 0 || (errno != EPERM && errno != ENOSYS))
        return count == (ssize_t)size;
    auto_close int fd = memory_open(tid);
    return memory_poke(fd, address, bytes, size);
}

uint64_t memory_read_word(pid_t tid, remote_addr address, size_t size)
{
    uint64_t word = 0;

    return memory_read(tid, address, &word, size) ? word : 0;
}

void *memory_new_buffer(size_t size)
{
    void *buffer = aligned_alloc(MIN_PAGE_SIZE, align_up(size, MIN_PAGE_SIZE));

    return buffer ?: xreallocarray(NULL, size, 1);
}

bool memory_is_forbidden(pid_t tid)
{
    char byte;
    struct iovec local = {&byte, 1}, nowhere = {NULL, 1};

    if (process_vm_readv(tid, &local, 1, &nowhere, 1, 0) >= 0 || errno != EPERM)
        return false;
    auto_close int fd = memory_open(tid); /* or is it only that call that a sandbox forbids? */
    return fd < 0;
}

int memory_open(pid_t tid)
{
    auto_free char *path = proc_path(tid, "mem");

    return open(path, O_RDWR | O_CLOEXEC);
}

size_t memory_peek(int fd, remote_addr address, void *bytes, size_t size)
{
    ssize_t count = pread(fd, bytes, size, (off_t)address);

    return count < 0 ? 0 : (size_t)count;
}

bool memory_poke(int fd, remote_addr address, const void *bytes, size_t size)
{
    return pwrite(fd, bytes, size, (off_t)address) == (ssize_t)size;
}
