/* The names of attributes are those of OpenTelemetry's semantic conventions, and begin with
 * "trace." where those have none. Nothing here reads a buffer. */
#include "report/spans.h"

#include "base/text.h"
#include "output/otlp/exporter.h"
#include "output/text_stack.h"
#include "report/routine.h"
#include "report/subject.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <errno.h>
#include <sys/wait.h>

struct process_span {
    uint64_t id, parent;
    struct buffer executable;
};

struct spans {
    struct report report;
    const struct span_settings *settings;
    struct otlp_settings otlp;
    struct exporter *exporter;
    struct sender *sender; /* NULL without a collector */
    struct stall_listener stall_listener;
    struct net_listener net_listener;
    struct decode_pool pool;
    pid_t stalled; /* the thread whose call has just had a span for being slow, or 0 */
};

static struct spans *spans_of(struct observer *observer)
{
    return REPORT_OF(struct spans, observer);
}

static struct process_span *span_of(struct spans *spans, struct process *process)
{
    return NOTE(&spans->report.observer, process);
}

static void end_span(struct spans *spans)
{
    spans->report.context->wake_by(spans->report.context, exporter_end_span(spans->exporter));
}

static const char *executable_name(struct spans *spans, struct process *process)
{
    const char *slash = strrchr(buffer_text(&span_of(spans, process)->executable), '/');

    return slash ? slash + 1 : NULL;
}

/* The kernel's name for it is that of the script or the link that was run, but may be cut short. */
static const char *program_name(struct spans *spans, struct process *process)
{
    const char *executable = executable_name(spans, process);

    if (executable && strlen(process->name) == sizeof process->name - 1 &&
        starts_with(executable, process->name))
        return executable;
    return *process->name ? process->name : "process";
}

static void on_exec(struct observer *observer, struct model_thread *thread)
{
    struct spans *spans = spans_of(observer);
    struct buffer *executable = &span_of(spans, thread->process)->executable;

    executable->length = 0;
    thread->source->fact(thread->source, PHASE_EXIT, FACT_EXECUTABLE, 0, executable);
    exporter_name_service(spans->exporter, program_name(spans, thread->process));
}

static void on_process_began(struct observer *observer, struct model_thread *thread,
                             struct model_thread *creator)
{
    struct spans *spans = spans_of(observer);
    struct process_span *span = NOTE(observer, thread->process) = NEW(struct process_span);

    span->id = exporter_new_span_id(spans->exporter);
    if (creator) {
        struct process_span *parent = span_of(spans, creator->process);
        span->parent = parent->id;
        buffer_add(&span->executable, buffer_text(&parent->executable));
    } else if (thread->process->cause != START_LAUNCHED) {
        on_exec(observer, thread);
    }
}

