#!/usr/bin/env bats
# --why.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

FAULTY=$BIN/reports/faulty

# Leaves the failures in $failures, with one space between words and this directory as ".".
why() {
    trace --why -o log "$@" >/dev/null 2>&1 </dev/null || true
    cat log
    failures=$(sed -E -e 1d -e "s|$(pwd -P)|.|g" -e 's/ +/ /g' log)
}

# explains LINE ARGUMENT...: that, a pattern, is all that it finds in faulty.
explains() {
    local expected=$1
    shift

    why "$FAULTY" "$@"
    # shellcheck disable=SC2053
    [[ $failures == $expected ]]
}

is_quiet() {
    why "$@"
    [[ $(<log) == *" exited with 0. Nothing failed that was left unresolved." ]]
}

script() {
    printf '%b' "$2" >"$1"
    chmod +x "$1"
}

@test "the causes come latest first, by the program's own root, directory and user" {
    need_root
    mkdir -p jail/{etc/app/conf.d,bin}
    printf '%s\n' root:x:0:0::: web:x:4321:4321::: >jail/etc/passwd
    echo wheel:x:0: >jail/etc/group
    chmod 700 jail/etc/app/conf.d
    ln -s /bin/sh jail/etc/app/shell
    ln -s ../../../../log jail/etc/app/secrets.json
    script jail/etc/hook '#!/bin/sh -e\n'
    why "$FAULTY" chroot jail chdir /etc become 4321 exec hook read app/shell read app/secrets.json \
        read app/conf.d/db.ini read app/none
    diff - <(echo "$failures") <<'END'
ENOENT app/none no such file in /etc/app (its root is ./jail)
EACCES app/conf.d/db.ini conf.d is 0700 root:wheel; user web may not enter it
ENOENT app/secrets.json dangling link to ../../../../log
ENOENT app/shell dangling link to /bin/sh
ENOENT exec hook it exists; its interpreter /bin/sh does not
END
}

@test "a refusal names the file or directory whose mode is at fault" {
    need_root
    mkdir -p shut sticky
    chmod 755 . shut
    chmod 1777 sticky
    install -m 640 /dev/null secret
    install -m 644 /dev/null sticky/theirs
    ln -s secret link
    nobody=(become 65534)
    explains 'EACCES secret it is 0640 root:root; user nobody may not read it' "${nobody[@]}" read secret
    mkdir -m 700 private
    is_quiet "$FAULTY" "${nobody[@]}" read private/.apprc
    explains 'EACCES stat private/flag private is 0700 * may not enter it' "${nobody[@]}" stat private/flag
    explains 'EACCES link its target ./secret is 0640 *' "${nobody[@]}" read link
    explains 'EACCES sticky/theirs it is 0644 * may not write to it' "${nobody[@]}" write sticky/theirs read sticky/theirs
    explains 'EACCES mkdir shut/new shut is 0755 * may not create files in it' "${nobody[@]}" mkdir shut/new
    explains 'EPERM unlink sticky/theirs sticky is 1777 * remove the files of others from it' "${nobody[@]}" unlink sticky/theirs
    explains 'EPERM chroot . *' "${nobody[@]}" chroot .
    explains 'EPERM setuid user nobody has no privilege for that' "${nobody[@]}" become 0 fail
}

@test "it needs no privilege" {
    need_root
    mkdir -m 700 private
    cp "$FAULTY" faulty
    trace_as_nobody --why -o log ./faulty read private/key
    grep -qx 'EACCES private/key  private is 0700 root:root; user nobody may not enter it' log
}

@test "a path that leads nowhere says where it stops" {
    mkdir config gone
    touch config/settings.ini
    ln -s loop loop
    ln -s nowhere broken
    explains 'ENOENT config/setings.ini no such file in ./config, which has settings.ini' read config/setings.ini
    explains 'ENOENT data/cache/x no directory data in .' write data/cache/x
    explains 'ENOENT broken/x broken is a dangling link to nowhere' read broken/x
    explains 'ENOENT broken dangling link to nowhere' read broken lstat broken
    explains 'ENOTDIR config/settings.ini/x settings.ini is a regular file, not a directory' read config/settings.ini/x
    explains 'ELOOP loop loop is a link to loop, which leads round in a loop' read loop
    explains 'EISDIR config it is a directory' write config fail
    explains 'EEXIST config/settings.ini a regular file is there already, last changed * ago' create config/settings.ini fail
    explains 'ENOENT x no such file in . \[3 times\]' read x read x read x
    explains 'ENOENT x not in ./config, ./gone or .' read config/x read gone/x read x
    why sh -c 'cd gone; rmdir ../gone; exec "$0" write x' "$FAULTY"
    [[ $failures == 'ENOENT x the directory that it starts from is gone: ./gone (deleted)' ]]
}

