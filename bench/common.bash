# What the benchmarks share. docs/performance.md has the method.
# shellcheck disable=SC2034 # the benchmarks use these variables
# shellcheck source=scripts/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.bash"

install_packages hyperfine jq strace
require_commands hyperfine jq
build_trace

trace=$root/build/trace
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT

# Sets $server and $port. The server's own package would start one for good; this program is the
# same, and acts on the name that it is run by.
start_redis() {
    install_packages redis-tools
    require_commands redis-benchmark redis-check-rdb
    port=${PORT:-16379}
    ln -s "$(command -v redis-check-rdb)" "$work/redis-server"
    "$work/redis-server" --bind 127.0.0.1 --port "$port" --save '' --dir "$work" >/dev/null &
    server=$!
    until redis-cli -p "$port" ping &>/dev/null; do
        kill -0 "$server"
        sleep 0.05
    done
}

dd_calls() {
    echo "dd if=/dev/zero of=/dev/null bs=1 count=$(($1 / 2)) status=none"
}

# compare TITLE RUNS PEER_NAME PEER_COMMAND OUR_COMMAND
# If $prepare is set, it is a command that comes before each run, and is not timed.
compare() {
    quietly hyperfine --shell=none --warmup 1 --runs "$2" ${prepare:+--prepare "$prepare"} \
        --export-json "$work/times" "$4" "$5"
    jq -r '[.results[].median] | "\(.[0] * 1000) \(.[1] * 1000) \(.[1] / .[0]) \(.[0] / .[1])"' \
        "$work/times" | {
        read -r theirs ours ratio inverse
        LC_ALL=C printf '%-34s %-6s %8.1f ms   trace %8.1f ms   %.2f of its time (%.2f times as fast)\n' \
            "$1" "$3" "$theirs" "$ours" "$ratio" "$inverse"
    }
}
