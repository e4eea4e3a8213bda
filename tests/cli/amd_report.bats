#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The analysis of AMD's fills: saved records, other tools' output, and comparisons across vendors.
# shellcheck disable=SC2016 # the variables in single quotes are jq's

bats_require_minimum_version 1.5.0
load import

RATES='[.l1_miss_rate, .l2_miss_rate, .l3_miss_rate]'
SHARES='[.from_l2, .from_l3, .from_near_memory, .from_far_memory, .from_elsewhere]'
ALL='.[0] | .metrics + .derived'
FILLS=ls_dmnd_fills_from_sys

# A record from a jq expression. Its usual rates are 20%, 40% and 50%, with 6% from elsewhere.
record() {
	jq -n '
		def usual: {l1_accesses: 1000000, demand_fills: 200000, fills_from_l2: 120000,
			fills_from_l3: 40000, fills_from_near_memory: 20000, fills_from_far_memory: 8000};
		def counts: to_entries | map({event: .key, role: .key, count: .value});
		def whole: {format: 1, command: "./work", machine: {model: "zen4"}, counts: counts};
		def region($overhead; $spread): whole + {regions: [{source: "user", name: "r", calls: 1000,
			counts: (counts | map({event, calls: 1000, sum: .count, min: (.count / 1000),
				max: (.count / 1000), overhead: ($overhead[.event] // 0),
				overhead_spread: ($spread[.event] // 0)}))}]};
		'"$1"
}

# perf COUNT EVENT...
perf() {
	printf '%s      %s\n' "$@"
}

@test "one pass gives the three rates, and where lines came from" {
	record 'usual | whole' >zen
	gives ".[0].metrics | $RATES" '[0.2,0.4,0.5]' <zen
	gives "$ALL | $SHARES" '[0.6,0.2,0.1,0.04,0.06]' <zen
	gives '.[0] | [.rates_of, .metrics.l1_mpki, .derived.fills_from_elsewhere, .warnings]' \
		'["line_fills",null,12000,[]]' <zen
	record 'usual + {instructions: 4000000} | whole' |
		gives '.[0].metrics | [.l1_mpki, .l2_mpki, .l3_mpki]' '[50,20,10]'
	run -0 pmcctl report zen
	grep -Eq '^  L1 +1,000,000 +200,000 +20.00%' <<<"$output"
	grep -Eq '^  L3 +80,000 +40,000 +50.00%' <<<"$output"
	grep -Eq '^  far memory +8,000 +4.00%' <<<"$output"
}

@test "every format says what the rates are, and has nothing of Intel's" {
	record 'usual | whole' >zen
	for format in -v --markdown --latex --csv '-x,' -j --json; do
		run -0 pmcctl report "$format" zen
		grep -Eq 'line_fills|loads and stores alike' <<<"$output"
		run -1 grep -Eiq 'fill.buffer|served|unclassified|FB hit|load_sources|llc' <<<"$output"
	done
	[ "$(pmcctl report -x, zen | grep miss_rate | cut -d, -f3,6 | xargs)" = \
		'l1_accesses,0.2 fills_from_l2,0.4 fills_from_l3,0.5' ]
	pmcctl report -x, zen | gives ".[0].metrics | $RATES" '[0.2,0.4,0.5]'
	perf 900 "$HIT" 100 "$MISS" >intel
	for format in -v --csv '-x,' --json; do
		run -0 pmcctl report "$format" intel
		run -1 grep -Eq 'AMD|from_l2|fill_parts|rates_of|requests' <<<"$output"
	done
}

@test "parts a little above their whole give 0, and far above it are violated" {
	record 'usual + {fills_from_l3: 80050, fills_from_near_memory: 0, fills_from_far_memory: 0} |
		whole' >skewed
	gives "$ALL | $RATES + [.from_elsewhere]" '[0.2,0.4,0,0]' <skewed
	gives '.[0] | [.checks[0].verdict, .checks[0].residual, .warnings]' '["holds",-50,[]]' <skewed
	record '{l1_accesses: 1000000, demand_fills: 200000, fills_from_l2: 200003, fills_from_l3: 0} |
		whole' | gives ".[0].metrics | $RATES + [.from_l2]" '[0.2,0,null,1]'
	record 'usual + {fills_from_near_memory: 90000} | whole' >broken
	gives '.[0] | [.checks[0].verdict, .checks[0].residual, .derived]' '["violated",-58000,{}]' <broken
	gives '.[0].untrustworthy[:3]' '["l1_miss_rate","l2_miss_rate","l3_miss_rate"]' <broken
	warns 'violated: fill_parts' <broken
	record 'usual + {fills_from_elsewhere: 12000, fills_from_l2: 0} | whole' |
		gives '.[0].checks | map(.verdict)' '["holds","violated"]'
}

@test "parts are checked in the pass of their whole, and a rate takes its own pass" {
	record 'usual | whole | .counts[4:][].pass = 2 | .counts[4].count = 100000 |
		.counts[1] += {per_pass: [{pass: 1, count: 200000}, {pass: 2, count: 250000}]}' |
		gives '.[0] | [.metrics.l2_miss_rate, .metrics.from_near_memory, .checks[0].verdict]' \
			'[0.4,0.4,"holds"]'
}

@test "a region's length is that of its loads and stores" {
	record 'usual + {l1_accesses: 1080000, demand_fills: 202000, fills_from_l2: 122000} |
		region({l1_accesses: 80, demand_fills: 2, fills_from_l2: 2}; {})' >long
	gives ".[0].regions[0].overhead_subtracted | (.metrics | $RATES) + [.too_short]" \
		'[0.2,0.4,0.5,false]' --subtract-overhead <long
	pmcctl report -v --subtract-overhead long | grep 'Overhead of each call: 80 loads and stores'
	record '{l1_accesses: 84000, demand_fills: 2000, fills_from_l2: 1000} |
		region({l1_accesses: 80}; {l1_accesses: 5})' |
		gives ".[0].regions[0].overhead_subtracted | (.metrics | $RATES) + [.too_short]" \
			'[null,null,null,true]' --subtract-overhead
}

@test "parts are ranked by their fills, and by AMD's rates" {
	record '{l1_accesses: 1100, demand_fills: 150} | whole + {parts: [
		{kind: "process", id: 1, name: "busy", counts: ({l1_accesses: 1000, demand_fills: 60} | counts)},
		{kind: "process", id: 2, name: "misses", counts: ({l1_accesses: 100, demand_fills: 90} | counts)}]}' >parts
	[ "$(pmcctl report parts | grep -Eo 'busy|misses  |[0-9.]+%$' | tail -4 | xargs)" = \
		'misses 90.00% busy 6.00%' ]
	pmcctl report --sort l1_miss_rate parts
	run -2 pmcctl report --sort served_l1 parts
}

@test "formulas that name a rate get AMD's" {
	record 'usual | whole' | gives '.[0].metrics | [.x, .l3_miss_rate]' '[0.5,0.5]' \
		--metric 'x=l1_miss_rate / l2_miss_rate' -M l3_miss_rate
	perf 1000 all_data_cache_accesses 250 $FILLS.all |
		gives '.[0].metrics.x' 25 --metric 'x=100 * l1_miss_rate'
	run -0 pmcctl list --metrics --cpu zen2
	[[ $output == *from_far_memory* && $output != *served_l1* ]]
	run -0 pmcctl list --metrics --cpu skylake
	[[ $output != *from_far_memory* ]]
	record 'usual | whole' | pmcctl report --metric 'l2_miss_rate=1' - |
		grep -E '^  L2 +200,000 +80,000'
}

@test "perf's names for each Zen are read, with or without their sum" {
	local old=ls_refills_from_sys.ls_mabresp

	perf 600 ls_dispatch.ld_dispatch 300 ls_dispatch.store_dispatch 100 ls_dispatch.ld_st_dispatch \
		120 ${old}_lcl_l2 40 ${old}_lcl_cache 20 ${old}_lcl_dram 8 ${old}_rmt_dram \
		12 ${old}_rmt_cache >zen2
	perf 1000 all_data_cache_accesses:u 120 $FILLS.lcl_l2:u 40 $FILLS.int_cache:u \
		20 $FILLS.mem_io_local:u 8 $FILLS.mem_io_remote:u 5 $FILLS.ext_cache_local:u \
		7 $FILLS.ext_cache_remote:u >zen3
	perf 1000 all_data_cache_accesses 120 $FILLS.local_l2 40 $FILLS.local_ccx 20 $FILLS.dram_io_near \
		8 $FILLS.dram_io_far 5 $FILLS.near_cache 4 $FILLS.far_cache 3 $FILLS.alternate_memories >zen4
	perf 1000 ls_dispatch.all 120 $FILLS.local_l2 40 $FILLS.local_ccx 20 $FILLS.dram_io_near \
		8 $FILLS.dram_io_far 9 $FILLS.remote_cache 3 $FILLS.alternate_memories >zen5
	local pfm=amd64_fam19h_zen3::DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM
	perf 1000 LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH 120 $pfm:LCL_L2 40 $pfm:INT_CACHE \
		20 $pfm:MEM_IO_LCL 8 $pfm:MEM_IO_RMT 5 $pfm:EXT_CACHE_LCL 7 $pfm:EXT_CACHE_RMT >libpfm
	for file in zen2 zen3 zen4 zen5 libpfm; do
		gives "$ALL | $RATES + $SHARES" '[0.2,0.4,0.5,0.6,0.2,0.1,0.04,0.06]' <$file
		pmcctl report --json $file | gives "$ALL | $RATES" '[0.2,0.4,0.5]'
	done
	grep -v alternate zen4 | gives "$ALL | $RATES" '[null,null,null]'
	grep -v dispatch zen2 | sed 's/$/  (50.00%)/' | pmcctl report - | grep -E '^  L1 .* 200 .*estimated'
	grep -v ld_st zen2 | gives "$ALL | $RATES" '[null,0.4,0.5]'
	awk '{ print $1 ",," $2 ",1000,100.00,," }' zen3 | gives "$ALL | $RATES" '[0.2,0.4,0.5]'
	jq -Rc 'split("      ") | {"counter-value": (.[0] + ".000000"), unit: "", event: .[1],
		"event-runtime": 1000, "pcnt-running": 100}' zen4 | gives "$ALL | $RATES" '[0.2,0.4,0.5]'
	perf 1000 r0729 200 rff43 120 r0143 40 cpu/event=0x43,umask=0x2/ >raw
	gives ".[0].metrics | $RATES" '[0.2,0.4,0.5]' --cpu zen4 <raw
	gives ".[0].metrics | $RATES" '[null,null,null]' <raw
}

@test "sums and rates follow CPUs and intervals" {
	row() {
		echo "$1,CPU$2,$3,,$4,1000000,100.00,,"
	}
	interval() {
		row "$1" 0 "$2" ls_dispatch.ld_dispatch
		row "$1" 1 500 ls_dispatch.ld_dispatch
		for cpu in 0 1; do row "$1" $cpu 400 ls_dispatch.store_dispatch; done
		for cpu in 0 1; do row "$1" $cpu 100 ls_dispatch.ld_st_dispatch; done
		for cpu in 0 1; do row "$1" $cpu 200 $FILLS.all; done
		for cpu in 0 1; do row "$1" $cpu "$3" $FILLS.local_l2; done
	}
	{
		interval 1.000000000 500 150
		interval 2.000000000 2500 100
	} >series
	gives '.[0].cpus | map_values(.metrics.l1_miss_rate)' '{"0":0.1,"1":0.2}' --per-cpu <series
	[ "$(pmcctl report --csv series | awk -F, '$1 == "interval" && $25 { print $5, $25 }' | xargs)" = \
		"$FILLS.local_l2 0.25 l1_accesses 0.2 $FILLS.local_l2 0.5 l1_accesses 0.1" ]
	pmcctl report --plot series.gp series
	sed -n '/Miss rates over time/,$p' series.gp | grep -q L2
}

@test "likwid's names are read, and fills with prefetches give no rate" {
	likwid() {
		lines 'CPU name:	AMD EPYC 7302P 16-Core Processor' '| Event | Counter | HWThread 0 |'
		printf '| %s | PMC0 | %s |\n' "$@"
	}
	likwid RETIRED_INSTRUCTIONS 4000 CPU_CLOCKS_UNHALTED 2000 DATA_CACHE_ACCESSES 1000 \
		DATA_CACHE_REFILLS_ALL 200 | gives '.[0].metrics | [.l1_miss_rate, .l1_mpki, .ipc]' '[0.2,50,2]'
	likwid DATA_CACHE_ACCESSES 1000 ANY_DATA_CACHE_FILLS_ALL 200 |
		gives '.[0] | [.metrics.l1_miss_rate, (.counts[1].note | test("prefetches"))]' '[null,true]'
	likwid LS_DISPATCH_ALL 1000 DEMAND_DATA_CACHE_FILLS_LOCAL_ALL 185 \
		DEMAND_DATA_CACHE_FILLS_REMOTE_ALL 15 DEMAND_DATA_CACHE_FILLS_LOCAL_L2 120 \
		DEMAND_DATA_CACHE_FILLS_INT_CACHE 40 | gives ".[0].metrics | $RATES" '[0.2,0.4,0.5]'
	likwid DEMAND_DATA_CACHE_FILLS_EXT_CACHE_LOCAL 5 DEMAND_DATA_CACHE_FILLS_EXT_CACHE_REMOTE 7 |
		gives '.[0].counts | length' 2
	perf 1000 all_data_cache_accesses 200 ls_any_fills_from_sys.all |
		gives '.[0].metrics.l1_miss_rate' null
}

@test "perf's generic names give no LLC rate where the input is known to be AMD's" {
	local seen='.[0] | [.metrics.llc_miss_rate, (.counts[1].note | test("L2"))]'

	perf 1000 cache-references 100 cache-misses >generic
	gives "$seen" '[0.1,false]' <generic
	gives "$seen" '[null,true]' --cpu zen3 <generic
	pmcctl report --json --cpu zen3 generic | gives "$seen" '[null,true]'
	perf 7 ex_ret_brn | cat generic - >signed
	gives "$seen" '[null,true]' <signed
	pmcctl report --json signed | gives "$seen" '[null,true]'
	runs() {
		for file; do
			echo " Performance counter stats for '$file':"
			cat "$file"
			echo ' 1.0 seconds time elapsed'
		done
	}
	perf 900 "$HIT" 100 "$MISS" | cat generic - >intel
	runs generic signed | gives 'map(.metrics.llc_miss_rate)' '[null,null]'
	runs intel signed | gives 'map(.metrics.llc_miss_rate)' '[0.1,null]'
}

@test "compare warns across vendors in every format, and still compares" {
	record 'usual | whole' >zen
	perf 900 "$HIT" 100 "$MISS" >intel
	for format in '' --markdown --latex --json --csv; do
		run -0 pmcctl compare $format intel zen
		[[ $output == *'the vendors differ'* ]]
		run -0 pmcctl compare $format zen zen
		[[ $output != *'vendors differ'* ]]
	done
	[ "$(pmcctl compare --json intel zen | jq -c '.changes[] | select(.metric) |
		[.metric, .before, .after]')" = '["l1_miss_rate",0.1,0.2]' ]
	perf 50 cache-misses | tee generic >>intel
	perf 70 cache-misses 7 ex_ret_brn >signed
	pmcctl compare --json intel signed | grep 'on AMD, cache-misses counts .* missed L2'
	pmcctl compare --json generic signed | grep 'shows no vendor'
	run -0 pmcctl compare --cpu zen4 generic signed
	[[ $output != *vendor* && $output != *differ* ]]
}

@test "perf's spreads carry over to the rates" {
	spread() {
		echo " Performance counter stats for 'x' (1000000 runs):"
		printf '%s %s ( +- 1.00%% )\n' 1000000 ls_dispatch.all 200000 $FILLS.all "$1" $FILLS.local_l2
	}
	spread 100000 >a
	spread 100000 >b
	# Both errors are 2% of their rate, 0.2 or 1 - 0.5. The margin is 1.96 * sqrt(2) times that.
	[ "$(pmcctl compare --json a b | jq -c '[.changes[] | select(.metric // "" | test("rate")) |
		.high * 1000 | round]')" = '[11,28]' ]
}

@test "a figure shows where lines came from, and says what the rates are" {
	record 'usual | whole' >zen
	pmcctl report --plot zen.gp zen
	grep -q 'Where lines came from' zen.gp
	grep -q 'far memory' zen.gp
	grep -q 'not comparable' zen.gp
}
