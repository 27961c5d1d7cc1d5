#!/usr/bin/env bats
# --hang on the waits between processes, on healthy programs, and on what it must not disturb.
# shellcheck disable=SC2016 # other shells expand these
# shellcheck source=tests/cli/hang.bash
source "$BATS_TEST_DIRNAME/hang.bash"

start_shell() {
    start bash -c "$1"
    target=$started
}

@test "a parent waits for a child that has filled their pipe" {
    for program in processes processes32; do
        plant "$program" unread-pipe
        verdict_is 'DEADLOCK: 2 processes' "$program $target .* waiting for child helper N" \
            "helper N flood processes.c:N writing fd N, a full pipe with .*B unread; other end: $program $target \(fd N\)"

        # That write is left asleep, so these come without its frame pointer.
        has report '> flood_second processes.c:N' 'write\(N<pipe:\[N\]>, .*, 16777216\)'
        refute has report '> \.\.\.'
    done
}

@test "so too with no symbols to say where a function starts" {
    need jq
    strip -o stripped "$HANGS/processes"
    HANGS=. plant stripped unread-pipe
    verdict_is 'DEADLOCK: 2 processes'
    json_is 'thread("helper") | (.stack | length > 5) and .truncated == ["args.buf"] and .wait.fds[0].full'
}

@test "another thread of the parent might yet read it" {
    plant processes unread-pipe-with-timer
    verdict_is 'DEADLOCK: 2 processes, unless another of their threads steps in'
}

@test "a cycle through a process that was not asked about" {
    plant processes unread-pipe
    verdict_is 'DEADLOCK: 2 processes'
    parent=$target target=$(pgrep -P "$target")
    verdict_is 'DEADLOCK: 2 processes'
    has report "process $parent processes, which is waited for"
}

@test "a reader that holds the writing end itself, unless that is for a signal handler" {
    plant processes unclosed-pipe
    verdict_is 'DEADLOCK: 1 thread' ".* reading fd N, an empty pipe; other end: processes $target \(fd N\)"
    plant processes self-pipe
    verdict_is 'No deadlock found\.' '.* reading fd N, an empty pipe; .*'
}

@test "a poll whose every descriptor leads to a process that waits for it" {
    plant processes polled-pipes
    verdict_is 'DEADLOCK: 2 processes' '.* polling 2 fds; other ends: helper N \(fd N\)'
}

@test "a FIFO that nobody else has opened" {
    mkfifo fifo
    start cat fifo
    target=$started
    verdict_is 'cat .* opening a FIFO whose other end nobody has opened'
}

@test "Unix sockets: full, empty and not accepted" {
    plant processes unix-full
    verdict_is 'DEADLOCK: 2 processes' \
        'processes .* writing fd N, a full Unix socket; other end: helper N \(fd N\), with .*B unread'
    plant processes unix-empty
    verdict_is 'DEADLOCK: 2 processes' "helper .* an empty Unix socket; other end: processes $target \(fd N\)"
    plant processes unix-unaccepted
    verdict_is "helper .* Unix socket to app.sock; not yet accepted by processes $target"
}

@test "TCP: full, empty and not accepted" {
    local ends='TCP 127.0.0.1:N to 127.0.0.1:N'

    plant processes tcp-full
    verdict_is 'No deadlock found\.' \
        "helper .* writing fd N, $ends, full, with .*[KM]B unsent and 0 B unread; other end: processes $target \(fd N\), with .*B unread"
    plant processes tcp-empty
    verdict_is 'DEADLOCK: 2 processes' "processes .* reading fd N, $ends with 0 B unsent and 0 B unread; other end: helper N \(fd N\)"
    plant processes tcp-unaccepted
    verdict_is "helper .* $ends .*; not yet accepted by processes $target \(fd N\), with 5 B unread"
}

@test "sockets and children in a container" {
    plant_contained "$HANGS/processes" unix-empty
    verdict_is 'DEADLOCK: 2 processes' "waiting on them: unshare \(waiting for child processes $inner\)"
    plant_contained "$HANGS/processes" fcntl
    verdict_is 'DEADLOCK: 2 processes' "processes $inner .* waiting for child helper N"
}

@test "an flock is held by the heir of a process that has exited" {
    need flock
    heir=$(bash -c 'exec 8>lock; flock 8; sleep 1000 >/dev/null 2>&1 3>&- & echo $!')
    kill_afterwards "$heir"
    start flock lock true
    target=$started
    verdict_is 'WAITING: 1 thread' \
        "flock .* wants an exclusive flock on $(pwd -P)/lock, held by sleep $heir \(fd 8, locked by (N, which|a process that) has exited\)"
}

@test "two unrelated processes take flocks in opposite orders" {
    need flock
    for order in "a b" "b a"; do
        start_shell "set -- $order"'; exec 8>$1; flock 8; : >$1.held; until [[ -e $2.held ]]; do sleep 0.02; done; exec flock $2 true'
    done
    verdict_is 'DEADLOCK: 2 processes' "flock $target .* flock on .*/a, held by flock N \(fd 8.*"
}

@test "fcntl and OFD locks, by their bytes" {
    for program in processes processes32; do
        plant "$program" fcntl
        verdict_is 'DEADLOCK: 2 processes' \
            "helper .* wants an exclusive fcntl lock on bytes 5-14 of .*/data, held by $program $target \(fd N\)"
        rm data
    done
    plant processes ofd
    verdict_is 'DEADLOCK: 1 thread' ".* wants a shared OFD lock on .*/data, held by processes $target \(fd N\)"
}

