/* Writes connections and lookups. */
#include "output/json_event.h"
#include "report/net/net.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <ctype.h>

enum { SHOWN_ANSWERS = 4 };

struct transport connection_transport(const struct connection *connection)
{
    const char *protocol = connection->socket.protocol_name;
    struct transport transport = {0};

    /* The kernel has TCPv6, UNIX-STREAM and so on. */
    for (size_t i = 0; i < strcspn(protocol, "v-"); i++)
        transport.name[i] = (char)tolower((unsigned char)protocol[i]);
    return transport;
}

const char *connection_outcome(const struct connection *connection)
{
    if (connection->state == CONNECTION_FAILED)
        return "failed";
    if (connection->state == CONNECTION_PENDING)
        return connection->outlasts ? "connecting" : "abandoned";
    if (connection->role == SOCKET_LISTENER)
        return "listening";
    return connection->error ? "broken" : connection->outlasts ? "open" : "closed";
}

static const char *role_name(const struct connection *connection)
{
    static const char *const names[] = {[SOCKET_CLIENT] = "connect",
                                        [SOCKET_SERVER] = "accept",
                                        [SOCKET_LISTENER] = "listen",
                                        [SOCKET_OLDER] = "existing"};

    return names[connection->role];
}

static void add_address(struct buffer *out, const char *before,
                        const struct socket_address *address)
{
    auto_buffer struct buffer text = {0};

    if (!socket_address_format(&text, address))
        return;
    buffer_add(out, before);
    wording_add_bytes(out, text.bytes, text.length);
}

static void add_error(struct buffer *out, int error)
{
    buffer_add_format(out, "%s (%s)", phrase_errno(error).text, strerror(error));
}

static void end_line(struct buffer *out, const struct connection *connection)
{
    buffer_add(out, "  [");
    wording_add_name(out, connection->comm);
    buffer_add_format(out, " %d]\n", connection->pid);
}

static void add_traffic(struct buffer *out, const struct connection *connection)
{
    if (connection->connect_time != UNKNOWN_TIME)
        buffer_add_format(out, "connected in %s, ", phrase_duration(connection->connect_time).text);
    buffer_add_format(out, "sent %s, received %s, ", phrase_bytes(connection->sent).text,
                      phrase_bytes(connection->received).text);
    if (connection->error)
        add_error(out, connection->error);
    else
        buffer_add(out, connection->outlasts ? "still open" : "closed");
}

static void add_outcome(struct buffer *out, const struct connection *connection)
{
    if (connection->state == CONNECTION_PENDING)
        buffer_add(out, connection->outlasts ? "still no answer" : "no answer; given up");
    else if (connection->state == CONNECTION_FAILED && connection->error)
        add_error(out, connection->error);
    else if (connection->state == CONNECTION_FAILED)
        buffer_add(out, "failed (the program never asked why)");
    else if (connection->role == SOCKET_LISTENER)
        buffer_add(out, connection->was_open ? "already listening" : "listening");
    else
        add_traffic(out, connection);
    if (connection->role != SOCKET_LISTENER)
        buffer_add_format(out, " after %s",
                          phrase_duration(connection->ended - connection->began).text);
}

static void write_connection_text(struct buffer *out, const struct connection *connection)
{
    buffer_add_format(out, "%s  %-8s %s", phrase_time(connection->began).text,
                      role_name(connection), connection_transport(connection).name);
    if (connection->role != SOCKET_LISTENER)
        add_address(out, " ", &connection->socket.peer);
    if (connection->host)
        buffer_add_format(out, " (%s)", connection->host);
    if (connection->role != SOCKET_CLIENT)
        add_address(out, connection->role == SOCKET_LISTENER ? " " : " on ",
                    &connection->socket.local);
    buffer_add(out, "  ");
    add_outcome(out, connection);
    end_line(out, connection);
}

static void add_address_member(struct json_writer *writer, struct buffer *out, const char *key,
                               const struct socket_address *address)
{
    auto_buffer struct buffer text = {0};
    bool is_named = socket_address_format(&text, address);

    json_add_bytes_member(writer, out, key,
                          is_named ? arena_copy(&writer->scratch, text.bytes, text.length) : NULL);
}

static void begin_object(struct json_writer *writer, struct buffer *out, const char *type,
                         const struct connection *connection, nanoseconds time)
{
    json_begin_object(out, type);
    json_add_time_member(out, "time", time);
    json_add_number_member(out, "pid", connection->pid);
    json_add_bytes_member(writer, out, "comm", connection->comm);
    json_add_text_member(out, "transport", connection_transport(connection).name);
}

