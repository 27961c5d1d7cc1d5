#!/usr/bin/env bats
# Output for other tools: --format=perfetto, --format=otlp and --otlp.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PROGRAMS=$SOURCE/tests/programs/timeline
TRACE_ID=0af7651916cd43dd8448eb211c80319c
PARENT_ID=b7ad6b7169203331
export no_proxy=127.0.0.1
unset TRACEPARENT TRACESTATE "${!OTEL_@}"

# spans FILE FILTER: the filter gets an array of spans, with their attributes as an object.
spans() {
    jq -es "[.[].resourceSpans[].scopeSpans[].spans[] |
        .attributes |= (map(.value |= .[]) | from_entries)] | $2" "$1"
}

# Sets $url.
start_collector() {
    need python3
    rm -f port requests accepted
    start python3 "$PROGRAMS/collector.py" "$@" 2>/dev/null
    eventually test -s port
    url=http://127.0.0.1:$(<port)
}

@test "a timeline has a named track for each thread, and syscalls nested in library calls" {
    trace --format=perfetto -o log --func usleep -e clock_nanosleep,futex sh -c "$BIN/timeline/spike spike 20
        $BIN/timeline/spike contend 20"
    jq -e '.traceEvents | map(select(.ph == "X")) as $slices |
        ($slices[] | select(.name == "usleep")) as $outer |
        ($slices[] | select(.name == "clock_nanosleep")) as $inner |
        $inner.tid == $outer.tid and $inner.ts >= $outer.ts and $inner.dur >= 20000 and
        $inner.ts + $inner.dur <= $outer.ts + $outer.dur and $inner.args.ret == 0 and
        (map(select(.name == "thread_name") | .args.name) | sort) == ["sh", "spike", "spike", "up\u001b[2Jdater"]' log
    refute grep $'\033' log
}

@test "a timeline is whole after Ctrl-C, with the call that was blocked" {
    start_blocker recv
    attach --format=perfetto -o log
    eventually grep -qs '"start"' log
    eventually is_in_state "$target" S
    kill -INT "$tracer"
    finish "$tracer"
    jq -e 'any(.traceEvents[]; .name == "recvfrom" and .args.status == "detached")' log
}

@test "Chrome's trace engine loads a timeline" {
    need node
    local engine=${TRACE_ENGINE:-$SOURCE/build/npm/node_modules/@paulirish/trace_engine}
    [[ -d $engine ]] || skip "needs npm's @paulirish/trace_engine; set TRACE_ENGINE to it"
    trace --format=perfetto -o log --lib libc.so.6 -e all sh -c 'ls / >/dev/null; true'
    node --input-type=module - "$engine" >tracks <<'END'
import fs from 'node:fs';
await import(`${process.argv[2]}/analyze-trace.mjs`);
const Trace = await import(`${process.argv[2]}/models/trace/trace.js`);
const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(fs.readFileSync('log')).traceEvents);
for (const thread of Trace.Handlers.Threads.threadsInTrace(model.parsedTrace().data))
    console.log(thread.name, thread.entries.length > 50, thread.tree.maxDepth > 1);
END
    diff <(sort tracks) - <<<$'ls true true\nsh true true'
}

@test "what would spoil an exported file is refused" {
    for options in '--format=perfetto -c' '--format=perfetto -A' '--format=perfetto --net' \
        '--format=otlp --files' '--format=otlp -ff'; do
        # shellcheck disable=SC2086 # they are several words
        run -1 trace $options -o log true
        [[ $output == *'cannot go with'* && ! -e log ]]
    done
    run -1 trace --otlp localhost:4318 touch ran
    [[ $output == *'as in http://localhost:4318'* && ! -e ran ]]
}

trace_a_job() {
    echo 'the secret is 42' >input
    echo "cat input missing; curl --silent http://127.0.0.1:$(free_port)/the-secret; sleep 0.5; exit 3" >job
    run -3 trace "$@" sh job
}

@test "spans are processes, connections, and slow and failed calls, and hold no buffer" {
    trace_a_job --format=otlp -o log
    # shellcheck disable=SC2016 # jq expands it
    spans log 'INDEX(.spanId) as $all | def parent: $all[.parentSpanId // ""].name;
        (map(.traceId) | unique | length) == 1 and
        (map(select(parent == null)) | length == 1 and .[0].attributes["process.exit.code"] == "3") and
        any(.name == "cat" and parent == "sh" and .status.code == 2) and
        any(.name == "openat" and parent == "cat" and .attributes["error.type"] == "ENOENT" and
            (.attributes["file.path"] | endswith("/missing"))) and
        any(.kind == 3 and parent == "curl" and .attributes["error.type"] == "ECONNREFUSED" and
            .attributes["server.address"] == "127.0.0.1" and .attributes["network.transport"] == "tcp") and
        any(.name == "clock_nanosleep" and parent == "sleep" and .status == null and .attributes["code.stacktrace"])'
    refute grep -E 'secret|ld\.so\.preload' log
}

@test "spans are valid by OTLP's own definitions" {
    local python=${OTLP_PYTHON:-$SOURCE/build/otlp/bin/python}
    "$python" -c 'import opentelemetry.proto' 2>/dev/null ||
        skip "needs opentelemetry-proto; set OTLP_PYTHON to a Python that has it"
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE=3 TRACEPARENT=00-$TRACE_ID-$PARENT_ID-01 trace_a_job --format=otlp -v -o log
    "$python" "$PROGRAMS/check_spans.py" log
    (($(wc -l <log) > 1))
    grep -q '"process.command_args"' log
}

