#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Metrics of a loop whose branches, misses and slots are known: see tests/guest/programs/pipeline.c,
# and docs/emulator.md for what becomes of each instruction's slots.
# shellcheck disable=SC2016,SC2154 # the guest and jq expand their text, and run sets $stderr

load ../lib/helpers

WORK='pipeline 400000'

teardown() {
	guest_halt
}

# measure CPU OPTION...: leaves the record in $output.
measure() {
	run -0 --separate-stderr guest "taskset -c $1 pmcctl stat --all-user --json -o - ${*:2} -- $WORK"
}

# is PATH NAME EXPRESSION: within 1%, or within 0.0005 of a value of 0.
is() {
	local wanted

	wanted=$(awk "BEGIN { print $3 }")
	if [ "$wanted" = 0 ]; then
		between 0 "$(json "$1.metrics.$2")" 0.0005
	else
		within 1 "$(json "$1.metrics.$2")" "$wanted"
	fi || { echo "of $1.metrics.$2" >&2 && return 1; }
}

# level_1 PATH WIDTH [PREFIX]
level_1() {
	is "$1" "${3-}retiring" "13 / 16 / $2"
	is "$1" "${3-}frontend_bound" "(3 * $2 + 2 * ($2 - 1)) / 16 / $2"
	is "$1" "${3-}bad_speculation" "($2 - 1) / 16 / $2"
	is "$1" "${3-}backend_bound" "10 * ($2 - 1) / 16 / $2"
}

# topdown PATH WIDTH [MEMORY_METRIC]
topdown() {
	level_1 "$1" "$2"
	is "$1" fetch_latency '3 / 16'
	is "$1" fetch_bandwidth "2 * ($2 - 1) / 16 / $2"
	is "$1" branch_mispredicts "($2 - 1) / 16 / $2"
	is "$1" machine_clears 0
	is "$1" "${3-memory_bound}" "($2 - 1) / 16 / $2"
	is "$1" core_bound "9 * ($2 - 1) / 16 / $2"
	[ -n "${3-}" ] || is "$1" light_operations "13 / 16 / $2"
}

branches_and_tlb() {
	is "$1" branch_miss_rate '1 / 6'
	is "$1" branch_mpki '1000 / 16'
	is "$1" dtlb_load_miss_rate '1 / 2'
	is "$1" dtlb_store_miss_rate '1 / 4'
	is "$1" dtlb_mpki '2000 / 16'
}

# in_perf CPU A B: the ratio of two events, as perf counts them.
in_perf() {
	guest "taskset -c $1 perf stat -x, -e '{$2,$3}:u' $WORK 2>&1" |
		awk -F, '/^[0-9]/ { count[n++] = $1 } END { print count[0] / count[1] }'
}

agrees_with_perf() {
	within 1 "$(json .metrics.branch_miss_rate)" "$(in_perf 0 branch-misses branches)"
	within 1 "$(json .metrics.dtlb_load_miss_rate)" "$(in_perf 0 dTLB-load-misses dTLB-loads)"
	within 1 "$(json .metrics.dtlb_store_miss_rate)" "$(in_perf 0 dTLB-store-misses dTLB-stores)"
}

@test "Skylake: branches, the TLB and top-down, as known and as perf has them" {
	guest_boot --cpu skylake
	measure 0 -M branch,tlb
	branches_and_tlb ''
	branches_and_tlb '.regions[0]'
	agrees_with_perf

	measure 0 --topdown -M TopdownL1 --subtract-overhead
	topdown '' 4
	topdown '.regions[0].overhead_subtracted' 4
	level_1 '.regions[0]' 4 tma_
	json '.cross_pass | index("memory_bound") and (index("backend_bound") | not)'
	within 1 "$(json .metrics.tma_frontend_bound)" "$(guest "perf stat -x, -M tma_frontend_bound \
		--all-user $WORK 2>&1" | awk -F, '/tma_frontend_bound/ { print $(NF - 1) / 100 }')"

	# A session that outlives its command has one pass, which holds level 1.
	run -0 --separate-stderr guest "PMCCTL_EVENTS= pmcctl start --all-user --topdown &&
		$WORK && pmcctl stop --json"
	level_1 '.regions[0]' 4
	[[ $stderr == *"memory_bound has no value: its events do not fit"* ]]
}

@test "Sapphire Rapids: top-down with and without the tables, and in every format" {
	guest_boot --cpu sapphirerapids
	measure 0 --topdown -M TopdownL1,tma_memory_bound,branch,tlb
	topdown '' 6
	topdown '.regions[0]' 6
	level_1 '.regions[0]' 6 tma_
	is '.regions[0]' tma_memory_bound '5 / 16 / 6'
	branches_and_tlb '.regions[0]'
	agrees_with_perf
	# perf reads PERF_METRICS, whose shares are in steps of 1/255.
	within 3 "$(json .metrics.frontend_bound)" "$(guest "perf stat -x, \
		-e '{slots,topdown-fe-bound}:u' $WORK 2>&1" |
		awk -F, '/^[0-9]/ { count[n++] = $1 } END { print count[1] / count[0] }')"

	guest "PMCCTL_EVENTS= pmcctl stat --all-user --topdown -I 100 --by process --json \
		--metric 'per_turn=16 * branches / instructions' -o /tmp/saved.json -- $WORK"
	run -0 guest 'cat /tmp/saved.json'
	topdown '.parts[0]' 6
	is '.regions[0].parts[0]' per_turn 6
	within 1 "$(json '[.interval_metrics[] | select(.region and .metric == "per_turn")][0].value')" 6

	run -0 guest 'pmcctl report -x, /tmp/saved.json | tee /tmp/saved.csv'
	within 1 "$(awk -F, '$1 == "summary" && /work.retiring/ { print $(NF - 1); exit }' <<<"$output")" 13.54
	guest 'pmcctl report /tmp/saved.csv'

	run -2 guest 'pmcctl stat -M tma_info_system_dram_bw_use true'
	[[ $output == *"it needs UNC_M_CAS_COUNT.RD"* ]]
	run -2 guest "pmcctl stat --metric 'x=cycles / instrctions' true"
	[[ $output == *"at character 10"* ]]

	run -0 guest "$WORK & pmcctl top --all-user -M retiring --sort retiring -I 200 --duration 0.4; wait"
	[[ $output == *"by retiring"*retiring*%* ]]
}

@test "a hybrid has the formulas of each core type" {
	guest_boot --cpu alderlake
	measure 0 --topdown -M TopdownL1,branch,tlb
	topdown '' 6
	topdown '.regions[0]' 6
	level_1 '.regions[0]' 6 tma_
	branches_and_tlb '.regions[0]'

	measure 1 --topdown -M TopdownL1,branch,tlb
	topdown '' 5 resource_bound
	topdown '.regions[0]' 5 resource_bound
	level_1 '.regions[0]' 5 tma_
	branches_and_tlb '.regions[0]'

	run -0 --separate-stderr guest "pmcctl stat --all-user --json -o - -M topdown_l1 -- \
		sh -c 'taskset -c 0 $WORK; taskset -c 1 $WORK'"
	json '.passes == 1 and .regions[0].metrics.retiring == null'
	level_1 '(.regions[0].groups[] | select(.core_type == "core"))' 6
	level_1 '(.regions[0].groups[] | select(.core_type == "atom"))' 5
}