static void add_exit(struct buffer *out, int status)
{
    bool has_code = WIFEXITED(status);
    auto_free char *type = has_code ? xasprintf("%d", WEXITSTATUS(status))
                                    : xstrdup(phrase_signal(WTERMSIG(status)).text);

    otlp_add_number(out, "process.exit.code",
                    has_code ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    otlp_add_text(out, "error.type", status != 0 ? type : NULL);
}

/* Arguments often hold secrets, so the conventions want them sent only on request. */
static void on_process_ended(struct observer *observer, struct process *process)
{
    struct spans *spans = spans_of(observer);
    struct process_span *note = span_of(spans, process);
    struct phrase outcome = phrase_outcome(process->has_exited, process->wait_status);
    const struct span span = {note->id,
                              note->parent,
                              program_name(spans, process),
                              SPAN_INTERNAL,
                              process->began,
                              process->ended,
                              process->has_exited && process->wait_status ? outcome.text : NULL};
    struct buffer *out = exporter_begin_span(spans->exporter, &span);

    otlp_add_number(out, "process.pid", process->pid);
    if (process->parent)
        otlp_add_number(out, "process.parent_pid", process->parent);
    otlp_add_text(out, "process.executable.name", executable_name(spans, process));
    otlp_add_text(out, "process.executable.path",
                  note->executable.length ? buffer_text(&note->executable) : NULL);
    if (spans->report.context->verbose)
        otlp_add_texts(out, "process.command_args", buffer_text(&process->command),
                       process->command.length);
    if (process->has_exited)
        add_exit(out, process->wait_status);
    end_span(spans);
    buffer_free(&note->executable);
    free(note);
}

static void add_stack(struct buffer *out, const struct stack *stack)
{
    auto_buffer struct buffer text = {0};

    if (!stack)
        return;
    text_add_stack(&text, stack);
    otlp_add_text(out, "code.stacktrace", buffer_text(&text));
}

static void write_call_span(struct spans *spans, const struct stall *call)
{
    static const char *const gaps[] = {[STALL_ON_CPU] = "on CPU", [STALL_OFF_CPU] = "off CPU"};
    const struct span span = {exporter_new_span_id(spans->exporter),
                              span_of(spans, call->thread->process)->id,
                              gaps[call->kind] ?: call->call.name,
                              SPAN_INTERNAL,
                              call->began,
                              call->began + call->duration,
                              call->error ? strerror(call->error) : NULL};
    struct buffer *out = exporter_begin_span(spans->exporter, &span);

    otlp_add_number(out, "process.pid", call->thread->process->pid);
    otlp_add_number(out, "thread.id", call->thread->tid);
    otlp_add_text(out, "error.type", call->error ? phrase_errno(call->error).text : NULL);
    otlp_add_text(out, call->subject && *call->subject == '/' ? "file.path" : "trace.subject",
                  call->subject);
    otlp_add_text(out, "code.function.name", call->library ? call->call.name : NULL);
    otlp_add_text(out, "trace.library", call->library);
    add_stack(out, call->stack);
    end_span(spans);
}

static void on_stall(struct stall_listener *listener, const struct stall *stall)
{
    struct spans *spans = CONTAINER_OF(listener, struct spans, stall_listener);

    write_call_span(spans, stall);
    spans->stalled = stall->thread->tid;
}

/* These are how a call says "not yet", "no more", "not a terminal" or "not a link". The result of
 * a sigreturn is that of the call that the signal interrupted. */
static bool is_routine(const struct call *call)
{
    int error = call->error;

    return is_flow_control(error) || error == ECHILD || error == ENOTTY ||
           (error == ETIMEDOUT && starts_with(call->name, "futex")) ||
           (error == EINVAL && strstr(call->name, "readlink")) || strstr(call->name, "sigreturn");
}

static void on_call_began(struct observer *observer, struct model_call *call UNUSED)
{
    spans_of(observer)->stalled = 0;
}

static void on_call_ended(struct observer *observer, struct model_call *ended)
{
    struct spans *spans = spans_of(observer);
    const struct call *call = ended->call;
    bool has_span = spans->stalled == ended->thread->tid;

    spans->stalled = 0;
    if (has_span || call->unselected || call->state != CALL_RETURNED || call->error == 0 ||
        is_routine(call) || !(spans->settings->stalls->statuses & STATUS_FAILED))
        return;

    auto_free char *subject = call_subject(&spans->pool, ended);
    if (subject && is_routine_path(subject))
        return;
    write_call_span(spans, &(struct stall){.thread = ended->thread,
                                           .began = call->began,
                                           .duration = call->ended - call->began,
                                           .call.name = call->name,
                                           .subject = subject,
                                           .error = call->error});
}

static uint64_t tag_process(struct net_listener *listener, struct process *process)
{
    return span_of(CONTAINER_OF(listener, struct spans, net_listener), process)->id;
}

static void add_endpoint(struct buffer *out, const char *side, const struct socket_address *address)
{
    auto_free char *address_key = xasprintf("%s.address", side),
                   *port_key = xasprintf("%s.port", side);
    auto_buffer struct buffer host = {0};

    if (socket_address_format_host(&host, address))
        otlp_add_text(out, address_key, buffer_text(&host));
    if (socket_address_port(address) != 0)
        otlp_add_number(out, port_key, socket_address_port(address));
}

static void add_endpoints(struct buffer *out, const struct connection *connection)
{
    const struct socket_details *socket = &connection->socket;
    int family = socket->peer.storage.ss_family;

    otlp_add_text(out, "network.transport", connection_transport(connection).name);
    otlp_add_text(out, "network.type",
                  family == AF_INET    ? "ipv4"
                  : family == AF_INET6 ? "ipv6"
                                       : NULL);
    add_endpoint(out, "network.peer", &socket->peer);
    add_endpoint(out, "network.local", &socket->local);
    if (connection->role == SOCKET_CLIENT)
        add_endpoint(out, "server", &socket->peer);
    if (connection->role == SOCKET_SERVER) {
        add_endpoint(out, "server", &socket->local);
        add_endpoint(out, "client", &socket->peer);
    }
}

static void on_connection(struct net_listener *listener, const struct connection *connection)
{
    struct spans *spans = CONTAINER_OF(listener, struct spans, net_listener);
    bool connects = connection->role == SOCKET_CLIENT, accepts = connection->role == SOCKET_SERVER;
    const char *outcome = connection_outcome(connection);
    bool has_failed =
        connection->error || (connection->state != CONNECTION_MADE && !connection->outlasts);
    auto_buffer struct buffer name = {0};

    /* Names should be few, so they have the server's address and never the client's. */
    buffer_add(&name, connection_transport(connection).name);
    if (connects || accepts) {
        buffer_add_char(&name, ' ');
        socket_address_format(&name,
                              connects ? &connection->socket.peer : &connection->socket.local);
    }

    const struct span span = {exporter_new_span_id(spans->exporter),
                              connection->tag,
                              buffer_text(&name),
                              connects  ? SPAN_CLIENT
                              : accepts ? SPAN_SERVER
                                        : SPAN_INTERNAL,
                              connection->began,
                              connection->ended,
                              connection->error ? strerror(connection->error)
                              : has_failed      ? outcome
                                                : NULL};
    struct buffer *out = exporter_begin_span(spans->exporter, &span);
    otlp_add_number(out, "process.pid", connection->pid);
    add_endpoints(out, connection);
    otlp_add_text(out, "error.type",
                  connection->error ? phrase_errno(connection->error).text : span.error);
    otlp_add_text(out, "trace.connection.outcome", outcome);
    if (connection->connect_time != UNKNOWN_TIME)
        otlp_add_number(out, "trace.connection.connect_ns", connection->connect_time);
    otlp_add_number(out, "trace.connection.bytes_sent", (int64_t)connection->sent);
    otlp_add_number(out, "trace.connection.bytes_received", (int64_t)connection->received);
    end_span(spans);
}

static void declare(struct report_needs *needs, const void *settings UNUSED)
{
    needs->selection = needs->model.sockets = true;
}

static void write_request(void *context, const struct buffer *request)
{
    struct report_context *output = ((struct spans *)context)->report.context;

    output->write(output, request->bytes, request->length);
}

static void notice(void *context, const char *text)
{
    struct report_context *output = ((struct spans *)context)->report.context;

    output->notice(output, text);
}

static void notice_error(struct spans *spans, struct error *error)
{
    if (error)
        notice(spans, error->message);
    error_free(error);
}

static struct error *start(struct report *report)
{
    struct spans *spans = spans_of(&report->observer);
    const struct span_settings *settings = spans->settings = report->settings;
    struct collector *collector = NULL;

    otlp_settings_read(&spans->otlp, notice, spans);

    struct error *error =
        settings->url ? collector_open(&collector, settings->url, &spans->otlp) : NULL;
    if (error) {
        otlp_settings_free(&spans->otlp);
        return error;
    }
    spans->sender = collector ? sender_new(collector, &spans->otlp) : NULL;
    spans->exporter =
        exporter_new(&spans->otlp, spans->sender, settings->writes ? write_request : NULL, spans);
    spans->stall_listener.ended = on_stall;
    stall_listen(settings->stalls, &spans->stall_listener);
    spans->net_listener = (struct net_listener){tag_process, on_connection};
    *settings->net->listener = &spans->net_listener;
    return NULL;
}

static nanoseconds keep_time(struct report *report, nanoseconds now)
{
    struct spans *spans = spans_of(&report->observer);

    if (spans->sender)
        notice_error(spans, sender_first_loss(spans->sender));
    return exporter_keep_time(spans->exporter, now);
}

static void finish(struct report *report)
{
    struct spans *spans = spans_of(&report->observer);

    exporter_finish(spans->exporter);
    if (spans->sender)
        notice_error(spans, sender_finish(spans->sender));
    otlp_settings_free(&spans->otlp);
    decode_pool_free(&spans->pool);
}

const struct report_kind spans_report = {
    .size = sizeof(struct spans),
    .on = {.process_began = on_process_began,
           .process_execed = on_exec,
           .process_ended = on_process_ended,
           .call_began = on_call_began,
           .call_ended = on_call_ended},
    .declare = declare,
    .start = start,
    .keep_time = keep_time,
    .finish = finish,
};
