/* --why: the failures that were never resolved, each with its cause.
 *
 * A cause is worked out as the call fails, while things still are as the program found them. */
#include "base/text.h"
#include "report/kinds.h"
#include "report/routine.h"
#include "report/why/inquiry.h"

enum { MAX_COMPLAINT = 512, MAX_COMPLAINT_PIECES = 16 };

enum kind { CONNECTS = 1, BINDS, ASKS_SOCKET, LOCKS, STORES, NEEDS_PRIVILEGE, NEEDS_ROOM };

static const struct named_calls kinds[] = {
    {"connect", CONNECTS},
    {"bind", BINDS},
    {"getsockopt", ASKS_SOCKET},
    {"flock fcntl fcntl64", LOCKS},
    {"fsync fdatasync ftruncate ftruncate64 fallocate close", STORES},
    {"setuid setuid32 setgid setgid32 setreuid setreuid32 setregid setregid32 setresuid "
     "setresuid32 setresgid setresgid32 setgroups setgroups32 capset setrlimit prlimit64 "
     "setpriority sched_setscheduler mount umount2 pivot_root unshare setns sethostname socket "
     "clone clone3 mlock mlockall fchown fchown32 fchmod",
     NEEDS_PRIVILEGE},
    {"fork vfork mmap mmap2 mremap", NEEDS_ROOM},
    {0},
};

/* After these, an earlier failure would no longer be found as it was. */
static const char changing_calls[] =
    "mkdir mkdirat symlink symlinkat chmod fchmodat chown fchownat mount umount2 setuid setgid "
    "setreuid setregid setresuid setresgid setgroups setrlimit prlimit64";

/* A script that sends a message to /dev/null expects the failure. */
static bool is_complaint(const struct model_call *call)
{
    const struct open_file *file = call->files[0];

    return (int)call->call->registers[0] == STDERR_FILENO &&
           starts_with(call->call->name, "write") &&
           (file->was_open || strcmp(file->name, "/dev/null") != 0);
}

static void add_strings(struct buffer *out, const struct value *parent)
{
    value_each(value, parent) {
        if (value->kind == VALUE_BYTES)
            buffer_add_bytes(out, value->text, value->length);
        add_strings(out, value);
    }
}

static void hear_complaint(struct inquiry *inquiry, const struct model_call *call)
{
    struct decoded_call *decoded =
        decode_call_begin(&inquiry->complaints, call->call, call->thread->source);
    auto_buffer struct buffer text = {0};

    add_strings(&text, decoded->arguments);
    decode_call_release(&inquiry->complaints, decoded);
    failures_hear(&inquiry->failures, call->thread->process, buffer_text(&text));
}

static void inquire_of_transfer(struct inquiry *inquiry, const struct model_call *call)
{
    struct open_file *file = call->written_to ?: call->read_from;
    int error = call->call->error;

    if (is_flow_control(error) ||
        (file->kind == FILE_SOCKET ? inquire_of_traffic(inquiry, call, file) : error == 0))
        return;
    inquire_of_file(inquiry, call, call->written_to ? "write" : "read", file);
}

static void inquire_by_kind(struct inquiry *inquiry, const struct model_call *call, enum kind kind)
{
    int error = call->call->error;

    if (kind == CONNECTS)
        inquire_of_connect(inquiry, call);
    else if (kind == BINDS)
        inquire_of_bind(inquiry, call);
    else if (kind == ASKS_SOCKET)
        inquire_of_getsockopt(inquiry, call);
    else if (kind == LOCKS)
        inquire_of_lock(inquiry, call);
    else if (kind == NEEDS_PRIVILEGE)
        inquire_of_privilege(inquiry, call);
    else if (kind == STORES && error != 0 && !is_flow_control(error) && call->files[0])
        inquire_of_file(inquiry, call, call->call->name, call->files[0]);
}

static void call_began(struct observer *observer, struct model_call *call)
{
    struct inquiry *inquiry = REPORT_OF(struct inquiry, observer);

    if (!call->files[0])
        return;
    if (NOTE(observer, call->files[0]) && strcmp(call->call->name, "close") == 0)
        inquire_of_close(inquiry, call);
    else if (inquiry->failures.list.count > 0 && is_complaint(call))
        hear_complaint(inquiry, call);
}

static void call_ended(struct observer *observer, struct model_call *call)
{
    struct inquiry *inquiry = REPORT_OF(struct inquiry, observer);

    if (call->call->state != CALL_RETURNED || call->call->library ||
        inquire_of_limits(inquiry, call))
        return;
    if (call->read_from || call->written_to)
        inquire_of_transfer(inquiry, call);
    else if (!call_index_get(&inquiry->intents, call->call))
        inquire_by_kind(inquiry, call, call_index_get(&inquiry->kinds, call->call));
    else if (!is_flow_control(call->call->error))
        inquire_of_paths(inquiry, call);
}

static void process_began(struct observer *observer, struct model_thread *thread,
                          struct model_thread *creator UNUSED)
{
    struct inquiry *inquiry = REPORT_OF(struct inquiry, observer);

    if (!inquiry->has_first || thread->process->cause == START_LAUNCHED)
        inquiry->first = thread->process;
    inquiry->has_first = true;
}

static void process_ended(struct observer *observer, struct process *process)
{
    struct inquiry *inquiry = REPORT_OF(struct inquiry, observer);

    inquire_of_death(inquiry, process);
    failures_end_process(&inquiry->failures, process, inquiry->report.context->verbose);
    if (process != inquiry->first)
        return;
    inquiry->first = NULL;
    inquiry->first_has_exited = process->has_exited;
    inquiry->first_status = process->wait_status;
    memcpy(inquiry->first_name, process->name, sizeof inquiry->first_name);
}

static void declare(struct report_needs *needs, const void *settings UNUSED)
{
    needs->model.transfers = needs->model.sockets = true;
    needs->signal_stacks = true;
    needs->string_limit = MAX(needs->string_limit, MAX_COMPLAINT);
    syscall_set_add_names(&needs->model.live, changing_calls);
    syscall_set_add_listed(&needs->model.calls, kinds);
    syscall_set_add_listed(&needs->model.calls, path_intents);
    syscall_set_add_listed(&needs->model.decoded, path_intents);
}

static struct error *start(struct report *report)
{
    struct inquiry *inquiry = REPORT_OF(struct inquiry, report);

    call_index_fill(&inquiry->kinds, kinds);
    call_index_fill(&inquiry->intents, path_intents);
    inquiry->complaints.options = (struct decode_options){MAX_COMPLAINT, MAX_COMPLAINT_PIECES};
    return NULL;
}

static void finish(struct report *report)
{
    struct inquiry *inquiry = REPORT_OF(struct inquiry, report);

    inquiry_write_answer(inquiry);
    failures_free(&inquiry->failures);
    decode_pool_free(&inquiry->complaints);
    map_free(&inquiry->device_kinds);
}

const struct report_kind why_report = {
    .size = sizeof(struct inquiry),
    .on = {.process_began = process_began,
           .process_ended = process_ended,
           .call_began = call_began,
           .call_ended = call_ended,
           .signalled = inquire_of_signal},
    .declare = declare,
    .start = start,
    .finish = finish,
};
