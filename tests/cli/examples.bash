# Runs the commands that a document shows, and compares what they print with what it says.
#
# An example is a line of a code block that runs trace or jq. If it begins with `$ `, the lines
# after it are its output, where `...` stands for anything. It exits with 0 unless it ends in
# `# status N`. It runs in a directory that has ./app (tests/programs/app.c), a Makefile and a git
# repository, shown as /srv/app. `$(pidof NAME)` is a process from start_NAME below, and PID is the
# server. A port from serve_PORT below is replaced by a free one that has such a server.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

furnish() {
    local name

    for name in cc curl git jq make openssl python3; do need "$name"; done
    unset MAKEFLAGS MAKELEVEL "${!GIT_@}" "${!OTEL_@}" TRACEPARENT
    export HOME=$PWD no_proxy='*'
    ulimit -S -c 0
    for name in app server billing indexer; do cp "$BIN/app" "$name"; done
    mkdir etc
    ln -s ../run/secrets.json etc/secrets.json
    printf '#!/usr/bin/python2.4\n' >hook
    chmod +x hook
    echo '<p>Hello' >page.html
    echo 'int main(void) { return 0; }' >main.c
    printf 'all:\n\tcc -c main.c\n\tcc -o main main.o\n' >Makefile
    git init --quiet
}

# Each of these sets $target.

start_daemon() {
    rm -f out
    start "./$1" >out
    await_ready
}

# A process named so, this one or its child, has got as far as a wait.
is_waiting() {
    local pid

    for pid in "$target" $(pgrep -P "$target"); do
        [[ $(status_field "$pid" Name) == "$1" ]] && is_in_state "$pid" S && return
    done
    return 1
}

# start_until_waiting NAME COMMAND...
start_until_waiting() {
    start "${@:2}"
    target=$started
    eventually is_waiting "$1"
}

start_billing() { start_daemon billing; }
start_indexer() { start_daemon indexer; }

# Where only Ctrl-C would end the trace, the server ends instead.
start_server() {
    [[ $example =~ --(for|hang|dump|peek|refs)[\ =] ]] || export BRIEFLY=1
    start_daemon server
}

start_python3() {
    start_until_waiting seq python3 -c 'import subprocess as s; s.Popen(["seq", "99999"], stdout=s.PIPE).wait()'
}

start_flock() {
    exec 9>backup.lock
    flock 9
    start sleep 60
    exec 9>&-
    start_until_waiting flock flock backup.lock true
}

start_redis-cli() {
    start_redis
    kill -STOP "$target"
    start_until_waiting redis-cli redis-cli -p "$port" ping
}

pidof() {
    "start_$1" >/dev/null 2>&1 && echo "$target"
}

# Each of these sets $port.

serve_8080() {
    port=$(free_port)
    start python3 -m http.server -b 127.0.0.1 "$port" &>/dev/null
    eventually is_listening "$port"
}

serve_8443() { start_tls_server; }

serve_4318() {
    mkdir -p collector
    start env -C collector python3 "$SOURCE/tests/programs/timeline/collector.py" 200
    eventually test -s collector/port
    port=$(<collector/port)
}

# Leaves what does not change from run to run: no numbers, units, bars, paths or padding.
shape() {
    sed -E -e "s#/srv/app|$(pwd -P)##g" -e 's/[\x80-\xff]//g' -e 's/\.\.\./ /g' \
        -e 's/0x[0-9a-f]+|[0-9]+([.,:][0-9]+)*/N/g' -e 's/N ([num]?s|[KMG]?B)\b/N/g' "$1"
}

# The words of each line that is shown occur, in order, in some line that was printed.
has_shape() {
    awk 'FILENAME == ARGV[1] { printed[++count] = $0; next }
        function is_in(rest,    word, at) {
            for (word = 1; word <= NF; word++) {
                if (!(at = index(rest, $word))) return 0
                rest = substr(rest, at + length($word))
            }
            return 1
        }
        NF {
            for (line = 1; line <= count && !is_in(printed[line]); line++) continue
            if (line > count) { print "not printed: " $0; failed = 1 }
        }
        END { exit failed }' <(shape printed) <(shape shown) >missing
}

# Runs $example with servers and processes of its own, and sets $status.
attempt() {
    local line=${example//PID/\$(pidof server)} shown_port shown_ports

    mapfile -t shown_ports < <(grep -oP '(://[^/ ]+:|127\.0\.0\.1 )\K\d+' <<<"$line" | sort -u)
    for shown_port in "${shown_ports[@]}"; do
        "serve_$shown_port" || return
        line=${line//$shown_port/$port}
    done
    status=0
    (set -o pipefail && eval "$line") &>printed </dev/null || status=$?
    kill_started
}

is_as_shown() {
    : >missing
    attempt && ((status == expected)) && has_shape
}

# On a busy machine a sample or a rate can miss, and a process can be slow to get stuck or can end
# during the attach. So an example is wrong only if it is never right.
check_example() {
    local expected=0

    [[ $example != *'# status '* ]] || expected=${example##* }
    eventually is_as_shown && return
    printf '%s\n' "\$ $example" "$(<printed)" "status $status" "$(<missing)"
    return 1
}

# check_examples FILE: the file has the lines of code blocks, with ``` after each block.
check_examples() {
    local line has_output example='' text=() runs='^(\$ )?(([A-Z_]+=[^ ]+ )*(trace|jq) [^( ].*)'

    mapfile -t text <"$1"
    for line in "${text[@]}" '```'; do
        if [[ $example && $line != @('$ '*|'```') && $has_output ]]; then
            echo "$line" >>shown
            continue
        fi
        [[ -z $example ]] || check_example || return
        example=
        [[ $line =~ $runs ]] || continue
        has_output=${BASH_REMATCH[1]} example=${BASH_REMATCH[2]}
        examples=$((examples + 1))
        : >shown
    done
}
