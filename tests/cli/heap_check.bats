#!/usr/bin/env bats
# --heap-check on a command: planted errors are found, and sound programs are left in peace.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

MISUSE=$BIN/heap/misuse
PROPER=$BIN/heap/proper
LIBRARIES=/usr/lib/x86_64-linux-gnu

[[ $(uname -m) == x86_64 ]] || setup() { : >"$BATS_TEST_TMPDIR/started" && skip "needs x86_64"; }

# finds EXPECTED ARGUMENT...: the program runs to its end, and these are its errors. Each is given
# by its kind, its place, and the program's own functions in its three stacks.
finds() {
    local expected=$1 found
    shift

    run -1 trace --heap-check --json -o log "$@"
    [[ ${lines[-1]} == survived ]]
    found=$(jq -r '
        def offset: [.address, .block] | map(.[-6:] | explode | reduce .[] as $digit (0;
            16 * . + $digit - (if $digit > 57 then 87 else 48 end))) | (.[0] - .[1]) % 16777216;
        def own: [.[]? | select(.source // "" | test("(misuse.c|objects.cc)$")) | .function][:2] | join("<");
        select(.type == "heap_error") | [(.kind | gsub("_"; " ")), .found_at, .place // "\(offset)/\(.size)",
            (.stack, .freed_stack, .allocated_stack | own)] | join(", ")' log)
    [[ $found == "$expected" ]] || { echo "for $*: $found" && false; }
}

# The command does what it does untraced, and has no error.
is_quiet() {
    "$@" >expected </dev/null
    trace --heap-check "${sampling[@]}" -o log "$@" >actual </dev/null || { cat log && false; }
    diff expected actual
    grep -q '^No heap errors\. Guarded [1-9]' log
}

# So blocks move between the pool and the program's own allocator.
is_quiet_sampled() {
    local sampling=(--sample 3000)

    is_quiet "$@"
}

FREED='release<make_freed, make<make_freed'

finds_one_of_each() {
    finds "double free, free, 0/24, release_again<double_free, $FREED" "$@" double_free
    finds "invalid free, free, 16/64, release<free_inside, , make<free_inside" "$@" free_inside
    finds "use after free, read, 8/24, peek<read_freed, $FREED" "$@" read_freed
    finds "use after free, write, 8/24, poke<write_freed, $FREED" "$@" write_freed
    finds "heap overflow, write, 32/32, poke<write_past, , make<write_past" "$@" write_past
}

finds_in_cplusplus() {
    local objects=$BIN/heap/objects order='shop::close_order<shop::misbehave, shop::open_order<shop::misbehave'

    finds "double free, free, 0/16, shop::close_order<shop::misbehave, $order" "$@" "$objects" double_delete
    finds "use after free, read, 8/16, shop::look_at<long><shop::misbehave, $order" "$@" "$objects" read_deleted
    finds "heap overflow, read, 512/512, shop::look_at<char><shop::misbehave, , shop::misbehave<main" \
        "$@" "$objects" past_array
    finds "use after free, read, 0/16, shop::look_at<int><shop::misbehave, shop::misbehave<main, shop::misbehave<main" \
        "$@" "$objects" stale_iterator
    is_quiet env "${@:2}" "$objects"
}

works_with() {
    [[ -e $LIBRARIES/$1 ]] || skip "needs $1"
    finds_one_of_each -E "LD_PRELOAD=$1" "$MISUSE"
    is_quiet env "LD_PRELOAD=$1" "$PROPER" forms
    is_quiet_sampled env "LD_PRELOAD=$1" "$PROPER" forms
    finds_in_cplusplus -E "LD_PRELOAD=$1"
}

@test "each kind of error is found, with its three stacks" {
    finds_one_of_each "$MISUSE"
}

@test "the text names the error, the place in the block and the lines" {
    line=$(grep -n 'the line of peek' "$SOURCE/tests/programs/heap/misuse.c" | cut -d: -f1)
    run -1 --separate-stderr trace --heap-check "$MISUSE" read_freed
    [[ $output == $'a\nsurvived' ]]
    # shellcheck disable=SC2154 # bats sets it
    sed -E "s/0x[0-9a-f]+/ADDRESS/; s/(thread |misuse \()[0-9]+/\1ID/; /peek/!s/:[0-9]+$//" <<<"$stderr" >actual
    diff - actual <<END
use after free: read at ADDRESS, 8 bytes into a block of 24 bytes, in misuse (ID)
  read by thread ID:
    peek misuse.c:$line
    read_freed misuse.c
    main misuse.c
  freed by thread ID:
    free
    release misuse.c
    make_freed misuse.c
    read_freed misuse.c
    main misuse.c
  allocated by thread ID:
    malloc
    make misuse.c
    make_freed misuse.c
    read_freed misuse.c
    main misuse.c

1 heap error (1 use after free). Guarded 2 of 2 allocations (100%).
END
}

@test "a free of what was never allocated says where that is" {
    finds "invalid free, free, a global variable or a constant, release<free_global, , " "$MISUSE" free_global
    finds "invalid free, free, on the stack, release<free_stack, , " "$MISUSE" free_stack
    finds "invalid free, free, on the stack, release<free_stack, , " "$MISUSE" free_thread_stack
    finds "invalid free, free, not mapped, release<free_wild, , " "$MISUSE" free_wild
}

@test "realloc frees, and large and long-freed blocks are caught too" {
    finds "double free, free, 0/24, realloc_freed<main, $FREED" "$MISUSE" realloc_freed
    finds "use after free, read, 0/24, peek<read_moved, read_moved<main, make<read_moved" "$MISUSE" read_moved
    finds "use after free, write, 1000000/3145728, poke<write_freed_large, $FREED" "$MISUSE" write_freed_large
    finds "use after free, read, 0/24, peek<read_long_freed, $FREED" "$MISUSE" read_long_freed
    finds "use after free, read, 0/24, peek<read_and_write_freed, $FREED
use after free, write, 0/24, poke<read_and_write_freed, $FREED" "$MISUSE" read_and_write_freed
}

@test "an overflow is found at the guard page, or else by a canary" {
    finds "heap overflow, read, 32/32, peek<read_past, , make<read_past" "$MISUSE" read_past
    finds "heap overflow, write, 512/512, poke<write_past_aligned, , write_past_aligned<main" "$MISUSE" write_past_aligned
    finds "heap overflow, write, -1/4096, poke<write_before_page, , make<write_before_page" "$MISUSE" write_before_page
    finds "heap overflow, free, 10/10, release<write_padding, , make<write_padding" "$MISUSE" write_padding
    finds "heap overflow, free, -1/32, release<write_before, , make<write_before" "$MISUSE" write_before
    finds "heap overflow, exit, 10/10, , , make<write_padding_and_leak" "$MISUSE" write_padding_and_leak
    run -1 trace --heap-check "$MISUSE" copy_past
    [[ $output == *"heap overflow: write at "*" a block of 8192 bytes"*copy_past*"1 heap error "* ]]
}

@test "a bad buffer is found on its way to the kernel, which then gets it" {
    finds "heap overflow, write, 10/10, receive_past<main, , make<receive_past" "$MISUSE" receive_past
    finds "use after free, read, 0/24, send_freed<main, $FREED" "$MISUSE" send_freed
    [[ ${lines[0]} == aaa ]]
}

@test "threads, children and the programs that they exec are checked" {
    finds "use after free, write, 0/24, poke<across_threads, release<consumer, make<producer" "$MISUSE" across_threads
    jq -es 'map(select(.type == "heap_error") | .tid, .freed_tid, .allocated_tid) | unique | length == 3' log
    finds "use after free, write, 0/24, poke<in_child, $FREED" "$MISUSE" in_child
    finds "use after free, write, 8/24, poke<write_freed, $FREED" sh -c "env $MISUSE write_freed; true"
}

@test "an error is shown once, and its repeats are counted" {
    finds "use after free, write, 8/24, poke<write_freed, $FREED" "$MISUSE" repeated
    jq -es '.[-1] == {type: "heap_check", errors: 1, repeats: 999, frees_only: false, allocations: 1001,
        guarded: 1001, pool_was_full: false, unchecked_programs: 0}' log
}

@test "C++" {
    [[ -x $BIN/heap/objects ]] || skip "needs a C++ compiler"
    finds_in_cplusplus -E A=1
}

@test "musl" {
    [[ -x $MISUSE-musl ]] || skip "needs musl-gcc"
    finds_one_of_each "$MISUSE-musl"
    is_quiet "$PROPER-musl" forms
    is_quiet "$PROPER-musl" threads_and_forks
    is_quiet_sampled "$PROPER-musl" forms
}

@test "jemalloc" {
    works_with libjemalloc.so.2
}

@test "tcmalloc" {
    works_with libtcmalloc_minimal.so.4
}

@test "a static program is checked if it has symbols" {
    [[ -x $MISUSE-static ]] || skip "needs a static C library"
    finds_one_of_each "$MISUSE-static"
    finds "use after free, read, 0/24, peek<read_moved, read_moved<main, make<read_moved" "$MISUSE-static-pie" read_moved
    run -1 trace --heap-check "$MISUSE-stripped-static" read_past
    [[ $output == *"cannot check the heap of misuse-stripped: it is static, and has no symbols"*survived*"no heap was checked" ]]
}

@test "a program that cannot be checked is named, and counted" {
    [[ -x ${MISUSE}32 ]] || skip "needs gcc -m32"
    run -0 trace --heap-check sh -c "${MISUSE}32 read_past; true"
    [[ $output == *"cannot check the heap of misuse32: it is not a 64-bit program"*"1 program went unchecked." ]]
}

@test "every form of allocation behaves as it does untraced" {
    is_quiet "$PROPER" forms
    is_quiet "$PROPER" threads_and_forks
    is_quiet_sampled "$PROPER" forms
    is_quiet_sampled "$PROPER" threads_and_forks
}

@test "the program's own signals, handlers and exit status are left alone" {
    is_quiet "$PROPER" own_handler
    is_quiet "$PROPER" pending_signal
    is_quiet env --default-signal --ignore-signal=TRAP --block-signal=TRAP grep -E '^Sig(Blk|Ign)' /proc/self/status
    run -7 trace --heap-check sh -c 'exit 7'
    run -7 trace --heap-check sh -c "$MISUSE read_past; exit 7"
    run -139 trace --heap-check sh -c 'kill -SEGV $$'
}

@test "the check ends where a sandbox begins, and under a limit the pool is smaller" {
    run -0 trace --heap-check "$PROPER" sandbox
    [[ $output == *"entering a sandbox"*ok*"1 program went unchecked." ]]
    run -0 trace --heap-check "$BIN/fast/no_counter"
    [[ $output == *"entering a sandbox"*"expect 600"* ]]
    finds "use after free, read, 8/24, peek<read_freed, $FREED" prlimit --as=200000000 "$MISUSE" read_freed
}

@test "a full pool stays under the limit on mappings, and still guards a share" {
    run -0 trace --heap-check -o log "$PROPER" hoard
    ((${output%% *} < $(</proc/sys/vm/max_map_count) * 3 / 4))
    grep -qE 'Guarded [0-9]{4,5} of 1000[0-9]{2} allocations \([0-9.]+%\); the pool was full' log
    finds "use after free, write, 8/24, poke<write_freed, $FREED" "$MISUSE" crowded
}

@test "--sample guards about one block in that many bytes" {
    finds "use after free, write, 8/24, poke<write_freed, $FREED" --sample 240 "$MISUSE" repeated
    jq -es '.[-1] | .allocations == 1001 and .guarded > 50 and .guarded < 200' log
}

# The program has yet to commit its error, which is harmless untraced.
outlives() {
    mkfifo input
    exec 9<>input
    start "$TRACE" --heap-check -o log "$MISUSE" late <input >out
    await_ready
    kill -KILL "$($1)"
    eventually is_untraced "$target"
    echo >&9
    eventually has_ended "$target"
    [[ $(tail -n 1 out) == survived ]]
}

front() {
    echo "$started"
}

engine() {
    status_field "$target" PPid
}

@test "the program outlives trace" {
    outlives front
}

@test "the program outlives the tracing process itself" {
    outlives engine
}

@test "ls, git, sqlite3 and python3 have no errors" {
    need git
    need sqlite3
    is_quiet ls -lR /usr/include/linux
    git init -q repository
    cp -r --no-preserve=mode "$SOURCE/src/base" repository
    git -C repository add .
    trace --heap-check -o log git -C repository -c user.name=a -c user.email=a@b commit -qm first
    is_quiet git -C repository log -p --stat
    is_quiet sqlite3 :memory: "create table t as with recursive n(i) as (select 1 union all select i + 1
        from n where i < 3000) select i, hex(i * i) h from n; create index x on t(h); select max(h) from t"
    is_quiet /usr/bin/python3 -c 'import json, threading, zlib
thread = threading.Thread(target=lambda: print(zlib.crc32(json.dumps([[i] * i for i in range(500)]).encode())))
thread.start()'
}

@test "redis-server has no errors" {
    need redis-server
    port=$(free_port)
    start "$TRACE" --heap-check -o log redis-server --bind 127.0.0.1 --port "$port" --save '' >redis.log
    eventually is_listening "$port"
    kill_afterwards "$(redis-cli -p "$port" info | sed -n 's/^process_id:\([0-9]*\).*/\1/p')"
    redis-benchmark -p "$port" -n 1000 -P 10 -r 1000 -t set,get,lpush,sadd -q
    redis-cli -p "$port" bgsave
    eventually test -s dump.rdb
    redis-cli -p "$port" shutdown nosave
    finish "$started"
    ((status == 0))
    grep -q '^No heap errors\. Guarded [1-9]' log
}

@test "what it cannot go with is refused" {
    run -1 trace --heap-check --fast true
    [[ $output == *"--fast cannot go with --heap-check"* ]]
    run -1 trace --heap-check --format=perfetto true
    [[ $output == *"--format=perfetto cannot go with --heap-check"* ]]
}
