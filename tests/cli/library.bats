#!/usr/bin/env bats
# --lib and --plt. tests/cli/torture.bats has the hard cases.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

marks_with() {
    trace -o log "$@" >/dev/null
    grep -c 'mark@libmark.so(' log || true
}

@test "a pattern may be a name, a soname, a glob or a path" {
    ln -s "$BIN/torture" link
    for pattern in libmark libmark.so 'libm?r*' "$BIN/torture/libmark.so" link/libmark.so '*/torture/libmark.so'; do
        [[ $(marks_with --lib "$pattern" "$BIN/torture/lib-lazy") == 100 ]]
    done
}

@test "libc is not libcrypto" {
    trace -o log -l libc openssl version
    grep -q '@libc\.so' log
    refute grep -q '@libcrypto' log
}

@test "a pattern that never matched is reported at exit, with the nearest name" {
    run -0 trace -o log --lib libmrak --lib libc --lib nothing-like-it "$BIN/torture/lib-lazy"
    [[ ${lines[1]} == "$TRACE: no library matched 'libmrak'; did you mean 'libmark'?" ]]
    [[ ${lines[2]} == "$TRACE: no library matched 'nothing-like-it'" && ${#lines[@]} == 3 ]]
}

@test "so is --plt on a static program" {
    need "$BIN/torture/sys-static"
    run -0 trace -o log --plt "$BIN/torture/sys-static"
    [[ ${lines[1]} == "$TRACE: --plt matched nothing: the executable imports no functions" ]]
}

@test "a trace that ends before the libraries are loaded blames no pattern" {
    run -0 trace -o log --plt --lib libc -e execve --syscall-limit 1 -q true
    [[ $output == "$TRACE: the trace ended before any program's functions could be looked for" ]]
}

@test "a library's calls to itself are not shown" {
    trace -o log --lib libc sha256sum /dev/null
    grep -q '^fopen@libc.so.6("/dev/null", "r") *= 0x' log
    refute grep -q '^open@\|^open64@\|^_IO_file_open@' log
}

@test "--plt sees each way of linking" {
    for name in lazy now noplt ibt stripped ifunc versioned m32 musl; do
        [[ ! -e $BIN/torture/lib-$name || $(marks_with --plt "$BIN/torture/lib-$name") == 100 ]]
    done
}

@test "--plt does not show what libraries call" {
    [[ $(marks_with --plt "$BIN/torture/lib-relay") == 0 ]]
    [[ $(grep -c '^relay@librelay.so(' log) == 100 ]]
}

@test "a function with no prototype shows no arguments, and its raw result" {
    trace -o log --lib libmark "$BIN/torture/lib-stripped"
    [[ $(sed -n 6p log) == 'mark@libmark.so(...)                    = 0x10' ]]
}

@test "a 32-bit program's arguments come from its stack" {
    need "$BIN/torture/lib-m32"
    trace -o log --lib libc "$BIN/torture/lib-m32"
    grep -q '^printf@libc.so.6("expect %ld\\n", 100) *= 11$' log
}

@test "threads are traced without -f, and children only with it" {
    [[ $(marks_with --lib libmark "$BIN/torture/lib-threads") == 1600 ]]
    [[ $(marks_with --lib libmark "$BIN/torture/lib-fork") == 21 ]]
}

@test "syscalls are hidden unless -e selects some, and then fall inside their call" {
    trace -o log --plt cat /dev/null
    refute grep -q '^openat(' log
    trace -o log --plt -e open cat /dev/null
    run grep -A 2 '^open@libc' log
    [[ ${lines[0]} == 'open@libc.so.6("/dev/null", O_RDONLY <unfinished ...>' ]]
    [[ ${lines[1]} == '  openat(AT_FDCWD, "/dev/null", O_RDONLY) = '[0-9]* ]]
    [[ ${lines[2]} == '<... open@libc.so.6 resumed>)           = '[0-9]* ]]
}

@test "-s, -T and -Z apply" {
    echo abcdefgh >file
    trace -o log --plt -s 4 -T cat file | cat
    grep -qE '^read@libc.so.6\([0-9]+, "abcd"\.\.\., [0-9]+\) += 9 <0\.[0-9]{6}>$' log
    run -1 trace -o log --plt -Z cat missing
    [[ $(grep @ log) == 'open@libc.so.6("missing", O_RDONLY)     = -1 ENOENT (No such file or directory)' ]]
}

@test "-c counts calls, those that never return too" {
    need "$BIN/torture/lib-exception"
    trace -o log -c --lib libmark "$BIN/torture/lib-exception"
    [[ $(head -n 1 log) == *function && $(awk '$NF == "mark@libmark.so" { print $5 }' log) == 180 ]]
}

@test "ifuncs that were resolved before we attached are found" {
    start_redis
    attach -q -o log --lib libc
    ping_is_seen() {
        redis-cli -p "$port" ping >/dev/null && grep -qE '(strchr|strcasecmp|memchr|strlen)@libc' log
    }
    eventually ping_is_seen
}

@test "a library that was deleted after it was loaded is traced" {
    need_root
    mkdir torture
    cp "$BIN/worker" .
    cp "$BIN/torture/libmark.so" torture
    start ./worker >out
    await_ready
    rm -r torture worker
    attach -q -o log --lib libmark
    eventually grep -q 'mark@libmark.so(' log
}

@test "names that share an address are told apart, and a library's tail calls are its own" {
    trace -o log --lib libc "$BIN/oddities" aliases xyz
    [[ $(grep -oE '^(mem|qsort|strdup)[a-z_]*' log | xargs) == "memcpy memmove qsort strdup" ]]
}

@test "a loop back to a function's first instruction is no call" {
    trace -o log --lib libmark "$BIN/torture/lib-tailcall"
    [[ $(grep -c '^probe_count_down@' log) == 1 ]]
}

@test "a throw is not shown as returning" {
    need "$BIN/torture/lib-exception"
    trace -o log --plt "$BIN/torture/lib-exception"
    [[ $(grep -cE '^ *__cxa_throw@libstdc\+\+\.so\.6\(\.\.\.\) += \? \(unwound\)$' log) == 30 ]]
}

@test "a program that hides its memory from an ordinary user is let be, and we say so" {
    need_root
    cp "$BIN/oddities" .
    for options in --plt "-f --lib libc" "--plt --no-seccomp-bpf"; do
        read -ra words <<<"$options"
        run -0 trace_as_nobody -o log "${words[@]}" ./oddities undumpable
        [[ ${lines[0]} == *"has become non-dumpable"* && ${lines[*]:1} == "child thread" ]]
    done
    trace_as_nobody -f --json -e write -o log ./oddities undumpable
    [[ $(jq 'select(.name == "write") | .pid == .tid' log | xargs) == "true false" ]]
}
