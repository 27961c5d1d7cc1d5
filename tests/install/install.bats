#!/usr/bin/env bats
# Each way to install trace gives one that works. scripts/test-install runs this.
# shellcheck source=tests/install/features.bash disable=SC2016
source "$BATS_TEST_DIRNAME/features.bash"
# shellcheck source=scripts/common.bash
source "$SOURCE/scripts/common.bash"

SHARED=$BATS_FILE_TMPDIR

setup_file() {
    TARBALL=$(make_tarball "$SHARED/dist")
    VERSION=$(sed -n 's/^AC_INIT(\[trace\], \[\(.*\)\])/\1/p' "$SOURCE/configure.ac")
    export TARBALL VERSION
    [[ $TARBALL == */trace-$VERSION.tar.gz ]]
}

# once FUNCTION: makes what several tests need, in a directory named after the function.
once() {
    [[ ! -e $SHARED/$1.done ]] || return 0
    rm -rf "${SHARED:?}/$1"
    mkdir "$SHARED/$1"
    (cd "$SHARED/$1" && "$1")
    touch "$SHARED/$1.done"
}

# Only the linking differs, so one compilation serves all three.
from_tarball() {
    local results=$PWD

    tar --extract --file "$TARBALL"
    cd "trace-$VERSION" || return
    mkdir build
    cd build || return
    quietly ../configure --enable-werror --prefix="$results/prefix"
    quietly make -j "$(nproc)" install
    ../configure --quiet --enable-werror --enable-static-binary 2>"$results/warnings"
    quietly make -j "$(nproc)"
    mv trace "$results/configured"
    BUILD_DIRECTORY=. ../scripts/static-binary --enable-werror
    mv trace "$results/scripted"
    rm -rf "$results/trace-$VERSION"
}

debian() {
    local http_proxy=${http_proxy-}

    eval "$(apt-config shell http_proxy Acquire::http::Proxy)"
    http_proxy=$http_proxy quietly debootstrap --variant=minbase bookworm . "$(debian_mirror)"
    cp /etc/hosts etc/
    echo "Acquire::http::Proxy \"$http_proxy\";" >etc/apt/apt.conf.d/proxy
    echo force-unsafe-io >etc/dpkg/dpkg.cfg.d/throwaway
}

# Runs a command in the directory `root`. No mount and no process outlives it.
in_root() {
    mkdir -p root/{dev,proc}
    unshare --mount --pid --fork --kill-child --mount-proc=root/proc sh -c \
        'mount --rbind /dev root/dev && exec env -i HOME=/root PATH=/usr/sbin:/usr/bin \
            "$(command -v chroot)" root "$@"' sh "$@"
}

need_namespaces() {
    need_root
    unshare --mount --pid --fork --mount-proc true || skip "needs mount and pid namespaces"
}

use_prefix() {
    prefix=$1
    ln -s "$prefix/bin/trace" ltrace
    build_subject .
    # shellcheck disable=SC2317 # features.bash calls it
    installed() { PATH=$prefix/bin:$PWD:$PATH timeout --signal=KILL 60 "$@"; }
}

use_root() {
    ln -s trace root/usr/bin/ltrace
    build_subject root "$@"
    # shellcheck disable=SC2317
    installed() { in_root "$@"; }
}

# use_static_binary NAME [COMPILER_OPTION]...: in a root that holds nothing else.
use_static_binary() {
    need_namespaces
    once from_tarball
    install -D "$SHARED/from_tarball/$1" root/usr/bin/trace
    use_root "${@:2}"
}

@test "the tarball holds what the repository does, and what autoreconf adds" {
    diff <(tar --list --file "$TARBALL" | sed -n 's|^[^/]*/\(.*[^/]\)$|\1|p' |
        grep -vxE 'Makefile.in|aclocal.m4|configure|build-aux/[a-z.-]+' | sort) \
        <(git -C "$SOURCE" ls-files | grep -vE '^(tests/)?\.' | sort)
}

@test "from the tarball, with gcc, and the source gone" {
    once from_tarball
    use_prefix "$SHARED/from_tarball/prefix"
    does_everything
    has_documents "$prefix/share"
}

