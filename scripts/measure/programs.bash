# The five programs on which program.sh and swap.sh measure, from Debian's sysbench, rocksdb-tools,
# kyotocabinet-utils, pigz and memcached.
# shellcheck disable=SC2034,SC2154 # common.bash sets these variables, and the scripts read them
all_programs=(sysbench cache_bench kccachetest pigz memcached)

# choose PROGRAM: sets `command`
choose() {
    case $1 in
    sysbench) command=(sysbench mutex --threads=4 --mutex-num=1 --mutex-locks="${MUTEX_LOCKS:-500000}" --mutex-loops=100 run) ;;
    cache_bench) command=(cache_bench --threads=4 --num_shard_bits=0 --ops_per_thread=100000 --value_bytes=64 --cache_size=1000000) ;;
    kccachetest) command=(kccachetest order -th 4 100000) ;;
    pigz)
        seq 1000000 >"$work/numbers"
        command=(pigz -p4 -c "$work/numbers")
        ;;
    memcached)
        cc -O2 -pthread "$root/scripts/measure/program-memcached.c" -o "$work/memcached-run"
        command=("$work/memcached-run" "$work/port")
        ;;
    *) echo "$0: the programs are ${all_programs[*]}" >&2 && exit 2 ;;
    esac
}

profile() {
    "$lockbench" profile --output="$work/profile.csv" --force -- "${command[@]}"
}
