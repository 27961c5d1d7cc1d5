# What the tests of --fast share.
# shellcheck source=tests/cli/helpers.bash disable=SC2154
source "$BATS_TEST_DIRNAME/helpers.bash"

FAST=$BIN/fast

# Runs trace --fast, which logs to the file log and leaves its counts in the file debug.
trace_fast() {
    need "$FAST/relay"
    trace --fast -d -o log "$@" 2>debug
}

recorded() {
    sed -n 's/.*--fast: \([0-9]*\) calls recorded in process.*/\1/p' debug
}

stopped() {
    sed -n 's/.* \([0-9]*\) took ordinary stops$/\1/p' debug
}

has_agent() {
    grep -q memfd:trace "/proc/$1/maps"
}

# Attaches, and waits until the target has the agent.
attach_fast() {
    need "$FAST/relay"
    attach --fast -q "$@"
    eventually has_agent "$target"
}
