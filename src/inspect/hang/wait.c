#include "inspect/hang/wait.h"

#include "proc/procfs.h"

static struct party named_party(pid_t pid, int fd, const char *name)
{
    struct party party = {.pid = pid, .fd = fd};

    snprintf(party.name, sizeof party.name, "%s", name);
    return party;
}

struct party party_of_process(pid_t pid)
{
    auto_buffer struct buffer name = {0};

    proc_read_comm(pid, &name);
    return named_party(pid, -1, buffer_text(&name));
}

struct party party_of_holder(const struct holder *holder)
{
    return named_party(holder->pid, holder->fd, holder->name);
}

void wait_free(struct wait *wait)
{
    vector_each(channel, &wait->channels) {
        free(channel->name);
        free(channel->local);
        free(channel->peer);
        vector_free(&channel->holders);
    }
    vector_free(&wait->channels);
    vector_free(&wait->parties);
    free(wait->name);
    *wait = (struct wait){0};
}