@test "a stopped process, which stays stopped" {
    mkfifo pipe
    start sh -c 'exec sleep 1000 <pipe'
    reader=$started
    start sh -c 'exec yes >pipe'
    target=$started
    eventually grep -qx sleep "/proc/$reader/comm"
    kill -STOP "$reader"
    verdict_is 'STOPPED: 1 thread' "sleep $reader .* stopped by a signal" \
        'waiting on them: yes \(writing fd 1, a full FIFO .*'
    target=$reader
    verdict_is "sleep $reader .* stopped by SIGSTOP"
    eventually is_in_state "$reader" T
}

@test "a process that another tracer has is read without a stop" {
    plant threads deadlock
    attach -f -o /dev/null
    verdict_is 'DEADLOCK: 2 threads' 'audit N check_books .* held by billing' 'waiting on them: main \(joining billing\).*'

    start "$TRACE" -o /dev/null -e inject=chdir:delay_enter=1000s bash -c 'echo ready $$; cd /' >out2
    eventually grep -qs ready out2
    target=$(sed 's/ready //' out2)
    kill_afterwards "$target"
    verdict_is "bash $target .* stopped by its tracer, trace.* N"
}

@test "uninterruptible sleep" {
    plant processes vfork
    verdict_is 'UNINTERRUPTIBLE: 1 thread' \
        "processes $target .* uninterruptible.*, waiting for the exec or exit of processes N"
}

@test "a program on a file system that does not answer" {
    need_root
    [[ -w /dev/fuse ]] && unshare --mount true || skip "needs FUSE and a mount namespace"
    mkdir mount
    start unshare --mount "$HANGS/silent_server" >out
    await_ready
    verdict_is 'victim N .*(outside any syscall|uninterruptible).*'
    has report "process N victim, child of $target: its memory or its program's files do not answer"
}

@test "healthy programs that wait for each other" {
    plant processes idle-helper
    verdict_is 'No deadlock found\.' 'helper .* reading fd N, an empty pipe; .*'
    plant processes ping-pong
    never_deadlocked 3
}

@test "an idle nginx is not deadlocked, and serves on" {
    start_nginx
    verdict_is 'No deadlock found\.' "idle: nginx $target in rt_sigsuspend, nginx N in epoll_p?wait"
    has report "fd N, TCP listening on 127.0.0.1:$port" "fd N, an empty Unix socket; other end: nginx $target .*"
    [[ $(curl --silent "http://127.0.0.1:$port/") == "hello from nginx" ]]
}

@test "nor is redis" {
    start_redis
    never_deadlocked
    [[ $(redis-cli -p "$port" ping) == PONG ]]
}

@test "like processes are folded, and a zombie is named" {
    start_shell 'for i in 1 2 3; do sleep 1000 & echo $! >>started; done
        (p=$BASHPID; until grep -qx sleep /proc/$p/comm; do sleep 0.02; done & exec sleep 1000) &
        echo $! >>started; wait'
    eventually eval 'look && has report "process N sleep, child of $target; and 3 like it: N N N" "process N .*: has exited"'
}

@test "no call fails, ends early or moves less for having been looked at" {
    mkfifo input
    exec 9<>input
    start "$HANGS/processes" delicate <input >out 2>results
    await_ready
    eventually all_asleep "$target" 6
    verdict_is 'writer .* a full pipe.*' 'receiver .* reading.*'
    eventually all_asleep "$target" 6
    look
    has report 'poll\(\[\{fd=0<.*>, events=POLLIN\}\], 1, 1000000\)|ppoll.*' 'sleeper N: sleeping'
    [[ ! -s results ]]
    echo >&9
    finish "$target"
    diff <(sort results) <(printf '%s\n' 'epoll_wait 1' 'epoll_wait 1' 'poll 1' 'recv 2' 'writev 16777216')
}

@test "nor does a stream of long writes" {
    plant processes streaming
    eventually grep -qE '^voluntary_ctxt_switches:.[0-9]{3}' "/proc/$target/status"
    never_deadlocked 5
    refute has_ended "$target"
}

@test "several processes, a thread's id, and -o" {
    plant threads relock
    first=$target
    plant threads joins
    verdict_is 'DEADLOCK: 3 threads'
    eventually all_asleep "$first" 1
    eventually all_asleep "$target" 3
    tasks=("/proc/$target/task"/*)
    run -0 trace --hang -f -o answer -p "$first,${tasks[-1]##*/}"
    [[ -z $output ]]
    has answer 'DEADLOCK: 1 thread' 'DEADLOCK: 3 threads'
}

@test "mistakes and refusals" {
    run -1 trace --hang
    [[ $output == *"give it -p PID" ]]
    run -1 trace --hang true
    [[ $output == *"and no command" ]]
    plant threads relock
    run -1 trace --hang -c -p "$target"
    [[ $output == *"-c cannot go with --hang" ]]
    run -1 trace --hang --format=perfetto -p "$target"
    [[ $output == *perfetto* ]]
    run -1 trace --hang -o /dev/full -p "$target"
    [[ $output == *"No space left on device" ]]
    run -1 trace --hang -p "$(($(</proc/sys/kernel/pid_max) - 1))"
    [[ $output == *"No such process" ]]
    need_root
    run -1 trace_as_nobody --hang -p "$target"
    [[ $output == *"belongs to another user"* ]]
}