static void add_error_member(struct buffer *out, int error)
{
    json_add_text_member(out, "errno", error ? phrase_errno(error).text : NULL);
}

static void write_connection_json(struct buffer *out, const struct connection *connection)
{
    bool listens = connection->role == SOCKET_LISTENER;
    struct json_writer writer = {0};

    begin_object(&writer, out, listens ? "listener" : "connection", connection, connection->began);
    add_address_member(&writer, out, "local", &connection->socket.local);
    json_add_text_member(out, "outcome", connection_outcome(connection));
    add_error_member(out, connection->error);
    if (!listens) {
        json_add_text_member(out, "origin", role_name(connection));
        add_address_member(&writer, out, "peer", &connection->socket.peer);
        json_add_text_member(out, "host", connection->host);
        json_add_known_member(out, "connect_ns", connection->connect_time,
                              connection->connect_time != UNKNOWN_TIME);
        json_add_number_member(out, "duration_ns", connection->ended - connection->began);
        json_add_number_member(out, "bytes_sent", (int64_t)connection->sent);
        json_add_number_member(out, "bytes_received", (int64_t)connection->received);
    }
    json_end_object(&writer, out);
    json_writer_free(&writer);
}

void connection_write(struct buffer *out, const struct connection *connection, bool json)
{
    if (json)
        write_connection_json(out, connection);
    else
        write_connection_text(out, connection);
}

static void add_answers(struct buffer *out, struct dns_message response)
{
    auto_buffer struct buffer answer = {0};
    size_t shown = 0;

    if (response.response_code != ns_r_noerror)
        dns_add_response_code(out, response.response_code);
    else if (response.answers_left == 0)
        buffer_add(out, response.is_truncated ? "too long for UDP" : "no such record");
    for (; response.response_code == ns_r_noerror && shown < SHOWN_ANSWERS &&
           dns_next_answer(&response, &answer);
         answer.length = 0)
        buffer_add_format(out, "%s%s", shown++ ? ", " : "", buffer_text(&answer));
    if (response.response_code == ns_r_noerror && response.answers_left > 0)
        buffer_add_format(out, shown ? " and %u more" : "%u unreadable", response.answers_left);
}

static void write_lookup_text(struct buffer *out, const struct lookup *lookup)
{
    buffer_add_format(out, "%s  %-8s ", phrase_time(lookup->began).text, "dns");
    dns_add_type(out, lookup->type);
    buffer_add_format(out, " %s  ", lookup->name);
    if (lookup->response)
        add_answers(out, *lookup->response);
    else if (lookup->error)
        add_error(out, lookup->error);
    else
        buffer_add(out, "no answer");
    buffer_add_format(out, " in %s", phrase_duration(lookup->ended - lookup->began).text);
    add_address(out, " from ", &lookup->server);
    end_line(out, lookup->connection);
}

static void write_lookup_json(struct buffer *out, const struct lookup *lookup)
{
    struct dns_message response = lookup->response ? *lookup->response : (struct dns_message){0};
    auto_buffer struct buffer type = {0}, code = {0}, answer = {0};
    struct json_writer writer = {0};

    dns_add_type(&type, lookup->type);
    dns_add_response_code(&code, response.response_code);
    begin_object(&writer, out, "dns", lookup->connection, lookup->began);
    add_address_member(&writer, out, "server", &lookup->server);
    json_add_text_member(out, "name", lookup->name);
    json_add_text_member(out, "qtype", buffer_text(&type));
    json_add_text_member(out, "rcode", lookup->response ? buffer_text(&code) : NULL);
    add_error_member(out, lookup->error);
    json_add_number_member(out, "duration_ns", lookup->ended - lookup->began);
    json_open_array(out, "answers");
    for (; dns_next_answer(&response, &answer); answer.length = 0) {
        json_add_separator(out);
        json_add_string(out, buffer_text(&answer));
    }
    buffer_add_char(out, ']');
    if (response.is_truncated || response.answers_left > 0)
        buffer_add(out, ",\"truncated\":[\"answers\"]");
    json_end_object(&writer, out);
    json_writer_free(&writer);
}

void lookup_write(struct buffer *out, const struct lookup *lookup, bool json)
{
    if (json)
        write_lookup_json(out, lookup);
    else
        write_lookup_text(out, lookup);
}
