#!/usr/bin/env bats
# Every probe program prints the same under trace as under strace.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

compare_all() {
    local directory=$1 program failed=0
    shift

    need_oracle
    need "$BIN/$directory/basics"
    for program in "$BIN/$directory"/*; do
        "$SOURCE/tests/probes/compare" "$program" "$@" >differences ||
            { echo "${program##*/}:" && head -n 12 differences | cut -c 1-500 && failed=1; }
    done
    ((failed == 0))
}

need_older_oracle() {
    /usr/bin/strace -V | grep -q ' m32-mpers' || skip "needs a system strace that decodes i386"
}

@test "probes" {
    compare_all probes
}

@test "probes under -v" {
    compare_all probes -v
}

@test "probes under -N" {
    compare_all probes -N
}

@test "probes under -y" {
    compare_all probes -y
}

@test "probes under -xx" {
    compare_all probes -xx
}

@test "probes under -X raw" {
    compare_all probes -X raw
}

@test "probes under -X verbose" {
    compare_all probes -X verbose
}

@test "32-bit probes" {
    need_older_oracle
    compare_all probes32
}

@test "32-bit probes under -v" {
    need_older_oracle
    compare_all probes32 -v
}
