#!/usr/bin/env bats
# The logs of real programs are strace's, to the eye and to the tools that read them.
# shellcheck source=tests/cli/helpers.bash disable=SC2016,SC2317
source "$BATS_TEST_DIRNAME/helpers.bash"

# Reduces logs to their distinct kinds of line. Numbers and the contents of strings differ from run
# to run, so they are masked; the probes compare those exactly. Left out are the lines that appear
# only when threads or signals happen to meet, and the notes on CPU times, which a quick child lacks.
kinds_of_line() {
    sed -E -e '/ = \?|^\+\+\+|EINTR|^(futex|sched_yield)\(/d' -e 's/"([^"\\]|\\.)*"(\.\.\.)?/S/g' \
        -e 's/<\/[^>]*>/<PATH>/g' -e 's/(si_[us]time=[0-9]+) \/\*[^*]*\*\//\1/g' \
        -e 's/\b(0x[0-9a-f]+|[0-9]+)\b/N/g' -e 's/\) +=/) =/' "$@" | sort -u
}

# log_scenario TRACER OPTION...: a test's scenario runs "$@" on its program.
log_scenario() {
    rm -rf work log.* && mkdir work
    (cd work && scenario env -i PATH="$PATH" HOME=/nonexistent "$1" -ff -o ../log "${@:2}") >/dev/null
    kinds_of_line log.*
}

# What a program does can depend on timing, so a pair of runs that differs is tried again. A wrong
# line would be in every run. Runtimes with many threads never run twice alike, and are allowed a
# few lines.
matches_oracle_with() {
    for _ in 1 2 3 4 5 6; do
        log_scenario "$TRACE" "$@" >ours
        log_scenario "$STRACE" "$@" >>theirs
        (($(wc -l <ours) > 15))
        comm -23 ours <(sort -u theirs) >unmatched
        (($(wc -l <unmatched) * 100 > $(wc -l <ours) * ${TOLERATED_PERCENT:-0})) || return 0
    done
    cut -c 1-600 unmatched
    false
}

matches_oracle() {
    need_oracle
    matches_oracle_with
    matches_oracle_with -v
    matches_oracle_with -y -X verbose
    matches_oracle_with -N -x -s 8
}

@test "ls, cat and sh" {
    scenario() {
        "$@" sh -c 'ls -la /usr/share; cat /etc/passwd | cat; trap : USR1; kill -USR1 $$; cd /; exec true'
    }
    matches_oracle
}

@test "git" {
    scenario() {
        "$@" sh -c 'git init -q && echo a >a && git add a &&
            git -c user.name=n -c user.email=e commit -qm m && git log -p && git status'
    }
    matches_oracle
}

@test "curl" {
    start_tls_server
    scenario() {
        "$@" curl --silent --insecure "https://127.0.0.1:$port/hello"
    }
    matches_oracle
}

@test "python3" {
    scenario() {
        "$@" /usr/bin/python3 -c '
import asyncio, os, select, socket, subprocess, threading, time
subprocess.run(["true"])
thread = threading.Thread(target=time.sleep, args=(0.01,)); thread.start(); thread.join()
a, b = socket.socketpair(); socket.send_fds(a, [b"x"], [0]); socket.recv_fds(b, 1, 1)
select.select([a], [b], [], 0); socket.getaddrinfo("127.0.0.1", 80, flags=socket.AI_ADDRCONFIG)
asyncio.run(asyncio.sleep(0.01)); os.listdir("/usr"); os.statvfs("/")'
    }
    matches_oracle
}

@test "sqlite3" {
    need sqlite3
    scenario() {
        "$@" sqlite3 db 'create table t(a); pragma journal_mode=wal; insert into t values(1); select * from t'
    }
    matches_oracle
}

@test "redis-server" {
    need redis-server
    port=$(free_port)
    scenario() {
        start "$@" redis-server --bind 127.0.0.1 --port "$port" --save ''
        eventually is_listening "$port"
        kill_afterwards "$(redis-cli -p "$port" info | sed -n 's/^process_id:\([0-9]*\).*/\1/p')"
        printf 'set a b\nsave\nshutdown\n' | redis-cli -p "$port"
        finish "$started"
    }
    matches_oracle
}

@test "nginx" {
    need nginx
    scenario() {
        write_nginx_config
        start "$@" "${nginx[@]}"
        eventually curl --silent "http://127.0.0.1:$port/"
        kill_afterwards "$(<nginx.pid)" "$(pgrep -P "$(<nginx.pid)")"
        kill -QUIT "$(<nginx.pid)"
        finish "$started"
    }
    matches_oracle
}

