#!/usr/bin/env bats
# Bad input gets one clear line and status 1, before the program starts.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# refused MESSAGE ARGUMENT...
refused() {
    local expected=$1
    shift
    run -1 trace "$@"
    [[ $output == "trace: $expected" && ! -e ran ]]
}

@test "options" {
    refused "unknown option '--jsno'; did you mean '--json'?" --jsno touch ran
    refused "unknown option '-j'; -h lists them all" -j touch ran
    refused "--plt takes no argument" --plt=yes touch ran
    refused "-o needs an argument: FILE" -o
    refused "invalid string limit '1k': expected a number from 0 to 2147483647" -s 1k touch ran
    refused "unknown format 'jsn'; did you mean 'json'?" --format=jsn touch ran
    refused "unknown sort order 'call'; did you mean 'calls'?" -c -S call touch ran
    refused "give a command to run, or -p PID; -h shows examples"
    refused "-w changes the summary, so it needs -c or -C" -w touch ran
    refused "-ff writes a file for each thread, so it cannot go with -c or -C" -c -ff -o log touch ran
}

@test "syscalls and classes" {
    refused "unknown syscall 'conect'; did you mean 'connect'?" -e open,conect touch ran
    refused "unknown class of syscalls '%netwrk'; did you mean '%network'?" -e %netwrk touch ran
    refused "no syscall matches '/^zz'" -e '/^zz' touch ran
    refused "'(' is not a valid regular expression" -e '/(' touch ran
    refused "-e needs a list of syscalls" -e trace= touch ran
}

@test "programs" {
    printf '#!/bin/sh\r\ntouch ran\r\n' >windows
    printf '#!/no/such/shell\n' >orphan
    printf '#!/bin/sh\ntouch ran\n' >local
    cp local plain
    chmod +x windows orphan local
    refused "cannot run no-such-program: not found in PATH" no-such-program
    refused "cannot run local: not found in PATH; did you mean ./local?" local
    refused "cannot run ./missing: No such file or directory" ./missing
    refused "cannot run ./plain: Permission denied" ./plain
    refused "cannot run /usr: Is a directory" /usr
    refused "cannot run ./windows: its #! line has a Windows line ending" ./windows
    refused "cannot run ./orphan: its interpreter /no/such/shell: No such file or directory" ./orphan
}

@test "a program that the kernel refuses" {
    printf '\0\0\0\0' >garbage
    chmod +x garbage
    refused "cannot run ./garbage: Exec format error" -o log ./garbage
}

@test "a name with control characters stays on its line" {
    refused 'cannot run a\012\033[2J: not found in PATH' $'a\n\e[2J'
}

@test "output" {
    refused "cannot write to no/log: No such file or directory" -o no/log touch ran
    refused "cannot write to no/log.PID: No such file or directory" -ff -o no/log touch ran
    refused "cannot write to .: Is a directory" -o . touch ran
}

@test "a missing program does not cost the old log" {
    echo precious >log
    refused "cannot run ./missing: No such file or directory" -o log ./missing
    [[ $(<log) == precious ]]
}

@test "pids" {
    dead=$(sh -c 'echo $$')
    refused "cannot attach to $dead: no such process" -p "$dead" touch ran
    refused "invalid process id 'nginx': expected a number from 1 to 2147483647" -p nginx
    refused "-p needs a process id, and got an empty list" -p ''
}

@test "one bad pid among good ones is the only line, and leaves the others alone" {
    start_worker
    dead=$(sh -c 'echo $$')
    refused "cannot attach to $dead: no such process" -f -p "$target" -p "$dead"
    worker_is_unharmed
}

@test "a process that is traced already, and by whom" {
    start_worker
    attach -q -o log
    refused "cannot attach to $target: already traced by trace-engine (pid $(pgrep -P "$tracer"))" -p "$target"
}

@test "a zombie" {
    start python3 -uc 'import os, time; print("ready", os.fork() or os._exit(0)); time.sleep(60)' >out
    await_ready
    eventually is_in_state "$target" Z
    refused "cannot attach to $target: it has exited, and is a zombie" -p "$target"
}

@test "another user's process, and no capability" {
    need_root
    start_worker
    run -1 trace_as_nobody -p "$target"
    [[ $output == "trace: cannot attach to $target: it belongs to another user, root; run trace as that user or as root" ]]

    run -1 setpriv --bounding-set -sys_ptrace "$TRACE" -p "$target"
    [[ $output == "trace: cannot attach to $target: "*@(CAP_SYS_PTRACE|ptrace_scope)* ]]
}

@test "huge lengths take bounded time and memory, at any limit" {
    run -0 trace -o log -e write,writev,poll "$BIN/oddities" huge-lengths
    grep -qF '\0\0"..., 18446744073709551615) = -1 EBADF' log
    run -0 trace -o log -v -s 1000 -e write,writev,poll "$BIN/oddities" huge-lengths
    [[ $(grep -cE '^(writev|poll)\(.*, \.\.\.\], [0-9]+.*\) += -1 E' log) == 2 ]]
    (($(stat -c %s log) < 50000000))
}
