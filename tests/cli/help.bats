#!/usr/bin/env bats
# The help, the man page and the completion list what each command takes, and nothing else.
load helpers

commands() {
    lockbench --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

# listed COMMAND: its options, with = after those that take a value
listed() {
    lockbench help "$1" | sed -n 's/^  \(--[a-z-]*=\?\).*/\1/p' | grep -vx -e --help -e --version | sort
}

# uses COMMAND OPTION: sets $words to a use of it that is right for a command that takes it.
# A command that can make a plan does so. Any other gets as far as an input that is missing.
uses() {
    local -A values=([threads]=2 [placement]=compact [layout]=same [lengths]=uniform [reads]=50%
        [roles]=rest:mode=read [rate]=10% [bits]=32 [imbalance]=50% [goal]=cpu [workload]=mutex
        [locks]=ticket [conditions]=all [metric]=jain [threshold]=9% [drift]=9% [memory]=sc
        [machine]=graviton2-16 [cs]=1us [think]=1us [stall]=1us [timeout]=1us [duration]=10ms
        [long]=1s [budget]=1min [soak]=1s [profile]=missing [from]=missing [program]=missing.c
        [format]=table [scale]=log [spread]=bars [size]=page [pictures]=throughput [score]='(x)'
        [cflags]='' [base-cflags]='' [pattern]=queue [ready-timeout]=1s [pid]=missing)
    local -A company=([chunk]=--workload=steal [loop-length]=--workload=steal
        [imbalance]=--workload=barrier [bits]=--workload=refcount [producers]=--workload=handoff
        [permits]=--workload=handoff [timeout]=--workload=handoff [burst]=--rate=10%
        [zipf]=--lock-count=4 [stall-every]=--stall=1us [site]=--profile=missing [turns]=--exhaustive
        [lower-is-better]='--score=(x)' [pattern]=--workload=condition [ready]=--client=true
        [ready-timeout]='--ready=true --client=true' [patch]=--weakest)
    local -A usual=([run]=--dry-run [choose]=--dry-run [gate]='--dry-run ticket mcs'
        [simulate]='--dry-run --machine=graviton2-16' [check]=--locks=./missing.c
        [explore]=--locks=./missing.c [swap]='--locks=./missing.c -- missing' [profile]='-- missing'
        [plot]=missing [report]=missing [replay]=missing [compare]='missing missing'
        [measure-machine]=missing/name [export]=./missing.c)
    local name=${2#--} word
    name=${name%=}
    case $1:$name in
    plot:format) values[format]=svg ;;
    help:format) values[format]=text ;;
    check:locks | explore:locks | swap:locks) values[locks]=./missing.c ;;
    explore:program | gate:from) usual[$1]='' ;;
    gate:producers | gate:permits | gate:timeout) usual[gate]='--dry-run futex-semaphore posix-semaphore' ;;
    gate:imbalance) usual[gate]='--dry-run central-spin tournament' ;;
    gate:pattern) usual[gate]='--dry-run sequence-condition queue-condition' ;;
    simulate:producers | simulate:timeout) company[$name]=--workload=condition ;;
    profile:pid | profile:duration) usual[profile]='--pid=missing --duration=10ms' ;;
    run:resume | simulate:resume) usual[$1]="${usual[$1]#--dry-run} --locks=./missing.c" ;;
    esac
    words=("$1" "$2")
    [[ $2 != *= ]] || words[1]+=${values[$name]-1}
    [[ $3 != listed ]] || for word in ${company[$name]:-}; do words+=("$word"); done
    for word in ${usual[$1]:-}; do [[ $word == "$2"* ]] || words+=("$word"); done
}

# try_every_option COMMAND...: prints what is wrong, and then the number of options.
# One bash runs all of them, since bats makes each line of a test slow.
try_every_option() {
    local every command own option message code
    every=$(for command in $(commands); do listed "$command"; done | sort -u)
    for command in "$@"; do
        own=$'\n'$(listed "$command")$'\n'
        for option in $every; do
            code=0
            if [[ $own == *$'\n'$option$'\n'* ]]; then
                uses "$command" "$option" listed
                message=$(lockbench "${words[@]}" 2>&1 >/dev/null) || code=$?
                ((code == 0)) || [[ $message == *missing* || $message == *"machine's name"* ]] ||
                    echo "refused: ${words[*]}: $message"
            else
                uses "$command" "$option" unlisted
                message=$(lockbench "${words[@]}" 2>&1 >/dev/null) || code=$?
                [[ $code == 2 && $message == *"${option%=}"* ]] || echo "not refused: ${words[*]}"
            fi
        done
    done
    wc -l <<<"$every"
}

@test "each command takes the options that its help lists, and refuses all others" {
    only_unsanitized
    export LOCKBENCH
    local tried='simulate choose check'
    [[ -z ${CI:-} ]] || tried=$(commands | paste -sd' ')
    run bash -c "$(declare -f lockbench commands listed uses try_every_option); try_every_option $tried"
    [[ $output =~ ^[0-9]+$ ]] || { echo "$output" && false; }
    ((output > 60))
}

@test "the man page and the completion list the same options as the help" {
    lockbench help --format=man >page
    lockbench help --format=bash >completion
    (($(commands | wc -l) >= 15))
    for command in $(commands); do
        listed "$command" >expected
        sed -n "/^\.SS \"$command /,/^\.PP/p" page | tr -d "\\\\" |
            sed -n 's/^\.B \(--[a-z-]*=\?\).*/\1/p' | sort | diff expected -
        grep -F "    ${command/#run/*}) words=" completion | grep -oE -- '--[a-z-]+=?' |
            grep -vx -e --help -e --version | sort | diff expected -
    done
}
