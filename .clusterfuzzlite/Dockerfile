# The untagged image is Ubuntu 20.04, whose meson and xxHash are too old.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/proctape
WORKDIR $SRC/proctape
RUN bash -c '. scripts/common.sh && need_packages "${BUILD_PACKAGES[@]}" zip'
COPY .clusterfuzzlite/build.sh $SRC/
