#!/usr/bin/env bats
# A tracer trusts nothing of the program's, and passes nothing of its own on to it.
# shellcheck disable=SC2016 # the shells that are traced expand those
# shellcheck source=tests/cli/graphs.bash
source "$BATS_TEST_DIRNAME/graphs.bash"

STACKS=$BIN/stacks
IN_ROOT=(unshare --user --map-root-user --root=root)

need_jail() {
    need "$STACKS/frames-static"
    need objcopy
    unshare --user --map-root-user --mount true || skip "needs user namespaces"
    mkdir -p root/tmp
}

# A FIFO whose writer, $writer, waits for as long as nobody opens it.
set_trap() {
    mkfifo "$1"
    start sh -c ': >"$0"' "$1"
    writer=$started
}

trap_is_unsprung() {
    eventually is_in_state "$writer" S
}

# Splits a program into DIRECTORY/program and, here, the program.debug that it links to.
split_into() {
    objcopy --only-keep-debug "$STACKS/frames-static" program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug "$STACKS/frames-static" "$1/program"
}

finds_names() {
    trace --stack-trace=source -o log -e trace=getppid "$@" plain || return 2
    grep -q 'inner+0x.*frames\.c' log
}

finds_no_names() {
    refute finds_names "$@"
    grep -q '^ > .*/program' log
    grep -q '^+++ exited with 0' log
}

# Files that we read.

@test "a link to a debug file is followed inside the program's root, and never out of it" {
    need_jail
    split_into root
    for target in "$PWD/program.debug" ../program.debug "/proc/self/root$PWD/program.debug" program.debug; do
        ln -sfn "$target" root/program.debug
        finds_no_names "${IN_ROOT[@]}" /program
    done

    id=$(readelf -n root/program | sed -n 's/.*Build ID: //p')
    mkdir -p "root/debug/.build-id/${id:0:2}" root/usr/lib
    ln -s /debug root/usr/lib/debug
    ln -s ../../../../../../../tmp/program.debug "root/debug/.build-id/${id:0:2}/${id:2}.debug"
    mv program.debug root/tmp
    finds_names "${IN_ROOT[@]}" /program
}

@test "a debug file is found beside a program in a chroot" {
    need_jail
    split_into root
    mv program.debug root
    finds_names "${IN_ROOT[@]}" /program
}

@test "a container's program gets nothing from the same directory of ours" {
    need_jail
    mkdir ours
    split_into root
    mv program.debug ours
    finds_no_names unshare --user --map-root-user --mount sh -c 'mount --bind root ours && exec ours/program "$0"'
}

@test "nor does a chroot's from a path of ours that its DWARF names" {
    need_jail
    need dwz
    cp "$STACKS/frames-static" root/program
    cp "$STACKS/frames-static" twin
    dwz --multifile "$PWD/common" root/program twin
    # Reading a file marks it as used, where the file system keeps that time.
    touch -a -d 2001-01-01 common
    finds_names "${IN_ROOT[@]}" /program || grep -q 'inner+0x' log
    [[ $(date -d "@$(stat -c %X common)" +%Y) == 2001 ]]
}

@test "a debug file that is a FIFO, a device or the kernel's is not read" {
    need "$STACKS/frames-static"
    need objcopy
    split_into .
    # With no build id, a candidate is read to its end for a checksum.
    objcopy --remove-section=.note.gnu.build-id program
    finds_names ./program
    set_trap fifo
    for target in fifo /dev/zero /proc/self/pagemap; do
        ln -sfn "$target" program.debug
        finds_no_names ./program
    done
    trap_is_unsprung
}

@test "nor is one waited for that is under a lease" {
    need "$STACKS/frames-static"
    need objcopy
    split_into .
    start python3 -c 'import fcntl, signal, time
signal.signal(signal.SIGIO, signal.SIG_IGN)
file = open("program.debug", "a")
print(fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK), flush=True)
time.sleep(1000)' >leased
    eventually test -s leased
    finds_no_names ./program
}

