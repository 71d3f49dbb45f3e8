# `./dev fuzz [SECONDS [TARGET...]]`: runs libFuzzer on each target of tests/fuzz/ in turn.
# What it learns stays in build-fuzz/corpus/, and an input that fails in build-fuzz/findings/.

fuzz_target() {
    local seconds=$1 target=$2
    local learned=$PWD/build-fuzz/corpus/$target log=build-fuzz/$target.log
    # Leaks are looked for once, at the end: with threads about, each try would seem to need it.
    local options=(-detect_leaks=0 -max_total_time="$seconds" -max_len=4096 -timeout=60 -rss_limit_mb=1500
        -print_final_stats=1 -artifact_prefix="$PWD/build-fuzz/findings/$target-")
    mkdir -p "$learned" build-fuzz/findings

    # Targets write a file for each try, which a disk would slow down.
    local scratch status=0 TIMEFORMAT='cpu %0U s user, %0S s system'
    scratch=$(mktemp -d -p /dev/shm)
    { time FUZZ_TARGET=$target VIGIL_SOURCE_DIR=$PWD TMPDIR=$scratch G_SLICE=always-malloc \
        LSAN_OPTIONS=print_suppressions=0:suppressions=$PWD/tests/leaks.supp \
        nice -n 19 build-fuzz/tests/fuzz/fuzz "${options[@]}" "$learned" \
        "$PWD/tests/fuzz/corpus/$target"; } 2>"$log" || status=1
    rm -rf "$scratch"

    [[ $status == 0 ]] || grep -aEv '^(#[0-9]+\s|\sNEW_FUNC|INFO:|stat::|"|###)' "$log" | head -n 40 >&2
    echo "$target: $(sed -n 's/^stat::number_of_executed_units: *//p' "$log" | tail -n 1) tries, $(tail -n 1 "$log")"
    return $status
}

fuzz() {
    local seconds=${1:-60} targets=("${@:2}") failed=0
    [[ ${#targets[@]} -gt 0 ]] || mapfile -t targets < <(ls tests/fuzz/corpus)
    CC=clang-$CLANG build_in build-fuzz -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
        -Ddebug=false -Dc_args='-fsanitize=fuzzer-no-link -gline-tables-only -fno-sanitize-recover=all' \
        -Dauto_features=disabled -Dtests=enabled -Dnats=enabled -Dweb=enabled -Dwerror=false
    for target in "${targets[@]}"; do
        fuzz_target "$seconds" "$target" || failed=1
    done
    return $failed
}

fuzz "$@"
