#!/usr/bin/env bats
# -k: which frames are found, and what they are called.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

STACKS=$BIN/stacks

# Each stack in the log on a line: its functions, innermost first, with ? for one that has no name,
# and then `cut` or `broken` if it ends early.
names() {
    awk '
        function finish() { if (stack != "") print substr(stack, 2); stack = "" }
        !/^ > / { finish(); next }
        /^ > too many/ { stack = stack " cut"; next }
        /^ > \.\.\.$/ { stack = stack " broken"; next }
        { sub(/ \(deleted\)/, "") }
        { stack = stack " " (match($0, /\(.+\+0x[0-9a-f]+\) \[/) ? substr($0, RSTART + 1, RLENGTH - 1) : "?") }
        END { finish() }' log | sed -E 's/\+0x[0-9a-f]+\) \[//g'
}

# stacks_of ARGUMENT...: the stacks of the calls of getppid.
stacks_of() {
    trace -k -f -qq -o log -e trace=getppid -e signal=none "$@" && names
}

# finds PATTERN ARGUMENT...
finds() {
    local pattern=$1 found
    shift

    found=$(stacks_of "$@")
    # shellcheck disable=SC2053 # it is a pattern
    [[ $found == $pattern ]] || { echo "$*: $found" && false; }
}

# Every build of the program must give such a stack for the case.
each_build_finds() {
    local program

    for program in "$STACKS"/frames*; do
        finds "$1" "$program" "$2"
    done
}

# Prints the offset and the size of a section.
section() {
    readelf -SW "$1" | sed 's/^.*\]//' | awk -v name="$2" '$1 == name { print "0x" $4, "0x" $5 }'
}

need_namespaces() {
    unshare --user --map-root-user --mount true || skip "needs user namespaces"
}

# Unwinding.

@test "stacks need no frame pointers or tables, however the program is linked" {
    each_build_finds '*getppid inner middle plain main *' plain
    finds 'getppid inner middle plain main * __libc_start_main _start' "$STACKS/frames" plain
}

@test "stacks go through signal frames, on either stack" {
    each_build_finds '*getppid inner handler * simple_signal main *' simple_signal
    each_build_finds '*getppid inner handler * alternate_signal main *' alternate_signal
}

@test "stacks go through a call of a null pointer" {
    each_build_finds '*getppid inner handler +([^ ]) \? null_call main *' null_call
}

@test "stacks go through functions that never return, and name the call's function" {
    finds 'getppid inner never_returns last_call main *' "$STACKS/frames" last_call
    # On aarch64, such a function need not save its return address unless it has a table.
    each_build_finds '*getppid inner never_returns last_call @(main *|broken)' last_call
    each_build_finds '*getppid inner handler * abort aborts main *' aborts
}

@test "stacks go through generated code that keeps a frame pointer" {
    each_build_finds '*getppid inner \? generated*' generated
}

@test "stacks go through a table with jumps in it, unless they never end" {
    finds 'getppid inner jump_on jumping_table main * _start' "$STACKS/frames" jumping_table
    finds 'getppid inner jump_back broken' "$STACKS/frames" endless_table
}

@test "stacks go through the vDSO" {
    for program in "$STACKS"/frames*; do
        trace -k -o log -e trace=/^clock_gettime "$program" vdso
        grep -q '^ > \[vdso\](' log || [[ $program == *-musl-static ]]
        [[ $(names) == *'clock_gettime'*' vdso main '* ]]
    done
}

@test "stacks of threads and coroutines end where those began" {
    each_build_finds '*getppid inner in_thread *' thread
    finds 'getppid inner in_thread +([^ ]) +([^ ])' "$STACKS/frames" thread
    refute grep -q broken <(names)
    finds 'getppid inner middle plain +([^ ])?( broken)' "$STACKS/frames" coroutine
}

@test "a smashed stack is shown as far as it is sound" {
    each_build_finds '*getppid inner smashed broken' smashed
}

@test "a program linked by lld" {
    need ld.lld
    cc -O2 -D_GNU_SOURCE -pthread -fuse-ld=lld -o program "$SOURCE/tests/programs/stacks/frames.c"
    finds 'getppid inner handler * simple_signal main * _start' ./program simple_signal
}

@test "a Go program, with or without its DWARF" {
    need go
    export GOCACHE=$PWD/cache GOTOOLCHAIN=local
    for flags in '' -w; do
        go build -ldflags="$flags" -o program "$SOURCE/tests/programs/stacks/goroutine.go"
        finds 'syscall.* main.inner main.outer main.main.func1*' ./program
    done
}

@test "without its tables, a C library gives the same frames, or fewer" {
    need objcopy
    need "$STACKS/frames-static"
    objcopy --strip-debug "$STACKS/frames-static" whole
    objcopy --rename-section .eh_frame=.hidden whole plain
    for program in whole plain; do
        trace -k -o log "./$program" blocked </dev/null
        names >"$program.names"
    done
    grep -q 'read.* blocked main' plain.names
    while IFS=$'\t' read -r expected found; do
        [[ $expected == "${found% broken}"* ]]
    done < <(paste whole.names plain.names)
}

@test "the frames are those that strace finds" {
    strace -k -o /dev/null true || skip "needs an strace that has -k"
    for tracer in trace strace; do
        "$tracer" -k -o log -e trace=openat,getdents64,write ls -l / >/dev/null
        sed -n 's/^\( > .*\)(.*)/\1/p' log >"$tracer.frames"
    done
    (($(wc -l <trace.frames) > 50))
    diff trace.frames strace.frames
}

@test "a stack is cut at the limit" {
    finds 'getppid inner recurse cut' --stack-trace-frame-limit=3 "$STACKS/frames" deep
    [[ $(stacks_of "$STACKS/frames" deep | wc -w) == 257 ]]
    finds '* deep main * _start' --stack-trace-frame-limit=2000 "$STACKS/frames" deep
    [[ $(grep -c '(recurse+' log) == 1000 ]]
    finds '* _start' --stack-trace-frame-limit="$(grep -c '^ > ' log)" "$STACKS/frames" deep
}

# Which calls have stacks.

@test "a library call's stack is whole, though its code has breakpoints" {
    for program in "$STACKS"/frames{,-bare,-protected,32,-musl}; do
        [[ -e $program ]] || continue
        for selection in '--lib=libc' '--plt'; do
            trace -k -o log "$selection" "$program" plain
            names | grep -qE '^[^ ]+ inner middle plain main ' || { cat log && false; }
        done
    done
}

@test "so is that of a syscall within traced functions" {
    for program in "$STACKS"/frames*; do
        trace -k -o log --func 'inner' --func middle --func plain -e trace=getppid "$program" plain
        [[ $(names) == *'getppid inner middle plain main '* ]]
        names | grep -q '^middle plain main '
    done
}

shows_blocked_read() {
    [[ -e log && $(names) == *'read '*' blocked main '*' _start'* ]]
}

@test "a call that is still blocked shows its stack, launched or attached" {
    mkfifo input
    exec 9<>input
    start "$TRACE" -k -o log -e trace=read "$STACKS/frames" blocked <input >out
    await_ready
    eventually shows_blocked_read
    kill -KILL "$target"
    finish "$started"
    rm log out

    start "$STACKS/frames" blocked <input >out
    await_ready
    eventually is_in_state "$target" S
    attach -k -o log
    eventually shows_blocked_read
}

@test "stacks follow an exec" {
    need "$STACKS/frames-static"
    trace -k -o log -e trace=execve,getppid env "$STACKS/frames-static" plain
    [[ $(names | tail -n 2) == execve*$'\n'*'getppid inner middle plain main '* ]]
}

# Names.

@test "an unnamed frame is a module and an offset" {
    need strip
    strip -o plugin.so "$STACKS/first.so"
    finds 'getppid hidden first enter main *' "$STACKS/loader" open "$STACKS/first.so" call
    offset=$(sed -n 's/.*(hidden+.*) //p' log)
    finds 'getppid \? first enter main *' "$STACKS/loader" open ./plugin.so call
    grep -qxF " > $PWD/plugin.so() $offset" log
}

@test "C++ names are demangled" {
    need g++
    g++ -x c++ -O2 -o program - <<'END'
#include <unistd.h>
namespace space { __attribute__((noinline)) int ask(const char *) { return getppid() + 1; } }
int main() { return space::ask("") == 0; }
END
    finds 'getppid space::ask(char const\*) main *' ./program
}

# has_line FUNCTION: its frame in the JSON log is at the line that says so.
has_line() {
    local source=$SOURCE/tests/programs/stacks/frames.c

    [[ $(jq -r --arg name "$1" '.stack[]? | select(.function == $name) | "\(.source):\(.line)"' log) == \
        */frames.c:$(grep -n "line of $1" "$source" | cut -d: -f1) ]]
}

has_lines() {
    trace --stack-trace=source --json -o log -e trace=getppid "$@" plain && has_line inner && has_line middle
}

@test "--stack-trace=source gives the line of each call" {
    for program in "$STACKS"/frames*; do
        [[ $program == *-bare ]] || has_lines "$program"
    done
    trace -k --json -o log -e trace=getppid "$STACKS/frames" plain
    [[ $(jq -c '.stack[]? | select(.function == "inner") | [.module, .source]' log) == "[\"$(realpath "$STACKS/frames")\",null]" ]]
}

@test "names and lines come through a debug link, if the file matches" {
    need objcopy
    objcopy --only-keep-debug --compress-debug-sections "$STACKS/frames-debug-frame" program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug "$STACKS/frames-debug-frame" program
    has_lines ./program
    objcopy --only-keep-debug "$STACKS/frames" program.debug
    finds 'getppid \? \? \? \? *' ./program plain
}

@test "or by build id, inside the program's own root" {
    need objcopy
    need "$STACKS/frames-static"
    need_namespaces
    id=$(readelf -n "$STACKS/frames-static" | sed -n 's/.*Build ID: //p')
    mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug "$STACKS/frames-static" "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    objcopy --strip-all "$STACKS/frames-static" root/program
    has_lines unshare --user --map-root-user --root=root /program
}

@test "a link to other DWARF is not followed into a FIFO" {
    need objcopy
    need dwz
    cp "$STACKS/frames" one
    cp "$STACKS/frames" two
    dwz --multifile "$PWD/common" one two
    has_lines ./one
    rm common
    mkfifo common
    trace --stack-trace=source -o log -e trace=getppid ./one plain
    [[ $(names) == 'getppid inner middle plain main '* ]]
}

# Which file is mapped. Without privilege, trace has other ways to tell.

# with_plugins PATTERN ARGUMENT...: in a directory with first.so, other.so and the loader.
with_plugins() {
    local pattern=$1 tracer tracers=(trace) found
    shift

    ((EUID != 0)) || tracers+=(trace_as_nobody)
    for tracer in "${tracers[@]}"; do
        rm -f log ./*.so
        install -m 777 "$STACKS"/{first.so,other.so,loader} .
        "$tracer" -k -o log -e trace=getppid -e signal=none "$@"
        found=$(names | grep -o '^getppid .* enter main' | paste -sd ,)
        # shellcheck disable=SC2053 # it is a pattern
        [[ $found == $pattern ]] || { echo "$tracer $*: $found" && false; }
    done
}

FIRST_THEN_OTHER='getppid * first enter main,getppid * other enter main'

@test "a library is not mistaken for the one that was at its address" {
    steps=(open ./first.so call close open ./other.so call)
    with_plugins "$FIRST_THEN_OTHER" ./loader "${steps[@]}"
    trace -k --json -o log -e trace=getppid ./loader "${steps[@]}"
    [[ $(jq '.stack[]? | select(.function == "enter") | .pc' log | uniq -c) == *' 2 '* ]]
}

@test "nor for the one that had its path, or its inode" {
    for change in 'mv other.so first.so' 'cat other.so >first.so' 'rm first.so; cp other.so first.so'; do
        with_plugins "$FIRST_THEN_OTHER" ./loader open ./first.so call close run "$change" open ./first.so call
    done
}

@test "a deleted library keeps its names, and gets none from its successor" {
    with_plugins 'getppid * first enter main' ./loader open ./first.so run 'mv other.so first.so' call
    with_plugins "$FIRST_THEN_OTHER" ./loader open ./first.so run 'rm first.so' call close \
        run 'cp other.so first.so' open ./first.so run 'rm first.so' call
}

@test "a container's library is not the one that we have at that path" {
    need_namespaces
    with_plugins 'getppid hidden other enter main' unshare --user --map-root-user --mount \
        bash -c 'mount --bind other.so first.so && exec ./loader open ./first.so call'
}

@test "many programs take no more descriptors or memory than a few" {
    need "$STACKS/frames-static"
    if has_asan; then skip "ASan keeps freed memory"; fi
    # Each byte that is added makes it a new file.
    cp "$STACKS/frames-static" program
    # shellcheck disable=SC2016
    trace -k -f -o log -e trace=getppid bash -c '
        for round in 1 2; do
            for ((i = 0; i < 300; i++)); do echo >>program; ./program plain; done
            awk "/^VmRSS/ { print \$2 }" /proc/$PPID/status
            ls /proc/$PPID/fd | wc -l
        done' >sizes
    [[ $(names | grep -c 'inner middle plain main') == 600 ]]
    { read -r memory && read -r descriptors && read -r later_memory && read -r later_descriptors; } <sizes
    ((later_descriptors == descriptors && later_memory < memory * 5 / 4))
}

# Damage.

call_plugin() {
    trace --stack-trace=source -o log -e trace=getppid "$STACKS/loader" open ./plugin.so call call
}

@test "a damaged file gives one warning, and the names that are left" {
    need readelf
    for part in .symtab .debug_line .debug_line_str; do
        cp "$STACKS/first.so" plugin.so
        read -r offset size < <(section plugin.so "$part")
        head -c $((size)) /dev/zero | tr '\0' '\376' |
            dd of=plugin.so bs=1 seek=$((offset)) conv=notrunc status=none
        run -0 call_plugin
        [[ ${#lines[@]} == 1 && $output == "$TRACE: "*" of $PWD/plugin.so is damaged"* ]]
        [[ $(names | grep -c ' first enter main ') == 2 ]]
    done
}

@test "so does a truncated one" {
    head -c -100 "$STACKS/first.so" >plugin.so
    run -0 call_plugin
    [[ $output == "$TRACE: the section headers of $PWD/plugin.so are damaged, so names are missing" ]]
    [[ $(names | grep -c '^getppid ? first enter main ') == 2 ]]
}

@test "no damage to what the loader ignores crashes or hangs trace" {
    need readelf
    parts=("$(readelf -h "$STACKS/first.so" | awk '/Start of section/ { print $5 }') 2048" '40 8' '58 6')
    for name in .eh_frame .eh_frame_hdr .symtab .strtab .shstrtab .debug_{info,abbrev,line,line_str}; do
        parts+=("$(section "$STACKS/first.so" "$name")")
    done
    ASAN_OPTIONS+=:detect_leaks=0 # libelf leaks the section names of some such files
    steps=()
    for ((seed = 0; seed < ${CORRUPTIONS:-240}; seed++)); do
        read -r offset size <<<"${parts[seed % ${#parts[@]}]}"
        cp "$STACKS/first.so" "$seed.so"
        "$STACKS/corrupt" "$seed.so" "$seed" "$offset" "$size"
        steps+=(open "./$seed.so" call call close)
    done
    trace --stack-trace=source -o log -e trace=getppid "$STACKS/loader" "${steps[@]}" 2>warnings
    [[ $(names | grep -c '^getppid ') == $((2 * seed)) ]]
    refute grep -av damaged warnings
    [[ -s warnings && -z $(grep -ao '[0-9]*\.so' warnings | sort | uniq -d) ]]
}
