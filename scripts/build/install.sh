#!/bin/bash
# install.sh PROGRAM DESTDIR PREFIX VERSION
set -euo pipefail
program=$1 root=$2$3 prefix=$3 version=$4

# put PATH: installs standard input there
put() {
    install -Dm644 /dev/stdin "$root/$1"
}

install -Dm755 "$program" "$root/bin/lockbench"
put include/lockbench.h <locks/lockbench.h
put include/lockbench-mutex.h <locks/lockbench-mutex.h
"$program" help --format=man | put share/man/man1/lockbench.1
"$program" help --format=bash | put share/bash-completion/completions/lockbench
put share/pkgconfig/lockbench.pc <<END
prefix=${prefix// /\\ }
Name: lockbench
Description: The contract for lockbench plug-ins
Version: $version
Cflags: -I\${prefix}/include
END
while read -r file; do
    put "share/doc/lockbench/$file" <"$file"
done < <(find README.md CHANGELOG.md docs locks/examples results/reference scripts/ci-{gate,job}.sh -type f \
    -not -path '*/target/*')
chmod 755 "$root/share/doc/lockbench/scripts/"ci-{gate,job}.sh
echo "Installed lockbench $version in $root"
