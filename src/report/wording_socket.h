/* How reports put socket addresses, and what a file is open on. */
#ifndef REPORT_WORDING_SOCKET_H
#define REPORT_WORDING_SOCKET_H

#include "model/model.h"

/* "127.0.0.1:80", "[::1]:80", "/run/app.sock" or "@name", not yet escaped. Adds nothing, and
 * returns false, for one that names nothing. */
bool socket_address_format(struct buffer *out, const struct socket_address *address);

/* The same without the port; and that, or 0. */
bool socket_address_format_host(struct buffer *out, const struct socket_address *address);
unsigned socket_address_port(const struct socket_address *address);

/* A path, "TCP to 10.0.0.1:80" and the like, not yet escaped. */
void open_file_format(struct buffer *out, const struct open_file *file);

#endif
