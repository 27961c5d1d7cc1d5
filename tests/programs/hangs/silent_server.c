/* Runs code from a file system whose server has stopped answering. Needs a mount namespace of its
 * own, and a directory called mount. */
#include "scene.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { FILE_NODE = 2, FILE_SIZE = 4096 };

static int device;

static void reply(const struct fuse_in_header *request, int error, void *body, size_t size)
{
    struct fuse_out_header header = {(uint32_t)(sizeof header + size), -error, request->unique};

    CHECK(writev(device, (struct iovec[]){{&header, sizeof header}, {body, size}}, 2) > 0);
}

/* Takes every request, and answers none from the first read on. */
static void serve(void)
{
    static uint64_t buffer[2 * FUSE_MIN_READ_BUFFER / sizeof(uint64_t)];
    const struct fuse_in_header *request = (void *)buffer;
    struct fuse_init_out terms = {FUSE_KERNEL_VERSION, FUSE_KERNEL_MINOR_VERSION};
    struct fuse_entry_out file = {
        .nodeid = FILE_NODE,
        .attr_valid = 1000,
        .attr = {.ino = FILE_NODE, .size = FILE_SIZE, .mode = S_IFREG | 0755, .nlink = 1}};
    int is_silent = 0;

    while (read(device, buffer, sizeof buffer) > 0) {
        if ((is_silent |= request->opcode == FUSE_READ))
            continue;
        if (request->opcode == FUSE_INIT)
            reply(request, 0, &terms, sizeof terms);
        else if (request->opcode == FUSE_LOOKUP)
            reply(request, 0, &file, sizeof file);
        else if (request->opcode == FUSE_OPEN)
            reply(request, 0, &(struct fuse_open_out){0}, sizeof(struct fuse_open_out));
        else
            reply(request, ENOSYS, NULL, 0);
    }
}

static void run_code(void)
{
    close(device);

    void *code =
        mmap(NULL, FILE_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("mount/code", O_RDONLY), 0);
    CHECK(code != MAP_FAILED);
    ((void (*)(void))code)();
}

int main(void)
{
    char settings[80];

    CHECK((device = open("/dev/fuse", O_RDWR)) >= 0);
    snprintf(settings, sizeof settings, "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
    CHECK(mount("silent", "mount", "fuse", 0, settings) == 0);
    start_child("victim", run_code);
    printf("ready %d\n", getpid());
    fflush(stdout);
    serve();
}
