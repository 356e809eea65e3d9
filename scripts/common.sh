# Shared by the scripts that ./dev runs, from the project's root.
# shellcheck shell=bash

BUILD_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config libarchive-dev libzstd-dev
    libprotobuf-c-dev protobuf-c-compiler protobuf-compiler libutf8proc-dev libxxhash-dev
    libjansson-dev zlib1g-dev libncurses-dev ncurses-bin libjs-dygraphs)
# shellcheck disable=SC2034 # for the scripts that run tests
TEST_PACKAGES=(libcmocka-dev python3 libarchive-tools zstd xz-utils bzip2 tmux libtraceevent-dev
    util-linux strace busybox-static toybox mksh smemcap smem sysstat sqlite3 man-db g++ systemd
    procps psmisc tzdata trace-cmd)

die() {
    echo "dev: $*" >&2
    exit 1
}

# Installs the Debian packages that are missing; elsewhere, lists them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "dev: this needs your system's equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "dev: installing ${missing[*]}" >&2
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || die "install these packages as root: ${missing[*]}"
        as_root=(sudo)
    fi
    # Two tasks may run at once, and apt would refuse the second.
    "${as_root[@]}" flock /var/lib/dpkg apt-get -qq update
    "${as_root[@]}" flock /var/lib/dpkg env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts PROGRAM, which Debian lacks, in PATH from conda-forge's PACKAGE. Fails without micromamba.
need_from_conda() {
    local prefix=$PWD/build/$2
    PATH+=:$prefix/bin
    command -v "$1" >/dev/null && return
    command -v micromamba >/dev/null &&
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$2"
}

# Configures build/NAME with the meson options that follow, once.
configure() {
    local folder=build/$1 log
    shift
    need_packages "${BUILD_PACKAGES[@]}"
    [ -f "$folder/build.ninja" ] || log=$(meson setup "$folder" "$@" 2>&1) || die "$log"
    # Meson lists the tests and harnesses in these folders only when it configures.
    if [ tests/cli -nt "$folder/build.ninja" ] || [ fuzz -nt "$folder/build.ninja" ]; then
        log=$(meson setup --reconfigure "$folder" "$@" 2>&1) || die "$log"
    fi
}

# Configures and builds build/NAME.
build() {
    configure "$@"
    ninja --quiet -C "build/$1"
}

# Goes into a copy of the project. Unchanged files keep their dates, so a second run builds little.
enter_copy() {
    mkdir -p "$1"
    rsync -rlp --checksum --delete --exclude /build --exclude /dist --exclude /.git . "$1"
    cd "$1" || exit
}

# Lists the tests that a log shows as skipped, which meson and unittest count as passed. In CI that
# is a failure, unless tests/expected_skips.txt has the reason.
report_skips() {
    local skips unexpected
    skips=$(grep -aE "\.\.\. skipped '|^\[  SKIPPED \] [a-z]" "$1" | sort -u) || return 0
    printf 'SKIPPED: %s tests\n%s\n' "$(wc -l <<<"$skips")" "$skips"
    unexpected=$(grep -vFf <(grep -v '^#' tests/expected_skips.txt) <<<"$skips") || return 0
    [ -z "${CI:-}" ] || die "these may not be skipped in CI:"$'\n'"$unexpected"
}

# The optimised program, as build/release/cli/proctape, with the workloads that tests start. Its
# paths are those of the Debian package.
build_release() {
    build release -Dtests=disabled --prefix=/usr -Dsystemd_unit_dir=/lib/systemd/system
}

# Everything, optimised, with gcc's warnings as errors. Two tasks share it, and may run at once.
build_strict() {
    mkdir -p build
    (flock 3 && CC=gcc build strict -Dwerror=true -Ddebug=false -Dtests=enabled) 3>build/strict.lock
}
