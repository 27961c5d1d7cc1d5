#include "probe.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MARKER = -7777, PAGE = 4096, MAX_UPDATES = 8, SLOTS = 512, SLOT_SIZE = 4 * PAGE };

/* Shared with the helper. */
static struct answer {
    long result;
    int update_count;
    struct {
        void *memory;
        size_t size;
        char bytes[PAGE];
    } updates[MAX_UPDATES];
} * answer;

/* Mapped beforehand, at a fixed address, so that two runs print the same. */
static char *slots;

/* The only place from which calls are intercepted. */
long probe_site(long number, const long args[6]);
extern const char probe_site_end[] __attribute__((visibility("hidden")));

#ifdef __x86_64__
__asm__(".text\n"
        "probe_site:\n"
        "mov %rdi, %rax; mov %rsi, %r11\n"
        "mov (%r11), %rdi; mov 8(%r11), %rsi; mov 16(%r11), %rdx\n"
        "mov 24(%r11), %r10; mov 32(%r11), %r8; mov 40(%r11), %r9\n"
        "syscall\n"
        "probe_site_end: ret\n");
#elif defined __aarch64__
__asm__(".text\n"
        "probe_site:\n"
        "mov x8, x0\n"
        "ldp x4, x5, [x1, 32]; ldp x2, x3, [x1, 16]; ldp x0, x1, [x1]\n"
        "svc 0\n"
        "probe_site_end: ret\n");
#else
__asm__(".text\n"
        "probe_site:\n"
        "push %ebx; push %esi; push %edi; push %ebp\n"
        "mov 20(%esp), %eax; mov 24(%esp), %ebp\n"
        "mov (%ebp), %ebx; mov 4(%ebp), %ecx; mov 8(%ebp), %edx\n"
        "mov 12(%ebp), %esi; mov 16(%ebp), %edi; mov 20(%ebp), %ebp\n"
        "int $0x80\n"
        "probe_site_end: pop %ebp; pop %edi; pop %esi; pop %ebx; ret\n");
#endif

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        _exit(1);
    }
}

void probe(long result, long number, const long args[6])
{
    answer->result = result;
    require(number == ABSENT_SYSCALL || probe_site(number, args) == result,
            "a probe was not intercepted");
    answer->update_count = 0;
}

void during_next_probe(void *memory, const void *bytes, size_t size)
{
    require(answer->update_count < MAX_UPDATES && size <= PAGE, "too much to update");
    int index = answer->update_count++;
    answer->updates[index].memory = memory;
    answer->updates[index].size = size;
    memcpy(answer->updates[index].bytes, bytes, size);
}

void *at_page_end(const void *bytes, size_t size)
{
    static size_t next;

    require(size <= SLOT_SIZE - PAGE, "too large for a slot");
    char *guard = slots + (next++ % SLOTS + 1) * SLOT_SIZE - PAGE;
    return memcpy(guard - size, bytes, size);
}

void *unreadable(void)
{
    return slots + SLOT_SIZE - PAGE;
}

static void answer_probes(int listener, pid_t prober)
{
    for (;;) {
        struct seccomp_notif request = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            _exit(0);
        for (int i = 0; i < answer->update_count; i++) {
            struct iovec from = {answer->updates[i].bytes, answer->updates[i].size};
            struct iovec to = {answer->updates[i].memory, answer->updates[i].size};
            require(process_vm_writev(prober, &from, 1, &to, 1, 0) >= 0, "process_vm_writev");
        }
        struct seccomp_notif_resp response = {.id = request.id, .val = answer->result};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
    }
}

static void intercept_probes(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, instruction_pointer)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(uintptr_t)probe_site_end, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT(code), code};

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "PR_SET_NO_NEW_PRIVS");
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    require(listener >= 0, "seccomp");

    pid_t prober = getpid(), helper = fork();
    require(helper >= 0, "fork");
    if (helper == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
        answer_probes(listener, prober);
    }
    close(listener);
}

int main(void)
{
    answer = mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    slots = mmap((void *)0x30000000, (size_t)SLOTS * SLOT_SIZE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    require(answer != MAP_FAILED && slots != MAP_FAILED, "mmap");
    for (size_t i = 1; i <= SLOTS; i++)
        require(munmap(slots + i * SLOT_SIZE - PAGE, PAGE) == 0, "munmap");
    intercept_probes();

    PROBE(0, SYS_close, MARKER);
    probes();
    PROBE(0, SYS_close, MARKER);
    return 0;
}
