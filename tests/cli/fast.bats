#!/usr/bin/env bats
# --fast shows what the ordinary engine shows, and loses nothing.
# shellcheck source=tests/cli/fast.bash disable=SC2016,SC2154,SC2317
source "$BATS_TEST_DIRNAME/fast.bash"

MARKER='^[0-9]+ +getppid\('

# counts_exactly PROGRAM PATTERN OPTION...: and most of the calls were recorded in process.
counts_exactly() {
    local said
    said=$(trace_fast -f "${@:3}" "$FAST/$1") || { grep -v 'wait(' debug && false; }
    [[ $said == "expect $(grep -cE "$2" log)" ]] || { echo "$said, $(grep -cE "$2" log) seen" && false; }
    (($(recorded) * 4 > ${said#expect }))
}

# Hides what differs from run to run. Our own mappings move the program's.
steady_lines() {
    sed -E -e '/^(brk|getrandom|futex|\+\+\+|---)|ERESTART|^[a-z]+\(2\b/d' -e 's/0x[0-9a-f]{6,}/ADDRESS/g' \
        -e 's/\b[0-9]{3,}\b/N/g; s/\) +=/) =/' -e "${MASK:-}" log
}

# same_as_ordinary OPTION... COMMAND...: a real program does not always make the same calls twice.
same_as_ordinary() {
    touch log ordinary fast # both runs are to see the same directory
    for _ in 1 2 3; do
        rm -rf work && mkdir work
        trace -o log "$@" >/dev/null 2>debug
        steady_lines >ordinary
        rm -rf work && mkdir work
        trace_fast "$@" >/dev/null
        steady_lines >fast
        (($(recorded) > 30))
        cmp -s ordinary fast && return
    done
    diff ordinary fast | cut -c 1-300 | head -n 20
    false
}

same_in_each_style() {
    same_as_ordinary "$@"
    MASK='s/st_[amc]time[^,]*, |stx_[amcb]time=[^}]*\}( \/\*[^*]*\*\/)?//g' same_as_ordinary -v -yy -s 100 "$@"
}

@test "both engines give the same trace of coreutils" {
    same_in_each_style ls -lR /usr/share/doc/coreutils /etc/skel /usr/include/linux/netfilter
    same_in_each_style cp -a /usr/include/linux/netfilter work
    same_in_each_style dd if=/etc/passwd of=work/copy bs=3 status=none
}

@test "and of python3" {
    export PYTHONMALLOC=malloc # when its own allocator needs an arena depends on where the last fell
    same_in_each_style /usr/bin/python3 -c '
import json, os, select, socket
a, b = socket.socketpair()
for i in range(20):
    a.sendmsg([b"x" * i, b"y"]); select.select([b], [a], [], 0); b.recvmsg(99)
    socket.send_fds(a, [b"x"], [0]); os.close(socket.recv_fds(b, 1, 1)[1][0])
    socket.if_nameindex() if i % 9 == 0 else os.listdir("/usr")'
}

@test "and of git" {
    git init -q repository
    for name in $(seq 60); do echo "$name" >"repository/$name"; done
    git -C repository add . && git -C repository -c user.name=n -c user.email=e commit -qm m
    same_in_each_style git -C repository -c core.preloadIndex=false --no-optional-locks log -p
}

@test "and of sqlite3" {
    need sqlite3
    MASK='/^p?(read|write)/s/"([^"\\]|\\.)*"//' same_as_ordinary -y sqlite3 work/db \
        'create table t(a); insert into t values(1); insert into t values(2); select * from t'
}

@test "and of curl" {
    start_nginx
    MASK='s/Date: [^\\]*//; /EAGAIN|^poll|^rt_sigaction/d' same_as_ordinary -s 100 curl --silent "http://127.0.0.1:$port/[1-5]"
    grep -q 'sendto([0-9]*, "GET /5 HTTP' fast
}

@test "and of library calls, nested, with their syscalls, floats and errno" {
    script='import ctypes, math, os, zlib
for i in range(40):
    zlib.crc32(b"abc" * i); math.erf(i / 7); os.access("/missing", 0); os.getcwd(); os.readlink("/proc/self/cwd")'
    same_as_ordinary --func crc32 --func erf --func access --func getcwd --func readlink -e %file \
        /usr/bin/python3 -c "$script"
    (($(recorded) > 250))
    grep -q '^erf@libm.so.6(5.0) *= 0.99' log
    grep -q 'access@libc.so.6 resumed>) *= -1 ENOENT' log
    MASK='/^ *(<... )?(mem|str|m?alloc|free|realloc|calloc|_)/d' same_as_ordinary --plt ls -l /usr/include/linux/netfilter
}

@test "and the same JSON, counts and -P" {
    MASK='/"getrandom"/d; s/"(time|duration_ns|st_atime[a-z_]*)":[^,}]+//g' same_as_ordinary --json dd if=/etc/passwd of=/dev/null bs=3 status=none
    same_as_ordinary -c -S name -U name,calls,errors dd if=/etc/passwd of=/dev/null bs=30 status=none
    same_as_ordinary -P /etc/passwd dd if=/etc/passwd of=/dev/null bs=3 status=none
    refute grep -q write log
}

@test "signals land anywhere in the agent and its trampolines, and no handler sees them" {
    counts_exactly storm "$MARKER"
    counts_exactly storm '^[0-9]+ +mark@libmark\.so\(' --lib libmark -e getppid
    (($(grep -cE 'mark@libmark.*= [0-9]+$' log) == $(grep -cE "$MARKER" log)))
}

@test "a hook keeps every register, whatever instruction it replaces" {
    counts_exactly returns 'idle@returns.*= ' --func idle
    (($(recorded) > 26000))
}

@test "a bad pointer is an EFAULT, and leaves the program's SIGSEGV as it was" {
    counts_exactly bad_pointers "$MARKER"
    (($(grep -cE '^[0-9]+ +access\(0x[0-9a-f]+, F_OK\) += -1 EFAULT' log) == 600))
}

@test "a program's SIGSYS stays blocked, pending, caught or ignored" {
    [[ $(trace_fast -f "$FAST/sigsys") == "expect $(grep -cE "$MARKER" log)" ]]
    (($(recorded) > 200))
}

@test "an ignored SIGSYS stays so for the program, its children and what it execs" {
    trace_fast /usr/bin/python3 -c 'import ctypes, os, signal, subprocess
signal.signal(signal.SIGSYS, signal.SIG_IGN)
for i in range(200): os.getppid()
os.kill(os.getpid(), signal.SIGSYS)
action = (ctypes.c_long * 32)()
assert ctypes.CDLL(None).sigaction(signal.SIGSYS, None, action) == 0 and action[0] == 1
subprocess.run("kill -SYS $$", shell=True, check=True)
os.execl("/bin/sh", "sh", "-c", "kill -SYS $$")'
    (($(grep -c '^--- SIGSYS' log) == 2 && $(recorded) > 200))
}

@test "a program can have the GS base, syscall dispatch, the counter and single steps for itself" {
    counts_exactly own_machinery "$MARKER"
}

@test "a sandbox that comes late meets no call of the agent's" {
    counts_exactly late_sandbox "$MARKER"
    grep -q "late_sandbox is traced the ordinary way: it has a seccomp filter" debug
}

@test "an ignored signal ends no wait and shortens no write, selected or not" {
    counts_exactly waits "$MARKER"
    counts_exactly waits "$MARKER" -e getppid
}

@test "events of all threads come out in the order of their times and causes" {
    trace_fast -f -ttt -e read,write "$FAST/relay"
    (($(recorded) > 15000))
    awk '{ print $2 }' log | sort -c -n
    grep -o '"#[0-9]*"' log | uniq -c | awk '$1 != 2 && NR < 8001 || substr($2, 3) + 1 != NR { exit 1 }'
}

@test "-T gives the time of a call that was recorded in process" {
    trace_fast -T -e clock_nanosleep /usr/bin/python3 -c 'import ctypes
for i in range(10): ctypes.CDLL(None).usleep(20000)'
    (($(recorded) >= 9 && $(grep -cE '<(0\.(01[5-9]|0[2-9]|[1-9])|[1-9]\.)[0-9]+>$' log) == 10))
}

@test "a call that blocks shows at once" {
    need "$FAST/relay"
    mkfifo input && exec 9<>input
    start "$TRACE" --fast -o log dd bs=1 of=/dev/null <input
    printf '%0500d!' 0 >&9
    is_blocked() { [[ $(tail -n 2 log) == 'write(1, "!", 1)'*'read(0' ]]; }
    eventually is_blocked
    kill_afterwards "$(pgrep -x -P "$(pgrep -P "$started")" dd)"
}

@test "nothing is lost when the ring is full, or the record is too big for it" {
    trace_fast -o '|sleep 0.3; cat >log' dd if=/dev/zero of=/dev/null bs=1 count=20000
    (($(grep -c '^write(1, "\\0", 1)' log) == 20000 && $(recorded) > 39000))
    trace_fast -s 100000 -e write dd if=/dev/zero of=/dev/null bs=90000 count=60
    (($(awk 'length > 180000' log | wc -l) == 60))
}

@test "nor at an exec, a crash or SIGKILL" {
    for ending in 'execv("/bin/true", ["true"])' 'abort()' 'kill(os.getpid(), 9)'; do
        trace_fast -e getppid /usr/bin/python3 -c "import os
for i in range(5000): os.getppid()
os.$ending" || true
        (($(grep -c '^getppid() *= [0-9]' log) == 5000 && $(recorded) > 4900))
    done
}

@test "-y names the file that an fd had at the time" {
    trace_fast -y -e write /usr/bin/python3 -c 'import os
for i in range(300):
    fd = os.open(f"file{i}", os.O_CREAT | os.O_WRONLY); os.write(fd, b"%d" % i)
    os.rename(f"file{i}", "other"); os.close(fd)
    try: os.write(fd, b"late")
    except OSError: pass'
    (($(grep -cE '^write\([0-9]+<.*/file([0-9]+)>, "\1"' log) == 300 && $(recorded) > 290))
    (($(grep -c '^write([0-9]*, "late"' log) == 300))
}

@test "-k, injection and --syscall-limit work, through stops" {
    copy=(dd if=/dev/zero of=/dev/null bs=1 count=200 status=none)
    trace_fast -k -e write "${copy[@]}"
    (($(grep -c '^ > .*libc.*write' log) == 200))
    run -1 trace_fast -e write -e inject=write:error=ENOSPC:when=150 "${copy[@]}"
    [[ $(sed -n 150p log) == *INJECTED* ]]
    trace_fast -e write --syscall-limit 100 "${copy[@]}"
    (($(grep -c '^write' log) == 100))
}

@test "a program that overwrites its ring cannot hurt the tracer, which says what happened" {
    for seed in 1 2 3 4 5 6; do
        [[ $(trace_fast "$FAST/scribble" "$seed") == ok ]]
        grep -q 'has overwritten its records' debug
        [[ $(tail -n 1 log) == '+++ exited with 0 +++' ]]
    done
}

@test "where it is unavailable it says why, once, and traces the ordinary way" {
    need "$BIN/torture/sys-m32"
    run --separate-stderr -0 trace --fast -f -qq -o log "$BIN/torture/sys-m32"
    [[ $stderr == "$TRACE: --fast: sys-m32 is traced the ordinary way: it is not a 64-bit program" ]]
    [[ $output == "expect $(grep -cE "$MARKER" log)" ]]
}

@test "an ordinary user can use it" {
    need_root
    need "$FAST/relay"
    trace_as_nobody --fast -d -c -o log dd if=/dev/zero of=/dev/null bs=1 count=999 2>debug
    (($(recorded) > 1900))
}

@test "java runs correctly" {
    need java
    trace_fast -f java -Xshare:auto -XshowSettings:system -Xlog:gc -version >out
    grep -q 'Using' out && grep -q 'Runtime Environment' debug
    (($(recorded) > 300))
}

@test "node runs correctly" {
    need node
    [[ $(trace_fast -f node -e '
const http = require("http"), server = http.createServer((request, reply) => reply.end(request.url));
const get = path => new Promise(done => http.get({port: server.address().port, host: "127.0.0.1", path,
    agent: false}, reply => reply.on("data", done)));
server.listen(0, "127.0.0.1", async () => {
    let sum = 0;
    for (let i = 1; i <= 100; i++) sum += Number(String(await get("/" + i)).slice(1));
    console.log(sum, String(require("child_process").execSync("echo child")).trim());
    server.close();
});') == "5050 child" ]]
    (($(grep -c '"GET /' log) == 200 && $(recorded) > 1000))
}

@test "a Go program runs correctly" {
    need go
    cat >main.go <<'END'
package main

import ("fmt"; "os"; "os/exec"; "runtime"; "sync"; "syscall")

func main() {
	var group sync.WaitGroup
	for i := 0; i < 8; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for j := 0; j < 1000; j++ {
				syscall.Getppid()
				os.ReadFile("/etc/passwd")
				if j%250 == 0 { runtime.GC() }
			}
		}()
	}
	group.Wait()
	said, _ := exec.Command("echo", "child").Output()
	fmt.Print(string(said))
}
END
    GOCACHE=$BUILD/go-cache go build -o program main.go
    [[ $(trace_fast -f ./program) == child ]]
    (($(grep -cE "$MARKER" log) == 8000 && $(recorded) > 40000))
    (($(grep -c 'delivery of SIGSYS' debug) < 4000))
}
