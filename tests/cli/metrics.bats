#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# -M and --metric on saved results: every format, regions, intervals, --sort and compare.
# shellcheck disable=SC2016,SC2154 # jq expands its text, and run sets $stderr

bats_require_minimum_version 1.5.0
load ../json

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s,,%s,100,100.00,,\n' 1000 instructions:u 500 cycles:u 200 branches:u \
		10 branch-misses:u 2000000000 duration_time >perf.csv
}

# Regions of 100 calls. The markers of each call count 50 instructions and 10 branches.
regions() {
	jq -n 'def event($event; $each; $overhead): {event: $event, calls: 100, sum: (100 * $each),
			min: $each, max: $each, overhead: $overhead, overhead_spread: 0};
		def region($name; $instructions; $branches; $misses): {source: "user", name: $name,
			calls: 100, counts: [event("instructions"; $instructions; 50),
				event("branches"; $branches; 10), event("branch-misses"; $misses; 0)]};
		{format: 1, counts: [{event: "instructions", role: "instructions", count: 900000},
			{event: "branches", count: 90000}, {event: "branch-misses", count: 9000}],
		regions: [region("mild"; 2050; 410; 20), region("wild, \"too\""; 250; 50; 10),
			region("empty"; 50; 10; 0)]}' >regions.json
}

@test "a value is the same in every format, and division by zero gives none" {
	set -- -M branch --metric 'mips=instructions / duration_time' --metric 'none=1 / (cycles - 500)' perf.csv
	run -0 pmcctl report --json "$@"
	json '.[0].metrics | .branch_miss_rate == 0.05 and .branch_mpki == 10 and .mips == 500 and
		has("none") and .none == null and .ipc == 2'
	run -0 pmcctl report "$@"
	[[ $output =~ branch_miss_rate\ +5.00% && $output =~ none\ +-\ +no\ value ]]
	pmcctl report --csv "$@" >out.csv
	grep -x 'total,.*,counted,.*,branch_miss_rate,0.05,,false' out.csv
	grep -x 'total,.*,not_measured,.*,none,,,' out.csv
	pmcctl report -x, "$@" | tee out.csv | grep -x ',,,,,5,%  branch_miss_rate'
	run -0 pmcctl report --json out.csv
	json '.[0] | (.counts | length) == 5 and .warnings == []'
	run -0 pmcctl report -j "$@"
	json -s 'any(."metric-unit" == "mips" and ."metric-value" == "500")'
}

@test "the record keeps its formulas, and needs no tables to show them again" {
	printf '%s,,%s,100,100.00,,\n' 1000 cycles 1200 UOPS_RETIRED.RETIRE_SLOTS >perf.csv
	pmcctl report --json --cpu skylake --metric '#SMT_on=0' --metric '#core_wide=1' \
		-M tma_retiring perf.csv >saved.json
	export PMCCTL_EVENTS=
	pmcctl report --json saved.json | cmp - saved.json
	run -0 pmcctl report --metric 'rest=1 - tma_retiring' saved.json
	[[ $output =~ tma_retiring\ +30.00% && $output =~ rest\ +0.70 ]]

	for damage in '.[-1].formula = "1 +"' '.[-1].formula = .[-1].name' '.[-1].name = "=x"' \
		'del(.[0].formula)' '.[1:]' '. + .' 3; do
		jq ".[0].formulas |= ($damage)" saved.json >bad.json
		run -1 pmcctl report bad.json
		[[ $output == *formula* ]]
	done
}

@test "what a file lacks is named" {
	run -1 pmcctl report -M tlb perf.csv
	[[ $output == *'needs dTLB-load-misses'* ]]
	run -0 pmcctl report -M tlb,branch perf.csv
	[[ $output == *'itlb_mpki'*'needs iTLB-load-misses'* ]]
	run -2 pmcctl report --topdown perf.csv
	[[ $output == *--cpu* ]]
	run -2 pmcctl report --cpu nehalem --topdown perf.csv
	[[ $output == *'no formula for topdown'* ]]
	run -2 pmcctl report --cpu skylake -M brnch perf.csv
	run -2 pmcctl stat --metric 'x=(cycles' true
	[[ $output == *"at character 8, its end: ')' is missing" ]]
}

@test "your own formula takes the place of a built-in rate" {
	run -0 pmcctl report --json --metric 'ipc=instructions / branches' perf.csv
	json '.[0].metrics.ipc == 5'
	run -0 pmcctl report --metric 'ipc=instructions / branches' perf.csv
	[[ $output != *IPC* ]]
}

@test "a region's formulas lose its overhead, and sort the regions" {
	regions
	run -0 pmcctl report --json -M branch --metric 'right=branches - branch\-misses' \
		--subtract-overhead regions.json
	json '.[0].regions[1] | .metrics.branch_miss_rate == 0.2 and
		.overhead_shares.branch_miss_rate == 0.2 and
		(.overhead_subtracted.metrics | .branch_miss_rate == 0.25 and .branch_mpki == 50 and
			.right == 3000)'
	json '.[0].regions[2].overhead_subtracted | .too_short and .metrics.branch_miss_rate == null'
	run -0 pmcctl report -M branch --subtract-overhead --sort branch_miss_rate regions.json
	[[ $output == *wild*25.00%*mild*5.00%*empty*'too short'* ]]
	pmcctl report --csv -M branch --subtract-overhead regions.json |
		grep -x 'region,"wild, ""too""",.*,true,.*,branch_miss_rate,0.25,,false'
}

@test "each interval and each CPU has its own value" {
	printf '%s.0,CPU%s,%s,,%s,100,100.00,,\n' 1 0 100 branches 1 1 100 branches \
		1 0 10 branch-misses 1 1 30 branch-misses 2 0 100 branches 2 1 0 branches \
		2 0 50 branch-misses 2 1 0 branch-misses | sed 's/\.0,/.000000000,/' >perf.csv
	run -0 pmcctl report --json -M branch_miss_rate perf.csv
	json '.[0] | (.interval_metrics | map([.time, .value])) == [[1, 0.2], [2, 0.5]] and
		.metrics.branch_miss_rate == 0.3'
	run -0 pmcctl report --json --per-cpu -M branch_miss_rate perf.csv
	json '.[0] | (.interval_metrics | map([.part.cpu, .value])) == [[0, 0.1], [1, 0.3], [0, 0.5]]'
	run -0 pmcctl report -M branch_miss_rate perf.csv
	[[ $output =~ 2.000\ s\ +50.00%\ +branch_miss_rate ]]
}

@test "compare takes a metric only from the same formula" {
	pmcctl report --json -M branch --metric 'x=cycles / branches' perf.csv >before.json
	sed 's/^10,/30,/' perf.csv |
		pmcctl report --json -M branch --metric 'x=branches / cycles' - >after.json
	run -0 pmcctl compare before.json after.json
	[[ $output =~ branch_miss_rate[^$'\n']*5.00%\ +15.00%\ +\+10.00\ pp ]]
	[[ $output == *'x was worked out by this formula only before'* && $output != *2.50* ]]
}

@test "list has the built-in metrics without any tables" {
	PMCCTL_EVENTS='' run -0 --separate-stderr pmcctl list --cpu alderlake --metrics --json topdown_l1
	json 'map(select(.core_type == "atom").metric) ==
		["frontend_bound", "bad_speculation", "backend_bound", "retiring"]'
}
