/* Small seccomp filters that decide on the call number alone. */
#ifndef FILTER_H
#define FILTER_H

#include "check.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define OTHERWISE(action) BPF_STMT(BPF_RET | BPF_K, action)
#define WHEN(nr, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 1), OTHERWISE(action)

#define INSTALL_FILTER(...)                                               \
    do {                                                                  \
        struct sock_filter code[] = {LOAD_NUMBER, __VA_ARGS__};           \
        struct sock_fprog program = {sizeof code / sizeof *code, code};   \
        CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);               \
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0); \
    } while (0)

#endif
