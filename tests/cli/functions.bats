#!/usr/bin/env bats
# --func: which functions it finds, under which names, and how their calls read.
# shellcheck source=tests/cli/calls.bash
source "$BATS_TEST_DIRNAME/calls.bash"

names() {
    outline | sed -e '/}/d' -e 's/ {$//' | xargs
}

@test "a program's own static functions, nested" {
    build named.c
    shows calls own --func 'own_*' <<'END'
own_branch@program(... <unfinished ...>
  own_leaf@program(...) = 0x2
<... own_branch@program resumed>) = 0x4
own_leaf@program(...) = 0x8
END
}

@test "patterns add up, and ! takes away wherever it stands" {
    build named.c
    launched own --func own_branch --func own_leaf
    [[ $(names) == "own_branch own_leaf own_leaf" ]]
    launched own --func 'own_*' --func '!*leaf'
    [[ $(names) == own_branch ]]
    launched own --func '!*branch' --func 'own_*@program'
    [[ $(names) == "own_leaf own_leaf" ]]
}

@test "@ confines a pattern to one object" {
    build named.c
    launched copies --func 'memcpy@libc'
    [[ $(count '^memcpy@libc\.so') == 1 && $(count '@ld-') == 0 ]]
}

@test "! also takes functions out of --lib and --plt" {
    build named.c
    for selection in --plt --lib=libc; do
        launched failures "$selection" --func '!fopen'
        [[ $(count '^close@') == 1 && $(count '^fopen@') == 0 ]]
    done
}

