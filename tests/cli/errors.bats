#!/usr/bin/env bats
# Bad input gets a clear message and status 1, before the program starts. Its words are strace's.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# refused MESSAGE ARGUMENT...
refused() {
    local expected=$1
    shift
    run -1 trace "$@"
    [[ $output == "$TRACE: $expected" && ! -e ran ]]
}

# Each line of the input is a command line.
each_is_as_with_oracle() {
    local line

    while read -r line; do
        eval "same_output '' $line"
    done
}

@test "a mistyped name gets one line, with the nearest" {
    refused "unrecognized option '--jsno'; did you mean '--json'?" --jsno touch ran
    refused "invalid --format argument: 'jsn'; did you mean 'json'?" --format=jsn touch ran
    refused "invalid sortby: 'call'; did you mean 'calls'?" -c -S call touch ran
    refused "invalid status 'faild'; did you mean 'failed'?" -e status=faild touch ran
    refused "invalid system call 'conect'; did you mean 'connect'?" -e open,conect touch ran
    refused "invalid system call '%netwrk'; did you mean '%network'?" -e %netwrk touch ran
}

@test "a choice of our own that is like none gets them all" {
    refused "invalid --leaks argument: 'memory'; give fd or heap" --leaks=memory touch ran
    refused "invalid --format argument: 'xml'; give text, json, perfetto, otlp, svg, folded or pprof" --format xml touch ran
}

@test "a choice that lacks its = sign is not run as a command" {
    printf '#!/bin/sh\n: >ran\n' >heap
    chmod +x heap
    cp heap cpu
    PATH=$PWD:$PATH
    refused "write --profile=cpu, or put -- before a command of that name" --profile cpu true
    refused "write --leaks=heap, or put -- before a command of that name" --leaks heap true
    trace --leaks -- heap
    [[ -e ran ]]
}

@test "options for a command are said to do nothing to a process that is running" {
    start sleep 60
    run -0 trace -q -e none -u nobody -E A=b --for 1ms -p "$started"
    [[ $output == *"-u/--user has no effect without a command"*"-E/--env has no effect without a command" ]]
}

@test "options of our own" {
    refused "invalid --for argument: '5'; give a time with a unit, as in 50ms, 1.5s or 2m" --for 5 touch ran
    refused "invalid --interval argument: '0s'; give a time with a unit, as in 50ms, 1.5s or 2m" -c --interval 0s touch ran
    refused "--interval must be given with (-c/--summary-only or -C/--summary)"$'\n'"Try '$TRACE -h' for more information." --interval 1s touch ran
    refused "-p needs a process id, and got an empty list" -p '' touch ran
    refused "--tips is an option of strace that trace does not have" --tips touch ran
}

@test "misused options" {
    each_is_as_with_oracle <<'END'
-f
-Q
--nothing-like-it
--trace
-e
--debug=1 true
-p ''
-p 0
-p 1,a
-p 4194304
-s -42 true
--string-limit= true
-a x true
-I 5 true
-X unknown true
-O 1m true
-b fork true
-c -S unknown true
-c -U unknown true
-c -U calls,name,calls,errors true
--daemonize=1 true
--absolute-timestamps=format:s true
--relative-timestamps=unknown true
--strings-in-hex= true
--color=unknown true
--syscall-limit=0 true
--namespace=old true
-u no-such-user true
-u 1: true
END
}

@test "options that do not go together" {
    each_is_as_with_oracle <<'END'
-w true
-U name true
-c -C true
-ff -c true
-ff -o '|cat' true
-D -p 4194304
-DDDD true
--argv0=x -p 4194304
--kill-on-exit -p 4194304
-f --follow-forks true
-t --timestamps true
-x --strings-in-hex true
-y --decode-fds true
-q --quiet true
END
}

@test "options that have no effect are warned of" {
    each_is_as_with_oracle <<'END'
-e none -c -i -n -N -r -t -T -y /bin/true
-e none -S calls /bin/true
-e none -A /bin/true
-e none --output-separately /bin/true
-e none -z -Z /bin/true
-e none -F /bin/true
-e none -F -f /bin/true
-e none -f --seccomp-bpf -b execve /bin/true
-e none -f --seccomp-bpf --syscall-limit=1 /bin/true
-f --seccomp-bpf -p 4194304
-e none -P /etc/../etc/passwd /bin/true
-e none --inject=chdir:retval=-1 /bin/true
-e none --inject=chdir:retval=0xffffffff /bin/true
-e none --inject=chdir:retval=0x100000000 /bin/true
END
}

@test "sets" {
    each_is_as_with_oracle <<'END'
-e trace= true
-e 'trace=!,' true
-e trace=-1 true
-e trace=1000 true
-e trace=open,none true
-e no_such_syscall true
-e no_such=qualifier true
-e '/^zz' true
-e '/(' true
-e open@16 true
-e getuid32@64 true
-e raw=%no_such_class true
-e signal=256 true
-e signal=SIG true
-e read=-1 true
-e write=2147483648 true
-e trace-fds=none,1 true
-e quiet=unknown true
-e decode-fds=comm true
--decode-pids= true
END
}

