#!/usr/bin/env bash
# Builds what goes on a robot as a robot would: with Debian's compiler and libraries, and no pixi.
#   packages   installs the Debian packages, when run as root
#   native     installs the onboard library, then builds and runs the examples against it
#   arm        cross-builds for aarch64, and runs the library's tests under qemu
# With no argument it does all three.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=/usr/sbin:/usr/bin
unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_PREFIX_PATH PKG_CONFIG_PATH CONDA_PREFIX
jobs=${JOBS:-$(nproc)}
fixture=$PWD/tests/guard/format-1.guard

packages() {
  local wanted=(
    g++ cmake ninja-build pkgconf libeigen3-dev libhwy-dev libtomlplusplus-dev nlohmann-json3-dev
    libtinyxml2-dev libcli11-dev cyclonedds-dev cyclonedds-tools libfastrtps-dev libfastcdr-dev
    iproute2 g++-aarch64-linux-gnu qemu-user
  )
  dpkg -s "${wanted[@]}" >/dev/null 2>&1 && return
  if ((EUID != 0)); then
    echo "first run: sudo apt-get install ${wanted[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${wanted[@]}" >/dev/null
}

native() {
  local prefix=$PWD/build/onboard/installed
  cmake --preset onboard --log-level=WARNING
  cmake --build build/onboard -j "$jobs" --target truekeel_guard truekeel_pilot
  rm -rf "$prefix"
  cmake --install build/onboard --component onboard --prefix "$prefix" >/dev/null
  cmake -S examples -B build/onboard/examples -G Ninja -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING
  cmake --build build/onboard/examples -j "$jobs"
  build/onboard/examples/guard_loop "$fixture"
  build/onboard/examples/pilot_loop
  build/onboard/examples/rock_task_test "$fixture"
}

# Unpacks arm64 packages into the build folder, so that the system gains no second architecture.
arm_libraries() {
  local root=$PWD/build/aarch64/root apt=$PWD/build/aarch64/apt
  [[ -f $root/complete ]] && return
  mkdir -p "$root" "$apt"/{lists,archives}/partial
  touch "$apt/status"
  local options=(
    -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt"
    -o Dir::Cache::archives="$apt/archives" -o Debug::NoLocking=1
  )
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --download-only --no-install-recommends \
    libhwy-dev libtinyxml2-dev cyclonedds-dev libgtest-dev
  for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  touch "$root/complete"
}

arm() {
  arm_libraries
  local libraries=(core files nn marine guard pilot)
  cmake --preset aarch64 --log-level=WARNING -DTRUEKEEL_TESTS=ON
  cmake --build build/aarch64 -j "$jobs" --target truekeel-ros2 truekeel-ardusub "${libraries[@]/%/_tests}"
  local qemu=(qemu-aarch64 -cpu cortex-a72 -L build/aarch64/root)
  "${qemu[@]}" build/aarch64/bin/truekeel-ros2 --version
  "${qemu[@]}" build/aarch64/bin/truekeel-ardusub --version
  for library in "${libraries[@]}"; do
    "${qemu[@]}" "build/aarch64/bin/${library}_tests" --gtest_brief=1
  done
}

case ${1:-all} in
  packages | native | arm) "$1" ;;
  all)
    packages
    native
    arm
    ;;
  *) sed -n '2,6s/^# \?//p' tools/onboard.sh >&2 && exit 2 ;;
esac
