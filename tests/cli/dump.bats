#!/usr/bin/env bats
# --dump and --dump-on.
# shellcheck disable=SC2016,SC2154 # gdb has variables too, and the programs print ours
# shellcheck source=tests/cli/cores.bash
source "$BATS_TEST_DIRNAME/cores.bash"

# Sorts by thread, and leaves out gdb's own numbers for them.
gdbs_view() {
    debug "$1" "$2" 'thread apply all -ascending bt' 'thread apply all -ascending info registers general' \
        'thread apply all -ascending p $xmm0' 'x/8a &server' "x/16a $session" "x/s $hostile" \
        "x/32a $arena_block" "x/a $stack_slot" "x/a $large + 524288" "x/a $pooled + 768" 'x/4i main' |
        grep -vE '^(warning|[fg]s_base|k[0-7]) ?'
}

@test "gdb reads the same values from our core as from gcore's, and the process goes on" {
    for program in "$CORES"/graph{,32}; do
        [[ -x $program ]] || continue
        need gcore
        start_scene "$program"
        run -0 trace --dump ours -p "$target"
        [[ $output =~ ^wrote\ ours\ \(.*B,\ 3\ threads\)\;\ process\ $target\ was\ paused\ for\ [0-9.]+\ .?s$ ]]
        take_gcores
        gdbs_view "$program" ours >ours.view
        gdbs_view "$program" gcores | diff ours.view -
        grep -q 'in hold_on_stack' ours.view
        grep -q "^$stack_slot:.$threaded" ours.view
        still_runs
    done
}

@test "eu-stack opens it with all threads" {
    need eu-stack
    start_scene "$CORES/graph"
    take_ours
    run -0 eu-stack --core ours
    for name in "TID $target:" "TID $keeper:" "TID $sleeper:" main hold_on_stack keep_in_register; do
        [[ $output == *"$name"* ]]
    done
}

@test "it is private and sparse, and leaves out what is untouched or withheld" {
    start_scene "$CORES/ballast" 4 2 sparse
    before=$(status_field "$target" VmRSS)
    umask 0
    run -0 trace --json --dump ours -p "$target"
    jq -se --argjson pid "$target" '.[1] | .pid == $pid and .threads == 3 and .withheld_bytes == 65536 and
        .pause_ns > 0 and .bytes > 4194304' <<<"$output"
    [[ $(stat -c %a ours) == 600 ]]
    ((EUID != 0 || $(stat -c '%b * %B' ours) < 6000000 && ${before% kB} + 500 > $(status_field "$target" VmRSS | tr -d kB)))
    (($(stat -c '%b * %B * 2 < %s' ours)))

    for name in island in_shared guarded in_file; do
        [[ $(trace --core ours --peek "${!name}") == *"\"$name-$target\""* ]]
    done
    refute grep -qa "secret-$target" ours
    run -1 trace --core ours --peek "$secret"
    [[ $output == *MADV_DONTDUMP* ]]
    (($(word_in ours "$island - 0x10000000") == 0))

    run -0 debug "$CORES/ballast" ours "x/s $island" "x/s $in_file" "x/x $secret" "x/gx $island - 0x10000000"
    [[ $output == *island-$target*in_file-$target*"Cannot access"*0x0000000000000000 ]]
}

@test "it obeys coredump_filter" {
    start_scene "$CORES/ballast" 1 0 sparse
    echo 0x31 >"/proc/$target/coredump_filter"
    take_ours
    grep -qa "island-$target" ours
    refute grep -qa "in_shared-$target" ours
}

