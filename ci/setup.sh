# shellcheck shell=bash disable=SC2034 # The scripts that source this file use its variables.
# What the scripts in this folder share: packages and the build. Source it; do not run it.
# It takes a leading --llvm=VERSION off the script's arguments. BUILD_DIR chooses the build folder.

say() { printf '\n==> %s\n' "$*"; }

fail() {
  printf '%s: error: %s\n' "$0" "$*" >&2
  exit 2
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
llvm_versions=(22 19)
default_llvm=${llvm_versions[0]}
llvm=$default_llvm
if [[ ${1:-} == --llvm=* ]]; then
  llvm=${1#*=}
  shift
fi
is_supported() { [[ $1 =~ ^[0-9]+$ && " ${llvm_versions[*]} " == *" $1 "* ]]; }
check_llvm() { is_supported "$llvm" || fail "--llvm must be one of: ${llvm_versions[*]}"; }
# A script that must first record that it was started sets this, and makes the check itself.
[[ -v checks_llvm_later ]] || check_llvm
build=$root/build
if [[ $llvm != "$default_llvm" ]] && is_supported "$llvm"; then build+=-$llvm; fi
# Installed, the scripts are in PREFIX/share/rm-struct/ci, and the prefix is laid out like a build.
installed=false
if [[ $root == */share/rm-struct && ! -f $root/CMakeLists.txt ]]; then
  installed=true build=${root%/share/rm-struct}
fi
build=${BUILD_DIR:-$build}
user_state=${XDG_STATE_HOME:-~/.local/state}/rm-struct

# Enough to build and use the tools.
tool_packages=(
  cmake ninja-build "clang-$llvm" "llvm-$llvm-dev" "libclang-rt-$llvm-dev"
  "libclang-$llvm-dev" "libclang-cpp$llvm-dev" csmith libcsmith-dev libz3-dev
)
# For the benchmarks and the dashboard.
bench_packages=(git libbenchmark-dev libjs-chart.js)
lint_packages=("clang-format-$llvm" "clang-tidy-$llvm" git shellcheck eslint node-typescript flake8)
test_packages=(
  "llvm-$llvm-tools" "mlir-$llvm-tools" "lld-$llvm" libgtest-dev libgmock-dev gdb chromium dpkg-dev file
  slurmctld slurmd slurm-client munge iproute2
  qemu-user binutils-powerpc64-linux-gnu libstdc++-12-dev-{arm64,i386,ppc64,riscv64}-cross
)

# Installs those of the given Debian packages that are missing, and says so first.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian, so nothing is installed. Needed are the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "Installing Debian packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "sudo is missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "cannot install: ${missing[*]}"
}

# What the tests of GPU kernels need to check and to run SPIR-V.
install_opencl() {
  local prefix=$build/opencl packages=(spirv-tools pocl-cpu ocl-icd opencl-headers)
  [[ -z ${OPENCL_PREFIX:-} && ! -f $prefix/complete ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "Without micromamba, the SPIR-V and PoCL tests are skipped. They need: ${packages[*]}"
    return
  fi
  say "Installing conda-forge packages into $prefix: ${packages[*]}"
  rm -rf "$prefix"
  mkdir -p "$build"
  micromamba create --yes --quiet --prefix "$(realpath "$prefix")" --override-channels \
    --channel conda-forge "${packages[@]}" >/dev/null || fail "cannot install: ${packages[*]}"
  touch "$prefix/complete"
}

# A build folder keeps the compiler and the generator that it was first configured with. Sources
# are compiled in batches, which halves the build and makes clang-tidy five times as fast.
configure() {
  local first_time=()
  [[ -f $build/CMakeCache.txt ]] ||
    first_time=(-G Ninja "-DCMAKE_C_COMPILER=clang-$llvm" "-DCMAKE_CXX_COMPILER=clang++-$llvm")
  cmake -S "$root" -B "$build" --log-level=WARNING "-DRMSTRUCT_LLVM=$llvm" "${first_time[@]}" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=14 >/dev/null
}

build_targets() {
  say "Building in $build"
  configure
  cmake --build "$build" --parallel "$(nproc)" --target "$@"
}

require_tools() {
  local tool
  for tool in "$@"; do
    [[ -x $build/bin/$tool ]] || fail "$build/bin/$tool is missing; build it first"
  done
}

# Usage: seconds_in OPTION DURATION
seconds_in() {
  [[ $2 =~ ^([1-9][0-9]*)([smh])$ ]] || fail "$1=$2: expected a duration such as 90s, 30m or 1h"
  local -A unit=([s]=1 [m]=60 [h]=3600)
  echo $((BASH_REMATCH[1] * unit[${BASH_REMATCH[2]}]))
}

# Each script's help is the comment at its top.
show_help_if_asked() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '1d; /^#/!q; s/^# \?//p' "$0"
    exit 0
  fi
}
