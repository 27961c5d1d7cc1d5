#!/usr/bin/env bats
# Attaching to a running program, which must not notice.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

threads_in() {
    grep -oE '^[0-9]+' "$1" | sort -u | wc -l
}

@test "-f traces every thread, and without it only the one named" {
    start_worker
    attach -f -o all 2>/dev/null
    all_four() { [[ $(threads_in all) == 4 ]]; }
    eventually all_four
    kill -INT "$tracer"
    finish "$tracer"

    attach -o one 2>/dev/null
    eventually grep -q '^rt_sigtimedwait(' one
    refute grep -q getppid one
    worker_is_unharmed
    finish "$tracer"
    [[ $status == 0 && $(tail -n 1 one) == '+++ exited with 0 +++' ]]
}

@test "-p takes lists as pidof and pgrep print them, quoted or not" {
    local pids=()
    for _ in 1 2 3 4 5; do
        start sleep 60
        pids+=("$started")
    done
    start "$TRACE" -q -o log -p "${pids[0]},${pids[1]}"$'\n'"${pids[2]} ${pids[0]}" -p "${pids[3]}" "${pids[4]}"
    all_five() { [[ -e log && $(threads_in log) == 5 ]]; }
    eventually all_five
}

@test "attaching to epoll_wait, and detaching, causes no EINTR" {
    start_blocker epoll
    attach -q -o log
    eventually grep -q '^epoll_wait(' log
    kill -TERM "$tracer"
    finish "$tracer"
    echo >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 1" && $(tail -n 1 log) == *' <detached ...>' ]]
}

@test "attaching to a socket call with a timeout causes no EINTR" {
    start_blocker recv
    attach -q -f -o log
    eventually grep -q 'recvfrom(' log
    echo >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 1" ]]
}

@test "a wait that was attached to still times out" {
    start_blocker sigtimedwait
    attach -q -o log
    finish "$target"
    [[ $(tail -n 1 out) == "result -1 EAGAIN" ]]
}

@test "a stop and continue gives epoll_wait the EINTR that it gets untraced" {
    start_blocker epoll
    attach -q -o log
    eventually grep -q '^epoll_wait(' log
    kill -STOP "$target"
    eventually grep -q '^--- stopped by SIGSTOP ---' log
    kill -CONT "$target"
    finish "$target"
    [[ $(tail -n 1 out) == "result -1 EINTR" ]]
}

@test "detaching does not shorten a blocked write" {
    start_blocker write
    attach -q -f -o log
    eventually grep -q 'read(0' log
    printf x >&9
    eventually grep -q 'write(.*1048576' log
    eventually is_in_state "$target" S
    kill -INT "$tracer"
    finish "$tracer"
    printf x >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 1048576" ]]
}

@test "a stopped process stays stopped, attached and after" {
    start sleep 60
    target=$started
    kill -STOP "$target"
    eventually is_in_state "$target" T
    attach -q -o log --lib libc
    eventually grep -q '^--- stopped by SIGSTOP ---' log
    kill -INT "$tracer"
    finish "$tracer"
    eventually is_in_state "$target" T
    kill -CONT "$target"
    eventually is_in_state "$target" S
}

@test "a terminal is told of threads and children that go untraced" {
    start_worker
    run on_terminal "timeout --foreground 1 '$TRACE' -o log -p $target"
    [[ $output == *"process $target has 3 other threads, which -f would trace too"* ]]

    start_nginx
    run on_terminal "timeout --foreground 1 '$TRACE' -f -o log -p $target"
    [[ $output == *"process $target already has 1 child, not traced without -p $nginx_worker"* ]]
}

@test "attaching does not shorten a blocked write" {
    start_blocker write
    printf x >&9
    has_two_threads() { [[ $(status_field "$target" Threads) == 2 ]] && is_in_state "$target" S; }
    eventually has_two_threads
    attach -q -o log
    eventually grep -q '^write(' log
    printf x >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 1048576" ]]
}

@test "beside a filtered selection and a command, an attached process is traced and released" {
    start_worker
    start "$TRACE" -q -f -o log -e getppid -p "$target" sleep 60
    eventually grep -qs 'getppid(' log
    kill -TERM "$started"
    finish "$started"
    is_untraced "$target"
    worker_is_unharmed
}

@test "a program that keeps exec-ing from a thread can be attached to" {
    start "$BIN/kernels/execs" always
    for _ in {1..10}; do
        trace -q -f -o log -e none --for 1ms -p "$started"
    done
    eventually is_untraced "$started"
}

@test "an exec that begins between the seizing of two threads holds up neither it nor us" {
    start "$BIN/kernels/execs" once >out
    await_ready
    attach -q -f -o log
    eventually grep -q replaced out
    eventually grep -qE "^$target +(pause|ppoll)\(" log
    kill "$target"
    finish "$tracer"
    [[ $(tail -n 1 log) == "$target "*"+++ killed by SIGTERM +++" ]]
}