@test "a program that is there and will not run says what it lacks" {
    script windows '#!/bin/sh\r\n'
    script marked '\xef\xbb\xbf#!/bin/sh\n'
    script nested "#!$PWD/plain\n"
    echo text >plain
    cp "$FAULTY" foreign
    printf '\x2b' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
    explains 'ENOENT exec windows it exists; its #! line has a Windows line ending' exec windows
    explains 'ENOEXEC exec marked a byte order mark comes before its #!' exec marked fail
    explains 'EACCES exec plain it is 06* may not run it' exec plain
    explains 'EACCES exec nested it exists, but for its interpreter */plain: it is 06* may not run it' exec nested
    explains 'ENOEXEC exec foreign it is built for another CPU (ELF machine 43), not *' exec foreign fail
    explains 'ENOENT exec */no-loader it exists; its loader /lib/ld-none.so.1 does not' exec "$BIN/reports/no-loader"
    why "$BIN/reports/no-loader"
    [[ $failures == 'ENOENT exec '*' its loader /lib/ld-none.so.1 does not' ]]
}

@test "a mount that is read-only, noexec or full is named" {
    need_root
    unshare --mount true || skip "needs a mount namespace"
    mkdir small
    mounted() {
        why unshare --mount sh -c 'mount -t tmpfs -o "$0" none small && exec "$@"' "$@"
    }
    mounted ro "$FAULTY" write small/x
    [[ $failures == 'EROFS small/x the file system at ./small is mounted read-only' ]]
    mounted size=64k "$FAULTY" write small/x write small/y
    [[ $failures == 'ENOSPC write ./small/y the file system at ./small has 0 B free of 65.5 KB' ]]
    mounted noexec "$FAULTY" write small/x exec small/x
    [[ $failures == 'EACCES exec small/x ./small is mounted noexec' ]]
}

@test "what was later found, made or retried is not shown, nor are probes and EAGAIN" {
    mkdir first second
    touch second/wanted page.gz
    is_quiet "$FAULTY" read first/wanted read second/wanted
    is_quiet "$FAULTY" read page read page.gz
    is_quiet "$FAULTY" read made write made
    is_quiet "$FAULTY" write new/one mkdir new write new/two
    is_quiet "$FAULTY" stat absent unlink absent mkdir first read .apprc would-block
    is_quiet sh -c 'if "$0" read later; then touch later; fi' "$FAULTY"
    why -v "$FAULTY" stat absent would-block
    [[ $failures == *'ENOENT stat absent no such file in .'* && $failures != *EAGAIN* ]]
}

@test "a probe counts once the program complains of it, or fails with nothing else to show" {
    why env PATH=/usr/local/bin:/usr/bin:/bin sh -c 'ls absent; no-such-command; true'
    [[ $failures == 'ENOENT stat no-such-command not in '*$'\nENOENT stat absent no such file in . [ls'* ]]
    why "$FAULTY" stat absent fail
    [[ $(head -n 1 log) == *"Only lookups that are often harmless"* && $failures == 'ENOENT stat absent '* ]]
}

@test "of the errors in a search, it is the one that the program gives" {
    mkdir -m 0 .closed
    launch=(trace)
    ((EUID != 0)) || launch=(trace_as_nobody)
    run -0 "${launch[@]}" --why env PATH="$PWD/.closed:/usr/bin:/bin" sh -c 'no-such-command; true'
    [[ $output == *'Permission denied'*"EACCES stat $PWD/.closed/no-such-command "* ]]
}

@test "a refused connection is found however the program learns of it" {
    port=$(free_port)
    for way in connect connect-and-ask connect-and-send; do
        explains "ECONNREFUSED connect 127.0.0.1:$port nothing listens there" $way "$port"
        is_quiet "$FAULTY" $way "$port" listen "$port" $way "$port"
    done
    explains "EINPROGRESS connect 127.0.0.1:$port no answer had come when it gave up, after *" \
        listen "$port" connect "$port" connect-and-give-up "$port" fail
    explains 'ECONNREFUSED connect app.sock the socket is there, but nothing listens on it' \
        bind-local app.sock connect-local app.sock
    explains 'EADDRINUSE bind app.sock a socket is there already, *' bind-local app.sock
    explains 'ENOENT connect none.sock no such file in .' connect-local none.sock
}

