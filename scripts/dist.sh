#!/usr/bin/env bash
# dist [KIND...]      in dist/: the capture script, static programs (amd64, arm64, armhf), a deb
set -euo pipefail
. scripts/common.sh

MAX_BYTES=4000000
STATIC_PACKAGES=(libarchive-dev zlib1g-dev liblzma-dev libbz2-dev nettle-dev libzstd-dev
    libprotobuf-c-dev libutf8proc-dev libxxhash-dev libjansson-dev libncurses-dev)

# Unpacks another architecture's libraries into a folder. Multiarch would change the system.
unpack_libraries() (
    local arch=$1 root=$2 package
    mkdir -p "$root.new/apt/lists/partial"
    cd "$root.new"
    : >apt/status
    cat >apt/conf <<END
APT::Architecture "$arch";
#clear APT::Architectures;
#clear APT::Update;
APT::Sandbox::User "$(id -un)";
Dir::State "$PWD/apt";
Dir::State::status "$PWD/apt/status";
Dir::Cache "$PWD/apt";
END
    apt-get -c apt/conf -qq update || true # a source may lack this architecture
    apt-get -c apt/conf -qq download "${STATIC_PACKAGES[@]}"
    for package in ./*.deb; do dpkg-deb -x "$package" .; done
    rm -r apt ./*.deb
    mv "$root.new" "$root"
)

build_static() {
    local arch=$1 triplet cpu root=$PWD/build/libraries-$1
    case $arch in
    amd64) triplet=x86_64-linux-gnu cpu=x86_64 ;;
    arm64) triplet=aarch64-linux-gnu cpu=aarch64 ;;
    armhf) triplet=arm-linux-gnueabihf cpu=arm ;;
    *) die "no static build for $arch" ;;
    esac
    [ "$arch" = "$(dpkg --print-architecture)" ] ||
        need_packages "gcc-${triplet//_/-}" "libc6-dev-$arch-cross"
    [ -d "$root" ] || unpack_libraries "$arch" "$root"
    cat >"$root/cross.ini" <<END
[binaries]
c = '$triplet-gcc'
ar = '$triplet-ar'
[built-in options]
c_args = ['-isystem', '$root/usr/include', '-isystem', '$root/usr/include/$triplet']
[host_machine]
system = 'linux'
cpu_family = '$cpu'
cpu = '$cpu'
endian = 'little'
END
    build "static-$arch" --cross-file "$root/cross.ini" -Dtests=disabled -Ddebug=false \
        -Dstatic_libraries="$root/usr/lib/$triplet"
    "$triplet-strip" -o "dist/proctape-$arch" "build/static-$arch/cli/proctape"

    local bytes
    bytes=$(stat -c %s "dist/proctape-$arch")
    echo "dist/proctape-$arch: $bytes bytes"
    [ "$bytes" -lt $MAX_BYTES ] || die "that is over the limit of $MAX_BYTES"
}

command -v apt-get >/dev/null || die "the static builds take their libraries from Debian"
need_packages "${BUILD_PACKAGES[@]}"
[ $# -gt 0 ] || set -- amd64 arm64 armhf deb
mkdir -p dist
for kind; do
    if [ "$kind" = deb ]; then scripts/deb.sh; else build_static "$kind"; fi
done
install -m 755 capture/proctape-capture.sh dist/
