#!/usr/bin/env bats
# --json, as jq reads it.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

last_call() {
    jq -c "select(.name == \"$1\") | $2" log | tail -n 1
}

@test "the first line gives the version, in each file of -ff too" {
    trace --json -ff -o log sh -c '/bin/true; true'
    [[ $(head -q -n 1 log.* | uniq -c | xargs -d '\n') == *'2 {"type":"header","format":"trace","version":1}' ]]
}

@test "a call has named, typed arguments" {
    printf abc >file
    trace --json -o log cat file | cat
    [[ $(last_call openat '[.type, .comm, .args, .ret > 2, .errno, .status]') == \
        '["syscall","cat",{"dirfd":-100,"pathname":"file","flags":["O_RDONLY"]},true,null,"successful"]' ]]
    [[ $(last_call newfstatat '.args.statbuf | [.st_size, .st_mode[0]]') == '[3,"S_IFREG"]' ]]
    [[ $(last_call mmap '[.args.addr, .args.prot, .ret[:2]]') == '[null,["PROT_READ","PROT_WRITE"],"0x"]' ]]
    [[ $(last_call access '[.ret, .errno, .status]') == '[-1,"ENOENT","failed"]' ]]
    [[ $(last_call exit_group '[.ret, .duration_ns, .status]') == '[null,null,"unfinished"]' ]]
}

@test "the time is now, in UTC" {
    TZ=Asia/Tokyo trace --json -o log true
    age=$(($(date +%s) - $(date +%s -d "$(jq -r 'select(.type == "exit") | .time' log)")))
    ((age >= 0 && age < 600))
}

@test "large numbers, stray bytes, bad pointers and truncation lose nothing" {
    trace --json -o log "$BIN/oddities" awkward-values
    [[ $(last_call lseek '[.ret, .exact]') == \
        '[null,{"args.offset":"1152921504606846977","ret":"1152921504606846977"}]' ]]
    [[ $(last_call openat '.hex["args.pathname"]') == '"636166e920225c0a1b5b33316d"' ]]
    [[ $(last_call write '[.args.buf, .unread]') == '[null,{"args.buf":"0x1"}]' ]]
    [[ $(last_call read '[(.args.buf | length), .truncated]') == '[32,["args.buf"]]' ]]
    [[ $(last_call close .hex.comm) == '"1b5b324aff"' ]]
    refute grep -q '[^ -~]' log
}

@test "what a socket carries is a plain string, and netlink's is also parsed" {
    trace --json -e sendto -o log python3 -c '
import socket
ends = socket.socketpair(); ends[0].send(b"hello"); socket.if_nameindex()'
    [[ $(jq -c 'select(.name == "sendto") | [(.args.buf | type), .args.buf == "hello",
        (.parsed | tostring | contains("RTM_GETLINK"))]' log | xargs) == \
        "[string,true,false] [string,false,true]" ]]
}

@test "threads never split a line, and each call is one" {
    trace --json -f -o log "$BIN/torture/sys-threads"
    [[ $(jq -c 'select(.name == "getppid" and .pid != .tid)' log | wc -l) == 2560 ]]
}

@test "a library call names its library, and one with no prototype has no arguments" {
    trace --json -o log --lib libmark --plt "$BIN/torture/lib-stripped"
    [[ $(last_call mark '[.type, .lib, .args, .ret]') == '["libcall","libmark.so",null,"0x12a"]' ]]
    [[ $(last_call printf '[.lib, .args, .ret, .truncated]') == '["libc.so.6",{"format":"expect %ld\n","values":[{"number":100}]},11,null]' ]]
}

@test "-c gives the summary alone" {
    trace --json -c -f -o log "$BIN/torture/sys-fork"
    [[ $(jq -r .type log | xargs) == "header summary" ]]
    [[ $(jq 'select(.rows) | .rows[] | select(.name == "getppid") | .calls' log) == 1550 ]]
    [[ $(jq 'select(.rows) | .calls == ([.rows[].calls] | add)' log) == true ]]
}

@test "over every probe, each field of a call keeps one type, and no key repeats" {
    for program in "$BIN"/probes/* "$BIN"/probes32/*; do
        [[ ! -e $program ]] || trace --json -o "log-${program//\//-}" "$program"
    done
    python3 - log-* <<'END'
import json, sys

types, mixed = {}, set()

def unique(pairs):
    if len(dict(pairs)) != len(pairs):
        mixed.add(f"a key repeats in {[key for key, _ in pairs]}")
    return dict(pairs)

def visit(path, value):
    if value is not None and types.setdefault(path, type(value)) != type(value):
        mixed.add(path)
    if isinstance(value, dict):
        for key, field in value.items():
            visit(f"{path}.{key}", field)
    if isinstance(value, list):
        for element in value:
            visit(f"{path}[]", element)

for log in sys.argv[1:]:
    for line in open(log, encoding="utf-8"):
        event = json.loads(line, object_pairs_hook=unique)
        visit(f"{event.get('abi')} {event['type']} {event.get('name')}", event)
assert len(types) > 1000
sys.exit("\n".join(sorted(mixed)) or None)
END
}
