/* The options that write a core, and those that read a core or a live process's memory. */
#ifndef CLI_OPTIONS_CORES_H
#define CLI_OPTIONS_CORES_H

#include "base/error.h"
#include "event/selection.h"

struct dump_trigger {
    const char *spelling;
    enum { TRIGGER_CRASH, TRIGGER_SLOW, TRIGGER_CALL } kind;
    const char *name;             /* of the call */
    struct syscall_set *syscalls; /* that it stands for; NULL if it is no syscall */
    int error;                    /* 0 to dump as the call begins */
};

struct memory_question {
    bool is_refs; /* or else a peek */
    const char *expression;
};

struct core_options {
    const char *dump_path, *core_path;
    VECTOR(struct dump_trigger) triggers;
    VECTOR(struct memory_question) questions;
    bool has_offset;
    uint64_t offset;
    size_t depth; /* 0 unless it was given */
};

bool cores_seek_referrers(const struct core_options *cores);

struct options;

/* Sets the action, if these options call for another than tracing. */
struct error *cores_choose_action(struct options *options) MUST_CHECK;

/* For a trace, once the reports are settled. */
struct error *cores_settle_triggers(struct options *options) MUST_CHECK;

#endif
