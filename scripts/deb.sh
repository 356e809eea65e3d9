#!/usr/bin/env bash
# deb                 a Debian package for this machine in dist/; tried in a folder of its own
set -euo pipefail
. scripts/common.sh

need_packages dpkg-dev
build_release
work=$PWD/build/deb
root=$work/debian/proctape
rm -rf "$work"
meson install -C build/release --quiet --no-rebuild --strip --destdir "$root"
install -Dm 644 LICENSE "$root/usr/share/doc/proctape/copyright"
gzip -9n "$root"/usr/share/man/man1/*

mkdir "$root/DEBIAN"
cp packaging/debian/{control,prerm,triggers} "$root/DEBIAN/"
version=$("$root/usr/bin/proctape" --version | awk '{ print $2; exit }')
arch=$(dpkg --print-architecture)
: >"$work/debian/control" # dpkg-shlibdeps starts only in a source package
depends=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/proctape")
printf 'Version: %s\nArchitecture: %s\nDepends: %s\n' "$version" "$arch" "${depends#*=}" \
    >>"$root/DEBIAN/control"
package=dist/proctape_${version}_$arch.deb
mkdir -p dist
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null

# With a copy of this machine's list of packages, dpkg checks the dependencies as well.
system=$work/system
mkdir -p "$system"/var/lib/dpkg/{info,updates}
cp /var/lib/dpkg/status "$system/var/lib/dpkg/"
in_system() {
    local log
    log=$(PATH=$PATH:/usr/sbin:/sbin dpkg --root "$system" --log /dev/null --no-triggers \
        --force-not-root --force-script-chrootless "$@" 2>&1) || die "dpkg $*: $(tail <<<"$log")"
}
in_system --install "$package"
"$system/usr/bin/proctape" record -q --no-kernel-log --count 2 --interval 10ms --pid $$ \
    -s "$work/run.tar.zst"
"$system/usr/bin/proctape" report "$work/run.tar.zst" >/dev/null
in_system --purge proctape
left=$(find "$system" -path "$system/var" -prune -o ! -type d -print)
[ -z "$left" ] || die "removing the package left: $left"
echo "$package: installs, runs and is removed"
