#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The table of regions, percentiles, calling paths and their options, from hand-made records.
# shellcheck disable=SC2016 # jq has variables of its own

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

# A record of the regions in a jq expression, with these to build them.
record() {
	jq -n '
		def event($event; $calls; $sum): {event: $event, calls: $calls, sum: $sum,
			min: ($sum / $calls | floor), max: ($sum / $calls | ceil), overhead: 0, overhead_spread: 0};
		def region($name): {source: "m", name: $name, calls: .[0].calls, counts: .};
		def loads($name; $calls; $hits; $misses):
			[event("l1_hit"; $calls; $hits), event("l1_miss"; $calls; $misses)] | region($name);
		def whole: {format: 1, command: "./work", regions: ., counts: (reduce .[].counts[] as $c ([];
			($c | {event, core_type, role: .event, count: 1000000}) as $new |
			if any(. == $new) then . else . + [$new] end))};
		def path($names; $calls; $sum; $self): {path: $names, sources: ($names | map("m")), calls: $calls,
			counts: [{event: "l1_miss", calls: $calls, sum: $sum, self: $self, overhead: 0,
				overhead_spread: 0, self_overhead: 0}]};
		'"$1"
}

three() {
	record '[loads("many"; 1000; 9000; 1000), loads("big"; 10; 12000; 4000), loads("cold"; 4; 2; 6)] | whole'
}

# part HEADING ARGUMENT...: that part of the report, without empty lines, padding and indentation.
part() {
	pmcctl report "${@:2}" | awk -v "start=^$1" '/^[^ ]/ { on = $0 ~ start } on && NF { $1 = $1; print }'
}

order() {
	part Regions "$@" | awk '$2 == "m" { print $1 }' | xargs
}

@test "each region is a row of means and rates, in the order of its total misses" {
	three >a
	diff - <(part Regions a) <<-EOF
		Regions: the mean of a call, sorted by total l1_miss (overhead included)
		region source calls l1_hit l1_miss l1_miss_rate
		big m 10 1,200 400.00 25.00%
		many m 1,000 9.00 1.00 10.00%
		cold m 4 0.50 1.50 75.00%
	EOF
	[ "$(pmcctl report a | grep -c '^Region ')" = 0 ]
	record '[([event("cycles"; 1; 5), event("branches"; 1; 9)] | region("a")),
		([event("cycles"; 1; 6), event("branches"; 1; 1)] | region("b"))] | whole' >no-misses
	[ "$(order no-misses)" = 'b a' ]
}

