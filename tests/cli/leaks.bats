#!/usr/bin/env bats
# --leaks=fd.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

start_leaky() {
    mkfifo input
    exec 9<>input
    start prlimit --nofile=500 "$BIN/reports/leaky" <input >out 9>&-
    await_ready
}

request() {
    printf %s "$1" >&9
    eventually grep -q "$1" out
}

attach_for_leaks() {
    attach --leaks=fd -o log "$@" 2>messages
    eventually grep -q attached messages
}

detach() {
    kill -INT "$tracer"
    finish "$tracer"
}

@test "a leak is named by its stack and its file or peer, with the older descriptors apart" {
    start_leaky
    request lllll
    attach_for_leaks -v
    request l.s.l.s.l.s.l.s.l.l
    detach
    grep -qE '^leaky \(pid [0-9]+\) has [0-9]+ descriptors open; at \+[0-9.]+/[a-z]+ it reaches its limit of 500 in ' log
    grep -A1 -E '^GROWING +6 +\+[0-9.]+/[a-z]+  load_template leaky.c:10 < handle_request < main$' log |
        grep -q '/template x6$'
    grep -A1 -E '^GROWING +4 .* send_metric leaky.c:17 < handle_request < main$' log |
        grep -q ' UDP to 127.0.0.1:8125 x4$'
    sed -n '/^older/,$p' log >older
    grep -q '/template x5$' older
    grep -q '/server.log$' older
    refute grep -q tidy log
}

@test "the count is the kernel's, and the time left is the room divided by the rate" {
    start_leaky
    attach_for_leaks --json
    request llllllllll.
    detach
    open=("/proc/$target/fd"/*)
    jq -se --argjson open ${#open[@]} '(.[1] | .open == $open and .limit == 500 and .before_attach.count == $open - 10 and
        ((500 - $open) / .per_second * 1e9 / .time_left_ns - 1 | fabs < 0.001)) and
        (.[2] | .growing and .count == 10 and any(.stack[]; .function == "load_template"))' log
}

@test "thousands of older descriptors are counted, and one is looked into when it is used" {
    mkfifo input
    exec 9<>input
    start bash -c 'for i in {20..700}; do eval "exec $i</dev/null"; done; exec 701>>late
        echo ready $$; read -r; echo text >&701' <input >out
    await_ready
    attach_for_leaks --files
    echo >&9
    finish "$tracer"
    grep -qE '^ +/dev/null x68[0-9]$' log
    grep -q '/late  inherited,append$' log
}

@test "what a command leaves open at its exit is reported, and one descriptor is not growth" {
    trace --leaks=fd -o log "$BIN/reports/leaky" <<<llllllll >/dev/null
    grep -qE '^(GROWING|steady) +8 .* load_template ' log
    trace --leaks=fd -o log "$BIN/reports/leaky" <<<........ >/dev/null
    [[ $(head -n 1 log) == "No group of descriptors kept growing." ]]
    grep -qE '^steady +1 +main leaky.c:[0-9]+$' log
}

@test "healthy commands have nothing to report" {
    trace --leaks=fd -o log sh -c 'ls -R /etc 2>&1 | sort >sorted; cat <sorted' >/dev/null
    [[ $(<log) == "Every descriptor that was opened was closed." ]]
}

@test "nginx and redis-server under load do not grow" {
    start_nginx
    target=$nginx_worker
    attach_for_leaks
    curl --silent --noproxy '*' -H 'Connection: close' "http://127.0.0.1:$port/[1-30]" >/dev/null
    detach
    refute grep -q GROWING log
    grep -q "TCP on 127.0.0.1:$port" log

    start_redis
    attach_for_leaks
    for _ in {1..20}; do redis-cli -p "$port" ping; done
    detach
    refute grep -q GROWING log
}
