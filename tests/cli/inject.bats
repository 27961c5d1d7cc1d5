#!/usr/bin/env bats
# Tampering with syscalls.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# With our filter and without.
injects_as_oracle() {
    local injection filter

    for injection in "$@"; do
        for filter in "" --syscall-limit=1000; do
            same_output "$ANY_NUMBER" ${filter:+"$filter"} -e trace=chdir,read,write,poll,getpid \
                -e "$injection" "$BIN/sampler" files
        done
    done
}

@test "errors and results" {
    injects_as_oracle fault=chdir fault=chdir,write:error=eio inject=poll:error=4000 inject=poll:retval=0 \
        inject=chdir:error=ERESTARTSYS inject=write:retval=0x7fffffff inject=chdir:retval=7:syscall=getppid
}

@test "which calls" {
    injects_as_oracle fault=write:when={2,2+,2+3,2..4,1..5+2,3..3+,99}
    same_output "$ANY_NUMBER" -P /dev/null -e write -e fault=write:when=6+ "$BIN/sampler" files
    same_output "$ANY_NUMBER" -e chdir,write -e fault=all:error=EIO -e fault=write:when=2 "$BIN/sampler" files
}

@test "signals, pokes and delays" {
    injects_as_oracle inject=chdir:signal={CONT,TERM} inject=chdir:poke_enter=@arg1=2f00 \
        inject=read:poke_exit=@arg2=414243:when=2 inject=chdir:delay_enter=1:delay_exit=1ms \
        inject=poll:retval=1:poke_exit=@arg1=03000000010004
}

@test "the program sees what was injected, and the call does not run" {
    touch file
    run -1 trace -o log -e fault=unlink,unlinkat:error=EROFS rm file
    [[ $output == *"Read-only file system" && -e file ]]
    run -0 trace -o log -e inject=unlink,unlinkat:retval=0 rm file
    [[ -e file && $(trace -o log -e inject=geteuid:retval=1234 id -u) == 1234 ]]
    echo hello >file
    [[ $(trace -o log -P "$PWD/file" -e inject=read:poke_exit=@arg2=6a:when=1 tr x y <file) == jello ]]
}

@test "an injected EINTR is not taken for one that tracing caused" {
    run -0 trace -o log -e fault=/^epoll_p?wait$:error=EINTR "$BIN/blocker" epoll < <(echo)
    [[ ${lines[1]} == "result -1 EINTR" ]]
}

@test "each thread counts its own calls" {
    trace -f -o log -e chdir -e fault=chdir:when=2 sh -c 'cd /; (cd /; cd /; cd /); cd /' 2>/dev/null || true
    [[ $(grep -o 'INJECTED\|= 0' log | tr -d '\n') == '= 0= 0INJECTED= 0INJECTED' ]]
}

@test "a delay holds only its own thread, and for its whole time" {
    trace -f -T -o log -e chdir,umask -e inject=chdir:delay_enter=1s sh -c '(sleep 0.1; umask 1) & cd /; wait'
    [[ $(<log) == *chdir*umask*"chdir resumed"*"(DELAYED) <"[1-9]* ]]
}

@test "ending the trace ends a delay, and the call gets its result" {
    mkfifo input
    exec 9<>input
    start sh -c 'echo "ready $$"; read -r _; cd /; echo "status $?"' <input >out 2>&1
    await_ready
    attach -q -o log -e chdir -e inject=chdir:error=EIO:delay_enter=600s
    echo >&9
    eventually grep -q '^chdir' log
    kill -INT "$tracer"
    eventually grep -qx 'status [12]' out
}
