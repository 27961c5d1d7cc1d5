#!/usr/bin/env bats
# The options that choose lines and shape them do so as strace's do.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# sampled SAMPLE OPTIONS...: each of the OPTIONS is a set of words.
sampled() {
    local sample=$1 options words
    shift

    for options in "$@"; do
        read -ra words <<<"$options"
        same_output "/execve/s/0x[0-9a-f]+/A/g; $ANY_NUMBER; ${MASK:-}" "${words[@]}" "$BIN/sampler" "$sample"
    done
}

need_namespaces() {
    unshare --user --map-root-user --pid --fork true || skip "needs user namespaces"
}

@test "by path and by descriptor" {
    sampled files "-P /etc/passwd" "-P /nonexistent -P /dev/null" --trace-fds=9 "-e fds=4,99" \
        "--trace-fds=!3" "--trace-fds=4 -P /nonexistent" "-P /etc/passwd -e read --no-abbrev -z"
}

@test "by signal" {
    sampled files "-e none -e signal="{none,USR1,'!sigusr1',12,all}
    same_output '' -e none -e signal=USR1 /bin/sh -c 'kill $$'
    same_output "$ANY_NUMBER" -qqq -e none -e signal=TERM /bin/sh -c 'kill $$'
}

@test "by how a call ends, in a thread's exec too" {
    local calls="-f --quiet=attach -e signal=none -e trace=execve,clock_nanosleep,chdir,exit_group"

    # strace counts a new thread only once it has stopped, which may be after the sleep has begun.
    MASK='s/^\[pid N\] clock_nanosleep/clock_nanosleep/' \
        sampled exec-from-thread "$calls --status="{successful,failed,unfinished,'!unfinished',detached,none} \
        "$calls -z --quiet=attach,thread-execve"
    sampled files "-c -U calls,errors -S name --status=failed,unfinished"
}

@test "how deeply calls are decoded" {
    MASK='s/st_atime.*st_mtime=//; s/0x[0-9a-f]{2,6}\b/HEX/g'
    sampled files "-e verbose=none" "-e verbose=%stat,poll" "-e abbrev=execve" "-v -e abbrev=!poll" \
        "-e raw=all -e !getrandom" "-N -y -e raw=%file"
}

@test "raw shows as many registers as each syscall has" {
    same_output '1,/^close\(0xffff/d' -e raw=all "$BIN/numbers"
}

@test "dumps of what is read and written" {
    sampled files "-e read=3 -e write=!99" "-e read=all -e write=all -e read,readv,write,writev -Z"
    sampled messages "-e read=all -e write=all -e %network,write"
}

@test "strings in hex" {
    sampled files "-e write,read --strings-in-hex"{,=non-ascii,=non-ascii-chars,=none}
}

@test "what comes before a line" {
    MASK='s/^N +/N /'
    sampled files "-e chdir,kill,exit_group -"{n,i,Y,-always-show-pid} "-e kill -niY --always-show-pid"
    sampled files "-e chdir,kill,exit_group -ni --seccomp-bpf -f"
}

@test "precisions of time" {
    for options in --timestamps{,=ms,=unix,=none,'=format:unix,precision:ns'} \
        --relative-timestamps={s,ms,ns} --syscall-times={s,ms,ns}; do
        same_output 's/[0-9]/0/g' "$options" -e signal=none -e chdir "$BIN/sampler" files
    done
}

@test "the summary's columns" {
    local mask='s/[0-9]+\.[0-9]{2}\b/P/; s/[0-9]\.[0-9]{6}/S/g; s/^ +P/P/'

    for columns in name,calls count,errors time,total-time,min-time,max-time wall-total,wall-min,name,wall-max; do
        same_output "$mask" -c -S name -U "$columns" "$BIN/sampler" files
    done
    same_output '' -c -w -O 1s -S calls -U calls,total-time,max-time,avg-time,wall-avg "$BIN/sampler" files
}

