/* The families of generic netlink, which the kernel numbers as they register. */
#ifndef PROC_NETLINK_FAMILY_H
#define PROC_NETLINK_FAMILY_H

#include "base/buffer.h"

/* Appends the name of a family, or returns false if there is none with this number. */
bool netlink_family_name(uint16_t family, struct buffer *out);

#endif
