#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Saved histograms, paths, units, single calls and intervals of regions, through `pmcctl report`.

bats_require_minimum_version 1.5.0
load ../json

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	record >a.json
}

# record [FILTER]: rx makes 100 calls, which count 5, 100 and 1100, and calls copy
record() {
	jq -n '
		def count($calls; $sum; $self): {event: "l1_miss", calls: $calls, sum: $sum,
			overhead: 2, overhead_spread: 0, inner_overhead: 0, self: $self,
			self_overhead: ($calls * 2)};
		{format: 1, emulated: true,
		 counts: [{event: "l1_miss", count: 9000, intervals: [4000, 5000],
			   interval_times: [1, 2]}],
		 regions: [{source: "drv", name: "rx", calls: 100, units: 490, counts: [
			count(100; 2450; 2000) + {min: 5, max: 1100, units: 490,
				histogram: [[5, 5, 90], [96, 103, 9], [1024, 1151, 1]]}]}],
		 paths: [{path: ["rx"], sources: ["drv"], calls: 100,
			  counts: [count(100; 2450; 2000)]},
			 {path: ["rx", "copy"], sources: ["drv", "lib"], calls: 10,
			  counts: [count(10; 450; 450)]}],
		 missing_calls: 98,
		 single_calls: {regions: [{source: "drv", name: "rx"}], events: [{event: "l1_miss"}],
				rows: ["0 700 1 20 21 4 1 1 0=5;0 900 3 20 22 0 1 1;"]}} | '"${1:-.}"
}

with_intervals() {
	record '.regions[0].counts[0] += {intervals: [450, null], interval_times: [1, 2],
		interval_calls: [90, null]} | '"${1:-.}"
}

# columns SCOPE NAME...: those fields of the CSV rows in $output
columns() {
	awk -F, -v scope="$1" -v names="${*:2}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, wanted, " ") }
		$1 == scope {
			for (i = 1; i <= n; i++)
				printf "%s%s", wanted[i] in at ? $at[wanted[i]] : "?", i < n ? "," : "\n"
		}' <<<"$output"
}

# refused FILTER MESSAGE
refused() {
	with_intervals "$1" >bad.json
	run ! pmcctl report bad.json
	[[ $output == *"not a valid record: $2"* ]] || { echo "$1: $output" && return 1; }
}

@test "percentiles and counts per unit are worked out, whatever was saved" {
	record '.regions[0].counts[0] += {p50: 1, p999: "x", per_unit: 77}' >b.json
	run -0 pmcctl report --json b.json
	json '.[0].regions[0].counts[0] | [.p50, .p90, .p99, .p999, .per_unit] == [5, 5, 99, 1087, 5]'
	json '.[0] | .missing_calls == 98 and .paths[1].counts[0].mean == 45'
	record '.regions[0].counts[0] |= (del(.histogram, .units) + {p50: 1, per_unit: 77})' >b.json
	run -0 pmcctl report --json b.json
	json '.[0].regions[0].counts[0] | has("p50") or has("per_unit") | not'
}

@test "--csv has the columns that some record needs, at its end" {
	record '.regions[0].counts[0] |= del(.histogram, .units, .self)' >plain.json
	run -0 pmcctl report --csv plain.json
	[[ ${lines[0]} == *,invalid_runs,overhead_share ]]
	run -0 pmcctl report --csv plain.json a.json
	[[ ${lines[0]} == *,overhead_share,self,units,per_unit,p50,p90,p99,p999 ]]
	[ "$(columns region self units per_unit p50 p999)" = $',,,,\n2000,490,5,5,1087' ]
	run -0 pmcctl report --csv --subtract-overhead a.json
	[ "$(columns region count self p50 p999)" = 2250,1800,3,1085 ]
}

@test "a region's intervals do not pass for totals" {
	with_intervals >b.json
	run pmcctl report --csv b.json
	[ "$(columns interval count)" = $'4000\n5000' ]
	[ "$(columns region count)" = 2450 ]
	[ "$(columns region_interval name count status calls)" = $'rx,450,counted,90\nrx,,invalid,' ]
	record '.regions[0].counts[0] += {intervals: [2450], interval_times: [2],
		interval_calls: [100]}' | pmcctl report -x, -o b.csv -
	grep -Fx '2.000000000,2450,,region/drv/rx/l1_miss,,100.00,,calls=100 emulated' b.csv
	run -0 pmcctl report --json b.csv
	json 'length == 1 and (.[0].counts | map([.role, .count])) == [["l1_miss", 9000], [null, 2450]]'
}

