#!/usr/bin/env bats
# Calls generated from the descriptions print the same under trace as under strace.
# For a long run, set DIFFERENTIAL_SEED and DIFFERENTIAL_ROUNDS, or use tests/differential/run.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

differential() {
    need_oracle
    need "$BIN/differential/generate"
    "$SOURCE/tests/differential/run" -s "${DIFFERENTIAL_SEED:-1}" -r "${DIFFERENTIAL_ROUNDS:-10}" "$@"
}

differential32() {
    need "$BIN/differential/play32"
    /usr/bin/strace -V | grep -q ' m32-mpers' || skip "needs a system strace that decodes i386"
    differential "$@"
}

@test "generated calls" {
    differential -m 64,64-v
}

@test "generated calls under -X raw and -X verbose" {
    differential -m 64-Xraw,64-Xverbose
}

@test "generated calls under -y and -xx" {
    differential -q -m 64-y,64-xx
}

@test "generated calls are split at the same place" {
    differential -q -m 64-f
}

@test "generated 32-bit calls" {
    differential32 -m 32,32-v
}

@test "generated 32-bit calls under -X raw and -X verbose" {
    differential32 -m 32-Xraw,32-Xverbose
}

@test "generated 32-bit calls under -y and -xx" {
    differential32 -q -m 32-y,32-xx
}

@test "the differential test notices a wrong line" {
    cat >altered <<END
#!/bin/bash
"$TRACE" "\$@" && /bin/sed -i s/SEEK_HOLE/SEEK_GAP/ "\$2"
END
    chmod +x altered
    need_oracle
    TRACE=$PWD/altered run -1 differential -m 64 lseek
    [[ $output == *"lseek [64]: "*SEEK_GAP*SEEK_HOLE* ]]
    TRACE=$PWD/altered run -1 differential -w lseek
    [[ $output == *"lacks SEEK_HOLE"* ]]
}
