/* Applies calls to the descriptors of their threads.
 *
 * A descriptor is closed as the call begins, and opened as it ends. The kernel acts in between, so
 * however the events of two threads interleave, a number is free before it is used again. */
#include "model/internal.h"

#include "base/text.h"

#include <errno.h>
#include <linux/close_range.h>
#include <sched.h>

struct tracked_call {
    struct model_call public;
    struct call_effect effect;
    struct decode_pool *pool;
};

static struct call_effect effect_of(struct model *model, const struct call *call)
{
    if (!model->needs->descriptors || call->library || !call->desc)
        return (struct call_effect){0};

    struct call_effect *effect = &model->effects[call->abi->index][call->desc->index];
    if (!effect->is_known)
        *effect = call_effect_of(call->abi, call->desc);
    return *effect;
}

static int fd_argument(const struct tracked_call *tracked, size_t index)
{
    return (int)tracked->public.call->registers[tracked->effect.fd_registers[index]];
}

typedef void fd_visitor(struct model *model, struct model_call *call, int number);

/* An fd that is an argument in itself is the one that the call works through, and is left out. */
static void visit_stored_fds(struct model *model, struct model_call *call,
                             const struct value *parent, fd_visitor *visit)
{
    value_each(value, parent) {
        if (value->role != ROLE_FD || value->kind != VALUE_INTEGER)
            visit_stored_fds(model, call, value, visit);
        else if (parent != call->decoded->arguments || (value->traits & VALUE_BRACKETED))
            visit(model, call, (int)value->number);
    }
}

static void send_fd(struct model *model, struct model_call *call, int number)
{
    struct open_file *file = descriptor_file(model, call->thread, number);

    if (file)
        parcel_send(model, file);
}

static void open_fd(struct model *model, struct model_call *call, int number)
{
    struct open_file *file = file_identify(model, call->thread, number, call);

    if (file)
        descriptor_open(model, call->thread, number, file, DESCRIPTOR_OPENED, call);
}

static void read_address(struct model_call *call)
{
    struct source *source = call->thread->source;
    size_t length = MIN((uint32_t)call->call->registers[2], sizeof call->address.storage);

    if (source->read(source, PHASE_ENTRY, call->call->registers[1], &call->address.storage,
                     length) == (ssize_t)length)
        call->address.length = (socklen_t)length;
}

static void close_range_of(struct model *model, struct model_call *call)
{
    const uint64_t *registers = call->call->registers;
    uint32_t first = (uint32_t)registers[0], last = (uint32_t)registers[1];
    uint32_t flags = (uint32_t)registers[2];

    if (first > last || (flags & ~(CLOSE_RANGE_UNSHARE | CLOSE_RANGE_CLOEXEC)))
        return;
    if (flags & CLOSE_RANGE_UNSHARE)
        table_unshare(model, call->thread);
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        descriptors_close(model, call->thread->descriptors, first, last);
}

static void apply_beginning(struct model *model, struct tracked_call *tracked)
{
    struct model_call *call = &tracked->public;
    unsigned effects = tracked->effect.effects;

    if (effects & EFFECT_TAKES_ADDRESS)
        read_address(call);
    if (call->call->tampered & TAMPERED_RESULT)
        return;
    if (effects & EFFECT_CLOSES)
        descriptors_close(model, call->thread->descriptors, (uint32_t)fd_argument(tracked, 0),
                          (uint32_t)fd_argument(tracked, 0));
    if (effects & EFFECT_CLOSES_RANGE)
        close_range_of(model, call);
    if ((effects & EFFECT_SENDS_FDS) && !(effects & EFFECT_COUNTS_MESSAGES))
        visit_stored_fds(model, call, call->decoded->arguments, send_fd);
}

/* Programs close every number up to their limit, and dup2 onto any, so those are not looked up. */
static struct open_file *find_file(struct model *model, const struct tracked_call *tracked,
                                   size_t index)
{
    struct model_thread *thread = tracked->public.thread;
    int number = fd_argument(tracked, index);

    if (!(tracked->effect.effects & (index == 0 ? EFFECT_CLOSES : EFFECT_DUPLICATES)))
        return descriptor_file(model, thread, number);

    struct descriptor *known = descriptor_find(thread->descriptors, number);
    return known ? known->file : NULL;
}

static struct decode_pool *pool_for(struct model *model, const struct tracked_call *tracked)
{
    const struct call *call = tracked->public.call;

    if (call->library ? model->needs->decoded_functions
                      : syscall_set_has(&model->needs->decoded, call->abi, call->desc))
        return &model->pool;
    return tracked->effect.effects & EFFECTS_TO_DECODE ? &model->own_pool : NULL;
}

void call_begin(struct model *model, struct model_thread *thread, const struct call *call)
{
    struct tracked_call *tracked = NEW(struct tracked_call);

    tracked->public.call = call;
    tracked->public.thread = thread;
    tracked->effect = effect_of(model, call);
    tracked->pool = pool_for(model, tracked);
    if (tracked->pool)
        tracked->public.decoded = decode_call_begin(tracked->pool, call, thread->source);
    for (size_t i = 0; i < tracked->effect.fd_count; i++)
        tracked->public.files[i] = file_hold(find_file(model, tracked, i));
    map_put(&model->calls, (uintptr_t)call, tracked);
    apply_beginning(model, tracked);
    NOTIFY(model, call_began, &tracked->public);
}

