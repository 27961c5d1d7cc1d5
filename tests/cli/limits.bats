#!/usr/bin/env bats
# Past each limit of the man page comes a refusal or a marked truncation, in bounded memory.
# shellcheck disable=SC2016 # the shells that are traced expand those
# shellcheck source=tests/cli/graphs.bash
source "$BATS_TEST_DIRNAME/graphs.bash"
# shellcheck source=tests/cli/calls.bash
source "$BATS_TEST_DIRNAME/calls.bash"

STACKS=$BIN/stacks

# within MEGABYTES ARGUMENT...: trace, with no more memory than that. ASan's own is beyond any such
# limit, so there it is ASan that watches, with room for its bookkeeping.
within() (
    if has_asan; then
        ASAN_OPTIONS+=:quarantine_size_mb=16:hard_rss_limit_mb=$((2 * $1 + 200))
    else
        ulimit -S -d $(($1 << 10))
    fi
    shift
    trace "$@"
)

# refuses PATTERN ARGUMENT...
refuses() {
    local pattern=$1
    shift

    run -1 within 100 "$@"
    # shellcheck disable=SC2053 # it is a pattern
    [[ $output == *$pattern* ]] || { echo "${output:0:300}" && false; }
}

repeated() {
    head -c "$2" /dev/zero | tr '\0' "$1"
}

allow_sparse_files() {
    { ulimit -S -f unlimited && truncate -s 1T sparse; } || skip "needs sparse files of a terabyte"
}

