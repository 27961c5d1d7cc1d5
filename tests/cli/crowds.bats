#!/usr/bin/env bats
# Among hundreds of threads, stops are collected and rings are read in other ways. None is missed.
# shellcheck source=tests/cli/fast.bash disable=SC2016
source "$BATS_TEST_DIRNAME/fast.bash"

THREADS=400
CALLS=$((5 * THREADS))

@test "every thread's calls are seen, whether it runs alone or with all the others" {
    trace -f -o log --lib libmark -e getppid --no-seccomp-bpf "$BIN/scale" threads $THREADS <<<''
    (($(grep -cE '^[0-9]+ +getppid\(' log) == CALLS))
    (($(grep -cE '^[0-9]+ +mark@libmark\.so\(' log) == CALLS))
    (($(grep -c 'exited with 0' log) == THREADS + 1))
}

@test "so they are in process, and in order, though each ring has been idle" {
    trace_fast -f -ttt -e getppid "$BIN/scale" threads $THREADS <<<''
    (($(grep -c ' getppid(' log) == CALLS && $(recorded) > CALLS / 2))
    awk '{ print $2 }' log | sort -c -n

    # The turns go round, so each call after the first lap is by the thread of a lap before.
    awk -v lap=$THREADS '/ getppid\(/ && ++count <= 4 * lap {
        if (count > lap && $1 != by[count - lap]) exit 1; by[count] = $1 }' log
}

@test "a process that ends beside them has its CPU time" {
    trace --tree --json -o log bash -c 'coproc { exec "$0" threads "$1"; }
        read -r _ <&"${COPROC[0]}"
        (for ((i = 0; i < 50000; i++)); do :; done; exit 3)
        times
        kill "$COPROC_PID"' "$BIN/scale" $THREADS >counted
    counted=$(sed -nE '2s/0m([0-9.]+)s 0m([0-9.]+)s/\1 + \2/p' counted | jq -nf /dev/stdin)
    jq -se --argjson counted "$counted" \
        'any(.code == 3 and .cpu_ns > 1e7 and (.cpu_ns / 1e9 - $counted | fabs) < 0.01)' log
}
