#!/bin/sh
# Compares the solver with the kernel's driver for POWER8 or later, on seeded random selections.

SELECTIONS=1000 SELECTIONS_COUNTED=60
# The same numbers from every awk.
RANDOM_AWK='function below(limit) { state = state * 48271 % 2147483647; return state % limit }'

# invent SEED: prints raw events, with values in the fields that listed events leave at zero.
invent() {
    awk -v state="$1" "$RANDOM_AWK"'
        function one_of(words, list) { return list[1 + below(split(words, list))] }
        function seldom(zero, words) { return below(8) ? zero : one_of(words) }
        BEGIN {
            for (i = 0; i < 2000; i++) {
                code = seldom("000", "001 002 07f 0a0 280")  # threshold compare, L2/L3 selector
                code = code seldom("00", "12 67 de f1")      # threshold start and stop
                code = code seldom("00", "01 02 04 0c 10 20 21 40") # threshold select, sample mode
                code = code seldom("0", "1 2 4 5")           # cache selector
                code = code one_of("0 0 0 1 2 3 4 4")        # PMC
                code = code one_of("0 0 2 4 6 6 8 c")        # unit
                code = code seldom(one_of("0 0 1"), "2 3 4 8") # combine, radix scope, marked
                code = code one_of("80 80 80 82 1e 56")      # selector
                print "r" code, "0x" code
            }
        }' | LC_ALL=C sort -u
}

# draw SEED SHARE <EVENTS: each line has a name and a code. Prints selections of 1 to 7 events, as
# "NAME,NAME CODE CODE". A uniform draw seldom meets the rarest rules, so SHARE percent of the
# events are taken from those that have a fixed counter or another code, or lead L2 and L3 events.
draw() {
    awk -v state="$1" -v share="$2" -v count=$SELECTIONS "$RANDOM_AWK"'
        { name[NR] = $1; code[NR] = $2 }
        $2 ~ /^0x([1-6]00(1e|02|36|f[024a])|1e|2|3e054)$/ || $2 ~ /4[6-9]...$/ && !leads++ { rare[++rares] = NR }
        END {
            while (count--) {
                names = codes = ""
                split("", taken)
                for (left = 1 + below(7); left; left--) {
                    do event = below(100) < share ? rare[1 + below(rares)] : 1 + below(NR)
                    while (taken[event]++)
                    names = names (names ? "," : "") name[event]
                    codes = codes " " code[event]
                }
                print names codes
            }
        }'
}

# The guest lists its own events, is asked for the solver's verdicts, and then for the kernel's.
gather_verdicts() {
    guest ppc64el -cpu "$1" <<'END'
cat /sys/bus/event_source/devices/cpu/caps/pmu_name >driver.txt
countertop list --json PM_ >list.json
countertop stat --json -e cycles:u,instructions:u -- loop 100000000 >loop.json
END
    jq -r '.[] | select(.available and .catalog == "libpfm4") | "\(.full_name) \(.code)"' \
        list.json | LC_ALL=C sort >events
    [ -s events ] || { echo "countertop lists no events for $1" >&2 && false; }
    draw 1 0 <events >drawn
    # POWER9's list lacks the codes for cycles and instructions that may use any counter.
    printf '%s\n' 'r001e 0x1e' 'r0002 0x2' | LC_ALL=C sort -u -k2,2 events - | draw 2 50 >>drawn
    invent 3 | draw 4 0 >>drawn
    cut -d' ' -f1 drawn >names
    cut -d' ' -f2- drawn >codes
    # Of each selection, the events of units 6 to 9.
    awk '{ for (i = 1; i <= NF; i++) if ($i ~ /[6-9]...$/) printf " %s", $i; print "" }' codes >caches
    awk -v step=$((3 * SELECTIONS / SELECTIONS_COUNTED)) 'NR % step == 0 { print NR, $1 }' drawn >sample

    guest ppc64el -cpu "$1" <<'END'
verdicts <names >solver.json
sed 's/.*"planned":\[//; s/\].*//; s/[",]/ /g; s/ *$//' solver.json >planned
for scope in cpu task; do
    oracle $scope codes >$scope.json
    oracle $scope planned >planned-$scope.json
done
oracle cpu caches >caches.json
while read -r line names; do
    for scope in -a ''; do
        status=0
        countertop stat --json $scope -e "$names" -- loop 5000000 >/tmp/out 2>>stat.log || status=$?
        echo "{\"line\": $line, \"status\": $status, \"samples\": [$(cat /tmp/out)]}"
    done
done <sample >stat.json
END
    jq -R . drawn | paste - solver.json cpu.json task.json caches.json planned-cpu.json planned-task.json |
        jq -Rc 'split("\t") | map(fromjson) | {selection: .[0]} + .[1]
            + {cpu: .[2].in_any_order, task: .[3].in_any_order, caches: .[4].in_any_order,
               opens: (.[5].in_order and .[6].in_order)}' >verdicts.json
}

# compare_with_kernel CPU
compare_with_kernel() {
    gather_verdicts "$1"
    expect "the $1 driver runs, and $(wc -l <events) events are drawn from" says driver.txt "^$1\$"
    expect "a loop of 200,000,000 instructions counts right" holds loop.json \
        'entries("instructions:u").count' 'within(0.01; 2e8)'
    for set in 'listed 0' 'rare 1' 'invented 2'; do
        for scope in cpu task; do
            expect "the solver agrees with the kernel on $SELECTIONS selections (${set% *}, per $scope)" \
                holds verdicts.json ".[${set#* } * $SELECTIONS:][:$SELECTIONS] | compare(\"$1\"; \"$scope\")" \
                ".selections == $SELECTIONS and .fit > 100 and .refused > 100 and .unexplained == null"
        done
    done
    expect "every plan opens as one group in its own order, per CPU and per task" holds verdicts.json \
        'map(select(.fits and (.opens | not))) | {refused: length, such_as: .[:3]}' '.refused == 0'
    jq -c --slurpfile all verdicts.json '$all[.line - 1] + {status, coverage: [.samples[].values[].coverage]}' \
        stat.json >counted.json
    expect "stat counts what fits without multiplexing, and refuses the rest" holds counted.json \
        'map(select(if .fits then .status == 0 and (.coverage | every(. == 1)) else .status == 3 end | not))
            as $wrong | {runs: length, wrong: $wrong | length, such_as: $wrong[:3]}' \
        ".runs == 2 * $SELECTIONS_COUNTED and .wrong == 0"
}
