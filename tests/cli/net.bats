#!/usr/bin/env bats
# --net: connections, listeners and DNS.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PROGRAMS=$SOURCE/tests/programs/timeline

# play SCENE [OPTION]...: sets $port.
play() {
    need python3
    port=$(trace ${FAST:+--fast} --net -o log "${@:2}" "$(python3 -c 'import sys; print(sys.executable)')" "$PROGRAMS/sockets.py" "$1")
}

has_line() {
    grep -qE "^[0-9:]{8}\.[0-9]{3}  $1.*  \[[^ ]+ [0-9]+\]\$" log || { echo "no $1 in:" && cat log && false; }
}

# Runs a command with a network of its own, in which our resolver answers.
with_resolver() {
    need ip
    unshare --user --map-root-user --net --mount true 2>/dev/null || skip "needs namespaces"
    printf '%s\n' 'nameserver 127.0.0.1' 'options timeout:2 attempts:1' >resolv.conf
    echo 'hosts: dns' >nsswitch.conf
    # shellcheck disable=SC2016 # that shell expands it
    timeout --signal=KILL 60 unshare --user --map-root-user --net --mount sh -ec '
        ip link set lo up
        for file in resolv.conf nsswitch.conf; do mount --bind $file /etc/$file; done
        exec "$@"' sh python3 "$PROGRAMS/resolver.py" "$@"
}

@test "a connection is one line, with its bytes, however it is shared" {
    play exchange
    has_line "listen   tcp 127.0.0.1:$port  listening"
    has_line "connect  tcp 127.0.0.1:$port  connected in .*s, sent 4 B, received 12 B, closed after"
    has_line "accept   tcp 127.0.0.1:[0-9]+ on 127.0.0.1:$port  sent 12 B, received 4 B, closed after"
    (($(wc -l <log) == 3))
}

@test "the time to connect is the kernel's, however late the program looks" {
    play late_look --json
    jq -es 'last | .outcome == "closed" and .connect_ns < .duration_ns - 4e8' log
    play full_backlog --json
    jq -es 'map(select(.origin == "connect")) | max_by(.time) |
        .connect_ns > 9e8 and .connect_ns < .duration_ns - 9e8' log
}

@test "refusals, resets, an address in use and a connection given up" {
    play refusals
    has_line "listen   tcp 127.0.0.1:$port  EADDRINUSE"
    (($(grep -c "connect  tcp 127.0.0.1:$port  ECONNREFUSED" log) == 2))
    has_line "connect  tcp 127.0.0.1:$port  failed \(the program never asked why\)"
    play reset
    has_line "connect  tcp 127.0.0.1:$port  connected .* ECONNRESET"
    play give_up
    has_line "connect  tcp 127.0.0.1:$port  no answer; given up after"
}

@test "Unix and UDP sockets are shown; a pair, and a connect that only finds a route, are not" {
    play others
    has_line 'listen   unix a\\033\[2J.sock  listening'
    has_line 'connect  unix a\\033\[2J.sock  connected'
    has_line "listen   udp 127.0.0.1:$port  listening"
    has_line "connect  udp 127.0.0.1:$port  sent 10 B"
    (($(wc -l <log) == 5))
}

@test "--net says nothing of a program that has no network" {
    trace --net -o log ls -l / >/dev/null
    [[ ! -s log ]]
}

@test "curl and nginx agree on the bytes of a request" {
    start_nginx
    target=$nginx_worker
    attach --net --json -o server
    eventually grep -q listener server
    read -r sent header body < <(trace --net --json -o client curl --silent --noproxy '*' --output /dev/null \
        --write-out '%{size_request} %{size_header} %{size_download}\n' "http://127.0.0.1:$port/")
    eventually grep -q accept server
    jq -es --arg peer "127.0.0.1:$port" "map(select(.type == \"connection\")) | length == 1 and (.[0] |
        .peer == \$peer and .bytes_sent == $sent and .bytes_received == $header + $body)" client
    jq -es "any(.origin == \"accept\" and .bytes_received == $sent and .bytes_sent == $header + $body)" server
}

@test "a connection from before the trace is shown if it is used, and as still open" {
    start_redis
    exec 8<>"/dev/tcp/127.0.0.1/$port"
    printf 'PING\r\n' >&8 && read -r _ <&8
    attach --net -o log
    eventually grep -q 'already listening' log
    printf 'PING\r\n' >&8 && read -r _ <&8
    eventually is_in_state "$target" S
    kill -INT "$tracer"
    finish "$tracer"
    has_line "existing tcp 127.0.0.1:[0-9]+ on 127.0.0.1:$port  sent 7 B, received 6 B, still open"
}

@test "DNS: answers, errors, silence and TCP, and the name on the connection that follows" {
    # shellcheck disable=SC2016 # that shell expands it
    with_resolver "$TRACE" ${FAST:+--fast} --net -o log sh -c 'curl --silent --noproxy "*" http://app.test:81/
        for name in missing big alias mute; do getent ahosts $name.test.; done; true' >/dev/null
    has_line 'dns      A app.test  127.0.0.1 in .*s from 127.0.0.1:53'
    has_line 'dns      AAAA app.test  no such record'
    has_line 'connect  tcp 127.0.0.1:81 \(app.test\)  ECONNREFUSED'
    has_line 'dns      A missing.test  NXDOMAIN'
    has_line 'dns      A big.test  too long for UDP'
    has_line 'dns      A big.test  127.0.0.1 in'
    has_line 'dns      A alias.test  CNAME a\\"\\027\[2J.test, 127.0.0.1 in'
    has_line 'dns      A mute.test  no answer in [0-9.]+ s'
    refute grep -E 'netlink|nscd|udp' log
}

@test "DNS on another port is known by its form, and its latency is measured" {
    with_resolver "$TRACE" --net --json -o log python3 -c 'import socket
s = socket.socket(type=socket.SOCK_DGRAM)
s.sendmsg([b"\0\7\1\0\0\1\0\0\0\0\0\0", b"\4slow\4test\0\0\1\0\1"], [], 0, ("127.0.0.1", 8600))
s.recvmsg(512)'
    jq -es 'last | .type == "dns" and .name == "slow.test" and .qtype == "A" and .rcode == "NOERROR" and
        .answers == ["127.0.0.1"] and .server == "127.0.0.1:8600" and .duration_ns >= 2e8' log
}

@test "--net works under --fast" {
    with_resolver "$TRACE" --fast --net -o log python3 -c 'import socket
for name in [b"\x28" + b"x" * 40 + b"\4test"] * 100:
    with socket.socket(type=socket.SOCK_DGRAM) as s:
        s.sendto(b"\0\7\1\0\0\1\0\0\0\0\0\0" + name + b"\0\0\1\0\1", ("127.0.0.1", 53))
        s.recv(512)' 2>errors
    (($(grep -cE 'dns      A x{40}.test  127.0.0.1 in .* from 127.0.0.1:53' log) == 100))
    refute grep 'not captured' errors
}
