# shellcheck shell=bash
# The Debian packages that each job needs, and their installation.

# shellcheck disable=SC2034 # read by the scripts that source this file
{
    BUILD_PACKAGES=(build-essential ninja-build pkg-config curl ca-certificates
        libhwloc-dev libjansson-dev libopenblas-dev libpng-dev libxxhash-dev zlib1g-dev
        libclblast-dev ocl-icd-opencl-dev pocl-opencl-icd)
    SIMULATION_PACKAGES=(libsimgrid-dev libboost-dev)
    TEST_PACKAGES=(libcriterion-dev clang)
    BUNDLE_PACKAGES=(patchelf)
    LINT_PACKAGES=(clang-format-22 clang-tidy-22 libomp-22-dev shellcheck git)
}

say() { printf 'yoke: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }

# Installs those of the named packages that are missing. Other systems are left to CMake,
# which names what it cannot find.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    # One unreachable third-party source must not stop us: the install says what is lacking.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
        die "could not install ${missing[*]}"
}
