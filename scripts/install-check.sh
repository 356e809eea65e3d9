#!/usr/bin/env bash
# install-check       install HEAD from a package, a git URL and as a subproject, and use each copy
set -euo pipefail
. scripts/common.sh

# The last five are what pkg-config lists behind a static libarchive.
need_packages "${BUILD_PACKAGES[@]}" git zstd \
    libacl1-dev libbz2-dev liblz4-dev libxml2-dev nettle-dev

git diff --quiet HEAD || echo "dev: changes that are not committed are not checked" >&2
url=file://$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Shows a command's output only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) || die "$* failed:"$'\n'"$log"
}

# Installs the source in folder $1 under PREFIX $2, and removes the build so that nothing leans on it.
install_from() {
    quietly meson setup "$1/build" "$1" --prefix "$2" --libdir lib -Dtests=disabled \
        --buildtype=plain
    quietly meson install -C "$1/build"
    rm -rf "$1"
    local file
    for file in lib/libproctape.so.0 share/man/man1/proctape.1 \
        share/bash-completion/completions/proctape; do
        [ -s "$2/$file" ] || die "$file was not installed"
    done
    grep -qF "ExecStart=\"$2/bin/proctape\"" "$2/lib/systemd/system/proctape.service" ||
        die "the unit does not start the installed program"
}

# Leaves run.tar.zst, and in `expected` what the example should print after the time.
check_program() {
    "$1" record --no-kernel-log -q -s run.tar.zst -o live.pftrace --force --interval 10ms --count 3 --pid $$
    "$1" replay -q run.tar.zst -o replayed.pftrace --verify
    [ -s live.pftrace ] || die "the trace is empty"
    cmp live.pftrace replayed.pftrace
    # A delta frame leaves out a file that has not changed, so the last one seen stands.
    local frame kb
    rm -rf proctape
    tar -xf run.tar.zst
    for frame in proctape/00000[012]; do
        [ ! -f "$frame/proc/$$/status" ] ||
            kb=$(awk '$1 == "VmRSS:" { print $2 }' "$frame/proc/$$/status")
        echo "1 $kb"
    done >expected
}

check_example() {
    "$@" run.tar.zst | cut -d' ' -f2- | diff expected - || die "$* printed the wrong totals"
}

check_library() {
    local -x PKG_CONFIG_PATH=$1/lib/pkgconfig
    local shared static
    read -ra shared < <(pkg-config --cflags --libs proctape)
    read -ra static < <(pkg-config --cflags --libs --static proctape)
    cc -std=c99 -Wall -Wextra -pedantic -Werror example/total_rss.c "${shared[@]}" -o with-shared
    [[ $(readelf -d with-shared) == *"[libproctape.so.0]"* ]] || die "it is not linked by soname"
    check_example env LD_LIBRARY_PATH="$1/lib" ./with-shared

    # A user's program may have functions with the names of our internal ones.
    echo 'int buffer_append(void) { return -1; } int status_parse(void) { return -1; }' >clash.c
    cc -static example/total_rss.c clash.c "${static[@]}" -o with-static
    check_example ./with-static
}

check_prefix() {
    check_program "$1/bin/proctape"
    check_library "$1"
    echo "$2: records and replays; the example works, shared and static"
}

check_subproject() {
    mkdir example/subprojects
    git clone -q "$url" example/subprojects/proctape
    quietly meson setup example/build example --force-fallback-for=proctape -Ddefault_library=static
    quietly meson compile -C example/build
    [ "$(meson introspect --tests example/build)" = "[]" ] || die "the subproject has tests"
    check_example example/build/total_rss
    echo "as a subproject: the example works"
}

git clone -q "$url" clone
cp -r clone/examples example
quietly meson setup packer clone -Dtests=disabled
quietly meson dist -C packer --no-tests --formats gztar
mkdir package
tar -xf packer/meson-dist/proctape-*.tar.gz -C package --strip-components=1

install_from package "$scratch/from-package"
check_prefix "$scratch/from-package" "from a package"
install_from clone "$scratch/from-git"
check_prefix "$scratch/from-git" "from a git URL"
check_subproject
