#!/usr/bin/env bats
# trace --complete, and the scripts that ask it, in their real shells.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

offered() {
    trace --complete "$@" | sed '1d; s/\t.*//'
}

# What is typed before a tab, and the line after it.
CASES=(
    '--atta' '--attach'
    '-e getppi' '-e getppid'
    '-fe read,getppi' '-fe read,getppid'
    '-egetppi' '-egetppid'
    '-e %netw' '-e %network'
    "-e '!getppi" '-e !getppid'
    '-e trace=getppi' '-e trace=getppid'
    '-e signal=WINC' '-e signal=WINCH'
    '--trace=open,getppi' '--trace=open,getppid'
    '--profile=wa' '--profile=wall'
    '--format perf' '--format perfetto'
    '-o uniq' '-o unique.log'
    '--output=uniq' '--output=unique.log'
    '-u nobod' '-u nobody'
    '--user=nobod' '--user=nobody'
    '--ltrace --deman' '--ltrace --demangle'
    '-e trace=read -s 9 only_comm' '-e trace=read -s 9 only_command'
    '-f -- only_command uniq' '-f -- only_command unique.log'
)

prepare_cases() {
    mkdir bin
    ln -s "$TRACE" bin/trace
    ln -s "$(type -P true)" bin/only_command
    : >unique.log
    PATH=$PWD/bin:$PATH
    export HOME=$PWD TERM=dumb
    start sleep 600
    for ((i = 1; i < ${#CASES[@]}; i += 2)); do printf 'trace %s\n' "${CASES[i]}"; done >expected
}

# completes_on_terminal SHELL SETUP: each completed line is run as the arguments of `record`.
completes_on_terminal() {
    prepare_cases
    {
        printf '%s\n' "$2" 'record() { printf "%s\n" "$*" >>completed; }'
        for ((i = 0; i < ${#CASES[@]}; i += 2)); do
            printf 'trace %s\t\001record \n' "${CASES[i]}"
        done
        printf 'trace -p \t\t\001: \nexit\n'
    } >keys
    on_terminal "timeout --foreground --signal=KILL 120 $1" <keys >screen
    diff expected completed
    grep -qw "$started" screen
}

BASH_SETUP="set +H; bind 'set completion-query-items 0'; bind 'set page-completions off'"

@test "bash" {
    completes_on_terminal 'bash --norc' "$BASH_SETUP; source '$SOURCE/completions/bash/trace'"
}

@test "bash, through bash-completion" {
    local library=/usr/share/bash-completion/bash_completion

    [[ -e $library ]] || skip "needs bash-completion"
    ln -s "$SOURCE/completions/bash" completions
    completes_on_terminal 'bash --norc' "$BASH_SETUP; BASH_COMPLETION_USER_DIR=\$PWD; source $library"
}

@test "zsh" {
    need zsh
    completes_on_terminal 'zsh -f' "bindkey -e; setopt no_bang_hist no_auto_menu; LISTMAX=99999
        fpath=('$SOURCE/completions/zsh' \$fpath); autoload compinit; compinit -u -D"
}

# fish_offers LINE...
fish_offers() {
    fish --no-config --command 'source $argv[1]
        for line in $argv[2..]; complete --do-complete="trace $line"; end' \
        -- "$SOURCE/completions/fish/trace.fish" "$@"
}

@test "fish" {
    local typed=()

    need fish
    prepare_cases
    for ((i = 0; i < ${#CASES[@]}; i += 2)); do typed+=("${CASES[i]}"); done
    diff <(sed 's/.* //' expected) <(fish_offers "${typed[@]}" | cut -f 1)
    fish_offers '-p ' | grep -q "^$started"$'\t'
}

@test "the options are those of the help" {
    for mode in '' --ltrace; do
        diff <(offered $mode - | sort) \
            <(trace $mode --help | grep -oP '^  (-\w(, --[\w-]+)?|    --[\w-]+)' | grep -oP '[\w-]+' | sort -u)
    done
}

@test "every syscall, class and signal that is offered is taken" {
    offered -e '' | grep -v = >names
    (($(wc -l <names) > 300))
    refute grep . <(sort names | uniq -d)
    trace -e "$(paste -sd , names)" --trace "$(offered --trace '' | paste -sd ,)" \
        --signal "$(offered --signal '' | paste -sd ,)" --version
    grep -qx exec names
    refute grep -x exec <(offered --trace '')
}

@test "every choice that is offered is taken" {
    for option in --{format,status,decode-fds,decode-pids,strings-in-hex,quiet,profile,color,leaks} \
        --{summary-sort-by,summary-columns,interruptible,syscall-times,const-print-style,daemonize}; do
        offered "$option=" >choices
        (($(wc -l <choices) > 1))
        while read -r choice; do trace "$choice" --version; done <choices
    done
}

@test "a process's name stays text" {
    ln -s "$(type -P sleep)" $'a\e[1m\nb'
    start ./$'a\e[1m\nb' 600
    eventually grep -qx b "/proc/$started/comm"
    trace --complete -p "1,$started" | grep -qxP "1,$started\ta[ -~]+b"
}

@test "any words get an answer" {
    [[ $(trace --complete) == 'command 1' ]]
    for word in '' - -- --= --nonsense=1 -e -e= '-e,' --tips= -% --ltrace; do
        for last in '' - "$word"; do
            [[ $(trace --complete "$word" "$last") == @(words|command)\ * ]]
        done
    done
}