@test "from a clone, with clang, and the source gone" {
    git clone --quiet "file://$SOURCE" clone
    (
        cd clone
        quietly autoreconf -i
        quietly ./configure --enable-werror --prefix="$BATS_TEST_TMPDIR/prefix" CC=clang
        quietly make -j "$(nproc)" install
        refute grep . <(git status --porcelain)
    )
    rm -rf clone
    use_prefix "$PWD/prefix"
    does_everything
    has_documents "$prefix/share"
}

@test "a static binary traces in an empty root, and says what it leaves out" {
    use_static_binary configured -static
    traces_syscalls
    run -0 installed trace --version
    [[ $output == "trace $VERSION"$'\nThis static binary leaves out:\n  --otlp'* ]]
    grep -F -- 'leaves out --otlp' "$SHARED/from_tarball/warnings"
    run -1 installed trace --otlp nonsense ./subject
    [[ $output == *'which a static binary cannot load'* ]]
}

@test "a static binary with no Zydis refuses what needs it" {
    [[ $(uname -m) == x86_64 ]] || skip "needs x86_64"
    use_static_binary configured -static
    grep -F 'no libZydis.a' "$SHARED/from_tarball/warnings"
    [[ $(installed trace --version) == *'library calls, --fast, --heap-check'* ]]
    for option in --plt --func=main --heap-check --leaks --ltrace; do
        run -1 installed trace "$option" ./subject
        [[ $output == 'trace: cannot '*'built without Zydis'* ]]
    done
    run -0 installed trace --fast -e open ./subject
    [[ $output == 'trace: --fast: tracing the ordinary way'*'"/missing"'* ]]
}

@test "a static binary finds users and groups in the files, whatever nsswitch.conf says" {
    use_static_binary configured -static
    run -1 installed trace -u app ./subject
    [[ $output == "trace: Cannot find user 'app'" ]]

    mkdir root/etc
    printf '%s: systemd\n' passwd group >root/etc/nsswitch.conf
    printf '%s\n' root:x:0:0::/: app:x:1234:2345::/: >root/etc/passwd
    printf '%s\n' app:x:2345:app others:x:7:apple logs:x:8:root,app >root/etc/group
    run -0 installed trace -u app -e getgroups ./subject
    [[ $output == *'[8, 2345]'*'user 1234, 2 groups'* ]]
}

@test "scripts/static-binary gives one that traces library calls too" {
    use_static_binary scripted
    ldd root/subject | grep -o '/[^ ]*' | xargs cp --parents --dereference --target-directory root
    traces_syscalls
    traces_library_calls
    records_in_process
    [[ $(installed trace --version) != *Zydis* ]]
}

@test "the package passes lintian, and brings all that it needs to a bare Debian" {
    need_namespaces
    package=$("$SOURCE/scripts/package" "$TARBALL")
    lintian --allow-root --fail-on error,warning --suppress-tags bogus-mail-host,bogus-mail-host-in-debian-changelog "$package"

    once debian
    cp -a "$SHARED/debian" root
    cp "$package" root/trace.deb
    quietly in_root apt-get update
    quietly in_root apt-get install --yes --no-install-recommends /trace.deb
    use_root
    traces_syscalls
    ls root/usr/lib/*/libunwind-"$(uname -m)".so.8
    run -1 installed trace --otlp nonsense ./subject
    [[ $output == *'needs libcurl'* ]]

    quietly in_root apt-get purge --yes trace
    quietly in_root apt-get install --yes /trace.deb
    does_everything
    has_documents root/usr/share
}

@test "the README's two commands work in a bare Debian" {
    need_namespaces
    once debian
    cp -a "$SHARED/debian" root
    git clone --quiet "file://$SOURCE" root/trace
    ulimit -S -f "$(ulimit -H -f)" # Chromium is larger than a log may be
    run -0 in_root sh -c 'cd /trace && scripts/run -e open cat /dev/null'
    [[ $output == *'"/dev/null", O_RDONLY)'*'+++ exited with 0 +++' ]]
    run -0 in_root sh -c "cd /trace && TESTS='${TESTS-launch text}' scripts/test"
    [[ ${lines[-1]} == [1-9]*' passed, 0 failed'* ]]
}
