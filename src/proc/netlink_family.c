#include "proc/netlink_family.h"

#include <linux/genetlink.h>
#include <sys/socket.h>

/* The controller's answer begins with the name. The rest of it is dropped. */
bool netlink_family_name(uint16_t family, struct buffer *out)
{
    struct message_start {
        struct nlmsghdr header;
        struct genlmsghdr generic;
        struct nlattr attribute;
    };
    struct {
        struct message_start start;
        uint16_t family, padding;
    } question = {
        {{.nlmsg_len = sizeof question, .nlmsg_type = GENL_ID_CTRL, .nlmsg_flags = NLM_F_REQUEST},
         {.cmd = CTRL_CMD_GETFAMILY},
         {NLA_HDRLEN + sizeof family, CTRL_ATTR_FAMILY_ID}},
        family,
        0,
    };
    struct {
        struct message_start start;
        char name[GENL_NAMSIZ];
    } answer;
    auto_close int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);

    if (kernel < 0 || send(kernel, &question, sizeof question, 0) < 0 ||
        recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer ||
        answer.start.header.nlmsg_type != GENL_ID_CTRL ||
        answer.start.attribute.nla_type != CTRL_ATTR_FAMILY_NAME)
        return false;
    buffer_add_bytes(out, answer.name, strnlen(answer.name, sizeof answer.name));
    return true;
}
