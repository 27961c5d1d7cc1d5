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

# shellcheck disable=SC2016 # awk expands those
await_ticks() {
    local goal

    goal=$(awk -v more="$1" '{ print $14 + more }' "/proc/$target/stat")
    eventually awk -v goal="$goal" '{ exit $14 < goal }' "/proc/$target/stat"
}

# Profiles half a second of work while trace is stopped, and then that many ticks more. It is all on
# one CPU, whose ring overflows.
profile_while_stopped() {
    local engine cpus

    need_perf_events
    cpus=$(status_field $$ Cpus_allowed_list)
    start taskset -c "${cpus%%[-,]*}" "$WORKLOAD" serve 10 >out
    await_ready
    start "$TRACE" --profile --counters --frequency 999 --json -o out.json -p "$target" 2>err
    eventually grep -q 'press Ctrl-C' err
    engine=$(engine_of "$started")
    kill_afterwards "$engine"
    eventually grep -q poll "/proc/$engine/wchan"
    kill -STOP "$engine"
    await_ticks 50
    kill -STOP "$target"
    eventually is_in_state "$target" T
    kill -CONT "$engine"
    eventually grep -q poll "/proc/$engine/wchan"
    (($1 == 0)) || { kill -CONT "$target" && await_ticks "$1"; }
    kill "$started"
    finish "$started"
    jq -se 'INDEX(.type) | .sampling.lost > 300 and
        (.sampling.samples + .sampling.lost) * .profile.period_ns < 1.5 * (.counters.user_ns + .counters.system_ns)' out.json
}
