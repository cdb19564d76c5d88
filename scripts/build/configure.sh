#!/bin/bash
# configure.sh BUILD_DIR LOCK_SOURCE...
# Names missing packages, and finds out which optional locks can be built by compiling and linking
# each. An optional lock says what it needs on a line of its own:   * Needs: PACKAGE LINK_FLAGS...
# The Makefile sets CC, CXX, FLAGS, COMPILE_C, COMPILE_CXX, LINK, SHOWN_FLAGS and VERSION.
# Writes config.mk and identity.c, and touches them only when they change.
set -euo pipefail
: "${FLAGS?}" "${VERSION?}" "${COMPILE_C?}" "${COMPILE_CXX?}" "${LINK?}"
build=$1
shift
probes=$build/probes
mkdir -p "$probes"

# run COMMAND ARGUMENTS...: COMMAND is one string of words, as make has it.
run() {
    local words
    read -ra words <<<"$1"
    "${words[@]}" "${@:2}"
}

update() {
    cat >"$1.new"
    if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi
}

c_version=$(run "$CC" --version 2>/dev/null | sed -n 1p || true)
cxx_version=$(run "$CXX" --version 2>/dev/null | sed -n 1p || true)
toolchain="$c_version $cxx_version $COMPILE_C $COMPILE_CXX $LINK"
toolchain+=" ${CPATH:-} ${C_INCLUDE_PATH:-} ${CPLUS_INCLUDE_PATH:-} ${LIBRARY_PATH:-}"

# fingerprint LIST: changes with the toolchain, and with any file in the list. A package's files
# keep the dates that they were packed with, so it is no use asking whether they are newer.
fingerprint() {
    echo "$toolchain"
    xargs -r -d '\n' stat -L -c '%n %s %y %i' -- <"$1" 2>&1 || true
}

# unchanged LIST: the fingerprint is the one that `remember` saved.
unchanged() {
    [[ -f $1.fingerprint && $(fingerprint "$1") == "$(<"$1.fingerprint")" ]]
}

remember() {
    fingerprint "$1" >"$1.fingerprint"
}

# probe SOURCE LINK_FLAGS: succeeds when the source builds into a program.
# A success stands until a header or library that it used changes. After a failure we look for the
# headers again, which is quick and notices a new package, but compile only if they have changed.
probe() {
    local source=$1 out=$probes/${1##*/} compile=$COMPILE_C
    if [[ $source == *.cpp ]]; then compile=$COMPILE_CXX; fi
    if unchanged "$out.inputs"; then return 0; fi
    rm -f "$out.inputs.fingerprint"
    if ! run "$compile" -M -MT '' -MF "$out.d" "$source" 2>/dev/null; then
        rm -f "$out.log" "$out.headers.fingerprint"
        return 1
    fi
    tr -s ' ' '\n' <"$out.d" | grep -vx '[:\\]' >"$out.headers"
    if ! unchanged "$out.headers"; then
        rm -f "$out.o"
        run "$compile" -g0 -c -o "$out.o" "$source" 2>"$out.log" || true
        remember "$out.headers"
    fi
    [[ -f $out.o ]] || return 1
    run "$LINK -o $out.program $probes/main.o $probes/wait.o $out.o $2" -Wl,--trace >"$out.libraries" 2>"$out.log" || return 1
    grep -vF "$probes/" "$out.libraries" | sed 's/([^(]*)$//' | sort -u - "$out.headers" >"$out.inputs"
    remember "$out.inputs"
}

# Every probe is linked with an empty main, and with the lb_ functions that a lock may call.
compile_probe_support() {
    echo 'int main(void) { return 0; }' | update "$probes/main.c"
    printf '%s\n' "$probes/main.c" bench/system/wait.c >"$probes/support"
    if unchanged "$probes/support"; then return 0; fi
    run "$COMPILE_C" -c -o "$probes/main.o" "$probes/main.c" || return 1
    run "$COMPILE_C" -c -o "$probes/wait.o" bench/system/wait.c || return 1
    remember "$probes/support"
}

# has_library NAME HEADER LINK_FLAGS
has_library() {
    printf '#include <%s>\nint probe;\n' "$2" | update "$probes/has-$1.c"
    probe "$probes/has-$1.c" "$3"
}

missing=()
if compile_probe_support && has_library libc stdio.h ''; then
    for library in crypt=crypt.h csv=csv.h hwloc=hwloc.h jansson=jansson.h dw=elfutils/libdwfl.h; do
        has_library "${library%=*}" "${library#*=}" "-l${library%=*}" || missing+=("lib${library%=*}-dev")
    done
else
    missing=(gcc libc6-dev libcsv-dev libhwloc-dev libjansson-dev libdw-dev)
fi
if ((${#missing[@]})); then
    echo "lockbench needs packages that are missing: ${missing[*]}" >&2
    echo "Install them (sudo apt-get install ${missing[*]}), or let 'make demo' do it." >&2
    exit 1
fi

# The probes run side by side, and are collected in order.
mapfile -t optional < <(grep -H '^ \* Needs: ' "$@")
jobs=()
for line in "${optional[@]}"; do
    read -r _ flags <<<"${line#*Needs: }"
    probe "${line%%:*}" "$flags" &
    jobs+=($!)
done

left_out=() libraries=() absent=
for index in "${!optional[@]}"; do
    source=${optional[index]%%:*}
    read -r package flags <<<"${optional[index]#*Needs: }"
    if wait "${jobs[index]}"; then
        libraries+=("$flags")
        continue
    fi
    log=$probes/${source##*/}.log
    if [[ -s $log ]]; then
        echo "$source is left out, since it does not build with the installed $package; see $log" >&2
        package="a working version of $package"
    fi
    left_out+=("$source")
    absent+="    {\"$source\", \"$package\"},"$'\n'
done

# CI has verified the sources in this list. A lock counts only if it and all the headers are unchanged.
# It is explored there unless a library does its work.
verified=''
unchanged=$(sha256sum --check locks/verified.sha256 2>/dev/null | sed -n 's/: OK$//p' || true)
if [[ $(grep -c '\.h$' <<<"$unchanged") == "$(grep -c '\.h$' locks/verified.sha256)" ]]; then
    modelled=$(grep -l parts/posix.h "$@" || true)
    for source in $unchanged; do
        passed='check and explore'
        if [[ $source == locks/library/* || $modelled == *"$source"* ]]; then passed=check; fi
        if [[ $source != *.h ]]; then verified+="    {\"$source\", \"$passed\"},"$'\n'; fi
    done
fi

compiler="$c_version $SHOWN_FLAGS"
version=$VERSION
if [[ -e .git ]] && commit=$(git describe --always --dirty --exclude='*' 2>/dev/null); then
    version+="+$commit"
fi

update "$build/config.mk" <<END
# $compiler; $CXX $FLAGS
LEFT_OUT := ${left_out[*]}
OPTIONAL_LIBRARIES := ${libraries[*]}
END
update "$build/identity.c" <<END
#include "contenders/registry.h"
#include "system/machine.h"
const char build_version[] = "$version";
const char build_compiler[] = "${compiler//[\"\\]/}";
const struct absent_lock absent_locks[] = {
$absent    {0}};
const struct verified_lock verified_locks[] = {
$verified    {0}};
END
