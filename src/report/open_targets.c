#include "report/open_targets.h"

#include "report/wording.h"
#include "report/wording_socket.h"

/* Inode numbers and the ports of clients would make every one different. */
static char *name_of(const struct open_file *file)
{
    struct buffer name = {0};

    if (file->kind == FILE_PIPE || (file->kind == FILE_SOCKET && !file->socket)) {
        buffer_add(&name, file->kind == FILE_PIPE ? "pipe" : "socket");
    } else if (file->is_accepted && file->socket) {
        buffer_add_format(&name, "%s accepted on ", file->socket->protocol_name);
        socket_address_format(&name, &file->socket->local);
        if (socket_address_port(&file->socket->peer) != 0) {
            buffer_add(&name, " from ");
            socket_address_format_host(&name, &file->socket->peer);
        }
    } else {
        open_file_format(&name, file);
    }
    return buffer_text(&name);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct open_target *)a)->name, ((const struct open_target *)b)->name);
}

static int commonest_first(const void *a, const void *b)
{
    return COMPARE(((const struct open_target *)b)->count, ((const struct open_target *)a)->count)
               ?: by_name(a, b);
}

struct open_targets open_targets_of(const descriptor_list *descriptors)
{
    struct open_targets targets = {.total = descriptors->count};
    VECTOR(struct open_target) all = {0};
    struct open_target *first_alike = NULL;

    vector_each(descriptor, descriptors)
        vector_push(&all, (struct open_target){name_of((*descriptor)->file)});
    vector_sort(&all, by_name);
    vector_each(target, &all) {
        if (!first_alike || by_name(first_alike, target) != 0)
            first_alike = target;
        first_alike->count++;
    }
    vector_sort(&all, commonest_first);
    vector_each(target, &all) {
        if (target->count > 0 && targets.count < COUNT_OF(targets.top))
            targets.top[targets.count++] = *target;
        else
            free(target->name);
    }
    vector_free(&all);
    return targets;
}

void open_targets_free(struct open_targets *targets)
{
    while (targets->count > 0)
        free(targets->top[--targets->count].name);
}
