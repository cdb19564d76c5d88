#!/bin/bash
# ci-gate.sh GIT_REF path/to/lock.c [--may-be-new] [GATE_FLAGS...]
# Gates the lock in the working tree against the same file at GIT_REF. Each side is built from the
# files of its own revision, including those that --cflags names and those in submodules.
# Exits as `lockbench gate` does. With --may-be-new, a lock that GIT_REF lacks gives 4 and not 2.
# $LOCKBENCH names the program.
set -euo pipefail

note() {
    echo "ci-gate.sh: $1" >&2
}

refuse() {
    note "$1"
    exit 2
}

# Sets `top` to the repository that GIT_REF belongs to. For a lock in a submodule that is the
# project which the script is run in.
find_repository() {
    local here above
    top=$(git -C "$folder" rev-parse --show-toplevel) || refuse "git cannot open a repository for $lock"
    here=$(git rev-parse --show-toplevel 2>/dev/null) || return 0
    above=$top
    while [[ -n $above && $above != "$here" ]]; do
        above=$(git -C "$above" rev-parse --show-superproject-working-tree) || refuse "git cannot open $above"
    done
    top=${above:-$top}
}

# submodule_git_dir GIT_DIR COMMIT PATH FULL_PATH: prints where a submodule's objects are, also for
# one that has since been moved or removed.
submodule_git_dir() {
    local entry key
    if [[ -e $top/$4/.git ]]; then
        git -C "$top/$4" rev-parse --absolute-git-dir
        return
    fi
    while IFS= read -r -d '' entry; do
        key=${entry%%$'\n'*}
        key=${key#submodule.}
        if [[ ${entry#*$'\n'} == "$3" ]]; then echo "$1/modules/${key%.path}"; fi
    done < <(git --git-dir="$1" config -z --blob "$2:.gitmodules" --get-regexp '^submodule\..*\.path$')
}

# check_out GIT_DIR COMMIT PREFIX: writes that revision and its submodules to $base/PREFIX.
# An index of its own leaves the repository untouched, and export-ignore hides nothing from it.
# In a tree, a submodule has the mode 160000.
check_out() {
    local git_dir=$1 commit=$2 prefix=$3 entry object path inner
    local git=(git -C "$base/$prefix" --git-dir="$git_dir" --work-tree="$base/$prefix")
    mkdir -p "$base/$prefix"
    rm -f "$scratch/index"
    GIT_INDEX_FILE=$scratch/index "${git[@]}" read-tree "$commit" || refuse "cannot check out $ref"
    GIT_INDEX_FILE=$scratch/index "${git[@]}" checkout-index --all || refuse "cannot check out $ref"
    while IFS= read -r -d '' entry; do
        read -r _ _ object <<<"${entry%%$'\t'*}"
        path=${entry#*$'\t'}
        inner=$(submodule_git_dir "$git_dir" "$commit" "$path" "$prefix$path") ||
            refuse "git cannot open the submodule $prefix$path"
        if [[ -d $inner ]] && git -C "$base" --git-dir="$inner" --work-tree="$base" cat-file -e "$object"; then
            check_out "$inner" "$object" "$prefix$path/"
        else
            absent_submodules+=("$prefix$path")
            if [[ -d $inner ]]; then note "the submodule $prefix$path lacks its commit at $ref, $object"; fi
        fi
    done < <("${git[@]}" ls-tree -r -z "$commit" | grep -z '^160000' || true)
}

# needs_submodules_of PATH: refuses a path inside a submodule that could not be checked out.
needs_submodules_of() {
    local submodule
    for submodule in "${absent_submodules[@]}"; do
        if [[ $1/ == "$submodule"/* ]]; then
            refuse "the submodule $submodule is not available at $ref; initialise it and fetch its whole history"
        fi
    done
}

# is_tracked PATH: git knows this file of the working tree, or a file below this folder.
is_tracked() {
    [[ -n $(git -C "$top" --literal-pathspecs ls-files --cached --recurse-submodules -- "$1") ]]
}

# resolve PATH: sets `resolved` to what BASE uses in its place, and `is_new` when the change under
# test added it.
resolve() {
    local full inside
    resolved=$1 is_new=false
    [[ -n $1 ]] || return 0
    full=$(realpath -sm -- "$1")
    [[ $full/ == "$top"/* ]] || full=$(realpath -m -- "$1")
    [[ $full/ == "$top"/* ]] || return 0
    inside=${full#"$top"}
    inside=${inside#/}
    needs_submodules_of "$inside"
    if [[ -e $base/$inside ]]; then
        resolved=$base/$inside
    elif [[ -e $full ]] && ! $has_base_cflags; then
        is_tracked "$inside" || refuse "$1 is not in git, so there is no copy of it from $ref. Build one and name it \
in --base-cflags, or name this one there if both sides should share it"
        resolved=$base/$inside is_new=true
    fi
}

# split_flags STRING: sets `words`, by the rules of lockbench's --cflags.
split_flags() {
    local at letter word='' quote='' in_word=false
    words=()
    for ((at = 0; at < ${#1}; at++)); do
        letter=${1:at:1}
        if [[ -z $quote && $letter == [[:space:]] ]]; then
            if $in_word; then words+=("$word"); fi
            word='' in_word=false
            continue
        fi
        in_word=true
        if [[ $letter == \\ && $quote != \' ]] && ((at + 1 < ${#1})); then
            at=$((at + 1))
            word+=${1:at:1}
        elif [[ $letter == "$quote" ]]; then
            quote=''
        elif [[ -z $quote && $letter == [\"\'] ]]; then
            quote=$letter
        else
            word+=$letter
        fi
    done
    [[ -z $quote ]] || refuse "a quote is never closed in $1"
    if $in_word; then words+=("$word"); fi
}

add_flags() {
    local word
    for word; do base_cflags+=" '${word//\'/\'\\\'\'}'"; done
}

# add_file PATH [OPTION]: a file that the change added is left out of BASE.
add_file() {
    resolve "$1"
    if $is_new && [[ ! -d $1 ]]; then
        note "$1 does not exist at $ref, so BASE is built without it"
    else
        add_flags "${@:2}" "$resolved"
    fi
}

# resolve_joined WORD: sets `resolved` to the word, with the path that it holds resolved.
resolve_joined() {
    local option
    resolved=$1
    for option in -I -L -B -T -isystem -iquote -idirafter -isysroot --sysroot= --include-directory= \
        --library-path= -rpath= -rpath-link= --rpath= --version-script= --script= ''; do
        if [[ $1 == "$option"* && (-n $option || $1 != -*) ]]; then
            resolve "${1#"$option"}"
            resolved=$option$resolved
            return
        fi
    done
}

# add_list WORD: for -Wl,A,B and -Wp,A,B.
add_list() {
    local parts part list=''
    IFS=, read -ra parts <<<"$1"
    for part in "${parts[@]}"; do
        resolve_joined "$part"
        list+=,$resolved
    done
    add_flags "${list#,}"
}

# add_base_flags STRING: adds these flags to `base_cflags`, as BASE needs them.
add_base_flags() {
    local words
    split_flags "$1"
    set -- "${words[@]}"
    while (($#)); do
        case $1 in
        -D | -U | -x | -l | -u | -z | -MF | -MT | -MQ) add_flags "${@:1:2}" && shift ;;
        -include | -imacros | --include) add_file "${2:-}" "$1" && shift ;;
        -include*) add_file "${1#-include}" -include ;;
        -imacros*) add_file "${1#-imacros}" -imacros ;;
        --include=*) add_file "${1#*=}" -include ;;
        -W[lp],*) add_list "$1" ;;
        -*) resolve_joined "$1" && add_flags "$resolved" ;;
        @*)
            resolve "${1#@}"
            [[ -f $resolved ]] || refuse "there is no ${1#@} for BASE; give its flags in --base-cflags"
            add_base_flags "$(<"$resolved")"
            ;;
        *) add_file "$1" ;;
        esac
        shift || true
    done
}

(($# >= 2)) || refuse "usage: ci-gate.sh GIT_REF path/to/lock.c [--may-be-new] [GATE_FLAGS...]"
ref=$1 lock=$2
shift 2
[[ -f $lock ]] || refuse "there is no file $lock"
lockbench=${LOCKBENCH:-$(dirname "$0")/../lockbench}
[[ -n ${LOCKBENCH:-} || -x $lockbench ]] || lockbench=lockbench
command -v "$lockbench" >/dev/null || refuse "cannot find $lockbench; install it or set LOCKBENCH"

gate_flags=() cflags='' has_base_cflags=false may_be_new=false
while (($#)); do
    if [[ ($1 == --cflags || $1 == --base-cflags) && $# -ge 2 ]]; then set -- "$1=$2" "${@:3}"; fi
    if [[ $1 == --base-cflags=* ]]; then
        cflags=${1#*=} has_base_cflags=true
    elif [[ $1 == --may-be-new ]]; then
        may_be_new=true
    else
        if [[ $1 == --cflags=* ]] && ! $has_base_cflags; then cflags=${1#*=}; fi
        gate_flags+=("$1")
    fi
    shift
done

folder=$(realpath -- "$(dirname -- "$lock")")
find_repository
lock_inside=$(realpath -s --relative-to="$top" -- "$folder/$(basename -- "$lock")")
revision=$(git -C "$top" rev-parse --verify --quiet --end-of-options "$ref^{commit}") ||
    refuse "unknown revision $ref; a shallow clone needs 'git fetch' first"

scratch=$(mktemp -d) || refuse "cannot make a temporary folder"
scratch=$(realpath -- "$scratch")
trap 'rm -rf "$scratch"' EXIT
base=$scratch/base absent_submodules=() base_cflags=''
check_out "$(git -C "$top" rev-parse --absolute-git-dir)" "$revision" ''
needs_submodules_of "$lock_inside"
if [[ ! -f $base/$lock_inside ]]; then
    $may_be_new || refuse "$lock_inside does not exist at $ref"
    is_tracked "$lock_inside" || refuse "$lock_inside is not in git, so no revision has a copy to compare it with"
    [[ ! -L $base/$lock_inside ]] || refuse "$lock_inside is a link that leads to no file at $ref"
    note "$lock_inside does not exist at $ref, so nothing was compared"
    exit 4
fi

add_base_flags "$cflags"
if [[ -n $cflags ]] || $has_base_cflags; then gate_flags+=("--base-cflags=${base_cflags# }"); fi
"$lockbench" gate "base=$base/$lock_inside" "new=$lock" "${gate_flags[@]}"
