#!/usr/bin/env bats
# --profile and --counters, on planted and real programs.
# shellcheck disable=SC2016,SC2154 # the shells that are profiled expand those, and bats sets others
# shellcheck source=tests/cli/graphs.bash
source "$BATS_TEST_DIRNAME/graphs.bash"

# With 600 samples the standard error is 1.8 points.
has_planted_split() {
    share_is ';main;split;request;parse;spin' 66 84 ';(parse|render);'
}

need_user_perf_events() {
    need_root
    cp "$WORKLOAD" .
    [[ $(cat /proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip "needs perf_event_paranoid at 2"
    need_perf_events
}

start_serving() {
    start "$WORKLOAD" serve 10 >out
    await_ready
}

@test "a planted 3:1 split is measured, with no frame pointers, and the sleep is not" {
    profile --profile "$WORKLOAD" split 600
    has_planted_split
    between 500 $(($(weight .) + $(grep -oP '[0-9]+(?= lost)' err))) 800
    share_is ';nap' 0 1
    grep -qE '^.*: [0-9]+ samples, [0-9]+ lost, (9[5-9]|100)\.[0-9]% unwound to the root$' err
}

@test "the default is 99 Hz, and a table by self and by total" {
    run --separate-stderr trace --profile "$WORKLOAD" burn 400
    [[ $status == 0 && -z $output ]]
    [[ $stderr =~ ^CPU\ time\ of\ .*:\ ([34][0-9])\ samples ]]
    grep -A1 'by self$' <<<"$stderr" | grep -qE '^ *[0-9.]+% +[0-9]+ ms +[0-9.]+% +[0-9]+ ms  count +workload$'
    sed -n '/by total$/,$p' <<<"$stderr" | grep -qE ' burn +workload$'
}

@test "samples that are lost are counted once" {
    profile_while_stopped 10
}

@test "so are those that are lost at the very end" {
    (($(uname -r | cut -d . -f 1) >= 6)) || skip "needs Linux 6.0"
    profile_while_stopped 0
}

@test "a CPU profile does not trace the program" {
    need_perf_events
    [[ $(profile --profile grep TracerPid /proc/self/status) == $'TracerPid:\t0' ]]
}

@test "the wall profile has the work, and the sleep in its syscall" {
    profile --profile=wall "$WORKLOAD" split 300
    has_stack ';main;split;request;parse;spin'
    between 150 "$(weight ';main;split;nap;.*;clock_nanosleep_\[w\] ')" 500
}

@test "the off-CPU profile has only waits, each under its own caller" {
    profile --profile=off-cpu "$WORKLOAD" waits 200
    share_is '_\[w\] [0-9]+$' 100 100
    share_is ';waits;doze;nap;' 12 28
    share_is ';waits;slumber;nap;' 30 50
    share_is ';main;waits;variable_frame;nap;' 12 28
    share_is ';await_event;.*epoll_p?wait_\[w\] ' 12 28
}

@test "a wait that began before the attach keeps its name, and goes on" {
    start sleep 100
    target=$started
    eventually grep -qs nanosleep "/proc/$target/wchan"
    profile --profile=wall --for 500ms -p "$target"
    share_is '^sleep;.*;clock_nanosleep(_\[w\])? ' 100 100
    has_stack ';clock_nanosleep_\[w\] '
    is_untraced "$target"
    eventually is_in_state "$target" S
}

@test "so does one that is interrupted before it is first seen" {
    profile --profile=off-cpu --frequency 5 python3 -c 'import ctypes, signal, threading
threading.Timer(0.01, signal.pthread_kill, [threading.get_ident(), signal.SIGWINCH]).start()
ctypes.CDLL(None).usleep(900000)'
    has_stack ';clock_nanosleep_\[w\] '
    refute has_stack restart_syscall
}

@test "a stopped process is shown as stopped, and stays so" {
    start_serving
    kill -STOP "$target"
    eventually is_in_state "$target" T
    profile --profile=wall --for 500ms -p "$target"
    share_is ';serve;' 100 100
    has_stack ';\[stopped\]_\[w\] '
    eventually is_in_state "$target" T
}

@test "sampling by ptrace causes no EINTR, and cuts no transfer short" {
    for program in "$WORKLOAD"{,32}; do
        [[ -e $program ]] || continue
        trace --profile=wall --frequency 5000 -o out.folded "$program" restless 100
        trace --profile=wall --frequency 2000 -o out.folded "$program" transfers
        has_stack ';transfers;'
        trace --slow 1ms -o log "$program" transfers
    done
}

@test "threads and children are sampled, though they have exited since" {
    for kind in cpu wall; do
        profile --profile=$kind sh -c '"$0" family 100; "$0" inlining 100' "$WORKLOAD"
        has_stack '^workload;.*;in_thread;burn;spin'
        has_stack '^workload;.*;main;family;in_child;burn;spin'
        has_stack ';main;inlining;folded_in;count'
    done
}

@test "a program that is deleted as it exits keeps its names" {
    profile --profile sh -c 'cp "$0" brief && ./brief burn 100 && rm brief' "$WORKLOAD"
    share_is ';main;burn;' 80 100 ^brief
}

@test "time in processes that are too short to be sampled is pointed out" {
    need_perf_events
    run -0 trace --profile sh -c 'for i in $(seq 60); do "$0" burn 4; done' "$WORKLOAD"
    [[ $output == *'is not in the profile'*'too short for 99 Hz'* ]]
}

@test "-p covers the threads and children that there are already" {
    start "$WORKLOAD" family 100000 >out
    await_ready
    kill_afterwards "$(pgrep -P "$target")"
    for kind in cpu wall; do
        profile --profile=$kind --for 500ms -p "$target"
        has_stack ';in_thread;burn;spin'
        has_stack ';in_child;burn;spin'
    done
}

@test "many threads with no leader get all of their time, however slow the ticks" {
    start "$WORKLOAD" crowd >out
    await_ready
    eventually is_in_state "$target" Z
    trace --profile=wall --frequency 10000 --counters --for 300ms -o out.json -p "$target"
    jq -se 'INDEX(.type) | .counters.peak_memory_bytes > 0 and .sampling.samples >= 200 * 2900' out.json
}

@test "Ctrl-C writes the profile, and leaves the process running" {
    start_serving
    for kind in cpu wall; do
        start env --default-signal=INT "$TRACE" --profile=$kind -o out.svg -p "$target" 2>err
        eventually grep -q 'press Ctrl-C' err
        kill -INT "$started"
        finish "$started"
        [[ $status == 130 && $(tail -n 1 out.svg) == '</svg>' ]]
        is_untraced "$target"
        is_in_state "$target" R
        rm err
    done
}

@test "the profile of -p ends with the process" {
    start_serving
    start "$TRACE" --profile -p "$target" 2>err
    eventually grep -q 'press Ctrl-C' err
    kill "$target"
    finish "$started"
    [[ $status == 0 ]]
    grep -q ' lost' err
}

@test "the program's exit status is ours, and it has no file of ours" {
    for mode in --profile --profile=wall --counters; do
        run -3 trace $mode sh -c 'exit 3'
        run -143 trace $mode sh -c 'kill $$'
        [[ $(trace $mode -o log ls /proc/self/fd) == "$(ls /proc/self/fd)" ]]
    done
    printf '\0\0\0\0' >broken
    chmod +x broken
    run -1 trace --profile ./broken
    [[ $output == *'Exec format error'* ]]
}

@test "kernel frames are named" {
    need_root
    need_perf_events
    profile --profile "$WORKLOAD" kernel 200
    share_is ';main;ask_kernel;getppid;[^[]*_\[k\]' 10 100
}

@test "page faults and context switches are weighed by their number" {
    need_perf_events
    profile --profile=page-faults "$WORKLOAD" faults
    between $((20000 * 4096 * 7 / 10 / $(getconf PAGESIZE))) "$(weight ';main;touch_pages')" 24000
    profile --profile=context-switches "$WORKLOAD" restless 200
    between 150 "$(weight ';restless;await_event;')" 400
}

@test "it works without root, and says what it cannot see" {
    need_user_perf_events
    ulimit -l 0
    trace_as_nobody --profile --frequency 999 -o out.folded ./workload split 600
    has_planted_split
    run -0 trace_as_nobody --profile --frequency 999 -o out.folded ./workload kernel 300
    [[ $output == *'in the kernel, which only root may sample'* ]]
    run -0 trace_as_nobody --profile=context-switches --frequency 999 -o out.folded ./workload restless 200
    [[ $output == *'counted from rusage'* ]]
    between 150 "$(weight ';restless;await_event;.*_\[w\] ')" 400
    run -1 trace_as_nobody --profile -p $$
    [[ $output == *'Permission denied'* ]]
}

@test "where perf events are forbidden, ptrace samples, and says so" {
    "$BIN/kernels/confine" perf_event_open "$TRACE" --profile --frequency 999 -o out.folded "$WORKLOAD" split 600 2>err
    grep -q 'perf events are forbidden here .* so sampling is by ptrace' err
    has_planted_split
    between 500 "$(weight .)" 700
    run -1 "$BIN/kernels/confine" perf_event_open "$TRACE" --profile=page-faults true
    [[ $output == *'cannot profile page-faults: '*forbidden* ]]
}

@test "an event that the machine lacks is refused by name, and costs no file" {
    [[ $(trace --counters true 2>&1) == *'not supported  cache misses'* ]] || skip "the machine has it"
    echo kept >out.svg
    run -1 trace --profile=cache-misses -o out.svg touch ran
    [[ $output == *'cannot profile cache-misses'* && $(<out.svg) == kept && ! -e ran ]]
}

@test "a stack that is deeper than its copy is marked, and counted" {
    profile --profile "$WORKLOAD" deep 100
    share_is '^workload;\[incomplete\];descend;descend;.*;burn' 80 100
    grep -qE ' [0-9]?[0-9]\.[0-9]% unwound' err
}

@test "C++ names are demangled, inlined ones too" {
    need "$PROFILE/templates"
    profile --profile "$PROFILE/templates"
    share_is ';main;shop::Basket<char const\*>::operator&;shop::Basket<char const\*>::weigh' 70 100
}

@test "32-bit, musl and stripped programs are unwound to the root" {
    for program in "$WORKLOAD"{32,-musl,-stripped}; do
        [[ -e $program ]] || continue
        profile --profile "$program" burn 100
        share_is incomplete 0 15
        share_is ';main;burn;spin|(;workload-stripped\+0x[0-9a-f]+){3}' 70 100
    done
}

@test "a container's library is named" {
    need_root
    unshare --mount --pid --fork true || skip "needs namespaces"
    mkdir inside
    for kind in cpu wall; do
        profile --profile=$kind -E PLUGIN="$PWD/inside/plugin.so" unshare --mount --pid --fork \
            sh -c 'mount -t tmpfs none inside && cp "$0" inside && "$1" plugin 200' "$PROFILE/plugin.so" "$WORKLOAD"
        has_stack ';main;plugin;through_plugin;inside_plugin;burn'
    done
}

@test "redis-server and python3 give their functions" {
    need redis-benchmark
    start_redis
    start redis-benchmark -p "$port" -q -l -t set -P 16 >/dev/null
    profile --profile --for 1s -p "$target"
    share_is '^redis-server;.*;main;aeMain;' 80 100
    has_stack ';processCommand;call;setCommand'
    profile --profile "$(python3 -c 'import sys; print(sys.executable)')" -c \
        'import zlib; [zlib.compress(bytes(range(256)) * 9999) for _ in range(30)]'
    share_is ';Py_RunMain;.*;_PyEval_EvalFrameDefault;.*;deflate' 40 100
}

@test "node's JIT frames are named, from a container's map too, or we say how" {
    need node
    need_root
    unshare --mount --pid --fork true || skip "needs namespaces"
    script='function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }
        while (process.cpuUsage().user < 500000) fibonacci(25)'
    profile --profile unshare --mount --pid --fork sh -c \
        'mount -t tmpfs none /tmp && cd /tmp && exec node --perf-basic-prof -e "$0"' "$script"
    share_is ';node::Start;.*fibonacci [^;]*_\[j\]' 30 100
    refute grep perf-basic-prof err
    profile --profile node -e "$script"
    has_stack '\[JIT code\]_\[j\]'
    grep -qF 'run it as `node --perf-basic-prof`' err
}

@test "Java's frames are named by a map that comes after them, or we say how" {
    need javac
    need jcmd
    javac -d . "$SOURCE/tests/programs/profile/Orders.java"
    start java -XX:+PreserveFramePointer Orders 100000 >out
    await_ready
    profile --profile --for 300ms -p "$target"
    grep -qF -- "-XX:+PreserveFramePointer\`, and run \`jcmd $target Compiler.perfmap\`" err

    start "$TRACE" --profile --frequency 499 -o out.folded -p "$target" 2>err
    eventually grep -q 'press Ctrl-C' err
    jcmd "$target" Compiler.perfmap
    kill "$started"
    finish "$started"
    rm "/tmp/perf-$target.map"
    share_is ';JavaMain;.*Orders\.(checksum|settle)\(long\)_\[j\]' 60 100
    share_is 'JIT code' 0 5
}

@test "--counters gives times, memory, faults and switches, and no false zero" {
    run -0 trace --counters "$WORKLOAD" split 100
    grep -qE '^ +0\.(0[5-9]|1[0-9])[0-9] s  user time$' <<<"$output"
    for name in 'wall time' 'system time' 'peak memory' 'page faults' 'context switches' 'CPU migrations'; do
        grep -qF "  $name" <<<"$output"
    done
    for name in cycles instructions IPC 'cache misses' 'branch misses'; do
        grep -qE "^ +(not supported|[0-9,.]*[1-9][0-9,.]*)  $name" <<<"$output"
    done
    trace --counters -o out.json sh -c '"$0" faults; "$0" restless 100' "$WORKLOAD"
    jq -se '.[1] | .type == "counters" and .peak_memory_bytes > 8e7 and .page_faults > 1250 and
        .context_switches >= 100 and .wall_ns > 1e8 and .cycles != 0' out.json
}

@test "--counters takes switches from rusage without root, and without perf events" {
    need_user_perf_events
    check='.[1] | .context_switches >= 100 and .cpu_migrations == null'
    trace_as_nobody --counters --json ./workload restless 100 2>&1 | jq -se "$check"
    "$BIN/kernels/confine" perf_event_open "$TRACE" --counters --json ./workload restless 100 2>&1 | jq -se "$check"
}

@test "--counters of -p covers only its own time, and agrees with a profile beside it" {
    start_serving
    eventually awk '{ exit $14 < 60 }' "/proc/$target/stat"
    trace --counters --profile --frequency 999 --json --for 1s -o out.json -p "$target"
    jq -c 'select(.type != "function" or .name == "serve")' out.json

    # Samples begin while the last events are being opened, which is slow on a busy machine.
    jq -se 'INDEX(.type) | (.counters.user_ns + .counters.system_ns) as $used |
        $used < .counters.wall_ns + 3e7 and
        ((.sampling.samples + .sampling.lost) * .profile.period_ns - $used | fabs) < 2e8' out.json
    jq -se 'any(.type == "function" and .name == "serve" and .self * 10 < .total)' out.json
}

@test "options that do not go with a profile are refused" {
    while IFS='|' read -r options expected; do
        read -ra options <<<"$options"
        run -1 trace "${options[@]}" touch ran
        [[ $output == *"$expected"* && ! -e ran ]] || { echo "$output" && false; }
    done <<'END'
--profile=wal|wall
--profile --frequency 0|from 1 to 10000
--frequency 99|must be given with --profile
--profile -c|-c cannot go with --profile
--profile -ff|-ff cannot go with --profile
--profile --format=perfetto|cannot be written as perfetto
--profile -A -o out.svg|-A would spoil
--profile -o missing/out.svg|missing/out.svg
--counters --format=svg|cannot be written as svg
--format=svg|get them from --profile
--profile -p 2147483646|no such process
END
    [[ $(on_terminal "$TRACE --profile --format=pprof true") == *'name a file with -o'* ]]
    run -1 trace --profile -o /dev/full true
    [[ $output == *'No space left'* ]]
}
