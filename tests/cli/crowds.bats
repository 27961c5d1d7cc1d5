#!/usr/bin/env bats
# Among hundreds of threads, stops are collected and rings are read in other ways. None is missed.
# shellcheck source=tests/cli/fast.bash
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