@test "--sort takes an event, a rate, calls or name, and names them after a mistake" {
	three | jq '.regions[0].counts[0].sum = 13000' >a
	[ "$(order --sort l1_hit a)" = 'many big cold' ]
	[ "$(order --sort l1_miss_rate a)" = 'cold big many' ]
	[ "$(order --sort calls a)" = 'many big cold' ]
	[ "$(order --sort name a)" = 'big cold many' ]
	for key in l1_mis ipc ''; do
		run -2 pmcctl report --sort "$key" a
		[[ ${lines[0]} == *"cannot sort by '$key'"* && ${#lines[@]} == 2 ]]
		[[ ${lines[1]} == *'calls, name, l1_hit, l1_miss, l1_miss_rate' ]]
	done
	run -2 pmcctl report --top 0 a
	run -2 pmcctl report --top 1 --json a
	[[ $output == *'are for tables'* ]]
}

@test "-v and --per-cpu give each region in full, in the same order" {
	three >a
	for option in -v --verbose --per-cpu; do
		diff - <(pmcctl report $option --top 2 a | grep '^Region') <<-EOF
			Region big (m): 10 calls, 0 dropped
			Region many (m): 1,000 calls, 0 dropped
		EOF
	done
}

@test "what is wrong with a region shows in its row, or in the line of --top" {
	three | jq '.regions[0] += {dropped: 7, missed: 3} | .regions[1].read_by = "ioctl" |
		.regions[2].counts[1] += {status: "invalid", sum: null} | .warnings = ["mine"]' >a
	part Regions a >table
	grep -x 'region source calls dropped missed l1_hit l1_miss l1_miss_rate' table
	grep -x 'many m 1,000 7 3 9.00 1.00 10.00%' table
	grep -x 'cold m 4 0.50 invalid invalid' table
	grep -x 'Read by system call: big' table
	[ "$(order --top 1 a)" = big ]
	run -3 pmcctl report --top 1 a
	[[ $output == *'--top left out 2 regions; invalid: 1; calls dropped: 7; calls missed: 3'*'warning: mine' ]]
}

@test "overhead is marked or subtracted, and a region that is all overhead has no rate" {
	record '[loads("long"; 10; 4000; 1000), loads("empty"; 10; 1000; 0)] | whole |
		.regions[].counts[0].overhead = 100' >a
	part Regions a >raw
	grep -x 'long m 10 400.00+ 100.00 20.00%+' raw
	grep -x '+ over a tenth is overhead' raw
	part Regions --subtract-overhead a >net
	grep '(overhead subtracted)$' net
	grep -x 'long m 10 300.00 100.00 25.00%' net
	grep -x 'empty m 10 0.00 0.00 too short' net
}

@test "a rate that rests on counts that do not add up is marked" {
	record '[[event("l1_hit"; 1; 30000), event("l1_miss"; 1; 10000), event("fb_hit"; 1; 0),
		event("all_loads"; 1; 90000)] | region("r")] | whole' >a
	part Regions a | grep ' 25.00%!$'
	part Regions a | grep -x '! untrustworthy'
}

@test "counts per unit are there only for a region with units" {
	three | jq '.regions[1].counts[].units = 500' >a
	part Regions a >table
	grep ' units l1_hit/unit l1_miss/unit$' table
	grep -x 'big m 10 1,200 400.00 25.00% 500 24.00 8.00' table
	grep -x 'cold m 4 0.50 1.50 75.00%' table
}

@test "with repeats, a mean is that of all the calls" {
	record '[[event("l1_miss"; 2; 220) + {runs: [event("l1_miss"; 1; 400), event("l1_miss"; 2; 40)], min: 20, max: 400}] |
		region("r") + {runs: [{calls: 1}, {calls: 2}]}] | whole | .counts[0].runs = [1000000, 1000000]' >a
	part Regions a | grep -x 'r m 1.5 146.67'
}

@test "core types are never added, and time belongs to the whole region" {
	record 'def on($type; $calls; $hits; $misses): loads(""; $calls; $hits; $misses).counts[] + {core_type: $type};
		[([event("duration_time"; 10; 5000), on("core"; 6; 540; 60), on("atom"; 4; 40; 40)] | region("both")),
		([event("duration_time"; 2; 60), on("atom"; 2; 6; 2)] | region("one"))] | whole' >a
	diff - <(part Regions a | tail -n +2) <<-EOF
		region source core type calls duration_time l1_hit l1_miss l1_miss_rate
		both m all 10 500.00
		both m core 6 90.00 10.00 10.00%
		both m atom 4 10.00 10.00 50.00%
		one m atom 2 30.00 3.00 1.00 25.00%
	EOF
}

@test "many events make several tables of at most 100 columns, and none is lost" {
	record '[[range(1; 31) | event("some_long_event_\(.)"; 1; 7000 + .)] | region("r")] | whole' >a
	[ "$(pmcctl report a | wc -L)" -le 100 ]
	diff <(seq -f '7,%03g' 30) <(part Regions a | grep '^r m ' | grep -o '7,0..')
}

@test "names stay text in rows, titles and headings" {
	record '[[event("é\u001b[2J"; 1; 5) + {histogram: [[5, 5, 1]]}] | region("a\nwarning: b")] | whole' >a
	run -0 pmcctl report a
	[[ $output != *$'\e'* && $output != *$'\nwarning'* ]]
	part Regions a | grep -xF 'region source calls é\x1b[2J'
}

# 1,000 calls: 600 of 10 misses, 380 of about 100, 18 of about 1,000, and 2 of 5,000.
spread() {
	record '[loads("r"; 1000; 1000; 72000)] | whole | .regions[0].counts[0].histogram = [[1, 1, 1000]] |
		.regions[0].counts[1] += {min: 10, max: 5000, overhead: 4,
			histogram: [[10, 10, 600], [96, 103, 380], [960, 1023, 18], [4608, 5119, 2]]}'
}

