#!/usr/bin/env bats
# Every program in tests/torture is counted exactly, and finds itself undisturbed.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# count_all PREFIX PATTERN OPTION...
count_all() {
    local prefix=$1 pattern=$2 program failed=0 ran=0
    shift 2

    for program in "$BIN/torture/$prefix"-*; do
        run --separate-stderr trace -f -o log "$@" "$program"
        ran=$((ran + 1))
        if [[ $status != 0 || $output != "expect $(grep -cE "$pattern" log)" ]]; then
            echo "${program##*/}: status $status, '$output', $(grep -cE "$pattern" log) seen; ${stderr-}"
            failed=1
        fi
    done
    ((ran > 15 && failed == 0))
}

@test "syscalls, with every call stopped" {
    count_all sys '^[0-9]+ +getppid\('
}

@test "syscalls, through the filter" {
    count_all sys '^[0-9]+ +getppid\(' -e getppid
}

@test "syscalls, selected without the filter, as JSON" {
    count_all sys '"name":"getppid"' -e getppid --no-seccomp-bpf --json
}

@test "syscalls, with a breakpoint in every function of libc" {
    count_all sys '^[0-9]+ +getppid\(' -e getppid --lib libc
}

@test "looks at overdue threads disturb no program" {
    for program in "$BIN"/torture/sys-*; do
        trace --slow 2ms --net -o log "$program" >/dev/null || { echo "$program" && false; }
    done
}

@test "library calls" {
    count_all lib '^[0-9]+ +mark@libmark\.so\(' --lib libmark
}

@test "library calls, by the function's name" {
    count_all lib '^[0-9]+ +mark@libmark\.so\(' --func mark
}

@test "library calls, counted once although --plt and libc are traced too" {
    count_all lib '^[0-9]+ +mark@libmark\.so\(' --lib libmark --lib libc --plt --no-seccomp-bpf
}

@test "syscalls, recorded in process" {
    count_all sys '^[0-9]+ +getppid\(' --fast
    count_all sys '^[0-9]+ +getppid\(' --fast -e getppid --lib libc
}

@test "library calls, recorded in process" {
    count_all lib '^[0-9]+ +mark@libmark\.so\(' --fast --lib libmark
    count_all lib '^[0-9]+ +mark@libmark\.so\(' --fast --func mark --lib libc --plt -e all
}

@test "children that are not followed are unharmed by the filter and by breakpoints" {
    for program in "$BIN"/torture/{sys,lib}-*; do
        trace -o log -e getppid "$program"
        trace -o log --plt "$program" 2>/dev/null
        trace -o log --fast --plt -e getppid "$program" 2>/dev/null
        trace -o log --lib libc --no-seccomp-bpf "$program" 2>/dev/null
    done
}

@test "the programs of every toolchain were built" {
    for name in sys-m32 sys-musl sys-static lib-exception; do
        need "$BIN/torture/$name"
    done
}
