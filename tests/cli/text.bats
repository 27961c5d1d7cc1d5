#!/usr/bin/env bats
# The text is strace's, on real programs and under each option.
# shellcheck source=tests/cli/helpers.bash disable=SC2016,SC2317
source "$BATS_TEST_DIRNAME/helpers.bash"

# Reduces logs to their distinct kinds of line. Numbers and the contents of strings differ from run
# to run, so they are masked; the probes compare those exactly. Left out are the lines that appear
# only when threads or signals happen to meet.
kinds_of_line() {
    sed -E -e '/ = \?|^\+\+\+|EINTR|^(futex|sched_yield)\(/d' -e 's/"([^"\\]|\\.)*"(\.\.\.)?/S/g' \
        -e 's/\b(0x[0-9a-f]+|[0-9]+)\b/N/g' -e 's/\) +=/) =/' "$@" | sort -u
}

# log_scenario TRACER OPTION...: a test's scenario runs "$@" on its program.
log_scenario() {
    rm -rf work log.* && mkdir work
    (cd work && scenario env -i PATH="$PATH" HOME=/nonexistent "$1" -ff -o ../log "${@:2}") >/dev/null
    kinds_of_line log.*
}

# What a program does can depend on timing, so a pair of runs that differs is tried again. A wrong
# line would be in every run.
matches_oracle_with() {
    for _ in 1 2 3 4 5 6; do
        log_scenario "$TRACE" "$@" >ours
        log_scenario "$STRACE" "$@" >>theirs
        (($(wc -l <ours) > 15))
        comm -23 ours <(sort -u theirs) | grep . >unmatched || return 0
    done
    cut -c 1-600 unmatched
    false
}

matches_oracle() {
    need_oracle
    matches_oracle_with
    matches_oracle_with -v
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

@test "options that shape lines" {
    for options in -v -x -xx -y "-s 0" "-s 100" "-a 0" "-a 70" -z -Z -qq "-e trace=%file" \
        "-e trace=!mmap,read" "-e trace=/^m,close" "-e trace=none" "-e trace=0,?nothing"; do
        read -ra words <<<"$options"
        same_output 's/st_atime.*st_mtime=//; s/execve(.*), 0x[0-9a-f]+ /execve\1/; s/pipe:\[[0-9]+/pipe:[/g' \
            "${words[@]}" /usr/bin/cat /etc/passwd /missing
    done
}

@test "options that add times" {
    for options in -t -tt -ttt -r -T "-r -tt -T"; do
        read -ra words <<<"$options"
        same_output 's/[0-9]/0/g' "${words[@]}" -e trace=openat,access,exit_group /usr/bin/true
    done
}

@test "children and signals" {
    same_output 's/[0-9]+/N/g; s/pid +/pid /; s/ +=/ =/; s/N \/\* N.N s \*\//N/g' \
        -f -e trace=kill,exit_group /bin/sh -c 'trap : USR1; /bin/true; kill -USR1 $$; kill -TERM $$'
}

SUMMARY_TIMES='s/^ *[0-9]+\.[0-9]{2} +[0-9.]+ +[0-9]+ /T/'

@test "the summary" {
    for options in "-c -S name" "-c -S calls" "-c -w -S errors" "-c -Z -S nothing" "-C -S name -e trace=close"; do
        read -ra words <<<"$options"
        same_output "$SUMMARY_TIMES" "${words[@]}" /usr/bin/nproc
    done
}

@test "a 32-bit program's change of mode, and its summary" {
    need "$BIN/torture/lib-m32"
    same_output "/WARNING/d; s/PID=[0-9]+/PID=N/; s/0x7ff[0-9a-f]+/STACK/; $SUMMARY_TIMES" \
        -C -S name -e trace=execve,openat,mmap2,write "$BIN/torture/lib-m32"
}

@test "every syscall number has the oracle's name, and each class its members" {
    need_oracle
    for class in all %file %desc %network %process %signal %ipc %memory %creds %clock %pure \
        %stat %lstat %fstat %%stat %statfs %fstatfs %%statfs; do
        for program in "$BIN"/numbers "$BIN"/numbers32; do
            [[ -e $program ]] || continue
            for tracer in "$TRACE" "$STRACE"; do
                "$tracer" -o log -e "trace=$class" "$program" 2>/dev/null
                grep -E ' EPERM |^[a-z]*get[a-z0-9]*id' log | cut -d '(' -f 1 >"${tracer##*/}.names"
            done
            [[ -s strace.names ]]
            diff trace.names strace.names
        done
    done
}

@test "an exec from a thread, and a call that a kill cuts short" {
    trace -f -o log -e trace=execve "$BIN/torture/sys-exec-thread"
    [[ $(grep -cE '^[0-9]+ +\+\+\+ superseded by execve in pid [0-9]+ \+\+\+$' log) == 10 ]]
    [[ $(grep -cE '^[0-9]+ +<\.\.\. execve resumed>\) += 0$' log) == 10 ]]

    start_blocker epoll
    attach -q -o log
    eventually grep -q '^epoll_wait(' log
    kill -KILL "$target"
    finish "$tracer"
    [[ $(tail -n 2 log) == 'epoll_wait('?' <unfinished ...>)'*' = ?'$'\n''+++ killed by SIGKILL +++' ]]
}