@test "an older kernel, and a file system with no nameless files, give the same core" {
    start_scene "$CORES/ballast" 1 0 sparse
    take_ours
    mkdir cores
    export ASAN_OPTIONS+=:detect_leaks=0 # which cannot be done under a tracer
    trace -f -o log -e ioctl --inject=ioctl:error=ENOTTY "$TRACE" --dump cores/older -p "$target"
    grep -q 'INJECTED' log
    trace -f -o log -P cores --inject=openat:error=EOPNOTSUPP:when=2 "$TRACE" --dump cores/named -p "$target"
    grep -q 'O_TMPFILE.*INJECTED' log
    [[ $(ls -A cores) == $'named\nolder' ]]
    for core in cores/*; do
        [[ $(stat -c '%a %s' "$core") == "600 $(stat -c %s ours)" ]]
        [[ $(trace --core "$core" --peek "$island" --peek "$in_file") == *island-$target*in_file-$target* ]]
    done
}

@test "a terminal shows progress, and nothing else does" {
    start_scene "$CORES/ballast" 8 0
    [[ $(on_terminal "$TRACE --dump ours -p $target") == *"dumping process $target: "*"% of 8."*"wrote ours"* ]]
    [[ $(trace --dump ours -p "$target" 2>&1) == wrote* ]]
}

@test "a full disk gives an error, no file and a running process" {
    unshare --user --map-root-user --mount true || skip "needs user namespaces"
    mkdir small
    start_scene unshare --user --map-root-user --mount sh -c "mount -t tmpfs -o size=1m none small &&
        echo earlier >small/ours && exec $CORES/ballast 8 1"
    small=/proc/$target/cwd/small
    run -1 trace --dump "$small/ours" -p "$target"
    [[ $output == *"cannot write $small/ours: No space left on device; the core needs up to 9 MB" ]]
    [[ $(ls -A "$small") == ours && $(<"$small/ours") == earlier ]]
    still_runs
}

@test "so does a limit on the size of files" {
    start_scene "$CORES/ballast" 8 0
    mkdir cores
    run -1 prlimit --fsize=1000000 "$TRACE" --dump cores/ours -p "$target"
    [[ $output == *"cannot write cores/ours: File too large" && -z $(ls -A cores) ]]
    still_runs
}

@test "an earlier file is replaced, but not a link or a device" {
    start_scene "$CORES/graph"
    echo earlier >ours
    chmod 644 ours
    take_ours
    [[ $(stat -c %a ours) == 600 ]]
    trace --core ours --peek server
    ln -s ours link
    mkfifo pipe
    for place in link pipe . missing/core; do
        run -1 trace --dump "$place" -p "$target"
        [[ $output == *"cannot write $place: "* ]]
    done
    [[ -L link && -p pipe && -z $(find . -name '.trace*') ]]
}

@test "a stopped process stays stopped" {
    start_scene "$CORES/graph"
    kill -STOP "$target"
    eventually is_in_state "$target" T
    take_ours
    eventually is_in_state "$target" T
    kill -CONT "$target"
    still_runs
}

@test "a write that is blocked part-way is not cut short" {
    mkfifo stream
    exec 8<>stream
    start_scene sh -c "exec $CORES/incident stream 2>stream"
    run -0 trace --dump ours -p "$target"
    [[ $output == *"registers are missing for 1 thread"* ]]
    timeout 30 head -c 1048576 <&8 >/dev/null
    finish "$target"
    [[ $(tail -n 2 out) == $'wrote 1048576\ndone' ]]
    [[ $(trace --core ours) == *write* ]]
}

@test "an ordinary user can dump a process in namespaces whose program is deleted" {
    need_root
    trace_as_nobody -V
    cp "$CORES/graph" doomed
    nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${nobody[@]}" unshare --user --map-root-user --pid --fork true || skip "needs user namespaces"
    mkfifo input
    exec 9<>input
    start "${nobody[@]}" unshare --user --map-root-user --pid --kill-child ./doomed <input >out
    eventually grep -q '^ready 1$' out
    target=$(pgrep -P "$started")
    rm doomed
    trace_as_nobody --dump ours -p "$target"
    run -0 trace --core ours
    [[ $output == *"Core of process $target "* ]]
    (($(word_in ours "$(sed -n 's/^server=//p' out)") == 8080))
}

@test "--dump-on=crash dumps at the fault, with that thread first" {
    ulimit -c 0
    for program in "$CORES"/incident{,32}; do
        [[ -x $program ]] || continue
        run -139 trace -o log --dump ours --dump-on=crash "$program" fault
        [[ $output == *"SIGSEGV: wrote ours ("*", 3 threads)"* ]]
        [[ $(trace --core ours) == *"got SIGSEGV, for the address 0x10"*fault* ]]
        run -0 debug "$program" ours 'bt 1' 'p $_siginfo._sifields._sigfault.si_addr' 'x/d &step'
        [[ $output == *"in fault"*"0x10"*"<step>:"?4* ]]
    done
}

@test "--dump-on=crash follows -f, and names the file after the process" {
    ulimit -c 0
    run -0 trace -f -e none -o log --dump-on=crash sh -c "$CORES/incident abort; true"
    core=$(echo core.*)
    [[ $(trace --core "$core") == "Core of process ${core#core.} "*SIGABRT*abort* ]]
}

@test "a signal that the program survives is no crash" {
    run -0 trace -o log --dump ours --dump-on=crash "$CORES/incident" recover
    [[ $output == done*"no core was written"* && ! -e ours ]]
}

@test "--dump-on=CALL:ERRNO dumps once, at the first such failure, whatever the log shows" {
    for selection in -eclose -P/dev/null/below -c --files; do
        run -0 trace "$selection" -o log --dump ours --dump-on=open:ENOTDIR "$CORES/incident" calm
        [[ $output == *"openat failed with ENOTDIR: wrote ours"*done ]]
        (($(word_in ours step) == 1))
        [[ $selection != -e* ]] || refute grep below log
    done
    trace -o log -P /no/such/file --dump ours --dump-on=open "$CORES/incident" calm
    (($(word_in ours step) == 2))
    run -0 trace -o log --json --dump ours --dump-on=chdir --dump-on=openat:2 "$CORES/incident" calm
    (($(word_in ours step) == 2))
    jq -se 'map(select(.type == "dump")) | length == 1 and .[0].cause == "openat failed with ENOENT"' log
}

@test "--dump-on=CALL dumps before the call, in a process that was attached to" {
    start_scene "$CORES/incident" stall
    attach -f -o log --dump ours --dump-on=write
    eventually grep -q 'read(' log
    echo -n x >&9
    eventually grep -qx alive out
    [[ $(trace --core ours) == *"write(1, "* ]]
    kill "$tracer"
    finish "$tracer"
    is_untraced "$target"
    refute grep interrupted out
}

@test "--dump-on=slow dumps while the call is still blocked" {
    mkfifo stream
    exec 8<>stream
    start sh -c "exec $TRACE -o log -e write --slow 300ms --dump ours --dump-on=slow sh -c 'exec $CORES/incident stream 2>stream'" >out
    eventually test -e ours
    timeout 30 head -c 1048576 <&8 >/dev/null
    finish "$started"
    [[ $(tail -n 2 out) == $'wrote 1048576\ndone' ]]
    [[ $(trace --core ours) == *"write(2, "* ]]
}

code_in() {
    debug "$CORES/incident" "$1" 'x/4gx visit' 'x/2gx getppid' 'x/2gx open' | cut -f2- | grep ^0x
}

@test "a dump shows none of our breakpoints or patches" {
    trace -o log --dump plain --dump-on=open:ENOENT "$CORES/incident" calm
    code_in plain >expected
    for way in "--func visit --func getppid --func open" --fast "--fast --func visit --func getppid"; do
        # shellcheck disable=SC2086
        run -0 trace -o /dev/null $way --dump ours --dump-on=open:ENOENT "$CORES/incident" busy
        [[ $output == *"failed with ENOENT"*done && $output != *interrupted* ]]
        code_in ours | diff expected -
        (($(word_in ours step) == 2))
        run -0 debug "$CORES/incident" ours 'thread apply all bt'
        [[ $output == *" call_for_ever "*" visit "*" main "* && $output != *$'?? ()\n'* ]]
    done
}

@test "--dump-on takes a function that is traced" {
    for fast in "" --fast; do
        trace $fast -o log --func visit --dump ours --dump-on=visit "$CORES/incident" calm
        (($(word_in ours step) == 0))
        [[ $(debug "$CORES/incident" ours bt) == "#0 "*" visit "*"#1 "*" in main"* ]]
    done
    run trace -o log --func fopen --dump ours --dump-on=fopen:EISDIR sed -n 'w /' /dev/null
    [[ $output == *"fopen failed with EISDIR: wrote ours"* ]]
}

@test "mistakes are refused before anything runs" {
    while IFS='|' read -r expected arguments; do
        # shellcheck disable=SC2086
        run -1 trace $arguments
        [[ $output == *"$expected"* && ! -e ran ]] || { echo "$arguments: $output" && false; }
    done <<'END'
--dump needs -p PID, or --dump-on|--dump ours touch ran
--dump takes one process|--dump ours -p 4194305,4194306
No such process|--dump ours -p 4194305
-c cannot go with --dump|--dump ours -c -p 4194305
needs --slow|--dump-on=slow touch ran
did you mean|--dump-on=opnat touch ran
takes crash, slow|--dump-on=whenever touch ran
'ENOPE' is no errno|--dump-on=open:ENOPE touch ran
cannot write missing/ours|--dump missing/ours --dump-on=crash touch ran
END
    [[ ! -e ours ]]
}