@test "histograms give percentiles of every event, and bars for the sort event" {
	spread >a
	diff - <(part Percentiles a | tail -n +2) <<-EOF
		region source event min p50 p90 p99 p99.9 max
		r m l1_hit 1 1 1 1 1 1
		r m l1_miss 10 10 99 991 4,863 5,000
	EOF
	diff - <(part 'Calls of' a) <<-EOF
		Calls of r (m), by l1_miss (overhead included)
		from to calls share
		10 10 600 60.00% ########################################
		96 103 380 38.00% ##########################
		960 1,023 18 1.80% ##
		4,608 5,000 2 0.20% #
	EOF
	part 'Calls of' --sort l1_hit a | grep '^1 1 1,000 100.00% #'
	[ "$(pmcctl report -v a | grep -c '^Calls of')" = 2 ]
}

@test "overhead comes off percentiles, unless each call's share of it is unknown" {
	spread >a
	part Percentiles --subtract-overhead a | grep -x 'r m l1_miss 6 6 95 987 4,859 4,996'
	part 'Calls of' --subtract-overhead a | grep '^92 99 380 '
	for edit in '.inner_overhead = 900' '.overhead = null'; do
		jq ".regions[0].counts[1] |= ($edit)" a >raw
		part Percentiles --subtract-overhead raw | grep -x 'r m l1_miss 10 10 99 991 4,863 5,000 overhead included'
		part 'Calls of' --subtract-overhead raw | grep 'by l1_miss (overhead included)'
	done
}

@test "many bins are joined into a few bars that keep every call" {
	# One call in each of the 80 bins from 16 to 16,383: ten powers of two.
	record '[[event("l1_miss"; 80; 200000) + {min: 16, max: 16383, histogram: [range(1; 11) as $e |
		range(8; 16) | [. * pow(2; $e), (. + 1) * pow(2; $e) - 1, 1]]}] | region("r")] | whole' >a
	diff <(for e in {4..13}; do echo "$((1 << e)) $(((2 << e) - 1)) 8"; done) \
		<(part 'Calls of' a | tail -n +3 | tr -d , | cut -d' ' -f1-3)
}

# outer calls small and large, large calls small, and small is also a root.
tree() {
	record '[([event("l1_miss"; 2; 900) + {self: 100}] | region("outer")),
		([event("l1_miss"; 4; 600) + {self: 500}] | region("large")),
		([event("l1_miss"; 16; 400) + {self: 400}] | region("small"))] | whole |
		.paths = [path(["small"]; 4; 100; 100), path(["outer"]; 2; 900; 100),
			path(["outer", "small"]; 8; 200; 200), path(["outer", "large"]; 4; 600; 500),
			path(["outer", "large", "small"]; 4; 100; 100)]'
}

@test "paths are a tree, greatest first, with shares of all self counts" {
	tree >a
	diff - <(part Calling a) <<-EOF
		Calling paths: l1_miss (overhead included)
		path source calls total self share with inner
		outer m 2 900 100 10.00% 90.00%
		large m 4 600 500 50.00% 60.00%
		small m 4 100 100 10.00% 10.00%
		small m 8 200 200 20.00% 20.00%
		small m 4 100 100 10.00% 10.00%
	EOF
	[ "$(pmcctl report a | sed -n '/^Calling/,$s/^  \( *[a-z]*\) * m .*/\1/p' | tr ' \n' '.|')" = \
		'outer|..large|....small|..small|small|' ]
	diff - <(part Self a | tail -n +3) <<-EOF
		outer m 2 50.00
		large m 4 125.00
		small m 16 25.00
	EOF
	[ "$(part Calling --top 2 a | tail -n +3 | cut -d' ' -f1,6 | xargs)" = 'outer 10.00% large 50.00% --top' ]
	part Calling --top 2 a | grep -x -- '--top left out 3 paths'
}

