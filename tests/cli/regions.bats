#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Figures that could mislead, from saved records: overhead, unlike passes and calls, stale analysis.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

# A record from a jq expression, with these to build it.
record() {
	jq -n '
		def count($event; $n; $pass): {event: $event, role: $event, count: $n, pass: $pass};
		def passes($event; $ns): count($event; $ns[0]; 1) +
			{per_pass: [$ns | to_entries[] | {pass: (.key + 1), count: .value}]};
		def whole: {format: 1, command: "./work", counts: [.[]]};
		def calls($n; $each): {calls: $n, sum: ($n * $each), min: $each, max: $each};
		def event($event; $n; $each; $overhead; $spread): {event: $event} + calls($n; $each) +
			{overhead: $overhead, overhead_spread: $spread};
		def event($event; $n; $each): event($event; $n; $each; 0; 0);
		def runs: . as $runs | (map(.calls) | add) as $calls | (map(.sum) | add) as $sum |
			.[0] + {runs: $runs, calls: ($calls / length | round), sum: ($sum / length | round),
				min: (map(.min) | min), max: (map(.max) | max)};
		def region: {format: 1, counts: map(count(.event; .sum; .pass // 1)),
			regions: [{source: "user", name: "r", calls: .[0].calls, counts: .} +
				if .[0].runs then {runs: (.[0].runs | map({calls}))} else {} end]};
		'"$1"
}

# is EXPECTED FILTER COMMAND...
is() {
	local got

	got=$(pmcctl "$3" --json "${@:4}" | jq -c "def r: . * 10000 | round / 10000;
		def net: .[0].regions[0].overhead_subtracted; $2")
	[ "$got" = "$1" ] || {
		echo "got $got, expected $1"
		return 1
	}
}

# loads NET OVERHEAD_OF_HITS SPREAD: 2000 calls, whose markers load 80 times and always hit
loads() {
	record "[event(\"all_loads\"; 2000; 80 + $1; 80; $3), event(\"l1_hit\"; 2000; 80 + $1 * 0.75; $2; $3),
		event(\"fb_hit\"; 2000; 0), event(\"l1_miss\"; 2000; $1 / 4)] | region"
}

too_short() {
	run -0 pmcctl report -v --subtract-overhead "$1"
	[[ ${output#*Region} == *'too short'* && $output != *violated* && $output != *'pmcctl check'* ]]
	is '[null,null,[],true]' 'net | [.metrics.l1_miss_rate, .metrics.served_l1, .untrustworthy,
		.too_short]' report --subtract-overhead "$1"
	run -0 pmcctl report --subtract-overhead -x, "$1"
	[[ $output == *'too short'* ]]
	[ "$(grep -c '^[^#].*region/.*miss_rate' <<<"$output")" = 0 ]
	pmcctl report --subtract-overhead --csv "$1" | grep 'too short'
}

@test "a region within the spread of the overhead is too short for a rate" {
	loads 4 80 5 >short
	too_short short
	loads 0 80 0 >empty
	too_short empty
	loads 400 80 5 >long
	is '[0.25,0.75,false]' 'net | [.metrics.l1_miss_rate, .metrics.served_l1, .too_short]' \
		report --subtract-overhead long
	is '[]' '.[0].warnings' report --subtract-overhead long
}

@test "interrupts in the markers of a region that does nothing give it no rate" {
	loads 8 80 0 | jq '.regions[].counts[] |= (.min = .overhead | .max = 1100)' >ticks
	too_short ticks
	loads 8 80 0 >steady
	is '[0.25,false]' 'net | [.metrics.l1_miss_rate, .too_short]' report --subtract-overhead steady
}

@test "overheads that were saved as each event's minimum give no wrong rate" {
	for net in 28 120; do
		loads $net 63 0 | jq 'del(.regions[].counts[].overhead_spread)' >old
		too_short old
	done
	loads 28 80 0 | jq 'del(.regions[].counts[].overhead_spread)' >old
	too_short old
	loads 400000 63 0 | jq 'del(.regions[].counts[].overhead_spread)' >old
	is 0.25 'net | .metrics.l1_miss_rate | r' report --subtract-overhead old
}

@test "passes are not blamed for the little that remains of a short region" {
	record '[(event("instructions"; 9000; 231; 227; 0) |
		.per_pass = [.pass = 1, (.pass = 2 | .sum += 18000)]),
		event("all_loads"; 9000; 70; 67; 4), event("l1_hit"; 9000; 70; 60; 4), event("fb_hit"; 9000; 0),
		event("l1_miss"; 9000; 0)] | region' >a
	run -0 pmcctl report -v --subtract-overhead a
	[[ $output == *'too short'* && $output != *'different work'* && ${output#*Region} != *-70.00%* ]]
}

@test "counters that do not add up are still blamed once the overhead is off" {
	loads 40000 80 5 | jq '.regions[0].counts[1].sum /= 2' >broken
	pmcctl report --subtract-overhead broken | grep 'region r: the counts do not add up'
}

@test "the overheads of several runs still add up" {
	record '[([event("all_loads"; 100; 1080; 80; 0), event("all_loads"; 300; 1080; 80; 0)] | runs),
		([event("l1_hit"; 100; 830; 80; 0), event("l1_hit"; 300; 820; 70; 0)] | runs),
		([event("fb_hit"; 100; 0), event("fb_hit"; 300; 0)] | runs),
		([event("l1_miss"; 100; 250; 0; 0), event("l1_miss"; 300; 260; 10; 0)] | runs)] | region' >a
	is '[0.25,0]' 'net | [.metrics.l1_miss_rate, .checks[0].residual]' report --subtract-overhead a
}

@test "the markers of inner regions come off too" {
	record '[event("all_loads"; 1; 15080; 80; 0) + {inner_overhead: 2400}] | region' >a
	pmcctl report -v --subtract-overhead a | grep -E '12,600 +12600.00 +12,600 +12,600'
	pmcctl report -v a | grep -E '15,080 +80 +2,400'
	jq '.regions[0].counts[0] += {calls: 2, min: 80, max: 15000}' a >uneven
	pmcctl report --subtract-overhead --csv uneven | grep 'all_loads,12520,.*,user,2,0,0,,,80,true'
	jq '.regions[0].counts[0].inner_overhead = null' a | pmcctl report --subtract-overhead - |
		grep 'warning: region r: .*inner regions.*not subtracted'
	jq '.regions[0].counts[0].overhead = null' a | pmcctl report --subtract-overhead - |
		grep 'warning: region r: its overhead.*not subtracted'
}

@test "no share is above 100%" {
	record '[count("all_loads"; 50000; 1), count("l2_hit"; 50100; 2), count("l3_hit"; 90000; 2)] | whole' >a
	is '[1,null]' '.[0].metrics | [.served_l2, .served_l3]' report a
	pmcctl report a | grep -E 'L3 +90,000 +too many'
}

@test "a mean per call is exact, also in a record that was saved with a rounded one" {
	record '[[event("all_loads"; 1, 1, 2; 3003)] | runs | .per_cpu."0" = del(.runs) | .mean = 4004] |
		region' >a
	is 3003 '.[0].regions[0].counts[0].mean' report a
	pmcctl report -v a | grep '(user): 1.33 calls,'
	[ "$(pmcctl report --per-cpu a | grep -c ' 3003.00 ')" = 2 ]
}

@test "a rare miss does not round to a rate of 0" {
	record '[count("l3_hit"; 3; 1) + {runs: [3, 3, 3]}, count("l3_miss"; 0; 1) + {runs: [0, 0, 1]}] |
		whole' >a
	is 0.1 '.[0].metrics.l3_miss_rate | r' report a
}

@test "rates and identities across passes go by the call" {
	record '[event("l1_hit"; 10; 5000), event("all_loads"; 10; 10000), event("fb_hit"; 10; 0),
		event("l1_miss"; 100; 5000) + {pass: 2}] | region' >a
	is '[0.5,"holds",true,[10,100]]' '.[0].regions[0] | [.metrics.l1_miss_rate, .checks[0].verdict,
		any(.estimated[]; . == "l1_miss_rate"), .same_work.calls]' report a
	for format in '' --csv '-x,'; do
		pmcctl report ${format:+"$format"} a | grep 'region r: the passes had from 10 to 100 calls'
	done
	jq '.regions[0].counts[3] += {calls: 0, sum: 0}' a >none
	is null '.[0].regions[0].metrics.l1_miss_rate' report none
	pmcctl report none | grep 'from 0 to 10 calls'
}

@test "what passes disagree by is no class of loads" {
	record '[count("all_loads"; 100000; 1), count("l1_hit"; 60000; 1), count("fb_hit"; 0; 1),
		passes("l1_miss"; [40000, 10000]), count("l2_hit"; 10000; 2), count("l2_miss"; 0; 2),
		count("l3_hit"; 0; 2), count("l3_miss"; 0; 2)] | whole' >a
	is 0 '.[0].metrics.served_unclassified' report a
	jq '.counts[1].count = 50000' a >lost
	is 0.1 '.[0].metrics.served_unclassified' report lost
	record '[passes("instructions"; [900000, 500000]), count("all_loads"; 100000; 1),
		count("l1_hit"; 50000; 2), count("l1_miss"; 5000; 2)] | whole' >a
	is '[null,{}]' '.[0] | [.metrics.served_unclassified, .derived]' report a
}

@test "a cold first pass is met with --warmup" {
	record '[passes("instructions"; [900000, 500000, 500100])] | whole' >cold
	pmcctl report cold | grep '^warning: .*--warmup'
	for edit in '.warmups = 1' '.command = null' '.counts[0].per_pass[2].count = 700000'; do
		run -0 pmcctl report <(jq "$edit" cold)
		[[ $output == *'different work'* && $output != *--warmup* ]]
	done
}

@test "all analysis is worked out afresh" {
	record '[event("all_loads"; 10; 9000), event("l1_hit"; 10; 5000), event("fb_hit"; 10; 0),
		event("l2_hit"; 10; 9000), event("l2_miss"; 10; 9000), event("l3_hit"; 10; 1),
		event("l3_miss"; 10; 1)] | map(.per_cpu."0" = .) | region | .warnings = ["mine"] |
		.counts += [count("cycles"; 5; 1) + {ring: "user", runs: [4, 6]}]' >plain
	edit='(.counts, .regions[0].counts) |= map(select(.event | IN("l1_hit", "l3_hit", "l3_miss", "cycles"))) |
		.counts[-1] += {ring: "all", runs: [1, 9]}'
	pmcctl report --json --per-cpu --subtract-overhead plain | jq '.[0]' >saved
	[ "$(jq -c '[(.warnings | length), (.derived | has("l1_miss"))]' saved)" = '[3,true]' ]
	diff <(jq "$edit" saved | pmcctl report --json - | jq -S .) \
		<(jq "$edit" plain | pmcctl report --json --per-cpu --subtract-overhead - | jq -S .)
	run -0 pmcctl report <(jq "$edit" saved)
	[[ $output == *'warning: mine' && $output != *'add up'* ]]
}

@test "compare judges regions by the call" {
	record '[[event("all_loads"; 100; 7990, 8000, 8010; 2000; 0)] | runs] | region' >a
	record '[[event("all_loads"; 300, 400, 500; 4000; 2000; 0)] | runs] | region' >b
	rows='[.changes[] | select(.region) | [.event // .metric, .per, (.relative | r), .verdict]]'
	is '[["all_loads",null,1,"no_clear_difference"],["calls",null,3,"higher"],["all_loads","call",-0.5,"lower"]]' \
		"$rows" compare a b
	is -0.6667 '.changes[] | select(.per) | .relative | r' compare --subtract-overhead a b
	run -0 pmcctl compare a b
	[[ ${output#*Region} =~ calls\ +100\ +400\ +\+300.*8,000\ +4,000\ +-50.00% ]]
	[[ ${output#*Region} != *800,000* ]]
	run -0 pmcctl compare --csv a b
	[[ ${lines[0]} == *,untrustworthy,emulated,per,overhead_subtracted && ${lines[-1]} == *,call,false ]]
}

@test "pooled records give the mean of all their calls, as repeats do" {
	record '[event("all_loads"; 1; 1100)], [event("all_loads"; 99; 100)] | region' >pool
	record '[[event("all_loads"; 1; 1100), event("all_loads"; 99; 100)] | runs] | region' >runs
	# Each run is 990 loads off its calls' share, so the error is 990 / 50; t(2) is 4.302653.
	is '[110,110,120]' '.changes[] | select(.per) | [.before, .after, .high | round]' \
		compare --pool pool runs
}

@test "compare warns when sessions without a command ran for different times" {
	record '[count("cycles"; 5; 1)] | whole | .command = null | .elapsed = 1' >a
	is '[]' .warnings compare a <(jq '.elapsed = 1.001' a)
	pmcctl compare a <(jq '.elapsed = 10' a) | grep 'counting times differ'
	jq '.command = "./work"' a >work
	is '[]' .warnings compare work <(jq '.elapsed = 10' work)
}

@test "no interval of a change reaches below -100%" {
	record '[count("l1_hit"; 100; 1) + {runs: [90, 110]}, count("l1_miss"; 100; 1) + {runs: [10, 190]}] | whole' >a
	record '[count("l1_hit"; 100; 1) + {runs: [99, 101]}, count("l1_miss"; 10; 1) + {runs: [1, 19]}] | whole' >b
	is '[-1,-1,-1]' '[.changes[] | .low / .before]' compare a b
	is 1 '.changes[2] | .before + .high' compare a b
	pmcctl compare a b | grep 'l1_miss.* -100.00 to '
}

@test "figures leave out the overhead when asked, and say when a run is invalid" {
	command -v gnuplot >/dev/null || skip 'no gnuplot'
	loads 400 80 5 >a
	pmcctl report --subtract-overhead --plot a.svg a
	grep '>25%<' a.svg
	grep 'Overhead subtracted' a.svg
	record '[count("cycles"; 5; 1) + {runs: [4, null, 6]}] | whole | .invalid_runs = [2]' >a
	run -3 pmcctl report --plot a.svg a
	[[ $output == *'warning: run 2 of 3 is invalid'* ]]
	grep 'Invalid runs' a.svg
	run -3 pmcctl compare a a
	[[ $output == *'(2 runs)'*'run 2 of 3 is invalid'* ]]
}

@test "a core is not the sum of siblings that entered a region in different passes" {
	jq -n '
		def on($cpu; $pass): {calls: 1, sum: 100} | . + {pass: $pass, per_cpu: {($cpu): .}};
		{format: 1, passes: 2, machine: {cores: {"0": 0, "1": 0}},
			counts: [{event: "cycles", count: 500}],
			regions: [{source: "probe", name: "f", calls: 1,
				counts: [{event: "cycles", per_pass: [on("0"; 1), on("1"; 2)]} + on("0"; 1)]}]}
	' >moved.json
	run -0 pmcctl report --per-core --csv moved.json
	[[ $output == *$'\nregion,f,,,cycles,100,'*$'\nregion_core,f,0,,cycles,100,'* ]]
}

@test "running out of memory is said so, and is not blamed on the file" {
	jq -nc '{format: 1, counts: [], padding: [range(1000000) | {}]}' >large.json
	run -0 pmcctl report large.json
	run -1 bash -c 'ulimit -v 100000; pmcctl report large.json'
	[ "$output" = 'pmcctl: out of memory' ]
}
