# What the tests of profiles and flame graphs share.
# shellcheck disable=SC2034 # tests use these variables
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PROFILE=$BIN/profile
WORKLOAD=$PROFILE/workload

# The sum of the counts of the stacks in out.folded that match.
weight() {
    grep -E -- "$1" out.folded | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

between() {
    (($1 <= $2 && $2 <= $3)) || { echo "$2 is not from $1 to $3" && cut -c -300 out.folded && false; }
}

# share_is PATTERN LOWEST HIGHEST [WHOLE]: in percent.
share_is() {
    between "$2" $((100 * $(weight "$1") / $(weight "${4:-.}"))) "$3"
}

has_stack() {
    between 1 "$(weight "$1")" $((2 ** 62))
}

# Writes out.folded, and the messages to err.
profile() {
    trace --frequency 999 -o out.folded "$@" 2>err || { cat err && false; }
}

need_perf_events() {
    [[ $(trace --profile true 2>&1) != *forbidden* ]] || skip "needs perf events"
}
