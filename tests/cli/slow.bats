#!/usr/bin/env bats
# --slow, --context and --hist. A loaded machine adds stalls of its own, and lengthens ours, so these
# look for the planted ones, and for quiet only under a long threshold.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

SPIKE=$BIN/timeline/spike
STALL='^[0-9:]{8}\.[0-9]{3}  [0-9.]+ m?s'

stalls() {
    trace ${FAST:+--fast} --slow 200ms -o log "$@"
}

has_stall() {
    grep -qE "$STALL $1" log || { echo "no $1 in:" && cat log && false; }
}

@test "--slow names time on the CPU and a slow call, with stacks from during them" {
    for program in "$SPIKE" "$SPIKE"32; do
        [[ -x $program ]] || continue
        stalls "$program" spike 600
        has_stall 'on CPU between read\(3\) and write\(3\).* rehash_table spike.c:[0-9]+ < spike < main$'
        has_stall 'in clock_nanosleep(_time64)? +flush_log spike.c:[0-9]+ < spike < main$'
        refute grep restart_syscall log
    done
}

@test "a call that a look interrupts is one call, of its whole length, under a filter too" {
    stalls --json -e clock_nanosleep "$SPIKE" spike 600
    jq -es 'map(select(.type == "stall")) | length == 1 and (.[0] | .kind == "call" and
        .name == "clock_nanosleep" and .errno == null and .finished and .duration_ns >= 4e8 and
        any(.stack[]; .function == "flush_log"))' log
}

@test "a summary beside --slow counts such a call once" {
    stalls -c -e clock_nanosleep,restart_syscall "$SPIKE" spike 600
    has_stall 'in clock_nanosleep +flush_log'
    grep -qE ' 1 +total$' log
}

shows_waits_as_idle() {
    rm -f fifo
    stalls -v "$SPIKE" rest "$1" || return
    for call in 'epoll_p?wait' futex 'read.*fifo' 'read.*pipe' 'read.*TCP' 'p?poll' accept; do
        has_stall "idle in $call" || return
    done
}

# Time for which the tracer was kept off the CPU does not count, so a busy machine needs more.
@test "waits for work are hidden, and -v shows them" {
    shows_waits_as_idle 600 || shows_waits_as_idle 3000 || shows_waits_as_idle 15000
    rm fifo
    stalls "$SPIKE" rest 400
    refute grep -E 's in (epoll|accept|(read|p?poll|futex).*(await_|serve))' log
}

@test "a wait for a lock, a reply or a child is a stall" {
    stalls "$SPIKE" contend 600
    has_stall 'in futex +update_table spike.c:[0-9]+  \[up\\033\[2Jdater [0-9]+\]$'
    stalls "$SPIKE" ask 600
    has_stall 'in read\([0-9]+\) TCP to 127.0.0.1:[0-9]+ +query_database'
    has_stall 'in p?poll +query_database'
    stalls "$SPIKE" helper 600
    has_stall 'in read\(3\) pipe:.* run_helper'
    has_stall 'in wait4 +run_helper'
}

@test "a blocked write has its stack, and is not cut short for it" {
    stalls "$SPIKE" send 600
    has_stall 'in writev\(4\) pipe:.* send_report spike.c:[0-9]+ < main'
}

@test "a thread that only sleeps is shown three times, and then counts as idle" {
    start "$TRACE" --slow 100ms -o log "$SPIKE" tick 200
    eventually grep -qs 'from now on that counts as idle' log
    (($(grep -B3 'counts as idle' log | grep -c flush_log) == 3))
    kill "$started"
    finish "$started"
}

@test "a slow call shows its path and error" {
    stalls -e openat --inject=openat:delay_enter=600ms -P $'no\033such' cat $'no\033such' 2>/dev/null || true
    has_stall "in openat $PWD/no\\\\033such: ENOENT"
}

@test "--context adds the calls before the stall" {
    stalls --context 2 "$SPIKE" spike 600
    grep -A2 flush_log log | tail -n 1 | grep -E '^  [0-9:.]+  write\(3, "reply", 5\) = 5 <.*s>$'
    stalls --context 2 --json "$SPIKE" spike 600
    jq -es 'map(select(.next_call.name == "write"))[0].context | map([.name, .ret]) == [["openat", 3], ["read", 1]]' log
}