@test "a pattern that never matched is reported, with the nearest name" {
    build named.c
    run -0 trace -o log --func own_laef --func 'close@lbic' --func close ./program own
    [[ ${lines[0]} == "$TRACE: no function matched 'own_laef'; did you mean 'own_leaf'?" ]]
    [[ ${lines[1]} == "$TRACE: no library matched 'lbic'; did you mean 'libc'?" && ${#lines[@]} == 2 ]]
}

# The last calls, since a C library has its own uses for these as it starts.
last_copies() {
    calls | grep -v '@ld-' | sed -E 's/@[^(]*//' | tail -n 3
}

unqualified() {
    calls | sed -E 's/@[^(]*//'
}

reads_well() {
    shows last_copies copies --func memcpy --func memmove --func strlen <<'END'
memcpy(ADDRESS, "abc\0", 4) = ADDRESS
memmove(ADDRESS, "abc\0", 4) = ADDRESS
strlen("aabc") = 4
END
    shows unqualified failures --func fopen --func close --func '!*@ld-linux*' <<'END'
fopen("/missing", "r") = NULL ENOENT (No such file or directory)
close(-1) = -1 EBADF (Bad file descriptor)
END
    shows unqualified thread --func chdir <<'END'
chdir("/dev/null") = -1 ENOTDIR (Not a directory)
END
    shows unqualified floats --func pow --func ldexp --func powf --func strtod <<'END'
pow(1.5, 2.0) = 2.25
ldexp(0.75, 3) = 6.0
powf(0.5, 2.0) = 0.25
strtod("-2.5", NULL) = -2.5
END
    shows unqualified formats --func snprintf -s 40 <<'END'
snprintf("-1 two 3 0x4 -5000000000 si", 200, "%d %s %c %#x %lld %.2s", -1, "two", '3', 0x4, -5000000000, "si") = 27
snprintf("0.51.52.53.54.55.56.57.518.52349.5", 200, "%g%g%g%g%g%g%g%g%d%g%d%d%d%g", 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 1, 8.5, 2, 3, 4, 9.5) = 34
snprintf("  7% -1 8", 200, "%*d%% %hhd %zu", 3, 7, -1, 8) = 9
snprintf("1 2 3", 200, "%d %Lg %d", 1, ...) = 5
snprintf("two 1", 200, "%2$s %1$d", ...) = 5
END
}

@test "aliases, ifuncs, errno, floats and printf's arguments: with shared libraries" {
    build named.c
    reads_well
}

@test "the same in a 32-bit program" {
    build named.c -m32
    reads_well
}

@test "the same in a static program" {
    build named.c -static
    reads_well
}

@test "the same in a static PIE" {
    build named.c -static-pie
    reads_well
}

@test "the same with musl" {
    build_with musl-gcc named.c
    reads_well
}

@test "a library's call by an alias of its own has the best known name" {
    trace -o log --func '*@libc' ls -l "$CALLS" >out
    (($(count '^ +(strchr|strrchr|memcmp)@') > 0 && $(count '^ *(index|rindex|bcmp)@') == 0))
}

@test "--plt leaves out a library's calls through a non-PIE program's stub" {
    build named.c -fno-PIE -no-pie
    launched allocation --plt
    [[ $(calls | grep malloc@) == 'malloc@libc.so.6(11) = ADDRESS' ]]
}

@test "a statically linked OpenSSL shows its plaintext" {
    build tls.c -Wl,-Bstatic -lssl -lcrypto -Wl,-Bdynamic
    trace -o log --func SSL_write --func SSL_read ./program
    diff - <(calls) <<'END'
SSL_write@program(ADDRESS, "the secret", 10) = 10
SSL_read@program(ADDRESS, "the secret", 32) = 10
END
}

@test "names come from a separate debug file" {
    need objcopy
    build named.c
    objcopy --only-keep-debug program program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug program
    echo "own_branch own_leaf own_leaf" | shows names own --func 'own_*'
    rm program.debug
    run -0 trace -o log --func 'own_*' ./program own
    [[ $output == "$TRACE: no function matched 'own_*'; it may be inlined, or stripped" ]]
}

@test "a damaged symbol table gives a warning, and the exported names" {
    need readelf
    build named.c
    offset=$(readelf -SW program | sed -En 's/.* \.symtab +SYMTAB +[0-9a-f]+ ([0-9a-f]+) .*/\1/p')
    printf '\377%.0s' {1..240} | dd of=program bs=1 seek=$((16#$offset)) conv=notrunc status=none
    run -0 trace -o log --func fopen ./program failures
    [[ $output == "$TRACE: the symbol table of $PWD/program is damaged, so names are missing" ]]
    [[ $(names) == fopen ]]
}

@test "C++ names are demangled, and match with or without their parameters" {
    build_with c++ throwing.cc
    launched names --func 'shapes::*'
    [[ $(names) == "shapes::area shapes::area shapes::square::operator[]" ]]
    launched names --func 'shapes::area(int, int)' --func 'shapes::square::operator[]'
    [[ $(calls | sed 's/@.*=//' | xargs) == "shapes::area 0x6 shapes::square::operator[] 0x2" ]]
    launched names --func '_ZN6shapesL4areaEi'
    [[ $(calls) == 'shapes::area@program(...) = 0x4' ]]
}

@test "so are Rust's, in both of its schemes" {
    need rustc
    for flags in -Copt-level=0 -Csymbol-mangling-version=v0; do
        rustc "$flags" -o program "$CALLS/names.rs"
        launched none --func names::shapes::area
        [[ $(calls | xargs) == "names::shapes::area@program(...) = 0x4 names::shapes::area@program(...) = 0x9" ]]
    done
}

@test "a library that threads load and unload is traced each time" {
    build named.c
    [[ $(ldconfig -p) == *libz.so.1* ]] || skip "needs zlib"
    export ROUNDS=3
    echo zlibVersion zlibVersion zlibVersion | shows names reloads --func zlibVersion
}

# peak_memory ROUNDS: the tracer's, in KiB, after that many execs and loads of a library.
peak_memory() {
    # shellcheck disable=SC2016 # the traced shell expands it
    ROUNDS=$1 trace -f -o log --func zlibVersion --lib libz bash -c \
        './program reloads; for ((i = 0; i < ROUNDS; i++)); do ./program own; done
        grep VmHWM "/proc/$(sed -n "s/^TracerPid:.//p" /proc/$$/status)/status"' | tr -dc 0-9
}

@test "memory stays flat over execs and loads" {
    build named.c
    [[ $(ldconfig -p) == *libz.so.1* ]] || skip "needs zlib"
    ASAN_OPTIONS+=:quarantine_size_mb=0
    few=$(peak_memory 5)
    many=$(peak_memory 50)
    ((few > 0 && many < few + 2048))
}

# is_unharmed PATTERN COMMAND...
is_unharmed() {
    need "$2"
    "${@:2}" >expected
    trace -f -c -o log --func "$1" "${@:2}" >out
    diff expected out
    (($(count @) > 50))
}

@test "ls is unharmed by a breakpoint in every function of libc" {
    is_unharmed '*@libc' ls -l "$CALLS"
}

@test "bash, git and Python are unharmed by a breakpoint in every function" {
    # shellcheck disable=SC2016 # the traced shell expands it
    is_unharmed '*' bash -c 'f() { return 3; }; f; echo $? $(echo forked); (exit 2) || echo left'
    is_unharmed '*' git hash-object "$CALLS/tls.c"
    is_unharmed '*' /usr/bin/python3 -I -S -c 'print(6 * 7)'
}

@test "a container's own libraries are read, not ours of the same name" {
    need_root
    build named.c
    mkdir root
    ldd program | grep -oE '/[^ ]*/(lib[cm]\.|ld-)[^ ]*' | xargs cp --parents -t root
    mv program root
    library=$(ldd root/program | grep -oE '/[^ ]*/libc\.so[^ ]*')
    cp "$BIN/torture/libmark.so" "root${library%/*}/libz.so.1"
    unshare --mount true || skip "needs a mount namespace"
    start_waiting env LD_PRELOAD=libz.so.1 unshare --mount --root=root /program own wait
    attach_fully --func 'own_*' --func probe_calls --func zlibVersion
    go_on
    finish "$tracer"
    [[ $(names) == "own_branch own_leaf own_leaf" ]]
    [[ $(grep matched messages) == *"no function matched 'zlibVersion'"* && $(grep -c matched messages) == 1 ]]
}

@test "an ordinary user can trace libraries, and a loader, that were deleted after they were loaded" {
    need_root
    mkdir lib
    ldd "$BIN/worker" | grep -oE '/[^ ]*/(libc\.|ld-)[^ ]*' | xargs cp -t lib
    build named.c "-Wl,-rpath,$PWD/lib,--dynamic-linker,$(echo "$PWD"/lib/ld-*)"
    trace_as_nobody -V
    start_waiting setpriv --reuid=65534 --regid=65534 --clear-groups ./program failures wait
    rm -r lib
    start trace_as_nobody -o log --func fopen -p "$target" 2>messages
    tracer=$started
    eventually grep -q attached messages
    go_on
    finish "$tracer"
    [[ $(calls) == 'fopen@libc.so.6("/missing", "r") = NULL ENOENT (No such file or directory)' ]]
}
