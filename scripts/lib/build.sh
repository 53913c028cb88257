# shellcheck shell=bash
# Configures and builds Yoke. Sets $ROOT, and $BUILD, which YOKE_BUILD_DIR overrides.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(realpath -m "${YOKE_BUILD_DIR:-$ROOT/build}")
DEPS=$ROOT/build/deps
SIMULATED=false
# shellcheck source=scripts/lib/packages.sh
. "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/starpu.sh
. "$ROOT/scripts/lib/starpu.sh"

# Takes -D options for CMake, and then "--" and the targets, if not all are wanted.
build_yoke() {
    local options=() cuda=
    while (($#)) && [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    (($# == 0)) || shift
    need_packages "${BUILD_PACKAGES[@]}"
    if $SIMULATED; then
        need_simulated_starpu
    else
        need_starpu
        cuda=$(cuda_root)
    fi
    if [[ -n $cuda ]]; then
        options+=(-DYOKE_CUDA=ON "-DCUDAToolkit_ROOT=$cuda")
    else
        options+=(-DYOKE_CUDA=OFF)
    fi
    # CMake remembers which StarPU it found, so another one needs a fresh cache.
    local starpu
    starpu=$(pkg-config --variable=prefix starpu-1.4)
    grep -qsxF "StarPU_PREFIX:INTERNAL=$starpu" "$BUILD/CMakeCache.txt" || rm -f "$BUILD/CMakeCache.txt"

    local option configured=true
    for option in "${options[@]}"; do
        option=${option#-D}
        grep -qsx "${option%%=*}:[A-Z]*=${option#*=}" "$BUILD/CMakeCache.txt" || configured=false
    done
    if ! $configured || [[ ! -f $BUILD/build.ninja ]]; then
        say "configuring in $BUILD"
        cmake -S "$ROOT" -B "$BUILD" -G Ninja --log-level=WARNING "${options[@]}" >&2 ||
            die "CMake failed"
    fi
    cmake --build "$BUILD" ${1:+--target "$@"} >&2 || die "the build failed"
}

# Makes the simulation build, in a folder of its own that $BUILD then names. SimGrid takes nearly
# all of a run's time, so the build is not optimised.
build_simulation() {
    BUILD+=/simulated SIMULATED=true
    build_yoke -DCMAKE_BUILD_TYPE=None -DYOKE_WERROR="${YOKE_WERROR:-OFF}"
}
