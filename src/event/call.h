/* The record of one syscall or library call. */
#ifndef EVENT_CALL_H
#define EVENT_CALL_H

#include "base/clock.h"
#include "desc/desc.h"
#include "event/stack.h"

enum { MAX_REGISTER_ARGUMENTS = 8, SYSCALL_ARGUMENTS = 6 };

/* Results that only a tracer sees: the kernel turns them into EINTR or runs the call again. */
enum {
    ERESTARTSYS = 512,
    ERESTARTNOINTR = 513,
    ERESTARTNOHAND = 514,
    ERESTART_RESTARTBLOCK = 516,
};

enum call_state {
    CALL_RUNNING,
    CALL_RETURNED,
    CALL_UNFINISHED, /* its thread ended, or its return cannot be seen */
    CALL_UNWOUND,    /* an exception or a jump left it */
    CALL_DETACHED,   /* it was still running when tracing ended */
};

/* What an injection did to a call. */
enum { TAMPERED_RESULT = 1 << 0, TAMPERED_ARGUMENTS = 1 << 1, TAMPERED_TIMING = 1 << 2 };

struct call {
    const struct abi *abi;
    const struct call_desc *desc; /* NULL when nothing describes it */
    const char *name;
    const char *resumes; /* for restart_syscall: the interrupted call, if known */
    uint64_t number;
    bool is_launch;  /* the exec that starts the program, so its stack is ours */
    bool unselected; /* it is traced only for the sake of a report */
    unsigned depth;  /* how many library calls it is inside */

    /* Of a library call. */
    const char *library;     /* NULL for a syscall */
    const char *symbol;      /* its name before demangling */
    const char *caller;      /* the object that made it, or NULL */
    remote_addr entry;       /* where the thread stands when the call is reported to begin */
    nanoseconds nested_time; /* in the library calls inside it */
    bool is_recursive;       /* it is inside a call of the same function */
    bool is_entry;           /* it is shown because every entry into the function is */
    bool in_executable;      /* the function is the program's own */
    bool is_handler;         /* of a signal, so its result is not seen */

    unsigned register_count;
    uint64_t registers[MAX_REGISTER_ARGUMENTS];
    remote_addr stack_arguments; /* where the arguments after those are */
    remote_addr stack_pointer;
    remote_addr return_address; /* where its caller goes on */

    enum call_state state;
    uint64_t result;
    int error; /* of a syscall that returned one */
    unsigned tampered;
    nanoseconds began, ended;
    nanoseconds system_time; /* of a syscall, when asked for */

    struct stack *stack; /* at its beginning, if the user wants it */
    void *view; /* the output's, from the event that begins the call to the one that ends it */
};

static inline bool is_restart_error(int error)
{
    return error == ERESTARTSYS || error == ERESTARTNOINTR || error == ERESTARTNOHAND ||
           error == ERESTART_RESTARTBLOCK;
}

#endif
