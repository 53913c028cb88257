# shellcheck shell=bash
# Finds or builds StarPU 1.4. Needs packages.sh and $DEPS, the folder to build in.

STARPU_VERSION=1.4.7
STARPU_DEBIAN_SHA256=3e310ee8742307fec981ca0d83f14a974507f47f5ba589041c9aaf6d0b93b250
STARPU_UPSTREAM_SHA256=1eb3df551089153fe6e0b172ad95118434b4a81ea9eaa5a2c38725d0db53b13e

# Prints the CUDA toolkit's folder, or nothing.
cuda_root() {
    [[ ${YOKE_CUDA:-ON} != OFF ]] || return 0
    local nvcc
    for nvcc in "${CUDA_HOME:-}/bin/nvcc" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
        if [[ -x $nvcc ]]; then
            dirname "$(dirname "$(readlink -f "$nvcc")")"
            return
        fi
    done
}

installed_starpu_serves() {
    local cuda=$1 config
    pkg-config --exists starpu-1.4 || return 1
    config=$(pkg-config --variable=includedir starpu-1.4)/starpu/1.4/starpu_config.h
    grep -q '^#define STARPU_USE_OPENCL' "$config" &&
        { [[ -z $cuda ]] || grep -q '^#define STARPU_USE_CUDA ' "$config"; }
}

has_sha256() { [[ -f $1 && $(sha256sum <"$1") == "$2 "* ]]; }

# Debian 13's source package, through private apt state: the system's stays untouched.
download_from_debian() (
    command -v apt-get >/dev/null || return 1
    local apt=$DEPS/apt
    mkdir -p "$apt"/{lists/partial,cache,parts} && cd "$apt" || return 1
    local private=(-qq -oDir::Etc::SourceList="$apt/sources.list" -oDir::Etc::SourceParts="$apt/parts"
        -oDir::State::Lists="$apt/lists" -oDir::Cache="$apt/cache" -oAPT::Sandbox::User="$(id -un)")
    local mirror
    # shellcheck disable=SC2016 # apt expands these
    while read -r mirror; do
        echo "deb-src $mirror trixie main" >sources.list
        apt-get "${private[@]}" update && apt-get "${private[@]}" source --download-only starpu &&
            mv "starpu_$STARPU_VERSION+dfsg.orig.tar.gz" "$1" && break
    done < <(apt-get indextargets --no-release-info --format '$(REPO_URI)' | sort -u) &>"$DEPS/download.log"
    rm -rf "$apt"
    has_sha256 "$1" "$STARPU_DEBIAN_SHA256"
)

download_from_upstream() {
    curl -fsSL -o "$1" "https://files.inria.fr/starpu/starpu-$STARPU_VERSION/starpu-$STARPU_VERSION.tar.gz" &&
        has_sha256 "$1" "$STARPU_UPSTREAM_SHA256"
}

# Prints the path of a StarPU tarball.
starpu_tarball() {
    local tarball=${YOKE_STARPU_TARBALL:-$DEPS/starpu-$STARPU_VERSION.tar.gz}
    if [[ -n ${YOKE_STARPU_TARBALL:-} ]]; then
        [[ -f $tarball ]] || die "YOKE_STARPU_TARBALL: $tarball is not a file"
    elif [[ ! -f $tarball ]]; then
        say "downloading StarPU $STARPU_VERSION"
        download_from_debian "$tarball.part" || download_from_upstream "$tarball.part" ||
            die "could not download StarPU $STARPU_VERSION: name its tarball in YOKE_STARPU_TARBALL"
        mv "$tarball.part" "$tarball"
    fi
    readlink -f "$tarball"
}

mend_starpu() {
    # CUDA 13 dropped both of these. No driver has offered that compute mode since CUDA 8.
    sed -i 's/props\[devid\]\.computeMode == cudaComputeModeExclusive/0/' src/drivers/cuda/driver_cuda{,1}.c &&
        sed -i 's/cudaThreadExit()/cudaDeviceReset()/' src/core/perfmodel/perfmodel_bus.c &&
        # It would warn at every start that its sample models are missing, as in any bundle.
        sed -i '/_perf_model_add_dir(STARPU_SAMPLING_DIR/d' src/core/perfmodel/perfmodel.c
}

build_starpu() {
    local tarball=$1 prefix=$2 source=$2-source
    shift 2
    rm -rf "$source" "$prefix"
    mkdir -p "$source" && tar -xf "$tarball" -C "$source" --strip-components=1 && (
        cd "$source" || exit
        mend_starpu &&
            ./configure --prefix="$prefix" "$@" &&
            make -j"$(nproc)" -C src install && make install-data-am
    ) && rm -rf "$source"
}

# Makes pkg-config find a StarPU 1.4 with OpenCL, and with CUDA where the toolkit is.
need_starpu() {
    local cuda prefix=$DEPS/starpu
    cuda=$(cuda_root)
    installed_starpu_serves "$cuda" && return

    # StarPU's limits default to the build machine's size.
    local options=(--enable-maxcpus=256 --enable-maxcudadev=8 --enable-maxopencldev=8
        --disable-{static,build-doc,build-tests,build-examples,fortran,starpufft,socl,starpupy}
        --disable-{mpi,glpk,papi,fxt,openmp,icc,full-gdb-information} --enable-blas-lib=none)
    if [[ -n $cuda ]]; then
        prefix+=-cuda
        options+=(--with-cuda-dir="$cuda" "LDFLAGS=-Wl,-rpath,$cuda/lib64")
    else
        options+=(--disable-cuda)
    fi

    local recipe
    recipe="$prefix ${options[*]} $(declare -f mend_starpu)"
    if [[ $(cat "$prefix/recipe" 2>/dev/null) != "$recipe" ]]; then
        local tarball
        mkdir -p "$DEPS"
        tarball=$(starpu_tarball) || exit
        say "building StarPU $STARPU_VERSION, which takes a minute"
        build_starpu "$tarball" "$prefix" "${options[@]}" &>"$prefix.log" ||
            die "StarPU did not build: see $prefix.log"
        echo "$recipe" >"$prefix/recipe"
    fi
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
}
