# What the command-line tests share. Each test runs in a directory of its own, and every process
# that it starts in the background is killed afterwards.
# shellcheck disable=SC2034,SC2154 # tests use these variables, and bats sets others

bats_require_minimum_version 1.5.0

SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${BUILD:-$SOURCE/build}
export TRACE=$BUILD/trace
BIN=$BUILD/tests/bin
export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin # an ordinary user's lacks nginx and ldconfig

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    : >started
    ulimit -S -f 200000 # a runaway log fails its test, and does not fill the disk
    export ASAN_OPTIONS=log_path=$PWD/sanitizer UBSAN_OPTIONS=log_path=$PWD/sanitizer
}

# Sets $birth, which tells a process from a later one with its id. It is empty if there is none.
read_birth() {
    local status fields

    birth=
    { read -r status <"/proc/$1/stat"; } 2>/dev/null || return 0
    read -ra fields <<<"${status##*) }"
    birth=${fields[19]}
}

kill_started() {
    local pid born birth

    while read -r pid born; do
        read_birth "$pid"
        [[ ${born:-$birth} != "$birth" ]] || kill -KILL "$pid" 2>/dev/null || true
    done <"$BATS_TEST_TMPDIR/started"
}

teardown() {
    [[ ${BATS_TEST_COMPLETED-} ]] ||
        cut -d ' ' -f 1 "$BATS_TEST_TMPDIR/started" | xargs -r ps -o pid,stat,wchan:20,args || true
    kill_started
    ! cat "$BATS_TEST_TMPDIR"/sanitizer.* 2>/dev/null | grep .
}

# A hang fails its own test, not the whole run.
trace() {
    timeout --signal=KILL 60 "$TRACE" "$@"
}

kill_afterwards() {
    local pid birth

    # shellcheck disable=SC2048 # an argument may hold a list
    for pid in $*; do
        read_birth "$pid"
        [[ -z $birth ]] || echo "$pid $birth" >>"$BATS_TEST_TMPDIR/started"
    done
}

# Runs a command in the background, with our standard input, and sets $started to its pid.
start() {
    "$@" <&0 3>&- &
    started=$!
    kill_afterwards "$started"
}

# Retries a command until it succeeds.
eventually() {
    local deadline=$((SECONDS + 30))

    until "$@"; do
        ((SECONDS < deadline)) || {
            echo "never succeeded: $*" >&2
            return 1
        }
        sleep 0.02
    done
}

# A leading ! would not fail a bats test.
refute() {
    if "$@"; then
        echo "should have failed: $*" >&2
        return 1
    fi
}

has_asan() {
    grep -q __asan_init "$TRACE"
}

status_field() {
    sed -n "s/^$2:\t//p" "/proc/$1/status" 2>/dev/null
}

is_traced() {
    [[ $(status_field "$1" TracerPid) == [1-9]* ]]
}

is_untraced() {
    ! grep -q '^TracerPid:.[1-9]' /proc/"$1"/task/*/status
}

is_in_state() {
    [[ $(status_field "$1" State) == "$2"* ]]
}

has_ended() {
    [[ $(status_field "$1" State) != [!ZX]* ]]
}

# Waits for a process that start started, and sets $status.
finish() {
    eventually has_ended "$1"
    status=0
    wait "$1" || status=$?
}

# Sets $target to the pid that one of our programs has printed to the file out.
await_ready() {
    eventually grep -qs '^ready [0-9]' out
    target=$(sed -n 's/^ready //p' out)
    kill_afterwards "$target"
}

start_worker() {
    start "$BIN/worker" >out 2>&1
    await_ready
}

# The worker checks its own code and mappings, and has checked every call along the way.
worker_is_unharmed() {
    kill -USR1 "$target"
    eventually has_ended "$target"
    [[ $(tail -n 1 out) == ok ]] || { cat out && false; }
}

# Starts a blocker whose standard input is our fd 9.
start_blocker() {
    mkfifo input
    exec 9<>input
    start "$BIN/blocker" "$1" <input >out
    await_ready
    eventually is_in_state "$target" S
}

# Sets $tracer.
attach() {
    start "$TRACE" "$@" -p "$target"
    tracer=$started
    eventually is_traced "$target"
}

engine_of() {
    pgrep -x -P "$1" trace-engine
}

need_oracle() {
    export STRACE=${STRACE:-$SOURCE/build/oracle/bin/strace}
    [[ -x $STRACE ]] || STRACE=$(command -v strace) || true
    [[ $("${STRACE:-false}" -V) == *"version 7.2"* ]] || skip "needs strace 7.2; set STRACE to it"
}

# same_output MASK ARGUMENT...: trace and the oracle write the same to standard error and exit
# alike, but for what the mask, a sed script, hides.
same_output() {
    local mask=$1 tracer
    shift

    need_oracle
    for tracer in "$TRACE" "$STRACE"; do
        { timeout --signal=KILL 60 env -i setarch -R "$tracer" "$@" 2>&1 >/dev/null </dev/null || echo "status $?"; } |
            sed -E -e "s|$tracer|trace|g" -e '/^(getrandom|set_tid_address)/d' -e "$mask" >"${tracer##*/}.out"
    done
    [[ -s strace.out ]]
    diff trace.out strace.out || { echo "for: $*" && false; }
}

# Hides ids, inodes, ports and times, and the padding that depends on them.
ANY_NUMBER='s/pid +/pid /; s/\b[0-9]{2,}\b/N/g; s/\) +=/) =/'

need() {
    command -v "$1" >/dev/null || skip "needs ${1##*/}"
}

need_root() {
    ((EUID == 0)) || skip "needs root"
}

# Runs a copy of trace, in a directory that anyone can use, as the user nobody.
trace_as_nobody() {
    local directory

    for directory in "$BATS_RUN_TMPDIR" "$BATS_RUN_TMPDIR/test" "$BATS_TEST_TMPDIR"; do
        chmod a+x "$directory"
    done
    chmod a+rwx .
    [[ -e trace ]] || cp "$TRACE" trace
    setpriv --reuid=65534 --regid=65534 --clear-groups ./trace "$@"
}

# Runs a shell command with a terminal, and prints what appeared on it.
on_terminal() {
    SHELL=/bin/bash script --quiet --return --command "$1" /dev/null | tr -d '\r'
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

is_listening() {
    grep -q "0100007F:$(printf %04X "$1") 00000000:0000 0A" /proc/net/tcp
}

# Each of these sets $port and $target.

start_redis() {
    need redis-server
    port=$(free_port)
    start redis-server --bind 127.0.0.1 --port "$port" --save '' >redis.log
    target=$started
    eventually is_listening "$port"
}

write_nginx_config() {
    need nginx
    port=$(free_port)
    cat >nginx.conf <<END
daemon off; pid nginx.pid; worker_processes 1;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server { listen 127.0.0.1:$port; return 200 "hello from nginx\n"; }
}
END
    nginx=(nginx -e stderr -p "$PWD" -c nginx.conf)
}

start_nginx() {
    write_nginx_config
    start "${nginx[@]}"
    target=$started
    eventually curl --silent --output /dev/null "http://127.0.0.1:$port/"
    nginx_worker=$(pgrep -P "$target")
    kill_afterwards "$nginx_worker"
}

start_tls_server() {
    port=$(free_port)
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
        -keyout key.pem -out cert.pem 2>/dev/null
    echo "the secret is 42" >hello
    start openssl s_server -quiet -accept "127.0.0.1:$port" -key key.pem -cert cert.pem -WWW >server.log 2>&1
    target=$started
    eventually is_listening "$port"
}
