#!/usr/bin/env bats
# Selecting syscalls, and the seccomp filter that makes it fast.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

filters_under() {
    "$@" -o log sed -n 's/^Seccomp_filters:\t//p' /proc/self/status
}

need_no_sandbox() {
    [[ $(status_field $$ Seccomp) == 0 ]] || skip "the tests are running under a seccomp filter"
}

@test "a subset is filtered without being asked, unless that is refused" {
    need_no_sandbox
    [[ $(filters_under trace -e open) == 1 && $(filters_under trace -f -e open) == 1 ]]
    [[ $(filters_under trace -e open --no-seccomp-bpf) == 0 && $(filters_under trace) == 0 ]]
}

@test "nor is there one where it would outlast the trace, or change the calls asked for" {
    need_no_sandbox
    for options in "-b execve" "--syscall-limit 99" "--for 1m" -D "-e inject=chdir:signal=1" "-e ptrace" "-e prctl"; do
        read -ra words <<<"$options"
        [[ $(filters_under trace -e open "${words[@]}") == 0 ]]
    done
    [[ $(filters_under trace -e '!read') == 1 && $(filters_under trace -P /dev/null) == 1 ]]
}

@test "under an inherited filter ours is used only on request, with a warning" {
    need_no_sandbox
    [[ $(filters_under "$BIN/oddities" sandboxed "$TRACE" -e open) == 1 ]]
    run filters_under "$BIN/oddities" sandboxed "$TRACE" -e open --seccomp-bpf
    [[ ${lines[0]} == *"inherited seccomp filter denies will not be seen" && ${lines[1]} == 2 ]]
}

@test "the output is the same with the filter and without" {
    for selection in open %file '!read' %process,%signal; do
        for filter in --seccomp-bpf --no-seccomp-bpf; do
            setarch -R "$TRACE" -e "$selection" "$filter" -o log ls -l /usr/bin/env >/dev/null
            grep -vE '^(execve|getrandom|set_tid_address)' log >"log$filter"
        done
        diff log--seccomp-bpf log--no-seccomp-bpf
    done
}

@test "-e open means the family, and -e trace=open only that call" {
    trace -o family -e open cat /dev/null
    trace -o exact -e trace=open cat /dev/null
    grep -q '^openat(AT_FDCWD, "/dev/null"' family
    [[ $(<exact) == '+++ exited with 0 +++' ]]
}

@test "a 32-bit program is filtered by its own numbers, through socketcall too" {
    need "$BIN/probes32/basics"
    trace -f -qq -o log -e getppid "$BIN/torture/sys-m32"
    [[ $(grep -c 'getppid(' log) == 500 ]]
}

@test "we return when the program does, and its filtered children work on" {
    mkfifo release
    trace -o log -e open sh -c '(read -r _ <release; cat /dev/null && echo fine >result) >/dev/null 2>&1 &' | cat
    echo >release
    eventually grep -qs fine result
    refute grep -q result log
}

@test "a call of an ABI that the filter does not know is traced, not fatal" {
    run -0 trace -o log -e open "$BIN/oddities" x32-call
    grep -q '^syscall_0x40000027(' log
}

@test "a program that traces its own child is told why it cannot, and the way out" {
    need_no_sandbox
    run -1 trace -o log -e open "$BIN/oddities" trace-own-child
    [[ $output == "$TRACE: the program cannot use ptrace"*"--no-seccomp-bpf"* ]]
    run -0 trace -o log -e open --no-seccomp-bpf "$BIN/oddities" trace-own-child
}

@test "so is one that asks for strict mode" {
    need_no_sandbox
    run -1 trace -o log -e open "$BIN/oddities" strict-mode
    [[ $output == *"strict seccomp mode"*"--no-seccomp-bpf"* ]]
    run -0 trace -o log -e open --no-seccomp-bpf "$BIN/oddities" strict-mode
}

@test "so is an ordinary user whose program runs a set-uid child" {
    need_root
    need_no_sandbox
    install -m 4755 "$(command -v id)" privileged
    run trace_as_nobody -o log -e open --no-seccomp-bpf sh -c './privileged -u; true'
    [[ $output == 0 ]] || skip "this file system ignores set-uid"

    run trace_as_nobody -o log -e open sh -c './privileged -u; true'
    [[ ${lines[0]} == "./trace: privileged runs without"*"--no-seccomp-bpf"* && ${lines[1]} == 65534 ]]
}

@test "root's programs keep the right to gain privileges" {
    need_root
    need_no_sandbox
    [[ $(trace -o log -e open sed -n 's/^NoNewPrivs:\t//p' /proc/self/status) == 0 ]]
}

@test "an engine that stays on has left the terminal's session" {
    need_no_sandbox
    trace -o log -e open sh -c 'sleep 60 >/dev/null 2>&1 & echo "ready $!"; echo $PPID >engine' >out 3>&-
    await_ready
    [[ $(ps -o sid= -p "$(<engine)") -eq $(<engine) ]]
}
