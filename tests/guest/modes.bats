#!/usr/bin/env bats
# Each report, profile and heap mode gives its answer on this kernel and CPU.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# says PATTERN ARGUMENT...: the log has a line that matches.
says() {
    trace -o log "${@:2}" >/dev/null || true
    grep -qE -- "$1" log || { cat log && false; }
}

@test "--why, --tree and --files" {
    says '^ENOENT missing/file +no directory missing ' --why cat missing/file
    says 'exit 3 +sh -c exit 3|exit 3 +sh -c .exit 3' --tree sh -c 'sh -c "exit 3"; :'
    says 'made$|made ' --files cp /etc/passwd made
}

@test "--leaks=fd" {
    says '/etc/passwd' --leaks=fd bash -c 'for _ in {1..20}; do exec {fd}</etc/passwd; done'
}

@test "--slow shows the stack of a stall, and --hist its time" {
    says 'nanosleep' --slow 100ms sleep 0.5
    says 'clock_nanosleep' --hist sleep 0.01
}

@test "--net" {
    says 'connect +tcp 127.0.0.1:1 .*(refused|ECONNREFUSED)' --net bash -c ': 2>&1 </dev/tcp/127.0.0.1/1'
}

@test "--profile unwinds samples of perf events and of ptrace" {
    for kind in cpu wall; do
        trace --profile=$kind -o out.folded "$BIN/profile/workload" split 500
        grep -q ';main;' out.folded
    done
    says 'page faults' --counters true
}

@test "--leaks=heap" {
    says '^LOST +300 B +2 blocks +lose_calloc planted.c:[0-9]+ < plant_blocks < main' \
        --leaks=heap "$BIN/leaks/planted" blocks 2
    grep -q 'keep_in_thread_local .* reachable from thread-local storage' log
    grep -q 'keep_on_stack .* reachable from a stack' log
}

@test "--heap-check" {
    says '^No heap errors' --heap-check "$BIN/leaks/planted" blocks 2
    says '^double free: .*a block of 8000 bytes' --heap-check "$BIN/leaks/server" <<<d
    grep -q release_again log
}
