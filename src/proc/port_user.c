#include "proc/port_user.h"

#include "proc/census.h"
#include "proc/procfs.h"
#include "proc/tcp_table.h"

#include <fcntl.h>
#include <netinet/tcp.h>

/* Every socket is on one device, which any of ours shows. */
static void find_holder(uint64_t inode, struct port_user *user)
{
    auto_close int ours = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    auto_buffer struct buffer name = {0};
    struct census census = {0};
    struct statx file;

    if (statx(ours, "", AT_EMPTY_PATH, STATX_INO, &file) != 0)
        return;
    file.stx_ino = inode;

    holder_list holders = census_holders(&census, &file);
    if (holders.count > 0 && proc_read_comm(holders.items[0].pid, &name)) {
        user->pid = holders.items[0].pid;
        snprintf(user->name, sizeof user->name, "%s", buffer_text(&name));
    }
    vector_free(&holders);
    census_free(&census);
}

static int rank(const struct tcp_socket *socket)
{
    return !socket ? -1 : socket->state == TCP_LISTEN ? 2 : socket->inode != 0;
}

bool port_user_find(pid_t tid, int protocol, unsigned port, struct port_user *user)
{
    const struct tcp_socket *best = NULL;
    tcp_table table = {0};

    if (protocol != IPPROTO_TCP && protocol != IPPROTO_UDP)
        return false;
    tcp_table_read(&table, tid, protocol == IPPROTO_TCP ? "net/tcp" : "net/udp");
    tcp_table_read(&table, tid, protocol == IPPROTO_TCP ? "net/tcp6" : "net/udp6");
    vector_each(socket, &table)
        if (socket->local.port == port && rank(socket) > rank(best))
            best = socket;

    bool found = best;
    if (found) {
        *user = (struct port_user){tcp_end_address(best->local), best->peer.port == 0,
                                   best->inode == 0};
        if (best->inode != 0)
            find_holder(best->inode, user);
    }
    vector_free(&table);
    return found;
}