@test "what descriptors are open on" {
    MASK='s/(id=|pts\/)[0-9N]+/\1N/'
    sampled descriptors "-e fchdir "{-yy,"-yy -X verbose",--decode-fds={socket,dev,'eventfd,pidfd,signalfd','!socket'}}
}

@test "a socket's ends are those that it has, in another network namespace too" {
    need_namespaces
    run -0 trace -f -yy -o log -e getsockname unshare --user --map-root-user --net python3 -c '
import socket
s = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
s.bind(("0.0.0.0", 0))
print(s.getsockname()[1])'
    grep -qF "<UDP:[0.0.0.0:$output]>" log
}

@test "new namespaces" {
    need_namespaces
    sampled namespaces "--namespace=new -e unshare -e signal=none"
}

# The program's two children are 1 and 2 in their namespace.
ids_are_translated() {
    local leader member

    leader=$(sed -nE 's/^([0-9]+)<sampler> getpgid.*\/\* ([0-9]+) .*/\2/p' log)
    member=$(sed -nE 's/^([0-9]+)<sampler> getpgid.*/\1/p' log)
    grep -qE "^$leader<sampler> \+\+\+ exited" log
    grep -E "^$member<" log | sed -E "s/^[^ ]* //; s/ +=/ =/; s/ in strace's PID NS//g" >calls
    diff calls - <<END
getppid() = 1<sampler> /* $leader */
kill(1<sampler> /* $leader */, 0) = 0
getpgid(0) = 1 /* $leader */
getsid(0) = 1 /* $leader */
gettid() = 2<sampler> /* $member */
kill(-2 /* $member */, 0) = 0
kill(77, 0) = -1 ESRCH (No such process)
+++ exited with 0 +++
END
}

@test "ids in a program's own pid namespace, wherever we and /proc are" {
    local command=("$TRACE" -f -o log --decode-pids=all -e 'getppid,kill,getpgid,getsid,gettid'
        -e 'status=!unavailable' "$BIN/sampler" namespaces)

    need_namespaces
    "${command[@]}"
    ids_are_translated
    unshare --user --map-root-user --pid --fork "${command[@]}"
    ids_are_translated
}

@test "the same on a kernel that cannot translate ids for us" {
    need_namespaces
    for wrapper in env "unshare --user --map-root-user --pid --fork"; do
        read -ra words <<<"$wrapper"
        "${words[@]}" "$BIN/oddities" old-kernel "$TRACE" -f -o log --decode-pids=all \
            -e getppid,kill,getpgid,getsid,gettid -e 'status=!unavailable' "$BIN/sampler" namespaces
        ids_are_translated
    done
}

@test "color adds nothing but color, and is for terminals" {
    same_output "s/\x1b\[[0-9;]*m//g; /execve/d; $ANY_NUMBER" --color=always -y "$BIN/sampler" files
    trace --color=always -o log -e chdir "$BIN/sampler" files
    [[ $(head -n 1 log) == $'\e[33mchdir\e[0m(\e[35m"/nonexistent"\e[0m)                   = \e[32m-1 \e[31mENOENT'* ]]

    line="$TRACE -e chdir $BIN/sampler files"
    [[ $(on_terminal "TERM=xterm $line") == *$'\e['* ]]
    for plain in "TERM=dumb $line" "TERM=xterm NO_COLOR=1 $line" "TERM=xterm $line 2>&1 | cat" \
        "TERM=xterm ${line/ / --color=never }"; do
        [[ $(on_terminal "$plain") == chdir* ]]
    done
}

@test "-A adds to a log, and -o pipes one to a command that is waited for" {
    echo first >log
    trace -A -o log -e none true
    [[ $(<log) == $'first\n+++ exited with 0 +++' ]]
    run -3 trace -o '|sleep 0.2; tr a-z A-Z >log' -e none sh -c 'exit 3'
    [[ $(<log) == '+++ EXITED WITH 3 +++' ]]
}

@test "-d describes each stop, on standard error" {
    run -0 trace -d -o log "$BIN/sampler" files
    [[ $output == *"] exec event"*"] syscall entry"*"] delivery of SIGUSR1"*"] exited with 0" ]]
    refute grep wait log
}