@test "a tree is net of overhead when asked, and has no shares of what is not known" {
	tree | jq '(.paths[3].counts[0], .regions[1].counts[0]) += {overhead: 50, self_overhead: 200}' >a
	part Calling --subtract-overhead a | grep -x 'large m 4 400 300 37.50% 50.00%'
	part Self --subtract-overhead a | grep -x 'large m 4 75.00'
	jq '(.paths[3].counts[0], .regions[1].counts[0]).inner_overhead = null' a >unknown
	part Calling --subtract-overhead unknown | grep -x 'large m 4 400 unknown'
	part Self --subtract-overhead unknown | grep -x 'large m 4 unknown'
	[[ $(part Calling --subtract-overhead unknown) != *%* ]]
	jq '.regions[1].counts[0] += {status: "invalid", sum: null}' a >invalid
	part Calling invalid | grep -x 'large m invalid invalid invalid'
	[[ $(part Calling invalid) != *%* ]]
}

@test "overhead takes no more from a path than leaves the self counts under it" {
	tree | jq '(.paths[1].counts[0], .regions[0].counts[0]) += {inner_overhead: 700, self_overhead: 700}' >a
	part Calling --subtract-overhead a | grep '^outer m 2 800 0 '
}

@test "a call that had not ended keeps its inner calls" {
	tree | jq '.paths[1] |= (.calls = 0 | .counts = [])' >a
	[ "$(part Calling a | sed -n 3p)" = 'outer m 0 - - 88.89%' ]
}

@test "each core type has its own tree" {
	tree | jq '(.counts, .regions[].counts, .paths[].counts) |= map(.core_type = "core") |
		.counts += [.counts[0] + {core_type: "atom"}] |
		.paths[0].counts += [.paths[0].counts[0] + {core_type: "atom", calls: 1, sum: 7, self: 7}]' >a
	part 'Calling paths: l1_miss on core' a | grep -x 'outer m 2 900 100 10.00% 90.00%'
	[ "$(part 'Calling paths: l1_miss on atom' a | tail -n +3)" = 'small m 1 7 7 100.00% 100.00%' ]
}

@test "report refuses to show or write what the record lacks, and says how to get it" {
	three >a
	echo old >kept
	for option in --histogram --tree --calls=kept --folded=kept; do
		run -1 pmcctl report $option a
		[[ ${lines[0]} == 'pmcctl: a has no '* && ${lines[1]} == *fix:*--* && ${#lines[@]} == 2 ]]
	done
	[ "$(<kept)" = old ]
	spread | pmcctl report --histogram - | grep ^Percentiles
	tree | pmcctl report --tree - | grep ^Calling
}

with_calls() {
	tree | jq '.single_calls = {regions: [{source: "m", name: "outer"}], events: [{event: "l1_miss"}],
		rows: ["0 50 3 10 11 0 1 1 0=400;"]}'
}

@test "--calls and --folded write their files beside the report" {
	with_calls >a
	pmcctl report --calls calls.csv --folded stacks a | grep ^Regions
	grep '^m,outer,50,3,10,11,.*,400' calls.csv
	grep -x 'outer;large 500' stacks
}

@test "a file that cannot be written costs neither the report nor the other file" {
	with_calls >a
	run -1 pmcctl report --calls /dev/full --folded stacks a
	[[ $output == *Regions:*'No space left'* ]]
	grep -x 'outer;large 500' stacks
}

@test "bad file names are refused before anything is counted" {
	three >a
	run -1 pmcctl report --folded missing/stacks a
	[[ ${lines[0]} == *"cannot write 'missing/stacks'"* && $output != *Regions* ]]
	run -1 pmcctl start --calls missing/calls.csv cycles
	[[ ${lines[0]} == *"cannot write 'missing/calls.csv'"* ]]
	for command in start read stop stat cache report; do
		run -2 pmcctl $command --calls '' a
		[[ $output == *'file name of --calls is empty'* ]]
	done
	run -2 pmcctl stat -o same --calls same -- true
	[[ $output == *"'same' is named for two outputs"* ]]
	for option in --max-paths=65537 --max-rows=16777217 --max-rows=0; do
		run -2 pmcctl stat $option -- true
		[[ $output == *"${option%=*} needs a whole number"* ]]
	done
}