@test "coreutils and tar" {
    scenario() {
        "$@" sh -c 'mkdir -p a/b && seq 9999 | sort -r >a/n && cp -a a c && ln -s n a/l && mv c/n c/m && touch -d @5 a/n
            du -s a; df .; stat a/l; date; id; uname -a; nice timeout 5 sleep 0.01; install -m 600 a/n i; truncate -s 1 i
            dd if=a/n of=d conv=fsync 2>&1; mkfifo f; tar --xattrs -czf t.tgz a && rm -r a && tar -xpf t.tgz'
    }
    matches_oracle
}

# In a network of its own, so that the machine's sockets and neighbours do not come and go in the logs.
@test "ip and ss" {
    need ip
    unshare --net --map-root-user ip link add near type veth peer far || skip "needs network namespaces and veth"
    cat >network.py <<'END'
import os, socket, subprocess, sys

os.system("""ip link add near address 2:0:0:0:0:2 type veth peer far address 2:0:0:0:0:3
    ip link set lo up; ip link set near up; ip addr add 10.0.0.1/24 dev near
    ip route add default via 10.0.0.2; ip rule add from 10.0.0.1 table 7
    ip neigh add 10.0.0.2 lladdr 2:0:0:0:0:1 dev near""")
sockets = []
for family, address in (socket.AF_INET, ("127.0.0.1", 7)), (socket.AF_UNIX, "\0name"):
    server, client, datagrams = socket.socket(family), socket.socket(family), socket.socket(family, socket.SOCK_DGRAM)
    server.bind(address); server.listen(); client.connect(address); datagrams.bind(address)
    sockets += server, client, datagrams
sys.exit(subprocess.call(sys.argv[1:]))
END
    scenario() {
        unshare --net --map-root-user /usr/bin/python3 ../network.py \
            "$@" sh -c 'ip addr; ip -s link; ip route; ip neigh; ip rule; ss -a; ss -tuxnie' 2>/dev/null
    }
    matches_oracle
}

@test "bash and perl" {
    need perl
    scenario() {
        "$@" bash -c 'set -m; trap "echo t" USR1; kill -USR1 $$; read -rt 0.01 <<<x; cat <(ulimit -a; times) >f; sleep 0 & wait
            perl -MSocket -MFcntl=:flock -e "open F, q(f); flock F, LOCK_SH; socket S, AF_INET, SOCK_STREAM, 0;
                select undef, undef, undef, 0.01; alarm 9; getpwuid 0; wait if fork"'
    }
    matches_oracle
}

@test "java" {
    need java
    scenario() {
        "$@" java -Xshare:auto -version 2>&1
    }
    TOLERATED_PERCENT=1 matches_oracle
}

@test "node" {
    need node
    scenario() {
        "$@" node -e '
const server = require("http").createServer((_, response) => response.end("hello"));
server.listen(0, "127.0.0.1", () => require("http").get(`http://127.0.0.1:${server.address().port}`,
    {agent: false}, response => response.resume().on("end", () => server.close())));
require("fs").promises.writeFile("f", require("child_process").execSync("echo a"));'
    }
    TOLERATED_PERCENT=1 matches_oracle
}

@test "dpkg-depcheck finds the same packages, and can run us as strace" {
    need dpkg-depcheck
    need_oracle
    for tracer in "$TRACE" "$STRACE"; do
        # One at a time: dpkg-depcheck overlooks a call whose line another process has split.
        for command in 'git --version' 'perl -MPOSIX -e 1' 'curl --version'; do
            "$tracer" -f -q -o log sh -c "exec $command" >/dev/null
            cat log
        done >logs
        dpkg-depcheck -I logs | sort >"${tracer##*/}.packages"
    done
    grep -q libcurl strace.packages
    diff trace.packages strace.packages

    mkdir bin && ln -s "$TRACE" bin/strace
    PATH=$PWD/bin:$PATH dpkg-depcheck curl --version | grep -q libcurl
}

@test "b3 parses the same from our log" {
    need b3
    need_oracle
    for tracer in "$TRACE" "$STRACE"; do
        env -i setarch -R "$tracer" -T -o log /usr/bin/ls -l /usr/bin/env /missing &>/dev/null || true
        b3 <log | jq -c 'select(.syscall != "getrandom") | walk(if type == "number" then 0 else . end)' >"${tracer##*/}.json"
    done
    (($(wc -l <strace.json) > 50))
    diff trace.json strace.json
}
