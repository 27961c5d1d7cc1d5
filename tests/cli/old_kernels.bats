#!/usr/bin/env bats
# What an old kernel lacks, or a container forbids, has a fallback or a clear refusal.
# shellcheck source=tests/cli/hang.bash disable=SC2016
source "$BATS_TEST_DIRNAME/hang.bash"
# shellcheck source=tests/cli/graphs.bash
source "$BATS_TEST_DIRNAME/graphs.bash"

KERNELS=$BIN/kernels

# From here on, trace runs behind these words.
wrap_trace() {
    local wrapper
    wrapper=$(mktemp -p "$PWD")
    printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "$@" "$TRACE")" >"$wrapper"
    chmod +x "$wrapper"
    TRACE=$wrapper
}

on_linux() {
    wrap_trace env OLD_KERNEL="$1" MISSED="$PWD/missed" LD_PRELOAD="$KERNELS/old_kernel.so" \
        ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0"
}

missed() {
    grep -qx "$1" missed
}

# What Docker's default profile refuses, and what it refused in the past.
in_container() {
    wrap_trace "$KERNELS/confine" kcmp,perf_event_open,pidfd_getfd,pidfd_open,setns,openat2,process_vm_readv,process_vm_writev
}

@test "before 5.3 nothing is run or attached to, and the message names the kernel" {
    on_linux 5.2
    run -1 trace touch ran
    [[ $output == *": this kernel has no PTRACE_GET_SYSCALL_INFO; trace needs Linux 5.3 or later" ]]
    run -1 trace -D touch ran
    [[ $output == *"needs Linux 5.3 or later" && ! -e ran ]]

    start_blocker epoll
    for mode in -f --dump=core --profile=wall; do
        run -1 trace "$mode" -p "$target"
        [[ $output == *"needs Linux 5.3 or later" ]]
    done
    echo >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 1" ]]
}

@test "on 5.3 an attach does not shorten a blocked write to a socket" {
    on_linux 5.3
    start_blocker write
    printf x >&9
    eventually all_asleep "$target" 2
    attach -q -o log
    eventually grep -q '^write(' log
    printf x >&9
    finish "$target"
    [[ $(tail -n 1 out) == "result 1048576" ]]
    missed pidfd_getfd
}

SOCKETS='
import socket as s
for family, address in (s.AF_INET, ("127.0.0.1", 0)), (s.AF_UNIX, "a path"), (s.AF_UNIX, ""):
    server, client = s.socket(family), s.socket(family)
    server.bind(address)
    server.listen()
    client.setblocking(False)
    client.connect_ex(server.getsockname())
    accepted = server.accept()[0]
    client.send(b"x")
    for each in server, client, accepted:
        each.getsockname()
for each, address in (s.socket(type=s.SOCK_DGRAM), ("127.0.0.1", 0)), (s.socket(s.AF_NETLINK, s.SOCK_RAW), (0, 0)):
    each.bind(address)
    each.getsockname()
each.send(bytes([16, 0, 0, 0, 18, 0] + [0] * 10))
'

@test "on 5.3 sockets are described as on a new kernel" {
    need python3
    describe() {
        rm -f "a path"
        trace -yy -o log -e getsockname,sendto -e signal=none python3 -IS -c "$SOCKETS"
        sed -E 's/@"[0-9a-f]+"/@NAME/g; s/[0-9]{2,}/N/g; s/ +=/ =/' log
    }
    describe >new
    on_linux 5.3
    describe | diff new -
    grep -q '<TCP:\[N.0.0.1:N->N.0.0.1:N\]>' new
    grep -q 'RTM_GETLINK' new
    missed pidfd_getfd
}

@test "on 5.3 --net sees how a connect that does not block went" {
    need python3
    on_linux 5.3
    trace --net -o report python3 -IS -c "$SOCKETS"
    grep -qE 'connect +tcp 127.0.0.1:[0-9]+ +connected in .*, sent 1 B' report
    grep -qE 'accept +tcp 127.0.0.1:[0-9]+ on 127.0.0.1:[0-9]+ ' report
}

@test "before 5.9 a program's own filter is told from a container's" {
    need "$BIN/heap/misuse"
    on_linux 5.8
    wrap_trace "$KERNELS/confine" setns
    run -0 trace --heap-check "$KERNELS/confine" kcmp true
    [[ $output == *"of true: it has a seccomp filter"* && $output != *"of confine: it has a seccomp"* ]]
    missed Seccomp_filters
}

