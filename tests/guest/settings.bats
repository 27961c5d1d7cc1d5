#!/usr/bin/env bats
# An ordinary user under the settings of a hardened system, which only a guest may change.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

need_guest() {
    [[ -n ${IS_GUEST-} ]] || skip "would change this machine's settings"
}

set_kernel() {
    need_guest
    echo "$2" >"/proc/sys/kernel/$1"
}

start_as_nobody() {
    start setpriv --reuid=65534 --regid=65534 --clear-groups sleep 600
    target=$started
    eventually grep -qs nanosleep "/proc/$target/wchan"
}

@test "Yama lets a command be traced, and is named when it refuses an attach" {
    set_kernel yama/ptrace_scope 1
    start_as_nobody
    for way in -q -D; do
        run -0 trace_as_nobody "$way" -e exit_group true
        [[ $output == *exit_group* ]]
    done
    for mode in -f --hang --dump=core --profile=wall; do
        run -1 trace_as_nobody "$mode" -p "$target"
        [[ $output == *"kernel.yama.ptrace_scope is 1; run trace as root, or set it to 0" ]]
    done
    set_kernel yama/ptrace_scope 2
    run -1 trace_as_nobody true
    [[ $output == *"cannot trace "*"kernel.yama.ptrace_scope is 2"* ]]
    set_kernel yama/ptrace_scope 0
}

@test "perf_event_paranoid decides how a profile is sampled" {
    set_kernel perf_event_paranoid 3
    run -0 trace_as_nobody --profile -o out.folded "$BIN/profile/workload" split 300
    [[ $output == *"(kernel.perf_event_paranoid is above 2), so sampling is by ptrace"* ]]
    grep -q ';main;' out.folded
    set_kernel perf_event_paranoid 2
    run -0 trace_as_nobody --profile -o out.folded "$BIN/profile/workload" split 300
    [[ $output != *ptrace* ]]
    grep -q ';main;' out.folded
}

@test "under hidepid a user's own processes are traced, and another's are said to be hidden" {
    set_kernel yama/ptrace_scope 0
    start_as_nobody
    busybox mount -o remount,hidepid=2 /proc
    run -0 trace_as_nobody --hang -p "$target"
    [[ $output == *nanosleep* ]]
    for mode in -f --hang --dump=core --profile; do
        run -1 trace_as_nobody "$mode" -p $$
        [[ $output == *"/proc hides it, as hidepid does"* ]]
    done
    busybox mount -o remount,hidepid=0 /proc
}
