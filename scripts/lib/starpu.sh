# shellcheck shell=bash
# Finds or builds StarPU 1.4. Needs packages.sh and $DEPS, the folder to build in.

STARPU_VERSION=1.4.7
STARPU_DIALECT=-std=gnu17 # It declares functions with empty parentheses, which C23 takes for (void).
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

starpu_defines() {
    grep -q "^#define $1 " "$(pkg-config --variable=includedir starpu-1.4)/starpu/1.4/starpu_config.h"
}

installed_starpu_serves() {
    local cuda=$1
    pkg-config --exists starpu-1.4 && starpu_defines STARPU_USE_OPENCL &&
        { [[ -z $cuda ]] || starpu_defines STARPU_USE_CUDA; }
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

# StarPU links cuBLAS, cuSPARSE and cuSOLVER for helpers that few programs call, and loading them
# takes most of a program's start. This has those helpers load them.
defer_cuda_libraries() {
    cat >src/on_demand.h <<'END' &&
#include <dlfcn.h>
#define QUOTED(text) #text
#define ON_DEMAND(library, version, function) ({ \
    void *found = dlopen("lib" #library ".so." QUOTED(version), RTLD_NOW); \
    if (!found || !(found = dlsym(found, QUOTED(function)))) \
        STARPU_ABORT_MSG("%s", dlerror()); \
    (__typeof__(&function))found; })
END
        sed -i -E -e '1i #include <on_demand.h>' \
            -e 's/\b((cublas|cusparse|cusolver)[A-Z]\w+)\(/ON_DEMAND(\2, \U\2\E_VER_MAJOR, \1)(/' \
            src/drivers/cuda/starpu_cu{blas,blas_v2,sparse,solver}.c &&
        sed -i -E '/^\s*STARPU_CUDA_LDFLAGS=/s/ -lcu(blas|sparse|solver)//' configure
}

unpack_starpu() { mkdir -p "$2" && tar -xf "$1" -C "$2" --strip-components=1 "${@:3}"; }

build_starpu() {
    local tarball=$1 prefix=$2 source=$2/source
    shift 2
    unpack_starpu "$tarball" "$source" && (
        cd "$source" || exit
        mend_starpu && defer_cuda_libraries &&
            ./configure --prefix="$prefix" "$@" &&
            make -j"$(nproc)" -C src install && make install-data-am &&
            make -C tools install-dist_pkgdata_perfmodels_sampling_{bus,codelets}DATA
    ) && rm -rf "$source"
}

# Takes a prefix, a level of optimisation and options for configure. Builds unless the prefix was
# made in just that way. -g1 is enough for a backtrace.
use_own_starpu() {
    local prefix=$1 level=$2 recipe tarball
    shift 2
    local options=(--disable-{static,dependency-tracking,build-doc,build-tests,build-examples,fortran,starpufft,socl,starpupy}
        --disable-{mpi,glpk,papi,fxt,openmp,icc,full-gdb-information} --enable-blas-lib=none
        "CC=${CC:-cc} $STARPU_DIALECT" "CFLAGS=$level -g1 -Wno-deprecated-declarations" "$@")
    recipe="$prefix ${options[*]} $(declare -f mend_starpu defer_cuda_libraries)"
    if [[ $(cat "$prefix/recipe" 2>/dev/null) != "$recipe" ]]; then
        rm -rf "$prefix"
        mkdir -p "$prefix"
        tarball=$(starpu_tarball) || exit
        say "building StarPU $STARPU_VERSION, which takes a minute"
        build_starpu "$tarball" "$prefix" "${options[@]}" &>"$prefix/build.log" ||
            die "StarPU did not build: see $prefix/build.log"
        echo "$recipe" >"$prefix/recipe"
    fi
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
}

# Makes pkg-config find a StarPU 1.4 with OpenCL, and with CUDA where the toolkit is.
need_starpu() {
    local cuda
    cuda=$(cuda_root)
    installed_starpu_serves "$cuda" && return

    # StarPU's limits default to the build machine's size.
    local limits=(--enable-maxcpus=256 --enable-maxcudadev=8 --enable-maxopencldev=8)
    if [[ -n $cuda ]]; then
        use_own_starpu "$DEPS/starpu-cuda" -O2 "${limits[@]}" --with-cuda-dir="$cuda" "LDFLAGS=-Wl,-rpath,$cuda/lib64"
    else
        use_own_starpu "$DEPS/starpu" -O2 "${limits[@]}" --disable-cuda
    fi
}

# Makes pkg-config find a StarPU that runs on SimGrid's simulated machines.
need_simulated_starpu() {
    pkg-config --exists starpu-1.4 && starpu_defines STARPU_SIMGRID && return
    need_packages "${SIMULATION_PACKAGES[@]}"
    # StarPU would choose C++11, which is too old for SimGrid's headers.
    use_own_starpu "$DEPS/starpu-simgrid" -O0 --enable-simgrid --enable-maxcpus=48 --enable-maxcudadev=8 \
        --enable-maxopencldev=4 --enable-maxnodes=16 --disable-{cuda,opencl,hip} "CXXFLAGS=-O0 -std=gnu++17"
}

# Builds StarPU's own Cholesky, LU and CG examples, unmodified, into the named folder, against the
# StarPU that pkg-config finds.
need_starpu_examples() (
    local folder=$1 tarball cuda flags
    [[ $folder/cg -nt $(pkg-config --variable=pcfiledir starpu-1.4)/starpu-1.4.pc ]] && return
    tarball=$(starpu_tarball) || exit
    read -ra flags < <(pkg-config --cflags --libs starpu-1.4 openblas)
    flags+=("-Wl,-rpath,$(pkg-config --variable=libdir starpu-1.4)" -lm)
    if starpu_defines STARPU_USE_CUDA; then
        cuda=$(cuda_root)/lib64
        flags+=("-L$cuda" "-Wl,-rpath,$cuda" -lcudart -lcublas -lcusolver)
    fi

    say "building StarPU's examples"
    unpack_starpu "$tarball" "$folder/source" --wildcards '*/examples' && cd "$folder/source/examples" || exit
    example() {
        cc "$STARPU_DIALECT" -O1 -w -I. -DSTARPU_OPENBLAS -o "$folder/$1" "${@:2}" common/blas.c "${flags[@]}" ||
            die "StarPU's example $1 did not build"
    }
    example cholesky_implicit cholesky/cholesky_{implicit,models,kernels}.c sched_ctx_utils/sched_ctx_utils.c
    example lu_implicit_example_float lu/{lu_example_float,slu_implicit,slu_implicit_pivot,slu_kernels}.c
    example cg cg/cg.c
    rm -rf "$folder/source"
)