@test "an address in use names its holder" {
    start_redis
    explains "EADDRINUSE bind 127.0.0.1:$port redis-server (pid $target) listens on 127.0.0.1:$port" listen "$port"
}

@test "a limit that was reached is named, and so is a lock" {
    touch hoarded
    why prlimit --nofile=32 "$FAULTY" hoard hoarded
    [[ $failures == 'EMFILE hoarded it has reached its limit of 32 open files (ulimit -n); 2'?' are ./hoarded' ]]
    why prlimit --as=500000000 "$FAULTY" map
    [[ $failures == 'ENOMEM mmap it asked for 1 GB; its address space is limited to 500 MB (ulimit -v)' ]]
    why prlimit --fsize=1000 --core=0 sh -c 'head -c 2000 /dev/zero >big'
    [[ $failures == *'SIGXFSZ head it wrote past its limit'*'EFBIG write ./big its files are limited to 1 KB (ulimit -f)'* ]]
    explains 'EAGAIN lock ./hoarded another holds a lock on it' lock hoarded lock hoarded fail
    ((EUID != 0)) || become=(become 4321)
    why prlimit --nproc=1 "$FAULTY" "${become[@]}" fork
    [[ $failures == "EAGAIN fork no more processes or threads are allowed, by the user's limit of 1 (ulimit -u)"* ]]
}

@test "a fatal signal comes with its cause and its stack, even through a handler" {
    ulimit -c 0
    explains $'SIGSEGV faulty it used a null pointer (address 0x0)\n at store_result faulty.c:*\n < main faulty.c:*' crash
    explains 'SIGSEGV faulty it used a null pointer (address 0x0)* store_result faulty.c:*' catch crash
    explains $'SIGSEGV faulty its stack overflowed\n at recurse *' recurse
    why sh -c 'sh -c "kill -USR1 $$; while kill -0 $$; do sleep 0.01; done"; exit'
    [[ $failures == 'SIGUSR1 '*' sent by sh (pid '* ]]
    is_quiet sh -c 'yes | head -n 1'
}

@test "--fast finds the same" {
    script=(sh -c 'for i in $(seq 100); do : <log; done
        true >new/file; mkdir new; true >new/other; no-such-command-with-a-name-as-long-as-this; true <absent')
    why "${script[@]}"
    mv log ordinary
    rm -r new
    why --fast "${script[@]}"
    [[ $failures == 'ENOENT absent '*'ENOENT stat no-such-command'* ]]
    diff ordinary log
}

@test "--json gives each failure, then the outcome" {
    trace --why --json -o log cat absent 2>/dev/null || true
    jq -se --arg path "$(pwd -P)/absent" '(.[1] | .type == "failure" and .errno == "ENOENT" and .comm == "cat" and
        .subject == "absent" and .tried == [$path] and .count == 1 and (.often_harmless | not)) and
        (.[2] | .type == "outcome" and .code == 1 and .failures == 1)' log
}

@test "thousands of failures fit a screen, and the oldest are let go" {
    why cat absent{1..2500}
    (($(wc -l <log) < 30))
    [[ $failures == 'ENOENT absent2500 '*$'\n452 older ones were not kept.' ]]
}

@test "healthy real programs have nothing to explain, in a locale and with no terminal" {
    need git
    need make
    need /usr/bin/python3
    export LC_ALL=en_US.UTF-8
    echo 'int main(void) { return 0; }' >program.c
    is_quiet make program
    is_quiet git init
    is_quiet git add program.c
    is_quiet git -c user.name=a -c user.email=a@example.com commit -m first
    is_quiet /usr/bin/python3 -c 'import json, ssl'
    is_quiet setsid --wait bash -c 'ls -l'
    start_nginx
    is_quiet curl --noproxy '*' "http://localhost:$port/"
}

@test "real programs: a second nginx, curl with no server, git with a stale lock" {
    start_nginx
    why nginx -e stderr -p "$PWD" -c nginx.conf
    [[ $failures == "EADDRINUSE bind 127.0.0.1:$port nginx (pid $target) listens on"* ]]
    port=$(free_port)
    why curl --noproxy '*' "http://127.0.0.1:$port/"
    [[ $failures == "ECONNREFUSED connect 127.0.0.1:$port nothing listens there" ]]
    need git
    git init -q .
    touch .git/index.lock
    why git add .
    [[ $failures == 'EEXIST ./.git/index.lock a regular file is there already'* ]]
}
