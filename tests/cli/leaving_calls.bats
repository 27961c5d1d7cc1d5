#!/usr/bin/env bats
# However a call is left, it is closed at once and truthfully, and later calls have the right depth.
# shellcheck source=tests/cli/calls.bash
source "$BATS_TEST_DIRNAME/calls.bash"

jumps_are_seen() {
    shows outline "$1" --func 't_*' -e getppid <<'END'
t_call {
  t_jump unwound
} t_call unwound
t_call {
  t_jump unwound
} t_call unwound
getppid
t_catch {
  t_call {
    t_jump unwound
  } t_call unwound
} t_catch
t_leaf {
  getppid
} t_leaf
END
}

@test "longjmp unwinds calls, even where it lands on their return address" {
    build leaving.c
    jumps_are_seen jump
    jumps_are_seen thread-jump
}

@test "longjmp, in a 32-bit program" {
    build leaving.c -m32
    jumps_are_seen jump
}

@test "longjmp, in a static program" {
    build leaving.c -static
    jumps_are_seen jump
}

@test "a call from deeper down than those that a jump left is not inside them" {
    build leaving.c
    shows outline jump-then-descend --func 't_*' <<'END'
t_call {
  t_jump unwound
} t_call unwound
t_leaf
END
}

@test "deep recursion" {
    build leaving.c
    launched recursion --func t_recurse
    diff <(printf '%#x\n' {1..2000}) <(calls | sed -n 's/.* = //p')
}

@test "functions that tail-call each other return together" {
    build leaving.c
    for _ in 1 2; do
        cat <<'END'
t_even {
  t_odd {
    t_even {
      t_odd
    } t_even
  } t_odd
} t_even
END
    done >twice
    echo t_leaf | cat twice - | shows outline tail-calls --func 't_*'
}

@test "a callback's tail call into the library is shown" {
    build leaving.c
    launched callback --lib libc
    [[ $(outline | sed -n '/^qsort {/,/^} qsort/p' | grep -c '^  strcmp$') == "$(<out)" ]]
}

@test "signal handlers return or jump out, on the same stack or one below or above it" {
    build leaving.c
    for scene in signals signals-below signals-above; do
        shows outline "$scene" --func 't_*' <<'END'
t_raise {
  t_handler {
    t_leaf
  } t_handler
  t_leaf
} t_raise
t_raise {
  t_handler {
    t_leaf
  } t_handler unwound
} t_raise unwound
t_leaf
END
    done
}

@test "cancellation unwinds calls before the cleanup handler runs" {
    build leaving.c
    launched cancellation --func 't_*'
    diff - <(outline) <<'END'
t_call {
  t_block unwound
} t_call unwound
t_leaf
END
}

@test "a call that forks returns once, and the child starts at no depth" {
    build leaving.c
    shows outline fork -f --func 't_*' <<'END'
t_fork {
t_leaf
} t_fork
t_leaf
END
}

@test "an exec ends the calls that it is inside" {
    build leaving.c
    shows outline exec --func 't_*' <<'END'
t_call {
  t_exec unfinished
} t_call unfinished
t_leaf
END
}

@test "a coroutine's calls return, even on another thread" {
    build coroutines.c
    for scene in heap moved; do
        shows outline "$scene" --func 't_*' <<'END'
t_resume {
  t_yield {
} t_resume
t_resume {
  t_yield {
} t_resume
t_resume {
  } t_yield
  t_leaf
} t_resume
t_resume {
  } t_yield
  t_leaf
} t_resume
END
    done
}

@test "a coroutine whose stack is carved from main's unwinds nothing" {
    build coroutines.c
    shows outline carved --func 't_*' <<'END'
t_resume {
t_yield {
} t_resume
t_resume {
t_yield {
} t_resume
t_resume {
} t_yield
t_leaf
} t_resume
t_resume {
} t_yield
t_leaf
} t_resume
END
}

@test "an exception out of a tail call, caught in a loop, is no return" {
    build_with c++ throwing.cc
    shows outline tail --func 't_*' <<'END'
t_tail {
  t_throw unwound
} t_tail unwound
t_tail {
  t_throw unwound
} t_tail unwound
t_leaf
END
}

@test "a landing pad that follows the call of a noreturn function is no return" {
    build_with c++ throwing.cc
    shows outline noreturn --func 't_*' <<'END'
t_guarded {
  t_fatal unwound
  t_leaf
} t_guarded unwound
t_guarded {
  t_fatal unwound
  t_leaf
} t_guarded unwound
t_leaf
END
}

build_go() {
    need go
    [[ -e $BATS_FILE_TMPDIR/go ]] ||
        GOCACHE=$BATS_FILE_TMPDIR/cache go build -o "$BATS_FILE_TMPDIR/go" "$CALLS/goroutines.go"
    cp "$BATS_FILE_TMPDIR/go" program
}

# all_return SCENE FUNCTION COUNT
all_return() {
    launched "$1" --func "main.$2"
    [[ $(<out) == ok && $(count "main\.$2@program\(") == "$3" && $(count '= \?') == 0 ]]
    [[ $(count "main\.$2@.* = ") == "$3" ]]
}

@test "Go: calls return though their stacks move, their threads change and they are preempted" {
    build_go
    all_return grow tGrow 800
    all_return migrate tYield 400
    all_return preempt tSpin 6
}

@test "Go: a panic unwinds calls as far as the one that recovers" {
    build_go
    launched panic --func main.tRecover --func main.tPanic -e signal=none # a preemption would split a line
    diff - <(outline) <<'END'
main.tRecover {
  main.tPanic unwound
} main.tRecover
main.tRecover {
  main.tPanic unwound
} main.tRecover
END
}

@test "Go: a breakpoint in every function does no harm" {
    build_go
    launched panic --func '*' -c
    [[ $(<out) == ok && $(awk '$NF == "main.tPanic@program" { print $(NF - 1) }' log) == 2 ]]
}

@test "the program's own SIGTRAPs are handled or ignored, while threads that block it are traced" {
    build own_traps.c
    for scene in handling ignoring setting; do
        launched "$scene" --func t_leaf
        [[ $(count 't_leaf@program\(') == "$(<out)" ]]
    done
}

@test "and while we attach and detach" {
    build own_traps.c
    for scene in handling ignoring; do
        start_waiting ./program "$scene" linger
        for _ in {1..5}; do
            rm -f log messages
            attach_fully -f --func t_leaf
            eventually grep -qs t_leaf log
            kill -INT "$tracer"
            finish "$tracer"
        done
        go_on
    done
}
