#!/usr/bin/env bats
# However trace is made to stop, the program goes on unharmed.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# Enough of libc is called that slots have to be mapped as well.
EVERYTHING=(-q -f -e 'getppid,epoll_wait' --lib libmark --lib libc --plt)

await_calls() {
    eventually grep -qs 'mark@libmark' log
}

@test "each ending signal leaves an attached program as it was" {
    start_worker
    for signal in INT TERM HUP QUIT KILL; do
        rm -f log
        attach "${EVERYTHING[@]}" -o log
        await_calls
        engine=$(engine_of "$tracer")
        kill "-$signal" "$tracer"
        finish "$tracer"
        ((status == 128 + $(kill -l "$signal")))
        eventually has_ended "$engine"
    done
    worker_is_unharmed
}

@test "SIGKILL of our whole process group does too" {
    start_worker
    start setsid "$TRACE" "${EVERYTHING[@]}" -o log -p "$target"
    await_calls
    kill -KILL -- "-$started"
    eventually is_untraced "$target"
    worker_is_unharmed
}

@test "leaving at any moment does no harm" {
    start_worker
    for delay in $(seq 0 40); do
        attach "${EVERYTHING[@]}" -o log
        sleep "0.0$((delay % 4))$((delay % 10))"
        kill -INT "$tracer"
        finish "$tracer"
    done
    worker_is_unharmed
}

@test "| head ends the trace quietly" {
    start_worker
    [[ $(trace "${EVERYTHING[@]}" -p "$target" 2>&1 | head -n 50 | wc -l) == 50 ]]
    is_untraced "$target"
    worker_is_unharmed
}

@test "Ctrl-C frees the program although nobody reads our output" {
    start_worker
    mkfifo pipe
    exec 9<>pipe
    attach "${EVERYTHING[@]}" -o pipe
    is_stuck() { grep -qs pipe_write /proc/"$(engine_of "$tracer")"/task/*/wchan; }
    eventually is_stuck
    kill -INT "$tracer"
    eventually is_untraced "$target"
    worker_is_unharmed
    start cat <&9 >/dev/null
    finish "$tracer"
}

@test "Ctrl-Z does not hold the program up, and what was missed is counted" {
    start_worker
    mkfifo pipe
    exec 9<>pipe
    start python3 -c 'import os, sys; os.setpgid(0, 0); os.execv(sys.argv[1], sys.argv[1:])' \
        "$TRACE" "${EVERYTHING[@]}" -p "$target" 2>pipe
    tracer=$started
    read -r _ <&9
    kill -TSTP "$tracer"
    eventually is_in_state "$tracer" T

    # Far more calls than the pipe could hold lines for.
    switches() { cat /proc/"$target"/task/*/status | awk '/^voluntary/ { n += $2 } END { print n }'; }
    goal=$(($(switches) + 10000))
    has_progressed() { (($(switches) > goal)); }
    eventually has_progressed

    start cat <&9 >log
    kill -CONT "$tracer"
    eventually grep -qE 'trace: [0-9]+ calls and signals were not shown while trace was suspended' log
    kill -INT "$tracer"
    finish "$tracer"
    worker_is_unharmed
}

@test "a full disk is reported, and an attached program is let go" {
    start_worker
    run -1 trace "${EVERYTHING[@]}" -o /dev/full -p "$target"
    [[ $output == "$TRACE: /dev/full: No space left on device" ]]
    worker_is_unharmed
}

@test "a full disk is reported, and a launched program runs to its own end" {
    for options in -f "-e open" "--lib libc"; do
        read -ra words <<<"$options"
        run -7 trace "${words[@]}" -o /dev/full sh -c 'sleep 0.1; cat /dev/null && exit 7'
        [[ $output == "$TRACE: /dev/full: No space left on device" ]]
    done
}

@test "a launched program outlives SIGKILL of trace, filtered or not" {
    for filter in --seccomp-bpf --no-seccomp-bpf; do
        rm -f log out
        start "$TRACE" "${EVERYTHING[@]}" "$filter" -o log "$BIN/worker" >out 2>&1
        tracer=$started
        await_ready
        await_calls
        engine=$(engine_of "$tracer")
        kill -KILL "$tracer"
        log_is_closed() { ! find "/proc/$engine/fd" -lname "$PWD/log" 2>/dev/null | grep -q .; }
        eventually log_is_closed

        # It took its fingerprint with our breakpoints in place, so only its calls are checked.
        sleep 0.1
        refute has_ended "$target"
        [[ $(<out) == "ready $target" ]]
        kill -KILL "$target"
        eventually has_ended "$engine"
    done
}

@test "SIGTERM goes on to a launched program, unless the log is a file" {
    script='trap "echo terminated; exit" TERM; echo "ready $$"; while :; do sleep 0.05; done'
    start "$TRACE" -e open sh -c "$script" >out 2>/dev/null
    await_ready
    kill -TERM "$started"
    finish "$started"
    ((status == 143))
    eventually grep -q terminated out

    start "$TRACE" -o log sh -c "$script" >out
    await_ready
    kill -TERM "$started"
    sleep 0.1
    is_traced "$target"
    kill -TERM "$target"
    finish "$started"
    [[ $status == 0 && $(tail -n 1 log) == '+++ exited with 0 +++' ]]
}

@test "Ctrl-C during a vfork returns at once, and both sides go on" {
    start_blocker vfork
    attach -q -f -o log --lib libc -e vfork
    has_breakpoints() { sed -n '/r-xp.*libc/,/^Anonymous/p' "/proc/$target/smaps" | grep -q '^Anonymous:.*[1-9]'; }
    eventually has_breakpoints
    printf x >&9
    eventually grep -q 'read@libc.so.6(0' log
    kill -INT "$tracer"
    finish "$tracer"
    is_in_state "$target" D
    printf x >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 0" ]]
}

@test "attaching during a vfork, and leaving again, does no harm" {
    start_blocker vfork
    printf x >&9
    eventually is_in_state "$target" D
    attach -q -o log --lib libc
    kill -INT "$tracer"
    finish "$tracer"
    printf x >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 0" ]]
}
