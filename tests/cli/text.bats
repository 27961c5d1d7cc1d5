#!/usr/bin/env bats
# The text is strace's, under the commonest options.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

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
