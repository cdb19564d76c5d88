#!/bin/bash
# install-deps.sh demo|test|rivals|ci
# Installs the Debian or Ubuntu packages that are missing for that purpose, and says which.
set -euo pipefail

demo=(gcc make libc6-dev libcrypt-dev libcsv-dev libhwloc-dev libjansson-dev libdw-dev libelf-dev gnuplot-nox)
tests=("${demo[@]}" g++ git libcmocka-dev bats jq patch libxml2-utils pkg-config procps pigz sysbench)
rivals=(g++ libck-dev libnsync-dev libabsl-dev libtbb-dev)
case ${1:-} in
demo) wanted=("${demo[@]}") ;;
test) wanted=("${tests[@]}") ;;
rivals) wanted=("${rivals[@]}") ;;
ci)
    other=aarch64-linux-gnu other_libc=arm64
    if [[ $(uname -m) == aarch64 ]]; then other=x86-64-linux-gnu other_libc=amd64; fi
    wanted=("${tests[@]}" "${rivals[@]}" clang clang-format clang-tidy libclang-rt-dev libomp-dev
        python3 shellcheck mandoc qemu-user "gcc-$other" "libc6-dev-$other_libc-cross"
        musl-tools gcc-i686-linux-gnu libc6-dev-i386-cross)
    ;;
*)
    echo "usage: $0 demo|test|rivals|ci" >&2
    exit 2
    ;;
esac

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed: ${wanted[*]}"
    exit 0
fi

missing=()
for package in "${wanted[@]}"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing missing packages with apt-get: ${missing[*]}"
"${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying the lists at hand" >&2
"${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
