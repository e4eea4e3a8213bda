#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Histograms and flame graphs, and `compare` of percentiles, self counts and counts per unit.
# shellcheck disable=SC2016 # the variables in single quotes are jq's

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	# The bins of 100, 1000 and 5000. Of 1000 calls, the 900th, 990th and 999th end one each.
	record 'bins([[96, 103, 900], [960, 1023, 90], [4608, 5119, 10]]) | region' >before.json
}

# A record from a jq expression, with these to build it.
record() {
	jq -n '
		def value($calls; $sum): {event: "l1_miss", calls: $calls, sum: $sum, overhead: 0};
		def bins($bins): value($bins | map(.[2]) | add; $bins | map(.[0] * .[2]) | add) +
			{min: $bins[0][0], max: $bins[-1][1], histogram: $bins};
		def named($name): {source: "user", name: $name, calls, counts: [.]};
		def whole: {format: 1, command: "./work", counts: [{event: "l1_miss", count: 1000000}]};
		def region: whole + {regions: [named("rx")]};
		def path($names; $self): {path: $names, sources: ($names | map("user")), calls: 1,
			counts: [value(1; 1000000) + {self: $self}]};
		def tree: whole + {paths: ., regions: (map(.path[-1]) | unique |
			map(. as $name | value(1; 1000000) | named($name)))};
		'"$1"
}

# is EXPECTED PER FILTER ARGUMENT...: of the changes whose `per` starts with PER
is() {
	local got

	got=$(pmcctl compare --json "${@:4}" |
		jq -c "[.changes[] | select(.event and (.per // \"\" | startswith(\"$2\"))) | $3]")
	[ "$got" = "$1" ] || {
		echo "got $got, expected $1"
		return 1
	}
}

# Draws a.svg, which must be well formed, and puts its texts into the file `texts`.
plot() {
	command -v gnuplot >/dev/null || skip 'no gnuplot'
	pmcctl "$1" --plot a.svg "${@:2}" >/dev/null || [ $? = 3 ]
	xmllint --xpath '//*[local-name() = "text"]//text()' a.svg >texts
}

# The left edge of the label that starts with $1, in pixels.
left_of() {
	xmllint --xpath "string(//*[local-name() = 'text'][starts-with(normalize-space(), '$1')]/../@transform)" \
		a.svg | sed 's/translate(\([0-9]*\).*/\1/'
}

@test "compare shows the percentiles that moved, in every format" {
	record 'bins([[96, 103, 900], [1920, 2047, 90], [4608, 5119, 10]]) | region' >after.json
	is '["call_p50","call_p90","call_p99","call_p999"]' call_p .per before.json after.json
	is '["within_resolution","within_resolution","moved","within_resolution"]' call_p .verdict \
		before.json after.json
	is '[null,null,992,null]' call_p .change before.json after.json
	pmcctl compare before.json after.json >table
	grep -E 'l1_miss p99 +99[12] +1,98[34] +\+100% +moved' table
	grep -E 'l1_miss p50 +(99|100) +(99|100) +within resolution' table
	pmcctl compare --csv before.json after.json | grep ',992,.*,moved,.*,call_p99,'
	plot compare before.json after.json
	grep -x 'rx, l1_miss p99' texts
	run -1 grep p50 texts
}

@test "a step to the next bin is no change, unless the values are exact" {
	while read -r verdict before after; do
		record "bins([$before]) | region" >a
		record "bins([$after]) | region" >b
		is "[\"$verdict\"]" call_p50 .verdict a b
		is "[\"$verdict\"]" call_p50 .verdict b a
	done <<-'END'
		within_resolution [96,103,10] [104,111,10]
		moved [96,103,10] [112,119,10]
		moved [3,3,10] [4,4,10]
		within_resolution [3,3,10] [3,3,20]
	END
}