cpu_ticks() {
    cut -d ' ' -f 14 "/proc/$target/stat"
}

has_computed_for() {
    (($(cpu_ticks) >= $1))
}

@test "a stall that the end of the trace cuts short is reported, and the program goes on" {
    start "$SPIKE" spike 60000
    target=$started
    eventually test "/proc/$target/fd/3" -ef /dev/zero
    attach --slow 100ms -o log
    eventually has_computed_for $(($(cpu_ticks) + 50))
    kill -INT "$tracer"
    finish "$tracer"
    has_stall 'on CPU.*\(unfinished\) .*rehash_table'
    is_untraced "$target"
    refute has_ended "$target"
}

@test "the time in a job-control stop is no stall" {
    start "$TRACE" --slow 1.5s -o log sh -c 'echo ready $$; kill -STOP $$' >out
    await_ready
    eventually is_in_state "$target" t
    sleep 2
    eventually sh -c "! kill -CONT $target 2>/dev/null"
    finish "$started"
    [[ ! -s log ]]
}

@test "--slow works under --fast" {
    FAST=1 stalls "$SPIKE" spike 600
    has_stall 'on CPU between read\(3\) and write\(3\).* rehash_table spike.c:[0-9]+ < spike < main$'
    has_stall 'in clock_nanosleep +flush_log'
    FAST=1 stalls "$SPIKE" send 600
    has_stall 'in writev\(4\) pipe:.* send_report'
}

@test "--slow takes library calls" {
    stalls --func rehash_table "$SPIKE" spike 600
    has_stall 'in rehash_table@spike .*rehash_table spike.c'
    refute grep flush_log log
}

@test "--slow finds what stalls redis-server, and nothing while it is idle" {
    start_redis
    attach --slow 200ms --context 20 -o log
    redis-cli -p "$port" eval 'local t = redis.call("time")[1] + 2
        while tonumber(redis.call("time")[1]) < t do end' 0
    eventually grep -q 'on CPU' log
    kill -INT "$tracer"
    finish "$tracer"
    has_stall 'on CPU between .*\[redis-server'
    grep -qE '^  [0-9:.]+  read\([0-9]+, ".*eval' log
    refute grep -E "$STALL in epoll" log
}

@test "--slow finds a blocked event loop through the calls of its garbage collector" {
    need node
    stalls --json node -e 'setTimeout(() => { for (const end = Date.now() + 1500; Date.now() < end;); }, 10)'
    jq -es 'any(.kind == "cpu")' log
}

@test "a duration needs a unit, and --context and --hist need what they add to" {
    run -1 trace --slow 50 true
    [[ $output == *"'50'"*'as in 50ms, 1.5s or 2m'* ]]
    run -1 trace --context 3 true
    [[ $output == *'--context must be given with --slow'* ]]
    run -1 trace --slow 1s --context 1001 true
    [[ $output == *'up to 1000'* ]]
    run -1 trace --hist true
    [[ $output == *'--hist must be given with -c'* ]]
}

@test "--hist shows the one slow write in a thousand, and its file" {
    local command=(--hist -c -o log -e 'read,write,fsync' --inject=write:delay_enter=300ms:when=500
        dd if=/dev/zero of=$'da\033ta' count=1000 conv=fsync status=none)

    trace --json "${command[@]}"
    jq -es --arg path "$PWD/"$'da\033ta' 'last | (.rows[] | select(.name == "write") | .latency) as $write |
        $write.p50_ns <= $write.p99_ns and $write.p50_ns < 1e8 and $write.max_ns >= 3e8 and
        ($write.histogram | map(.calls) | add) == 1000 and
        (.files | map(select(.path == $path) | [.operation, .calls]) | sort) == [["sync", 1], ["write", 1000]]' log
    trace "${command[@]}"
    grep -qE '^ +calls +p50 +p99 +max +1us +1ms +1s +syscall$' log
    grep -qE "^ +1000 .* m?s .*#.* write $PWD/da\\\\033ta\$" log
}