@test "injections" {
    for injection in '' chdir chdir: :error=1 chdir:error=0 chdir:error=4096 chdir:error=ENOTHING \
        chdir:error=1:retval=1 chdir:error=1:error=2 chdir:retval=x chdir:signal=0 chdir:signal=65 \
        chdir:syscall=getpid chdir:error=1:syscall=chdir chdir:delay_enter=-1 chdir:poke_enter=@arg0=00 \
        chdir:poke_exit=@arg1=0 chdir:poke_exit=@arg1=00,@arg1=01 chdir:error=1:when={0,65536,3..2,1..65535,1+0,1++}; do
        same_output '' -e "inject=$injection" true
    done
    same_output '' -e fault=chdir:retval=0 true
    same_output '' -e fault=chdir:signal=1 true
}

@test "programs" {
    printf '#!/bin/sh\r\ntouch ran\r\n' >windows
    printf '#!/no/such/shell\n' >orphan
    printf '#!/bin/sh\ntouch ran\n' >local
    cp local plain
    chmod +x windows orphan local
    refused "Cannot find executable 'no-such-program'" no-such-program
    refused "Cannot find executable 'local'; did you mean ./local?" local
    refused "Cannot stat './missing': No such file or directory" ./missing
    refused "exec: Permission denied; ./plain is not executable" ./plain
    refused "exec: Permission denied; /usr is a directory" /usr
    refused "cannot run ./windows: its #! line has a Windows line ending" ./windows
    refused "cannot run ./orphan: its interpreter /no/such/shell: No such file or directory" ./orphan
}

@test "a program that the kernel refuses" {
    printf '\0\0\0\0' >garbage
    chmod +x garbage
    refused "exec: Exec format error" -o log ./garbage
}

@test "a name with control characters stays on its line" {
    refused "Cannot find executable 'a\\012\\033[2J'" $'a\n\e[2J'
}

@test "output" {
    refused "Can't fopen 'no/log': No such file or directory" -o no/log touch ran
    refused "Can't fopen 'no/log.PID': No such file or directory" -ff -o no/log touch ran
    refused "Can't fopen '.': Is a directory" -o . touch ran
}

@test "a missing program does not cost the old log" {
    echo precious >log
    refused "Cannot stat './missing': No such file or directory" -o log ./missing
    [[ $(<log) == precious ]]
}

@test "pids" {
    dead=$(sh -c 'echo $$')
    refused "attach: ptrace(PTRACE_SEIZE, $dead): No such process" -p "$dead" touch ran
    refused "Invalid process id: 'nginx'" -p nginx
}

@test "one bad pid among good ones is the only line, and leaves the others alone" {
    start_worker
    dead=$(sh -c 'echo $$')
    refused "attach: ptrace(PTRACE_SEIZE, $dead): No such process" -f -p "$target" -p "$dead"
    worker_is_unharmed
}

@test "a process that is traced already, and by whom" {
    start_worker
    attach -q -o log
    refused "attach: ptrace(PTRACE_SEIZE, $target): Operation not permitted; already traced by trace-engine (pid $(pgrep -P "$tracer"))" -p "$target"
}

@test "a zombie" {
    start python3 -uc 'import os, time; print("ready", os.fork() or os._exit(0)); time.sleep(60)' >out
    await_ready
    eventually is_in_state "$target" Z
    refused "attach: ptrace(PTRACE_SEIZE, $target): Operation not permitted; it has exited, and is a zombie" -p "$target"
}

@test "another user's process, and no capability" {
    need_root
    start_worker
    run -1 trace_as_nobody -p "$target"
    [[ $output == "./trace: attach: ptrace(PTRACE_SEIZE, $target): Operation not permitted; it belongs to another user, root; run trace as that user or as root" ]]

    run -1 setpriv --bounding-set -sys_ptrace "$TRACE" -p "$target"
    [[ $output == "$TRACE: attach: ptrace(PTRACE_SEIZE, $target): Operation not permitted; "*@(CAP_SYS_PTRACE|ptrace_scope)* ]]
}

@test "our own user's process, in another group" {
    need_root
    start setpriv --reuid=65534 --regid=1 --clear-groups sleep 60
    is_sleep() { [[ $(status_field "$started" Name) == sleep ]]; }
    eventually is_sleep
    run -1 trace_as_nobody -p "$started"
    [[ $output == *"; its group is 1, and ours 65534; run trace in that group or as root" ]]
}

@test "huge lengths take bounded time and memory, at any limit" {
    run -0 trace -o log -e write,writev,poll "$BIN/oddities" huge-lengths
    grep -qF '\0\0"..., 18446744073709551615) = -1 EBADF' log
    run -0 trace -o log -v -s 1000 -e write,writev,poll "$BIN/oddities" huge-lengths
    [[ $(grep -cE '^(writev|poll)\(.*, \.\.\.\], [0-9]+.*\) += -1 E' log) == 2 ]]
    (($(stat -c %s log) < 50000000))
}
