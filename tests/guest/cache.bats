#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# pmcctl cache on pointer chases, whose working set decides which level serves every load.
# shellcheck disable=SC2016,SC2154 # jq and the guest expand their text, and run sets $stderr

load lib/helpers
load lib/counting

LOADS=1000000
# The emulated caches hold 32 KiB, 256 KiB and 2 MiB.
declare -gA BYTES=([l1]=$((8 << 10)) [l2]=$((128 << 10)) [l3]=$((1 << 20)) [memory]=$((8 << 20)))
# A chase hits at its own level and misses at those before it.
declare -gA RATES=([l1]='[0]' [l2]='[1, 0]' [l3]='[1, 1, 0]' [memory]='[1, 1, 1]')

setup_file() {
	guest_boot
	guest 'pmcctl load; insmod $PMCCTL_MODULES/pmcctl_test.ko'
}

teardown_file() {
	guest_halt
}

# cache ARGUMENTS: leaves the record in $output.
cache() {
	run -0 --separate-stderr guest "taskset -c 1 pmcctl cache --json -o - $*"
}

# served_by LEVEL OBJECT: checks the analysis in that object of the record.
served_by() {
	json "$2 | {metrics, checks}"
	json "$2 | .metrics.served_$1 > 0.95 and .metrics.served_$1 < 1.01"
	json "$2"' | .checks | any(.id == "loads" and .verdict == "holds")'
	json "$2"' | .checks | length == 5 and all(.verdict != "violated")'
	json "$2"' | .untrustworthy == [] and .same_work.verdict != "violated"'
}

# rates OBJECT LEVEL: the miss rates of the levels that the chase reaches.
rates() {
	json "$1 | .metrics | [.l1_miss_rate, .l2_miss_rate, .l3_miss_rate][:${RATES[$2]} | length]"
}

# close LIMIT LIST LIST
close() {
	echo "$2 against $3"
	jq -en --argjson a "$2" --argjson b "$3" \
		"[\$a, \$b] | transpose | length > 0 and all(.[0] - .[1] | fabs <= $1)"
}

# both_ways LEVEL OBJECT ARGUMENTS: with all counters, then one hit and miss pair at a time.
both_ways() {
	local together

	cache "${@:3}"
	served_by "$1" "$2"
	json '.passes == 3'
	together=$(rates "$2" "$1")
	close 0.05 "$together" "${RATES[$1]}"
	cache --per-pass 2 "${@:3}"
	close 0.02 "$(rates "$2" "$1")" "$together"
	json '[.counts[] | select(.role | test("^l[123]_(hit|miss)$"))] | group_by(.pass) |
		map(map(.role) | sort) | sort ==
		[["l1_hit", "l1_miss"], ["l2_hit", "l2_miss"], ["l3_hit", "l3_miss"]]'
}

@test "a program's chase is put at the right level for four sizes, also two events at a time" {
	for level in l1 l2 l3 memory; do
		both_ways $level . --all-user -- loads chase $LOADS "${BYTES[$level]}"
	done
}

@test "a kernel region's chase is put at the right level for four sizes, also two at a time" {
	for level in l1 l2 l3 memory; do
		both_ways $level '(.regions[] | select(.name == "chase"))' -- \
			sh -c "'echo chase 1 ${BYTES[$level]} >/proc/pmcctl_test'"
	done
}

@test "the report for people shows the level, the verdicts and that it is emulated" {
	run -0 --separate-stderr guest "pmcctl cache --all-user -- loads chase $LOADS ${BYTES[l2]}"
	echo "$stderr"
	[ -z "$output" ]
	[[ ${stderr_lines[*]} == *"Cache report for "*emulated* ]]
	grep -E '^  L2 +[0-9,]+ +(9[5-9]|100)\.[0-9]+% +#{28,}$' <<<"$stderr"
	grep -E '^  loads = L1 hit .* holds$' <<<"$stderr"
	grep -E 'Same work in every pass: (yes|not quite)' <<<"$stderr"
}

@test "--stores finds the stores that set a chase up" {
	stores=$((BYTES[memory] / 64))
	cache --stores --all-user -- loads chase 0 "${BYTES[memory]}"
	for estimate in fills rfo trans; do
		within 5 "$(json ".metrics.store_misses_by_$estimate")" $stores
	done
	# The kernel has just cleared the pages, so up to an L3's worth of them may still hit.
	between 0.75 "$(json .metrics.llc_store_miss_rate)" 1
	between 0 "$(json '.counts[] | select(.role == "read_l3_miss") | .count')" $((stores / 20))
}

@test "repeats give an interval, each CPU its own analysis, and the saved record the same report" {
	run -0 --separate-stderr guest "taskset -c 1 pmcctl cache -r 3 --per-cpu --all-user --json \
		-o /tmp/%h.json -- loads chase $LOADS ${BYTES[l2]} && cat /tmp/\$(uname -n).json"
	served_by l2 .
	served_by l2 '.cpus["1"]'
	json '.cpus["0"].metrics.served_l2 == null'
	json '.metric_stats.served_l2 | .n == 3 and .ci95[0] > 0.95 and .ci95[1] < 1.05'
	json 'all(.counts[]; .runs | length == 3)'
	saved=$output
	run -0 --separate-stderr guest 'pmcctl report --json /tmp/$(uname -n).json'
	json --argjson saved "$saved" '. == [$saved]'
}