@test "--calls has a column for each event of any record" {
	record '(.. | .event? // empty) = "l2_miss"' >b.json
	pmcctl report --calls calls.csv a.json b.json
	diff - calls.csv <<-END
		source,name,time_ns,cpu,pid,tid,units,l1_miss,l2_miss
		drv,rx,700,1,20,21,4,5,
		drv,rx,900,3,20,22,0,,
		drv,rx,700,1,20,21,4,,5
		drv,rx,900,3,20,22,0,,
	END
}

@test "calls that a record had no room for are reported" {
	record '.single_calls.unsaved = 7' >b.json
	run -0 pmcctl report b.json
	[[ $output == *'the last 7 single calls did not fit in the saved record'* ]]
}

@test "--folded sums records, and no name breaks a line" {
	pmcctl report --folded out a.json a.json
	[ "$(<out)" = $'rx 4000\nrx;copy 900' ]
	pmcctl report --folded out --subtract-overhead a.json
	[ "$(<out)" = $'rx 1800\nrx;copy 430' ]
	record '.paths[1].path[1] = "a;b\nc d 12"' >b.json
	pmcctl report --folded out b.json
	[ "$(tail -n +2 out)" = 'rx;a\x3bb\x0ac d\x2012 450' ]
}

@test "--calls and --folded refuse what is missing or not known" {
	record 'del(.paths, .single_calls)' >b.json
	run ! pmcctl report --calls out a.json b.json
	[[ $output == *'b.json has no single calls'*'measure with --calls'* ]]
	run ! pmcctl report --folded out a.json b.json
	[[ $output == *'b.json has no calling paths'*'measure with --tree'* ]]
	record '.paths[1].counts[0].status = "invalid"' >b.json
	run ! pmcctl report --folded out b.json
	[[ $output == *'l1_miss is invalid'* ]]
	record '.paths[1].counts[0].inner_overhead = null' >b.json
	run ! pmcctl report --folded out --subtract-overhead b.json
	[[ $output == *'overhead that was not measured'* ]]
	record '(.. | .event? // empty) = "l2_miss"' >b.json
	run ! pmcctl report --folded out a.json b.json
	[[ $output == *'in b.json, l1_miss was not measured'* ]]
	[ ! -e out ]
}

@test "a malformed histogram, self, unit or interval is refused with its place" {
	local at='regions[0].counts[0]'

	refused ".$at.histogram = 1" "$at.histogram must be an array"
	refused ".$at.histogram[1] = [96, 103]" "$at.histogram[1] must be [low, high, calls]"
	refused ".$at.histogram[1][1] = 95" "$at.histogram[1] ends before it starts"
	refused ".$at.histogram[1][0] = 5" "$at.histogram[1] must start after"
	refused ".$at.histogram[2][2] = -1" "$at.histogram[2] must be a whole number"
	refused ".$at.self = 1.5" "$at.self must be a whole number"
	refused '.regions[0].units = "x"' 'regions[0].units must be a whole number'
	refused ".$at.interval_calls = [1]" "$at.interval_calls must have one value for each"
	refused ".$at.interval_calls[0] = -1" "$at.intervals[0].calls must be a whole number"
}

@test "a malformed path or single call is refused with its place" {
	local row

	refused '.paths[1].path = []' 'paths[1].path must list at least one name'
	refused '.paths[1].path[1] = 1' 'paths[1].path must hold strings'
	refused '.paths[1].sources = ["drv"]' 'paths[1].sources must have one source for each'
	refused '.paths |= reverse' 'paths[0].path must come after its parent'
	refused '.paths += [.paths[0]]' 'paths[2].path is listed twice'
	refused 'del(.paths[1].counts[0].sum)' 'paths[1].counts[0].sum must be'
	refused '.single_calls.regions[0].name = "x"' 'single_calls.regions[0].name is not in'
	refused '.single_calls.events[0].event = "x"' 'single_calls.events[0].event is not in'
	refused '.single_calls.rows = [1]' 'single_calls.rows[0] must be a string'
	for row in '0 1 1 1 1 1 1 1' '1 1 1 1 1 1 1 1;' '0 1 1 1 1 1 1;' '0 1 1 1 1 1 1 1 1=5;' \
		'0 1 1 1 1 1 1 1 0=5 0=5;' '0 1 4294967296 1 1 1 1 1;' '0 1 1 1 1 1 1 1 0=-5;'; do
		refused ".single_calls.rows[0] += \"$row\"" 'single_calls.rows[0] is malformed at its call 3'
	done
}
