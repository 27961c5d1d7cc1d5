# What the scripts share: installing packages, and building. All output goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(autoconf automake gcc libc6-dev libcurl4-openssl-dev libdw-dev libelf-dev
    libiberty-dev libseccomp-dev libunwind-dev libzydis-dev make)

is_debian_12() {
    grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release 2>/dev/null
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs Debian packages that are missing. Other systems are left alone.
install_packages() {
    local package missing=()

    is_debian_12 || return 0
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}" >&2
    quietly as_root apt-get update
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# The Debian mirror that this machine uses.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p
}

# private_apt STATE COMMAND...: an apt command that keeps its state in this directory.
private_apt() {
    local state=$1 command=$2
    shift 2

    "$command" -o Dir::State="$state" -o Dir::State::status="$state/status" \
        -o Dir::Cache="$state" -o Dir::Etc::sourcelist="$state/sources.list" \
        -o Dir::Etc::sourceparts=- -o APT::Sandbox::User=root "$@"
}

# start_private_apt STATE deb|deb-src SUITE [APT_OPTION]...
start_private_apt() {
    local state=$1 type=$2 suite=$3 keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    shift 3

    mkdir -p "$state"/{lists,archives}/partial
    : >"$state/status"
    echo "$type [signed-by=$keyring] $(debian_mirror) $suite main" >"$state/sources.list"
    quietly private_apt "$state" apt-get "$@" update --error-on=any
}

# Fails, naming them, if any of these commands are missing.
require_commands() {
    local name missing=()

    for name; do
        command -v "$name" >/dev/null || missing+=("$name")
    done
    ((${#missing[@]} == 0)) || {
        echo "Install these first: ${missing[*]}" >&2
        return 1
    }
}

# Shows a command's output only if it fails.
quietly() {
    local output

    output=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# configure_in DIRECTORY [CONFIGURE_ARGUMENT]...
configure_in() (
    local directory=$1
    shift

    install_packages "${build_packages[@]}"
    require_commands autoreconf automake make cc || {
        echo "trace also needs the development files of libcurl, libdw, libelf, libiberty," \
            "libseccomp, libunwind and Zydis 4." >&2
        return 1
    }
    [[ -x $root/configure && -e $root/Makefile.in ]] || quietly autoreconf -i "$root"
    mkdir -p "$directory"
    cd "$directory" || return
    quietly "$root/configure" --quiet "$@"
)

# Builds build/trace.
build_trace() {
    if [[ ! -e $root/build/Makefile ]]; then
        echo "Building trace" >&2
        configure_in "$root/build"
    fi
    quietly make -C "$root/build" -j "$(nproc)" trace
}

# Makes the release tarball in this empty directory, and prints its path.
make_tarball() {
    configure_in "$1" && quietly make -C "$1" dist && echo "$1"/trace-*.tar.gz
}