/* signalfd gives back the fd that it was given, and most of bpf's commands give no fd at all. */
static bool is_fd_new(const struct model_call *call, int number)
{
    const char *name = call->call->name;

    return !descriptor_find(call->thread->descriptors, number) ||
           (strcmp(name, "bpf") != 0 && !starts_with(name, "signalfd"));
}

static void open_result(struct model *model, struct tracked_call *tracked)
{
    struct model_call *call = &tracked->public;
    int number = (int)call->call->result;

    if (!call->decoded->result || call->decoded->result->role != ROLE_FD)
        return;
    if (!(tracked->effect.effects & EFFECT_DUPLICATES) || !call->files[0]) {
        if (is_fd_new(call, number))
            open_fd(model, call, number);
    } else if (number != fd_argument(tracked, 0)) {
        descriptor_open(model, call->thread, number, file_hold(call->files[0]), DESCRIPTOR_OPENED,
                        call);
    }

    struct descriptor *opened = descriptor_find(call->thread->descriptors, number);
    call->opened = opened ? opened->file : NULL;
}

struct byte_counter {
    struct transfer_visitor visitor;
    uint64_t bytes;
};

static void count_buffer(struct transfer_visitor *visitor, ptrdiff_t index UNUSED,
                         remote_addr address UNUSED, uint64_t size)
{
    CONTAINER_OF(visitor, struct byte_counter, visitor)->bytes += size;
}

static bool only_peeks(const struct call *call)
{
    size_t flags_at = strcmp(call->name, "recvmsg") == 0 ? 2 : 3;

    return starts_with(call->name, "recv") && (call->registers[flags_at] & MSG_PEEK);
}

static uint64_t bytes_moved(const struct tracked_call *tracked)
{
    const struct call *call = tracked->public.call;
    struct byte_counter counter = {.visitor.buffer = count_buffer};

    if (call->error != 0 || only_peeks(call))
        return 0;
    if (!(tracked->effect.effects & EFFECT_COUNTS_MESSAGES))
        return call->result;
    transfer_visit(call, tracked->public.thread->source, &counter.visitor);
    return counter.bytes;
}

static void count_transfer(struct tracked_call *tracked)
{
    struct model_call *call = &tracked->public;
    unsigned effects = tracked->effect.effects;

    call->bytes = bytes_moved(tracked);
    if (effects & (EFFECT_READS_FIRST | EFFECT_READS_SECOND))
        call->read_from = call->files[effects & EFFECT_READS_FIRST ? 0 : 1];
    if (effects & (EFFECT_WRITES_FIRST | EFFECT_WRITES_SECOND))
        call->written_to = call->files[effects & EFFECT_WRITES_FIRST ? 0 : 1];
    if (call->read_from)
        call->read_from->bytes_read += call->bytes;
    if (call->written_to)
        call->written_to->bytes_written += call->bytes;
}

/* The kernel forgets the peer of a connection that it has refused. */
static void name_socket(struct tracked_call *tracked)
{
    struct model_call *call = &tracked->public;
    struct open_file *file = call->files[0];

    if (!file || file->kind != FILE_SOCKET)
        return;
    file_learn_socket(file, call->thread, fd_argument(tracked, 0));
    if ((tracked->effect.effects & EFFECT_CONNECTS) && file->socket &&
        file->socket->peer.length <= sizeof(sa_family_t))
        file->socket->peer = call->address;
}

static void apply_return(struct model *model, struct tracked_call *tracked)
{
    struct model_call *call = &tracked->public;
    unsigned effects = tracked->effect.effects;

    if ((effects & EFFECT_NAMES_SOCKET) && model->needs->sockets)
        name_socket(tracked);
    if ((effects & EFFECTS_TRANSFERRING) && model->needs->transfers)
        count_transfer(tracked);
    if (call->call->tampered & TAMPERED_RESULT)
        return;

    /* A kernel or a sandbox may refuse the call, which has then closed nothing. */
    if ((effects & EFFECT_CLOSES_RANGE) && call->call->error != 0)
        table_take_stock(model, call->thread, DESCRIPTOR_UNSEEN);
    if (call->call->error != 0)
        return;
    if ((effects & EFFECT_UNSHARES) && (call->call->registers[0] & CLONE_FILES))
        table_unshare(model, call->thread);
    if (effects & EFFECT_RETURNS_FD)
        open_result(model, tracked);
    if (effects & EFFECT_STORES_FDS)
        visit_stored_fds(model, call, call->decoded->arguments, open_fd);
    if ((effects & EFFECT_SENDS_FDS) && (effects & EFFECT_COUNTS_MESSAGES))
        visit_stored_fds(model, call, call->decoded->arguments, send_fd);
}

void call_end(struct model *model, struct model_thread *thread, const struct call *call)
{
    struct tracked_call *tracked = map_get(&model->calls, (uintptr_t)call);

    if (!tracked)
        return;
    map_remove(&model->calls, (uintptr_t)call);
    tracked->public.thread = thread;
    if (tracked->pool)
        decode_call_end(tracked->public.decoded, thread->source);
    if (call->state == CALL_RETURNED)
        apply_return(model, tracked);
    NOTIFY(model, call_ended, &tracked->public);
    for (size_t i = 0; i < tracked->effect.fd_count; i++)
        file_release(model, tracked->public.files[i]);
    if (tracked->pool)
        decode_call_release(tracked->pool, tracked->public.decoded);
    free(tracked);
}
