#include "inspect/hang/wait.h"

#include "proc/procfs.h"

struct party party_of_process(pid_t pid, int fd)
{
    struct party party = {.pid = pid, .fd = fd};
    auto_buffer struct buffer name = {0};

    proc_read_comm(pid, &name);
    snprintf(party.name, sizeof party.name, "%s", buffer_text(&name));
    return party;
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
