#!/usr/bin/env bats
# On aarch64, calls print the same under trace as under strace.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

@test "every syscall number has strace's name" {
    need_oracle
    "$SOURCE/tests/probes/compare" "$BIN/numbers" -e raw=restart_syscall
}

@test "the probes of calls whose numbers, flags or structures differ from those of x86_64" {
    need_oracle
    for name in basics file fcntl stat poll process signal sysv_ipc ptrace; do
        "$SOURCE/tests/probes/compare" "$BIN/probes/$name" -v
    done
}

@test "generated calls" {
    need_oracle
    "$SOURCE/tests/differential/run" -q -r 1 -m 64-v-Xverbose
}