@test "the histograms of pooled records add up" {
	# Together, 90 calls of 2 and 10 of 12. The mean of the two medians would be 7.
	record 'bins([[2, 2, 90]]), bins([[12, 12, 10]]) | region' >both
	record 'bins([[5, 5, 10]]) | region' >after.json
	is '[2,2,12,12]' call_p .before --pool both after.json
	record 'bins([[2, 2, 90]]), value(10; 120) | region' >both
	is '[]' call_p .before --pool both after.json
	pmcctl compare --pool both after.json | grep 'before: percentiles are not compared'
}

@test "compare says when only one side has histograms" {
	record 'value(1000; 5000) | region' >plain
	is '[]' call_p .per before.json plain
	pmcctl compare before.json plain | grep 'after: there are no histograms'
	pmcctl compare plain before.json | grep 'before: there are no histograms'
	pmcctl compare plain plain >table
	run -1 grep -i 'histogram\|percentile' table
}

@test "percentiles are net of overhead only where that of each call is known" {
	record 'bins([[4, 4, 90], [12, 12, 10]]) + {overhead: 3} | region' >a
	is '[1,1,9,9]' call_p .before --subtract-overhead a a
	plot report --subtract-overhead a
	grep -x 'p99: 9' texts
	jq '.regions[0].counts[0].inner_overhead = 20' a >b
	is '[]' call_p .before --subtract-overhead a b
	pmcctl compare --subtract-overhead a b | grep 'percentiles of region rx'
	plot report --subtract-overhead b
	grep -x 'p99: 12' texts
	grep -xF '100 calls (raw)' texts
}

@test "counts per unit and self counts are compared where both sides have them" {
	record 'value(10; 800) + {units: 100, self: 300, self_overhead: 50, overhead: 5} | region |
		.regions[0].units = 100' >a
	record 'value(10; 800) + {units: 400, self: 600, self_overhead: 0} | region |
		.regions[0].units = 400' >b
	is '[8,2]' unit '.before, .after' a b
	is '[30,60]' call_self '.before, .after' a b
	is '[7.5]' unit .before --subtract-overhead a b
	is '[25]' call_self .before --subtract-overhead a b
	pmcctl compare a b | grep -E 'l1_miss per unit +8 +2 +-75.00%'
	is '[]' unit .per a before.json
	is '[]' call_self .per a before.json
	jq '.regions[0].counts[0].overhead = null' a >unknown
	is '[]' call_self .per --subtract-overhead unknown b
}

@test "repeats give counts per unit an interval" {
	# 9, 10 and 11 against 4, 5 and 6: the margin is t(4) * sqrt(2 / 3) = 2.267.
	for side in 'a 900, 1000, 1100' 'b 400, 500, 600'; do
		record "(${side#* }) | value(10; .) + {units: 100} | region | .regions[0].units = 100" \
			>"${side%% *}"
	done
	is '[-5,-2733,"lower"]' unit '.change, (.high * 1000 | round), .verdict' --pool a b
	for side in a b; do
		jq -s '[.[].regions[0].counts[0]] as $runs | .[1] | .counts[0] += {count: 1, runs: [1, 1, 1]} |
			.regions[0] |= (.runs = ($runs | map({calls})) | .counts[0].runs = $runs)' \
			"$side" >"$side-runs"
	done
	is '[-5,-2733,"lower"]' unit '.change, (.high * 1000 | round), .verdict' a-runs b-runs
}

@test "a histogram's figure marks the percentiles, and names each record" {
	record 'bins([[1, 1, 500], [3, 3, 400], [7, 7, 90], [15, 15, 10]]) | region | .emulated = true' >b.json
	plot report b.json
	[ "$(grep -cxE 'p50: 1|p90: 3|p99: 7|p99\.9: 15' texts)" = 4 ]
	grep Emulated texts
	record 'value(1; 1) | region' >plain
	plot report before.json b.json plain
	[ "$(grep -cx 'rx: l1_miss' texts)" = 2 ]
	grep -x 'before.json: 1,000 calls' texts
	grep -x 'b.json: 1,000 calls' texts
	grep '1 of 3 records' texts
}

