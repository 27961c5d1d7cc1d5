#!/usr/bin/env bats
# What only an arm64 kernel does.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

@test "arm64: the calls of 32-bit ARM are shown by number, filtered or not" {
    for selection in all openat; do
        run -7 trace -o log -e "trace=$selection" "$BIN/arm32"
        [[ $(grep -oE '^syscall_0x[0-9a-f]+\(0x[0-9]' log | xargs) == \
            'syscall_0x40(0x1 syscall_0x40(0x2 syscall_0xf8(0x7' ]]
    done
}

# Breakpoints make us ask the task for its SIGTRAP action, just as the kernel has rewound it.
@test "arm64: a sleep that we borrow for a call of our own goes on, and does not start again" {
    start env --ignore-signal=TRAP sleep 60
    target=$started
    is_asleep() { grep -qs nanosleep "/proc/$target/wchan"; }
    eventually is_asleep
    attach -q -o log --lib libc -e clock_nanosleep,restart_syscall
    eventually grep -q '^restart_syscall(<... resuming interrupted clock_nanosleep' log
}

@test "arm64: an injected error, result and stand-in reach the program" {
    for filter in --seccomp-bpf --no-seccomp-bpf; do
        run -1 trace -o log "$filter" -e trace=unlinkat -e inject=unlinkat:error=EROFS rm started
        [[ $output == *"Read-only file system" && -e started ]]
        for stand_in in '' :syscall=getpid; do
            [[ $(trace -o log "$filter" -e trace=geteuid -e "inject=geteuid:retval=42$stand_in" id -u) == 42 ]]
        done
    done
}

# The EINTR has overwritten the descriptor by the time that we attach.
@test "arm64: an attach restarts epoll_pwait, and a stop and continue then makes it fail" {
    start_blocker epoll
    attach -q -o log
    eventually grep -q '^epoll_pwait(' log
    eventually is_in_state "$target" S
    [[ $(<out) == "ready $target" ]]
    kill -STOP "$target"
    eventually grep -q '^--- stopped by SIGSTOP ---' log
    kill -CONT "$target"
    finish "$target"
    [[ $(tail -n 1 out) == "result -1 EINTR" ]]
}
