#!/usr/bin/env bats
# Every type of line that --json writes is in the schema and the docs, and real ones follow it.
# shellcheck source=tests/cli/examples.bash disable=SC2016
source "$BATS_TEST_DIRNAME/examples.bash"

SCHEMA=$SOURCE/docs/trace.schema.json

# validate TYPES FILE...: the files have these types of line, and each line follows the schema, with
# no key that it lacks and no integer that a double cannot hold.
validate() {
    /usr/bin/python3 -c 'import jsonschema' 2>/dev/null || skip "needs Python's jsonschema"
    /usr/bin/python3 - "$SCHEMA" "${@:2}" <<'END'
import json, sys, jsonschema

schema = json.load(open(sys.argv[1]))

def keys_of(name):
    entry = schema["$defs"][name]
    return set(entry.get("properties", ())) | (keys_of(entry["$ref"][8:]) if "$ref" in entry else set())

def exact(text):
    assert abs(int(text)) < 2**53, text
    return int(text)

validator = jsonschema.Draft202012Validator(schema)
for path in sys.argv[2:]:
    for line in (json.loads(text, parse_int=exact) for text in open(path, encoding="utf-8")):
        validator.validate(line)
        assert set(line) <= keys_of(line["type"]) | {"type"}, line
END
    refute grep -vxFf <(jq -r .type "${@:2}") <(xargs -n 1 <<<"header $1")
}

@test "the schema, the docs and these tests have each type that the source writes" {
    jq -r '.allOf[].if.properties.type.const' "$SCHEMA" | sort >types
    diff types <(sed -n '/^| `header`/,/^$/s/^| `\([^|]*\)` |.*/\1/p' "$SOURCE/docs/json.md" | grep -oP '\w+' | sort)
    diff types <(grep -oP '^ +validate "\K[^"]+' "$BATS_TEST_FILENAME" | xargs -n 1 echo header | xargs -n 1 | sort -u)
    grep -rhP '\b(json_)?begin_(object|event)\(.*"' --exclude=perfetto.c "$SOURCE/src" | grep -oP '"\K\w+(?=")' | sort -u >written
    (($(wc -l <written) > 25))
    refute grep -vxFf types written
    /usr/bin/python3 -c 'import jsonschema' 2>/dev/null || skip "needs Python's jsonschema"
    /usr/bin/python3 -c 'import json, sys, jsonschema
jsonschema.Draft202012Validator.check_schema(json.load(sys.stdin))' <"$SCHEMA"
}

@test "every kind of event follows the schema" {
    trace --json -f -y -o processes sh -c 'ls -l >/dev/null; sh -c "kill \$\$"; true' 2>/dev/null
    trace --json -f -e %process,%signal -o stops "$BIN/torture/sys-jobctl"
    trace --json -f -e execve -o execs "$BIN/torture/sys-exec-thread"
    trace --format=json -C --plt -e open -o library cat /dev/null
    trace --json -o awkward "$BIN/oddities" awkward-values
    trace --json --lib libm -o floats awk 'BEGIN { exp(0.5); exp(100) }'
    start sleep 60
    target=$started
    attach -q --json -o attached
    kill -INT "$tracer"
    finish "$tracer"

    validate "detach exec exit libcall signal start stop summary syscall" \
        processes stops execs library awkward floats attached
}

@test "what the options add follows it too" {
    trace --json -yy -Y -i -n -e fchdir,getpid,openat -o descriptors "$BIN/sampler" descriptors
    trace --json -C --interval 20ms -e raw=poll --inject=chdir:retval=0:delay_exit=50ms -o log "$BIN/sampler" files
    validate "exec exit start summary syscall" descriptors log
    jq -se 'map(select(.name == "chdir")) | last.tampered == ["result", "timing"]' log
    jq -se 'any(.interval_ns == 20000000) and (last | .type == "summary" and .interval_ns == null)' log

    jq -se 'map(select(.name == "getpid")) | last | .pids.ret == {comm: "sampler"} and .number > 0 and .pc[:2] == "0x"' descriptors
    jq -se 'map(.fd_details["args.fd"]) | any(. == {kind: "char", major: 1, minor: 3}) and
        any(.kind == "TCP" and .peer.address == "127.0.0.1" and .peer.port > 0) and
        any(.path == "so\"ck>et") and any(.kind == "eventfd" and .count == 26)' descriptors
}

@test "so do the reports" {
    [[ $HOSTTYPE == x86_64 ]] || skip "a use after free is found only on x86_64"
    furnish
    run -1 trace --json --why --tree --files -o reload ./app reload
    run -139 trace --json --why -o crash ./app refund
    trace --json --leaks -o leaks ./app
    run -1 trace --json --heap-check -o misuse ./app cancel
    validate "failure outcome process file fd_usage fd_group heap_usage heap_group heap_error heap_check" \
        reload crash leaks misuse
}

@test "so do stalls, histograms and the network" {
    furnish
    trace --json --slow 20ms --context 2 -o stalls ./app
    trace --json -c --hist -o histograms ./app
    trace --json --net -o network python3 -c 'import socket
with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
    server.accept()
with socket.socket(type=socket.SOCK_DGRAM) as resolver, socket.socket(type=socket.SOCK_DGRAM) as client:
    resolver.bind(("127.0.0.1", 0))
    client.sendto(b"\0\7\1\0\0\1\0\0\0\0\0\0\4mute\4test\0\0\1\0\1", resolver.getsockname())'
    validate "stall summary connection listener dns" stalls histograms network
}

@test "so do profiles and counters" {
    furnish
    trace --json --profile=wall --counters -o profile ./app
    echo 'main;parse 2.5' >before
    echo 'main;print 1' >after
    trace --json --flame before after >comparison
    validate "profile function sampling counters" profile comparison
}

@test "so do hangs, cores and memory" {
    furnish
    for name in billing python3 flock; do
        trace --json --hang -p "$(pidof "$name")" >>hangs
    done
    trace --json --dump core -p "$(pidof billing)" >dump
    trace --json --core core >threads
    trace --json --core core --peek '*(state+8)' --peek state --refs '*(*(state+8)+16)' --depth 3 >memory
    trace --json --core core --refs '*(state+8)' --at-offset 8 >objects
    truncate --size=-4096 core
    trace --json --core core --peek state >damaged
    validate "hang_process hang_thread hang_verdict dump core peek refs warning" \
        hangs dump threads memory objects damaged
}
