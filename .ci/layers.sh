#!/bin/bash
# Includes point one way: a folder of bench/ may include only itself and the folders on earlier
# lines below. Nothing in locks/ includes anything from bench/, and no modules include each
# other in a circle. Prints what breaks these rules.
set -euo pipefail
cd "$(dirname "$0")/.."
layers=(
    'system'
    'stats threads'
    'record'
    'analysis workloads'
    'kinds'
    'contenders output'
    'sweep simulator export'
    'sampling'
    'verify program predict'
    'cli'
)
status=0

# only_includes FOLDER PATTERN: every include of the form "folder/..." matches the pattern
only_includes() {
    if grep -rnE '#include "[^"]*/' "$1" | grep -vE "#include \"($2)/"; then status=1; fi
}

below=parts
for layer in "${layers[@]}"; do
    for folder in $layer; do
        if [[ -d bench/$folder ]]; then only_includes "bench/$folder" "$folder|$below"; fi
    done
    below+="|${layer// /|}"
done
for path in bench/*/; do
    if [[ " ${layers[*]} " != *" $(basename "$path") "* ]]; then
        echo "$path has no place in the order of $0"
        status=1
    fi
done
only_includes locks parts

# A module is NAME.c with NAME.h. Each pair says that the first includes the second.
includes_between_modules() {
    grep -rHoE --include='*.[ch]' '^#include "[^"]*\.h"' bench |
        sed -E 's|^bench/(.*)\.[ch]:#include "(.*)\.h"$|\1 \2|' | sort -u
}
if ! includes_between_modules | tsort >/dev/null; then
    echo "these modules include each other in a circle; move what they share into a header of its own"
    status=1
fi
exit "$status"