@test "the environment gives the trace to join, the service and the resource" {
    TRACEPARENT=00-$TRACE_ID-$PARENT_ID-01 OTEL_SERVICE_NAME=checkout \
        OTEL_RESOURCE_ATTRIBUTES='service.name=other, team = a%2Cb ,host.name=web1' trace --format=otlp -o log true
    spans log "all(.traceId == \"$TRACE_ID\") and last.parentSpanId == \"$PARENT_ID\""
    jq -e '.resourceSpans[0].resource.attributes | map([.key, .value.stringValue]) |
        contains([["checkout"], ["a,b"], ["web1"]]) and (map(.[0]) | length == (unique | length))' log
    refute grep other log

    for bad in "00-$TRACE_ID-0000000000000000-01" "ff-$TRACE_ID-$PARENT_ID-01" "00-${TRACE_ID^^}-$PARENT_ID-01" 00; do
        TRACEPARENT=$bad run -0 trace --format=otlp -o log true
        [[ $output == *'TRACEPARENT is ignored'* ]]
        spans log "last | .traceId != \"$TRACE_ID\" and .parentSpanId == null"
    done
}

@test "--otlp posts to /v1/traces with the exporter's headers, and says nothing" {
    start_collector 200
    OTEL_EXPORTER_OTLP_HEADERS='api-key=a%20b=,x-team=web' OTEL_EXPORTER_OTLP_COMPRESSION=gzip \
        run -0 trace --otlp "$url" true
    [[ -z $output ]]
    OTEL_EXPORTER_OTLP_HEADERS=x-team=web OTEL_EXPORTER_OTLP_TRACES_HEADERS=x-only=traces trace --otlp "$url/own" true
    OTEL_EXPORTER_OTLP_HEADERS='key=secret%0d%0aHost: other' run -0 trace --otlp "$url/bad" true
    [[ $output == *'OTEL_EXPORTER_OTLP_HEADERS is ignored'* && $output != *secret* ]]
    jq -es 'INDEX(.path) | map_values(.headers) |
        (.["/v1/traces"] | .["api-key"] == "a b=" and .["x-team"] == "web" and
            .["content-type"] == "application/json" and .["content-encoding"] == "gzip") and
        (.["/own"] | .["x-only"] == "traces" and .["x-team"] == null) and .["/bad"].key == null' requests
    spans accepted 'map(select(.name == "true")) | length == 3'
}

@test "--otlp retries what may be retried, when it is told to, and counts what is refused" {
    start_collector 503 429:1 200
    run -0 trace --otlp "$url" -e none true
    [[ -z $output ]]
    jq -es 'length == 3 and (map(.body) | unique | length) == 1 and .[2].time - .[1].time >= 1' requests

    start_collector 400
    run -0 trace --otlp "${url/\/\////user:password@}" -e none true
    [[ $output == *"dropped 1 of 1 spans for $url/v1/traces: HTTP status 400: not today" ]]
    (($(wc -l <requests) == 1))

    start_collector partial
    OTEL_BSP_SCHEDULE_DELAY=60000 run -0 trace --otlp "$url" -e none sh -c '/bin/true; exit'
    [[ $output == *'dropped 1 of 2 spans'*'too old' ]]
}

@test "a collector that is dead or silent holds up nothing, and the loss is counted" {
    run -0 trace --otlp "http://127.0.0.1:$(free_port)" -e none true
    [[ $output == *'dropped 1 of 1 spans'*'onnect'* ]]

    # The program cannot end until the collector has a request, which is never answered.
    start_collector silence
    OTEL_EXPORTER_OTLP_TIMEOUT=1000 OTEL_BSP_MAX_EXPORT_BATCH_SIZE=5 run -0 trace --otlp "$url" sh -c '
        until [ -s requests ]; do sleep 0.05; done; echo finished'
    [[ $output =~ finished.*dropped\ ([0-9]+)\ of\ ([0-9]+)\ spans.*no\ answer\ in\ time ]]
    ((BASH_REMATCH[1] == BASH_REMATCH[2]))
}

@test "spans leave while the program runs" {
    start_collector 200
    start "$TRACE" --otlp "$url" sh -c '/bin/true; echo ready $$; exec sleep 600' >out
    await_ready
    eventually grep -qs '"name":"true"' accepted
}

@test "--otlp checks the collector's certificate" {
    need openssl
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=collector \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
    start_collector 200
    run -0 trace --otlp "${url/http/https}" true
    [[ $output == *dropped*certificate* && ! -e accepted ]]
    OTEL_EXPORTER_OTLP_CERTIFICATE=cert.pem trace --otlp "${url/http/https}" true
    spans accepted 'any(.name == "true")'
}

@test "libcurl is loaded only for --otlp" {
    # shellcheck disable=SC2016 # that shell expands it
    local count=(sh -c 'grep -c libcurl /proc/$PPID/maps || true')

    start_collector 200
    (($(trace --format=otlp -o log "${count[@]}") == 0))
    (($(trace --otlp "$url" "${count[@]}") > 0))
}