@test "before 6.0 a profile counts the samples that it loses on the way" {
    on_linux 5.19
    profile_while_stopped 10
    missed PERF_FORMAT_LOST
}

@test "before 6.4 --fast says what it needs, and misses nothing" {
    need "$BIN/fast/relay"
    on_linux 6.3
    run -0 trace --fast -o log dd if=/dev/zero of=/dev/null bs=1 count=200 status=none
    [[ $output == *"the ordinary way: it needs Linux 6.4 or later"* ]]
    (($(grep -c '^write(1, "\\0", 1) *= 1' log) == 200))
}

@test "before 6.7 a core holds the same memory" {
    start_blocker epoll
    trace --dump new -p "$target"
    on_linux 6.6
    trace --dump old -p "$target"
    missed PAGEMAP_SCAN
    memory_of() { readelf --wide --segments "$1" | grep LOAD; }
    need readelf
    [[ $(memory_of old) == "$(memory_of new)" && -n $(memory_of new) ]]
}

@test "before 6.11 ids are translated between pid namespaces" {
    unshare --map-root-user --pid --fork true || skip "needs user namespaces"
    on_linux 6.8
    trace -f -o log -e getpid --decode-pids=pidns unshare --map-root-user --pid --fork sh -c :
    grep -qE '^([0-9]+) +getpid\(\) += 1 /\* \1 in strace.s PID NS \*/' log
    missed NS_GET_PID

    # The /proc that trace sees is of the outer namespace.
    unshare --map-root-user --pid --fork timeout -s KILL 60 "$TRACE" -y -o log -e read head -c 1 /dev/zero >/dev/null
    grep -q '^read([0-9]*</dev/zero>' log
    missed PIDFD_THREAD
}

@test "before 6.11 a thread's stack is found among all of the mappings" {
    need "$BIN/fast/relay"
    on_linux 6.10
    trace --fast -d -f -o log --lib libmark "$BIN/scale" threads 50 <<<'' 2>debug
    (($(grep -cE '^[0-9]+ +mark@libmark\.so\(' log) == 250))
    grep -qE -- '--fast: [0-9]{3} calls recorded in process' debug
    missed PROCMAP_QUERY
}

@test "a newline in a path, which /proc escapes, is a newline in a core" {
    cp "$(command -v sleep)" $'two\nlines'
    start $'./two\nlines' 60
    eventually grep -q 'two.012lines' "/proc/$started/maps"
    trace --dump core -p "$started"
    grep -qazP '/two\nlines$' core
    refute grep -qa 'two.012lines' core
}

@test "in a container, calls, stacks and library calls are traced" {
    in_container
    trace -k -o log --lib libmark -e write "$BIN/torture/lib-lazy" >said
    [[ $(<said) == "expect $(grep -c '^mark@libmark' log)" ]]
    grep -q '^write(1, "expect ' log
    grep -q 'lib-lazy(main+0x' log
}

@test "in a container, a process is looked into and dumped" {
    plant processes vfork
    in_container
    verdict_is "processes $target .* waiting for the exec or exit of processes N"

    start_blocker epoll
    trace --dump core -p "$target"
    trace --core core | grep -q epoll_
}

@test "in a container, the heirs of one flock are still one holder" {
    need flock
    start bash -c 'exec 8>lock; flock 8; sleep 1000 & echo $!; flock lock true; :' >heir
    target=$started
    eventually test -s heir
    kill_afterwards "$(<heir)"
    eventually pgrep -P "$target" flock
    kill_afterwards "$(pgrep -P "$target" flock)"
    verdict_is 'flock .* wants an exclusive flock on .*'
    mv verdict outside
    in_container
    verdict_is "$(head -n 1 outside)"
}

@test "a profile that forbids ptrace is named" {
    start_worker
    wrap_trace env ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" "$KERNELS/confine" ptrace # it uses ptrace
    for subject in true "-p$target"; do
        run -1 trace "$subject"
        [[ $output == *"Operation not permitted; a seccomp profile forbids ptrace; in a container, add the capability SYS_PTRACE" ]]
    done
}
