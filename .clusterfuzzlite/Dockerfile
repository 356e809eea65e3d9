FROM gcr.io/oss-fuzz-base/base-builder
COPY . $SRC/proctape
WORKDIR $SRC/proctape
# The image's own meson is older than the project needs.
RUN bash -c '. scripts/common.sh && need_packages "${BUILD_PACKAGES[@]}" zip' && pip3 install 'meson>=1.0'
COPY .clusterfuzzlite/build.sh $SRC/
