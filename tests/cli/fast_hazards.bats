#!/usr/bin/env bats
# Programs that do unusual things behave under --fast as they do alone.
# shellcheck source=tests/cli/fast.bash disable=SC2016
source "$BATS_TEST_DIRNAME/fast.bash"

# is_unharmed PATTERN OPTION... COMMAND...: and the agent had a part in it.
is_unharmed() {
    local said
    said=$(trace_fast "${@:2}") || { grep -v 'wait(' debug && false; }
    [[ $said == "expect $(grep -cE "$1" log)" ]]
    (($(recorded) > 100))
}

@test "a mask that was changed in the agent outlasts a stop while SIGSYS is blocked" {
    is_unharmed '^getppid' "$FAST/masks"
}

@test "a syscall with a negative or huge number fails, and is shown" {
    is_unharmed '^getppid' "$FAST/odd_numbers"
    (($(grep -c '^syscall_0x.*ENOSYS' log) == 800))
}

@test "code that a program makes writable is its own again" {
    is_unharmed '^getppid' "$FAST/own_patches"
    (($(grep -c 'delivery of SIGSYS' debug) < 100))
}

@test "what takes the place of an unloaded library is left alone" {
    for name in combine same; do
        is_unharmed "^$name@" --func "$name" "$FAST/reloads" "$FAST"/plugin-{add,sub}.so
    done
}

@test "an exec that overtakes a syscall of ours neither harms the new program nor hangs" {
    is_unharmed superseded -f -e execve,getppid "$FAST/exec_race"
}

@test "code that stays writable gets no jump again" {
    is_unharmed '^constant@' --func constant "$FAST/rewrites" writable
}

@test "removing a detour resets no handler of a thread that has SIGTRAP blocked" {
    trace_fast -f -e mprotect "$FAST/rewrites" blocked
}

@test "what a program maps over a trampoline is still there when we have left" {
    need "$FAST/rewrites"
    mkfifo input
    exec 9<>input
    start "$TRACE" --fast -o log -e mmap "$FAST/rewrites" trampoline <input >out
    await_ready
    kill -KILL "$started"
    eventually is_untraced "$target"
    refute has_agent "$target"
    echo >&9
    eventually has_ended "$target"
    [[ $(tail -n 1 out) == ok ]]
}

@test "a thread or a child that inherits a ban on the time stamp counter keeps out of the agent" {
    is_unharmed 'getppid\(' -f "$FAST/no_counter"
    grep -q "no_counter is traced the ordinary way: it may not read the time stamp counter" debug
}