@test "the histograms that counted least are left out, by name" {
	record 'whole + {regions: [range(1; 11) as $n | bins([[$n, $n, 5]]) | named("r\($n)")]}' >many
	plot report many
	grep -x 'r3: l1_miss' texts
	run -1 grep -x 'r2: l1_miss' texts
	grep -F '2 of 10 histograms (r2: l1_miss; r1: l1_miss)' texts
}

@test "a flame graph's widths are sums of self counts" {
	record '[path(["main"]; 100), path(["main", "parse"]; 200), path(["main", "sort"]; 100),
		path(["main", "sort", "swap"]; 400), path(["irq"]; 200)] | tree' >tree.json
	plot report tree.json
	[ "$(grep -cxE 'main 80.00%|parse 20.00%|sort 50.00%|swap 40.00%|irq 20.00%' texts)" = 5 ]
	grep -x 'share of 1,000' texts
	# The graph is 1080 pixels wide.
	[ $(($(left_of parse) - $(left_of sort))) = 540 ]
	[ $(($(left_of irq) - $(left_of main))) = 864 ]
	jq '.paths[3].counts[0].self_overhead = 900' tree.json >net.json
	plot report --subtract-overhead net.json
	grep -x 'share of 600, overhead subtracted' texts
	run -1 grep swap texts
	jq '.paths[0].counts[0].overhead = null' net.json >unknown.json
	plot report --subtract-overhead unknown.json
	grep 'share of 1,000, raw' texts
}

@test "a flame graph names only what has room, and says what it leaves out" {
	record '[path(["main"]; 90000), path(["main", "narrow_one"]; 1000), path(["main", "speck"]; 1),
		path(["main", "a_name_that_is_far_too_long"]; 10000)] | tree' >tree.json
	plot report tree.json
	grep -x 'a_n.*….*ong' texts
	run -1 grep 'narrow\|speck' texts
	grep 'Grey: 1 path ' texts
}

@test "each core type has a flame graph of the first event" {
	record '[path(["main"]; 0)] | tree | .regions = [] |
		[{event: "l2_miss", core_type: "cpu_core", self: 30}, {event: "l1_miss", core_type: "cpu_core", self: 7},
		 {event: "l2_miss", core_type: "cpu_atom", self: 50}] as $counts |
		.counts = ($counts | map({event, core_type, count: 100})) |
		.paths[0].counts = ($counts | map(value(1; 100) + .))' >tree.json
	plot report tree.json
	[ "$(grep -E '^(share|l[12]_)' texts | sort | paste -sd '|')" = \
		'l2_miss, cpu_atom|l2_miss, cpu_core|share of 30|share of 50' ]
}

@test "a flame graph has no widths if a count is invalid" {
	record '[path(["main"]; 100), path(["main", "sort"]; 100)] | tree |
		.paths[1].counts[0] += {status: "invalid", sum: null, self: null}' >tree.json
	plot report tree.json
	grep -x invalid texts
	run -1 grep main texts
}

@test "a record with paths and histograms gives a flame graph, unless --histogram is asked for" {
	record '([path(["rx"]; 100)] | tree) + (bins([[3, 3, 1]]) | region)' >both.json
	plot report both.json
	grep -x 'share of 100' texts
	plot report --histogram both.json
	grep -x 'p50: 3' texts
}

@test "names stay text in histograms and flame graphs" {
	name='`touch made` a;"b" 5%d'\'
	jq --arg name "$name" '.regions[0].name = $name' before.json >odd
	plot report odd
	grep -xF "$name: l1_miss" texts
	record '[path(["x"]; 5)] | tree' | jq --arg name "$name" '(.. | select(. == "x")) = $name' >odd
	plot report odd
	grep -F "$name 100" texts
	[ ! -e made ]
}
