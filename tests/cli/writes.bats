#!/usr/bin/env bats
# Tracing lets an ignored signal interrupt a write, and the program must not be able to tell.
# shellcheck source=tests/cli/fast.bash disable=SC2154
source "$BATS_TEST_DIRNAME/fast.bash"

@test "a write is finished though another thread takes the signal that woke it" {
    trace -f -o log "$BIN/writer" taken
    trace -f -o log -e write,writev,sendto,sendmsg "$BIN/writer" taken
    grep -q SIGWINCH log
}

@test "so it is in process, selected or not" {
    trace_fast -f "$BIN/writer" taken
    (($(recorded) > 100))
    trace_fast -f -e getppid "$BIN/writer" taken
}

@test "a connection that is reset during the rest of a write is not turned into SIGPIPE" {
    trace -o log -e write "$BIN/writer" reset
    [[ $(<log) == *SIGWINCH*ECONNRESET* ]]
}

@test "python3, which ignores SIGPIPE, learns that its reader has gone" {
    need python3
    script='import os, sys
print(os.write(1, bytes(1000000)), file=sys.stderr)
os.write(1, b"more")'
    trace -o log -e write python3 -c "$script" 2>err | head -c 1 >/dev/null
    [[ $(<err) == [1-9]*BrokenPipeError* ]]
    (($(grep -c '^write(1, .* EPIPE' log) == 1))
}
