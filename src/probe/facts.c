/* What the decoder asks about a library call, beyond its registers and memory. */
#include "probe/state.h"

#include "proc/memory.h"

/* glibc exports the variable, and its GOT has the offsets of its others. */
static bool find_in_shared_libc(const struct space *space, const struct object *object,
                                int64_t *offset)
{
    const struct symbol *variable = image_export(object->image, "errno");

    vector_each(entry, &object->image->got) {
        if (!variable || entry->name[0] != '\0')
            break;
        if (entry->use != GOT_THREAD_OFFSET)
            continue;
        *offset = (int64_t)(space_read_word(space, object->bias + entry->address) - entry->addend +
                            variable->address);
        return true;
    }
    return false;
}

static bool find_in_executable(const struct object *object, int64_t *offset)
{
    const struct image *image = object->image;

    if (!object->has_errno || image->tls_size == 0)
        return false;
    *offset = arch_executable_tls_offset(image->tls_size, image->tls_alignment) +
              (int64_t)object->errno_offset;
    return true;
}

bool facts_find_errno(const struct space *space, int64_t *offset)
{
    enum { LONGEST_ERRNO_FUNCTION = 24 };

    vector_each(object, &space->objects) {
        if (object->image &&
            (object == space->objects.items ? find_in_executable(object, offset)
                                            : find_in_shared_libc(space, object, offset)))
            return true;
        if (object->errno_function &&
            arch_thread_offset_returned(
                space->abi, space_read_code(space, object->errno_function, LONGEST_ERRNO_FUNCTION),
                offset))
            return true;
    }
    return false;
}

static bool read_errno(const struct space *space, pid_t tid, int *error)
{
    struct registers registers;
    int64_t offset;

    if (!facts_find_errno(space, &offset) || !registers_read(tid, &registers))
        return false;

    remote_addr thread = arch_thread_pointer(space->abi, tid, &registers);
    return thread != 0 &&
           memory_read(tid, extend(thread + (uint64_t)offset, space->abi->word_size, false), error,
                       sizeof *error);
}

bool facts_find(struct live_source *live, enum fact fact, struct buffer *out)
{
    const struct probed *probed = CONTAINER_OF(live, struct task, live)->extension_state;
    pid_t tid = live->thread->tid;
    uint64_t arguments[MAX_FLOAT_ARGUMENTS];
    struct float_result result = {0};
    int error;

    if (fact == FACT_FLOAT_ARGUMENTS && arch_float_arguments(tid, arguments))
        buffer_add_bytes(out, arguments, sizeof arguments);
    else if (fact == FACT_FLOAT_RESULT && arch_float_result(probed->space->abi, tid, &result))
        buffer_add_bytes(out, &result, sizeof result);
    else if (fact == FACT_ERRNO && read_errno(probed->space, tid, &error))
        buffer_add_bytes(out, &error, sizeof error);
    else
        return false;
    return true;
}