# put FILE OFFSET SIZE NUMBER: overwrites a field of an ELF file.
put() {
    local i bytes=

    for ((i = 0; i < $3; i++)); do
        printf -v bytes '%s\\x%02x' "$bytes" $((($4 >> 8 * i) & 255))
    done
    printf %b "$bytes" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

section_headers() {
    readelf -h "$1" | awk '/Start of section headers/ { print $5 }'
}

# inflate SECTION SIZE: makes plugin.so, in which that section has that size, most of it a hole.
inflate() {
    local index

    cp "$STACKS/first.so" plugin.so
    index=$(readelf -SW plugin.so | sed -n "s/^ *\[ *\([0-9]*\)\] $1 .*/\1/p")
    put plugin.so "$(section_headers plugin.so) + 64 * $index + 32" 8 "$2"
    truncate -s 1T plugin.so
}

# What the program passes.

@test "a string, a vector and an array of absurd length are cut and marked" {
    within 1000 -s 1073741823 -o '|tail -c 200 >log' -e write "$BIN/oddities" huge-lengths
    grep -qF '\0"..., 18446744073709551615) = -1 EBADF' log
    within 200 --json -v -s 1000 -o log -e writev,poll,ppoll "$BIN/oddities" huge-lengths
    [[ $(jq 'select(.name == "writev") | .truncated | length > 0' log) == true ]]
}

@test "a huge command line is cut and marked, and whole once -s makes room" {
    mapfile -t words < <(seq 100000)
    within 100 -o log -e execve true "${words[@]}"
    grep -qF '"31", ...]' log
    within 100 -v -o log -e execve true "${words[@]}"
    grep -qE '"40000", .*", \.\.\.\]' log
    within 200 -v -s 40000 -o log -e execve true "${words[@]}"
    grep -qF '"99999", "100000"]' log
}

@test "a dump ends after 64 MiB of one call, and says how much is left" {
    within 100 -e write=1 -e write -o '|tail -n 3 >log' dd if=/dev/zero of=/dev/null bs=65M count=1 status=none
    grep -qxF ' | <1048576 more bytes are not shown>' log
}

@test "calls that are nested more than 200,000 deep are shown without their results" {
    if has_asan; then skip "takes gigabytes under ASan"; fi
    build leaving.c
    within 1000 --func t_recurse -o "|awk '{ print \$NF }' >log" ./program runaway
    (($(count '^\?$') == 10))
    cmp <(printf '%#x\n' {11..200010}) <(grep ^0x log)
}

# What the user gives.

@test "a number that is too large is refused with the largest" {
    refuses 'the most is 1073741823' -s 99999999999999999999999 true
    refuses 'the most is 65535' -a 65536 true
    refuses 'the most is 1000' --slow=1s --context 1001 true
    refuses 'the most is 1000' --core core --refs 1 --depth 1001
    refuses 'from 1 to 10000' --profile --frequency 10001 true
}

@test "a regular expression may have 4096 items, however it is written" {
    for expression in '(a{32767}){32767}' '((a{99}){99}){99}' "$(repeated '(' 60000)" \
        "$(repeated '(' 40)a$(repeated x 40 | sed 's/x/+)/g')"; do
        refuses 'longer than 4096 items' -e "trace=/$expression" true
        refuses 'longer than 4096 items' --ltrace -e "/$expression/" true
    done
    run -0 within 100 -o log --func '/(a{32767}){32767}/' true
    [[ $output == *'no function matched'* ]]
    within 100 -o log -e "trace=/^$(repeated '(' 1000)exit_[]a-z{[:alpha:]]{5}$(repeated ')' 1000)$" true
    grep -q ^exit_group log
}

@test "a file of prototypes may be neither endless nor nested without end" {
    refuses 'a NUL byte' --func f --prototypes /dev/zero true
    refuses 'larger than 4 MiB' --func f --prototypes <(yes '# and so on') true
    echo "const DEEP = $(repeated '(' 1000000)" >deep.def
    refuses 'deep.def:1:*nested' --func f --prototypes deep.def true
    echo "void f($(repeated x 100000 | sed 's/x/array(/g')" >deep.conf
    refuses 'deep.conf:1:*nested' --func f --prototypes deep.conf true
    for i in {0..17}; do
        echo "import \"$((i + 1))\";" >"$i.conf"
    done
    refuses 'nested more than 16 deep' --func f --prototypes 0.conf true
}

@test "nor may an address expression" {
    refuses 'too deep a nesting' --core core --peek "$(repeated '(' 100000)"
    refuses 'too deep a nesting' --core core --peek "$(repeated '*' 100000)1"
}

@test "folded stacks are refused once a line or the graph is too large" {
    refuses 'a NUL byte' --flame /dev/zero
    refuses 'line 1: it is longer than 16 MiB' --flame <(yes | tr -d '\n')
    repeated ';' 1000000 >deep
    run -1 within 1000 --flame <(for ((i = 0; ; i++)); do echo "$i$(<deep) 1" || break; done)
    [[ $output == *'line '?': the distinct stacks up to here take over 512 MiB' ]]
}

@test "a core may be no device, and have no endless list of segments" {
    refuses 'not a regular file' --core /dev/zero
    refuses 'not a regular file' --core <(yes)
    allow_sparse_files
    cp "$STACKS/first.so" core
    put core 16 2 4      # ET_CORE
    put core 56 2 0xffff # the count is in the first section's header
    put core "$(section_headers core) + 44" 4 0xffffffff
    truncate -s 1T core
    refuses 'over 1048576 segments' --core core
}

@test "a core's notes are read up to their limit" {
    allow_sparse_files
    start_blocker epoll
    trace --dump core -p "$target"
    [[ $(readelf -lW core | grep -A1 '^ *Type ') == *NOTE* ]]
    put core "64 + 32" 8 $((1 << 39)) # the size of that first segment
    truncate -s 1T core
    run within 400 --core core
    [[ $output == *'over 256 MiB of notes, so threads may be missing'* && $output == *epoll*wait* ]]
}

# The program's files.

call_plugin() {
    run -0 within 200 --stack-trace=source -o log -e getppid "$STACKS/loader" open ./plugin.so call
}

@test "a table of a terabyte is not read, and the other names are still there" {
    allow_sparse_files
    for section in .symtab .strtab .debug_info .eh_frame .shstrtab; do
        inflate $section $((24 << 35))
        call_plugin
        grep -q 'plugin.so(first+0x' log
        [[ $section == .eh_frame || $section == .shstrtab || $output == *'plugin.so is damaged'*'or larger than '?' GiB'* ]]
    done

    # Nor are a billion sections, or the whole file when it has none.
    cp "$STACKS/first.so" plugin.so
    put plugin.so 60 2 0
    put plugin.so "$(section_headers plugin.so) + 32" 8 $((1 << 30))
    truncate -s 1T plugin.so
    call_plugin
    put plugin.so 40 8 0
    call_plugin
    grep -q 'plugin.so(first+0x' log
}

@test "a debug file of a terabyte is not read for its checksum" {
    need objcopy
    allow_sparse_files
    objcopy --only-keep-debug "$STACKS/first.so" plugin.debug
    objcopy --strip-all -R .note.gnu.build-id --add-gnu-debuglink=plugin.debug "$STACKS/first.so" plugin.so
    truncate -s 1T plugin.debug
    call_plugin
    grep -q 'plugin.so(first+0x' log
}

@test "a perf map is read up to its limit, and a long line is not taken for two" {
    need "$STACKS/generated-static"
    unshare --user --map-root-user true || skip "needs user namespaces"
    allow_sparse_files
    mkdir -p root/tmp
    cp "$STACKS/generated-static" root/program
    for kind in long huge; do
        within 200 --profile=wall --frequency 999 -o out.folded unshare --user --map-root-user --root=root /program $kind 2>err
        has_stack ';generated_\[j\]'
        refute grep misread out.folded
    done
    grep -q 'map is too large to be read whole' err
}

# No memory left.

# runs_out ARGUMENT...: the command, which is to print "done", is not under the limit.
runs_out() {
    if has_asan; then skip "ASan cannot run out of memory and go on"; fi
    run -1 within 48 -o log "$@"
    [[ $output == *'out of memory, so the trace ends here'* && $output == *done* ]]
}

UNLIMITED=(sh -c 'ulimit -S -d "$(ulimit -H -d)" && exec "$@"' sh)

@test "when decoding runs out of memory, a program with a filter and breakpoints goes on" {
    for options in '-e write' '--func write -e write' '--json -e write'; do
        # shellcheck disable=SC2086 # they are words
        runs_out -f -s 100000000 $options "${UNLIMITED[@]}" \
            sh -c 'dd if=/dev/zero of=/dev/null bs=20M count=2 status=none && echo done'
    done
    jq -e . log >/dev/null
}

@test "so it does when a library's symbols take too much" {
    allow_sparse_files
    inflate .strtab $((28 << 20))
    runs_out --func first "${UNLIMITED[@]}" "$STACKS/loader" open ./plugin.so call run 'echo done'
}

@test "or the table of its blocks" {
    runs_out --leaks=heap "${UNLIMITED[@]}" env PYTHONMALLOC=malloc python3 -c 'print(len([[] for _ in range(1000000)]), "done")'
}
