#!/usr/bin/env bats
# --hang on the waits among the threads of a process.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/cli/hang.bash
source "$BATS_TEST_DIRNAME/hang.bash"

line_of() {
    grep -n "$1 waits here" "$SOURCE/tests/programs/hangs/threads.c" | cut -d: -f1
}

finds_the_deadlock() {
    verdict_is 'DEADLOCK: 2 threads' \
        "billing N post_invoice threads.c:$(line_of billing) wants mutex 0x[0-9a-f]+, held by audit" \
        "audit N check_books threads.c:$(line_of audit) wants accounts_lock, held by billing" \
        "waiting on them: main \(joining billing\) idle: 4 threads on ${1:-q_cond}"
}

@test "two mutexes: each thread's call and stack, then the cycle" {
    plant threads deadlock
    finds_the_deadlock
    has report "process $target threads, 7 threads" "main $target: joining billing" \
        'futex\(0x[0-9a-f]+, FUTEX_WAIT_PRIVATE, 2, NULL\)' '> post_invoice threads.c:N' \
        '4 threads \(worker N, N, N, N\): waiting on q_cond'
    (($(grep -c take_job report) == 1))
    is_untraced "$target"
}

@test "the same as JSON" {
    need jq
    plant threads deadlock
    finds_the_deadlock
    json_is 'thread("billing") as $billing | thread("audit") as $audit | last as $verdict
        | first.type == "header" and ([thread("worker").wait.symbol] == ["q_cond", "q_cond", "q_cond", "q_cond"])
        and ($audit | .state == "blocked" and .syscall == "futex" and .args.val == 2
            and .wait.kind == "mutex" and .wait.symbol == "accounts_lock" and .wait.on[0].tid == $billing.tid
            and any(.stack[]; .function == "check_books"))
        and $verdict.deadlock and $verdict.pause_ns > 0
        and $verdict.findings[0].tids == [$billing.tid, $audit.tid]
        and $verdict.findings[0].waiting_on_them == [$audit.pid]'
}

@test "recursive and robust mutexes" {
    for scene in recursive robust; do
        plant threads "$scene"
        finds_the_deadlock
    done
}

@test "a 32-bit program" {
    plant threads32 deadlock
    finds_the_deadlock
    plant threads32 rwlock
    verdict_is 'reader .* wants table_lock to read, held by main'
}

@test "musl records the owner of any mutex but a plain one" {
    plant threads-musl recursive
    finds_the_deadlock 'a condition'
    plant threads-musl deadlock
    verdict_is 'STUCK: 6 threads.*' 'audit .* wants accounts_lock, whose owner is not recorded'
}

@test "a stripped static program" {
    plant threads-static deadlock
    verdict_is 'DEADLOCK: 2 threads' 'audit N threads-static\+0x[0-9a-f]+ wants mutex 0x[0-9a-f]+, held by billing' \
        'waiting on them: main \(joining billing\) idle: 4 threads on condition 0x[0-9a-f]+'
    plant threads-static rwlock
    verdict_is 'DEADLOCK: 2 threads' 'reader .* wants rwlock 0x[0-9a-f]+ to read, held by main'
}

@test "in a container, whose ids are as small as a lock's values and whose files are not ours" {
    mkdir private
    plant_contained sh -c 'mount -t tmpfs none private && cp "$0" private/app && exec private/app deadlock' "$HANGS/threads"
    target=$inner
    finds_the_deadlock
    need jq
    json_is 'thread("billing") | .inner_tid < 10 and .inner_tid != .tid'
}

@test "a core gives the same verdict, though it has only the outer ids" {
    plant_contained "$HANGS/threads" deadlock
    target=$inner
    finds_the_deadlock
    eventually all_asleep "$target" 7
    trace --dump core -p "$target"
    trace --core core | sed -n '/^DEADLOCK/,$p' | diff verdict -
}

@test "a cycle with a timeout, looked at twice, since a look turns its call into restart_syscall" {
    plant threads timed
    verdict_is 'DEADLOCK: 2 threads, until a timeout'
    verdict_is 'DEADLOCK: 2 threads, until a timeout' 'billing .* held by audit, with a timeout'
}

@test "a thread that locks twice, though a signal keeps waking it" {
    plant threads ticking
    verdict_is 'DEADLOCK: 1 thread' 'threads N .* wants server\+[48], which it holds itself'
}

@test "a holder that is free to act is no deadlock" {
    plant threads inheriting
    verdict_is 'No deadlock found\.' 'WAITING: 1 thread' 'main .* wants accounts_lock, held by holder' \
        'idle: holder in (pause|ppoll)'
}

@test "a mutex whose owner has exited, or was left behind by fork" {
    plant threads abandoned
    verdict_is 'ABANDONED LOCK: 1 thread' '.* held by thread N, which has exited or locked it before a fork'
    plant threads forked
    verdict_is 'ABANDONED LOCK: 1 thread' 'helper N .* wants accounts_lock, held by thread N, .*'
}

@test "a mutex in shared memory" {
    plant threads shared
    verdict_is 'DEADLOCK: 2 processes' 'helper .* wants mutex 0x[0-9a-f]+, held by threads'
    plant_contained "$HANGS/threads" shared
    verdict_is 'DEADLOCK: 2 processes' 'helper .* wants mutex 0x[0-9a-f]+, held by threads'
}

@test "an rwlock names its writer, and counts its readers" {
    plant threads rwlock
    verdict_is 'DEADLOCK: 2 threads' 'reader .* wants table_lock to read, held by main' \
        'waiting on them: writer \(wants table_lock to write, held by main\)'
    plant threads readers
    verdict_is 'writer .* wants table_lock to write, held by 2 readers'
}

@test "a ring of joins" {
    for program in threads threads-musl; do
        plant "$program" joins
        verdict_is 'DEADLOCK: 3 threads' 'main .* joining middle' 'middle .* joining second' 'second .* joining main'
    done
}

@test "the lock of a FILE" {
    plant threads stdio
    verdict_is 'DEADLOCK: 2 threads' 'printer .* wants (stdio lock 0x[0-9a-f]+|_IO_stdfile_1_lock), held by main'
}

@test "a condition, a semaphore and a barrier, with nobody left to wake them" {
    plant threads stuck
    verdict_is 'STUCK: 3 threads, .*' 'main .* waiting on q_cond' 'taker .* waiting on tickets' \
        'meeter .* waiting on meeting'
}

@test "a thread that spins, and one that waits for it" {
    plant threads spinning
    verdict_is 'SPINNING: 1 thread, .*' 'spinner N spin threads.c:N spinning at N% of a CPU' \
        'waiting on them: main \(wants accounts_lock, held by spinner\)'
}

@test "a process whose first thread has exited" {
    plant threads without-leader
    verdict_is 'survivor .* which it holds itself'
}

@test "a thread's name stays text" {
    need jq
    plant threads odd-name
    verdict_is 'DEADLOCK: 1 thread' 'a\\033\[2J\\n\\t"\\377 N .*'
    refute grep -q '[^ -~]' report
    json_is 'any(.[]; .hex.comm == "611b5b324a0a0922ff")'
}

@test "busy locks and passing threads are no deadlock" {
    plant threads contended
    never_deadlocked 5
}
