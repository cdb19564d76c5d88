#!/bin/bash
# Builds for the other of x86-64 and AArch64, and runs a sweep, `check`, `profile` and `swap` under
# qemu-user. That tests the build and the logic, but not the other processor's memory ordering.
set -euo pipefail
cpu=aarch64 architecture=arm64
if [[ $(uname -m) == aarch64 ]]; then cpu=x86_64 architecture=amd64; fi
triplet=$cpu-linux-gnu build=$PWD/build/$cpu
sysroot=$build/sysroot

# The libraries are unpacked beside the build, so the system's own packages stay as they are.
if [[ ! -d $sysroot ]]; then
    mkdir -p "$build"/apt/{lists/partial,debs}
    touch "$build/apt/status"
    apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
        -o "Dir::State::Lists=$build/apt/lists" -o "Dir::State::Status=$build/apt/status"
        -o "Dir::Cache=$build/apt" -o APT::Sandbox::User=root)
    "${apt[@]}" update
    (cd "$build/apt/debs" && "${apt[@]}" download libcsv{3,-dev} libhwloc{15,-dev} libjansson{4,-dev} \
        libcrypt{1,-dev} libudev1 libcap2 libdw{1,-dev} libelf{1,-dev} \
        zlib1g liblzma5 libbz2-1.0 libzstd1 libstdc++6)
    for package in "$build"/apt/debs/*.deb; do dpkg-deb -x "$package" "$sysroot"; done
fi

libraries=$sysroot/usr/lib/$triplet:$sysroot/lib/$triplet
make -s -j"$(nproc)" BUILD="build/$cpu" CC="$triplet-gcc" CXX="$triplet-g++" CFLAGS='-O2 -Werror' \
    CPPFLAGS="-isystem $sysroot/usr/include -isystem $sysroot/usr/include/$triplet" \
    LDFLAGS="-L$sysroot/usr/lib/$triplet -Wl,-rpath-link,$libraries" >/dev/null
run=("qemu-$cpu" -L "/usr/$triplet" -E "LD_LIBRARY_PATH=$libraries" "$build/lockbench")
# Every lock must keep its data intact in a sweep. `check` is slow here, so it takes one of each kind.
"${run[@]}" --locks=all --threads=2 --cs=100 --reps=1 --duration=20ms --output=- >/dev/null 2>"$build/sweep.log" ||
    { cat "$build/sweep.log" && exit 1; }
locks=mcs,lockbench-mutex,futex-semaphore,rw-spin,central-sleep
if [[ $cpu == aarch64 ]]; then locks+=,ttas:hint=isb; fi
"${run[@]}" check --locks="$locks" | grep -v ' ok  '
tests/fixtures/program/emulated.sh "$triplet-gcc" "$build/lockbench" "${run[@]:0:${#run[@]}-1}"
