#!/usr/bin/env bats
# However --fast ends, the program is left as it was.
# shellcheck source=tests/cli/fast.bash disable=SC2016
source "$BATS_TEST_DIRNAME/fast.bash"

EVERYTHING=(-f -e 'getppid,epoll_wait' --lib libmark --lib libc --plt)

await_calls() {
    has_many() { (($(grep -cs "$1" log) > 200)); }
    eventually has_many "$1"
}

@test "each ending signal leaves the code as it was, and our mappings gone" {
    start_worker
    for signal in INT TERM KILL; do
        rm -f log
        attach_fast "${EVERYTHING[@]}" -o log
        await_calls mark@libmark
        kill "-$signal" "$tracer"
        eventually is_untraced "$target"
    done
    worker_is_unharmed
}

@test "so does a closed pipe, and leaving at any moment" {
    start_worker
    [[ $(trace --fast "${EVERYTHING[@]}" -p "$target" 2>&1 | head -n 3000 | wc -l) == 3000 ]]
    for delay in $(seq 0 30); do
        attach --fast -q "${EVERYTHING[@]}" -o log
        sleep "0.0$((delay % 4))$((delay % 10))"
        kill -INT "$tracer"
        finish "$tracer"
    done
    worker_is_unharmed
}

@test "without -f only the named thread is shown, and the others are unharmed" {
    start_worker
    process=$target
    target=$(basename "$(find "/proc/$process/task" -mindepth 1 -maxdepth 1 ! -name "$process" | head -n 1)")
    attach_fast -o log
    await_calls '^getppid'
    kill -INT "$tracer"
    finish "$tracer"
    refute grep -qE 'resumed|^[0-9[]' log
    target=$process
    worker_is_unharmed
}

@test "a child that is not followed has nothing of ours" {
    trace_fast /usr/bin/python3 -c 'import os, sys
for i in range(300): os.getppid()
if os.fork() == 0:
    os.getppid()
    os._exit("memfd:trace" in open("/proc/self/maps").read() or "TracerPid:\t0" not in open("/proc/self/status").read())
sys.exit(os.wait()[1] or "memfd:trace" not in open("/proc/self/maps").read())'
}

@test "the program survives SIGKILL of the tracing process itself" {
    start_redis
    attach_fast -f -o log
    redis-benchmark -p "$port" -t incr -n 2000 -q
    kill -STOP "$target"
    eventually grep -q 'stopped by SIGSTOP' log
    kill -CONT "$target"
    redis-benchmark -p "$port" -t incr -n 2000 -q
    kill -KILL "$(pgrep -P "$tracer")"
    eventually is_untraced "$target"
    redis-benchmark -p "$port" -t incr -n 20000 -q
    [[ $(redis-cli -p "$port" bgsave) == Background* ]]
    eventually grep -q 'saving terminated with success' redis.log
    [[ $(redis-cli -p "$port" get 'counter:__rand_int__') == 24000 ]]
}

@test "leaving does not shorten a write that is blocked in the agent" {
    need "$FAST/relay"
    mkfifo input output && exec 9<>input 8<>output
    start /usr/bin/python3 -c 'import os, sys
print("ready", os.getpid(), flush=True); sys.stdin.readline()
for i in range(200): os.writev(8, [b""])
print(os.writev(8, [bytes(1 << 18)] * 4))' <input >out
    await_ready
    attach --fast -q -o log
    echo >&9
    eventually grep -q 262144 log
    has_agent "$target"
    kill -INT "$tracer"
    finish "$tracer"
    refute has_agent "$target"
    start cat <&8 >/dev/null
    finish "$target"
    [[ $(tail -n 1 out) == 1048576 ]]
}

@test "a thread's ring is returned when it exits" {
    trace_fast -f -c /usr/bin/python3 -c 'import os, re, threading
def shared(): return int(re.search(r"RssShmem:\s*(\d+)", open("/proc/self/status").read())[1])
def work():
    for i in range(4000): os.getppid()
    barrier.wait(); sizes.append(shared()); barrier.wait()
barrier, sizes = threading.Barrier(20), []
threads = [threading.Thread(target=work) for i in range(20)]
for thread in threads: thread.start()
for thread in threads: thread.join()
assert 20 * 200 < max(sizes) < 21 * 340 + 200, sizes
while shared() > 600: pass'
}

@test "a few rounds of the soak do redis-server and nginx no harm" {
    need "$FAST/relay"
    need redis-server
    need nginx
    BUILD=$BUILD run -0 "$SOURCE/tests/soak/run" 8 1 --attached --mode='--fast -f( -c| --plt)?$' 3>&-
    [[ $output == "8 rounds from seed 1 "*" no harm was done" ]]
}