@test "a library that becomes a FIFO or a link, or is truncated, neither blocks nor misleads" {
    tracers=(trace)
    ((EUID != 0)) || tracers+=(trace_as_nobody)
    set_trap fifo
    chmod a+rw fifo
    for tracer in "${tracers[@]}"; do
        for target in fifo /dev/zero other.so; do
            rm -f log ./*.so*
            install -m 777 "$STACKS"/{first.so,other.so,loader} .
            "$tracer" -k -o log --func first ./loader open ./first.so \
                run "rm first.so && ln -s $target first.so && ln -s $target 'first.so (deleted)'" call
            grep -q 'first.so (deleted)(enter+0x' log
        done
    done
    trap_is_unsprung

    # The program itself dies of its truncated library, so it has done with it.
    rm -f log ./*.so*
    cp "$STACKS/first.so" .
    run trace --stack-trace=source -o log -e getppid,exit_group ./loader open ./first.so call run ': >first.so'
    grep -qE '^\+\+\+ (exited with 0|killed by SIG(BUS|SEGV))' log
}

@test "a perf map counts only if it is a plain file in the program's root" {
    need_jail
    cp "$STACKS/generated-static" root/program
    profile --profile=wall "${IN_ROOT[@]}" /program plain
    has_stack ';generated_\[j\]'
    for kind in link twin fifo; do
        rm root/tmp/*
        profile --profile=wall "${IN_ROOT[@]}" /program $kind
        has_stack '\[JIT code\]'
        refute grep generated out.folded
    done
}

@test "a core's binary that has become a device or a FIFO is never opened" {
    cp "$(command -v sleep)" sleep
    start ./sleep 1000
    eventually grep -qF "$PWD/sleep" "/proc/$started/maps"
    trace --dump core -p "$started" >/dev/null
    set_trap fifo
    for target in /dev/zero fifo; do
        ln -sfn "$target" sleep
        ASAN_OPTIONS+=:detect_leaks=0 trace -y -o opens -e %file "$TRACE" --core core &>out
        grep -q "sleep cannot be read" out
        grep -E "= [0-9]+<.*$target>" opens >handles
        refute grep -v O_PATH handles
    done
    trap_is_unsprung
}

@test "--why reads no FIFO for the names of a chroot's users" {
    need_root
    need_jail
    mkdir root/etc root/secret
    chmod 700 root/secret
    set_trap root/etc/passwd
    ln -s /etc/passwd root/etc/group
    run trace --why chroot --userspec=+4321:+4321 --groups= root /secret/program
    [[ $output == *'/secret is 0700 0:0; user 4321 may not'* ]]
}

# Files that we write.

@test "-ff replaces what the program has put where a log will go" {
    unshare --user --map-root-user --pid --fork --mount-proc true || skip "needs user namespaces"
    set_trap fifo
    for append in '' -A; do
        for plant in 'ln -s victim' 'ln victim' 'ln fifo' 'ln -s missing'; do
            echo precious >victim
            rm -f log.*
            # Pids are small there, so every name can be taken.
            ASAN_OPTIONS+=:detect_leaks=0 timeout --signal=KILL 60 unshare --user --map-root-user --pid --fork --mount-proc \
                sh -c 'for pid in $(seq 20); do $1 log.$pid; done; echo 1 >/proc/sys/kernel/ns_last_pid
                       "$0" -ff $2 -o log -e exit_group true' "$TRACE" "$plant" "$append"
            [[ $(<victim) == precious && ! -e missing ]]
            [[ $(find . -name 'log.*' -type f -links 1 -exec cat {} +) == exit_group* ]]
        done
    done
    trap_is_unsprung
}

@test "logs and cores stay in the directory that was named, whatever takes its place" {
    mkdir logs elsewhere
    run -139 trace -ff -o logs/log --dump-on=crash --dump logs/core -e execve \
        sh -c 'mv logs moved && ln -s elsewhere logs && env true; ulimit -c 0; kill -SEGV $$'
    [[ -z $(ls elsewhere) && -s moved/core ]]
    grep -q 'execve.*"true"' moved/log.*
}

@test "a core does not go through a link that has its name" {
    echo precious >victim
    run -139 trace -o log --dump-on=crash sh -c 'ln -s victim core.$$; ulimit -c 0; kill -SEGV $$'
    [[ $output == *'it is a symbolic link'* && $(<victim) == precious ]]
}

# What the program inherits.

@test "-u leaves no capability, however we hold ours" {
    need_root
    holding=(setpriv --inh-caps +chown --ambient-caps +chown --securebits +no_setuid_fixup)
    "${holding[@]}" true || skip "needs to change capabilities"
    for mode in -c --profile -D; do
        "${holding[@]}" "$TRACE" $mode -o log -u 4321:4321 grep -E '^(Cap(Inh|Prm|Eff|Amb)|Groups)' /proc/self/status >held
        [[ $(wc -l <held) == 5 ]]
        refute grep '[1-9]' held
    done
}

@test "in no mode does the program get a descriptor, a signal setting or a limit of ours" {
    # It looks at itself after some calls, and after an exec, by which time any agent is in place.
    cat >report <<'END'
for round in $(seq 100); do : </dev/null; done
{ ls /proc/$$/fd; cat /proc/$$/limits; umask; env | grep -v ^_= | sort; } >>"$1"
exec grep -E '^(Sig(Blk|Ign|Pnd)|ShdPnd|Cpus_allowed:)' /proc/self/status >>"$1"
END
    launch() (
        ulimit -S -n 200
        exec timeout --signal=KILL 60 env --ignore-signal=USR1,CHLD,TRAP --block-signal=USR2,ALRM "$@" 7</dev/null
    )
    export no_proxy=127.0.0.1
    launch bash report open
    launch bash report closed <&- >&- 2>&-
    start python3 "$SOURCE/tests/programs/timeline/collector.py" 2>/dev/null
    eventually test -s port
    collector=http://127.0.0.1:$(<port)
    for mode in -f '-e openat' --fast --heap-check --leaks '--func umask' --profile --profile=wall --counters \
        -D -ff '--why --tree --files --net --slow=1s' --dump-on=crash "--otlp=$collector" '-o |cat>/dev/null' '-D -o |cat>/dev/null'; do
        read -ra words <<<"$mode"
        [[ $mode == *-o\ * ]] || words+=(-o log)
        [[ $(uname -m) == x86_64 || $mode != @(--fast|--heap-check) ]] || continue
        rm -f found-*
        launch "$TRACE" "${words[@]}" bash report found-open || true
        launch "$TRACE" "${words[@]}" bash report found-closed <&- >&- 2>&- || true
        echo "for: $mode"
        diff open found-open
        diff closed found-closed
    done
}
