#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `pmcctl compare`, and the figures of `compare` and `report`.

bats_require_minimum_version 1.5.0
load ../json

setup() {
	data=$BATS_TEST_DIRNAME/data/import
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	record '[90, 100, 110]' >before.json
}

# record MISSES [FILTER]: runs of 1000 loads each, with these L1 misses
record() {
	jq -n --argjson misses "$1" '
		def count($event; $code; $runs): {event: $event, role: $event, encoding: $code,
			status: "counted", count: ($runs | add / length | round), runs: $runs};
		{format: 1, emulated: false, command: "./work",
		 machine: {cpu: "Xeon A", smt: true, prefetchers: true},
		 counts: [count("l1_hit"; "0x01d1"; $misses | map(1000 - .)),
			  count("l1_miss"; "0x08d1"; $misses)]} | '"${2:-.}"
}

# change NAME FILTER EXPECTED ARGUMENT...
change() {
	local got

	got=$(pmcctl compare --json "${@:4}" |
		jq -c "def milli: . * 1000 | round; .changes[] | select((.event // .metric) == \"$1\") | $2")
	[ "$got" = "$3" ] || {
		echo "got $got, expected $3"
		return 1
	}
}

needs_gnuplot() {
	command -v gnuplot >/dev/null || skip 'no gnuplot'
}

# The texts of an SVG file, one a line. It must be well formed.
texts() {
	xmllint --xpath '//*[local-name() = "text"]//text()' "$1"
}

@test "repeats give Welch's interval" {
	# Both deviations are 10, so the margin is t(4) * sqrt(200 / 3) = 2.776445 * 8.164966.
	record '[40, 50, 60]' >after.json
	change l1_miss '[.change, .relative, (.low, .high | . * 100 | round), .verdict]' \
		'[-50,-0.5,-7267,-2733,"lower"]' before.json after.json
	change l1_miss_rate '[(.before, .after, .low, .high | milli), .verdict]' \
		'[100,50,-73,-27,"lower"]' before.json after.json
	change l1_hit .verdict '"higher"' before.json after.json
	# Only one side varies, so only its 2 degrees of freedom count: 4.302653 * sqrt(100 / 3).
	record '[50, 50, 50, 50]' >after.json
	change l1_miss '.high - .change | . * 100 | round' 2484 before.json after.json
}

@test "a change within the noise is no clear difference" {
	record '[100, 110, 120]' >after.json
	change l1_miss .verdict '"no_clear_difference"' before.json after.json
	pmcctl compare before.json after.json | grep 'L1 miss rate.*+1.00 pp.*no clear difference'
}

@test "without repeats there is no interval and no verdict" {
	record '[500]' >after.json
	change l1_miss '[.change, .low, .verdict]' '[400,null,"no_repeats"]' before.json after.json
	pmcctl compare before.json after.json | grep 'Without repeats'
}

@test "perf's own spread is used" {
	# 1% of 100000 on both sides, 5 runs each: t(8) * sqrt(2) * 1000 = 3261.
	change mem_load_retired.l1_miss '[(.high | round), .verdict, .after_status]' \
		'[3261,"no_clear_difference","estimated"]' "$data"/same-perf-french.txt{,}
}

@test "events are matched across spellings, and one that is missing is not 0" {
	change mem_load_retired.l2_hit .change 0 "$data"/same-{perf,papi}.txt
	change task-clock '[.after, .verdict]' '[null,"not_comparable"]' "$data"/same-{perf,papi}.txt
	echo '5 branch-misses' >other
	run -1 pmcctl compare before.json other
	[[ $output == *'no event in common'* ]]
}

@test "means with different numbers of decimals are compared as means" {
	echo 'MEM_LOAD_RETIRED.L1_HIT: 0.5' >a
	echo 'MEM_LOAD_RETIRED.L1_HIT: 0.25' | pmcctl report --json - >b
	change MEM_LOAD_RETIRED.L1_HIT '[.before, .after]' '[0.5,0.25]' a b
}

@test "a different CPU, SMT, prefetchers, encoding or ring is warned of" {
	[ "$(pmcctl compare --json before.json before.json | jq -c .warnings)" = '[]' ]
	while read -r word filter; do
		record '[90, 100, 110]' "$filter" >after.json
		pmcctl compare --json before.json after.json | jq -r '.warnings[]' | grep "$word"
		pmcctl compare before.json after.json | grep "^warning: .*$word"
		pmcctl compare --csv before.json after.json 2>&1 >/dev/null | grep "$word"
	done <<-'END'
		CPUs .machine.cpu = "Xeon B"
		SMT .machine.smt = false
		prefetchers .machine.prefetchers = false
		partly .machine += {prefetchers: null, prefetchers_partly: true}
		encodings .counts[0].encoding = "0x06d1"
		user .counts[].ring = "user"
		emulation .emulated = true
	END
}

@test "the prefetchers' register is compared where both sides have it" {
	record '[5]' '.machine.prefetch_values = [{core_type: "cpu_atom", value: 4}]' >a
	record '[5]' '.machine.prefetch_values = [{core_type: "cpu_atom", value: (4, 128)}]' >b
	[ "$(pmcctl compare --json a a | jq -c .warnings)" = '[]' ]
	[ "$(pmcctl compare --json a before.json | jq -c .warnings)" = '[]' ]
	pmcctl compare --json a b | jq -r '.warnings[]' | grep 'cpu_atom: 0x4 in one.*0x4 and 0x80'
}

@test "a file with several runs needs a choice" {
	printf '%s mem_load_retired.l1_miss\n' 90 100 110 >runs
	run -1 pmcctl compare runs before.json
	[[ $output == *'holds 3 runs'*--pool* ]]
	change mem_load_retired.l1_miss .change 20 'runs#1' 'runs#3'
	change mem_load_retired.l1_miss '[.change, (.high | round)]' '[0,23]' --pool runs before.json
	run -1 pmcctl compare 'runs#4' before.json
	run -2 pmcctl compare before.json
}

@test "regions are compared by name" {
	region='.regions = [{source: "m", name: "rx", calls: 10, counts: [{event: "l1_miss", calls: 10, sum: SUM}]}]'
	record '[5]' "${region/SUM/640}" >a
	record '[5]' "${region/SUM/320}" >b
	change l1_miss 'select(.region == "rx" and .per == null) | .change' -320 a b
	pmcctl compare a before.json | grep 'region rx was measured only before'
}

@test "emulated and invalid counts say so in every format" {
	record '[5]' '.emulated = true | .counts[0] += {status: "invalid", count: null, runs: [null]}' >odd
	run -3 pmcctl compare odd odd
	[[ $output == *emulated*invalid* ]]
	run -3 --separate-stderr pmcctl compare --csv odd odd
	[[ ${lines[0]} == *,emulated,* && ${lines[1]} == *,invalid,invalid,false,true,* ]]
	run -3 pmcctl compare --json odd odd
	json '.emulated and .changes[0].before == null'
}

@test "names stay text in the table and in CSV" {
	record '[5]' '.counts[0].event = "=SUM(A1)" | .command = "\u001b[2J"' >odd
	pmcctl compare --csv odd odd | grep "'=SUM"
	pmcctl compare odd odd | grep -F '\x1b[2J'
}

@test "more than two inputs are each compared with the first" {
	record '[40, 50, 60]' >b.json
	record '[190, 200, 210]' '.machine.smt = false' >c.json
	record '[100]' '.counts[0] += {event: "extra", role: "none"}' >d.json
	pmcctl compare before.json b.json c.json d.json | tr -s ' ' >table
	[ "$(grep -A3 '^ l1_miss ' table | cut -d ' ' -f 2-4 | paste -sd '|')" = \
		'l1_miss before.json 100|b.json 50 -50.00%|c.json 200 +100.00%|d.json 100 +0.00%' ]
	[ "$(grep -A3 '^ extra ' table | paste -sd '|')" = \
		' extra before.json not measured| b.json not compared| c.json not compared| d.json 900' ]
	[ "$(grep -c '^ event input' table)" = 1 ]
	grep '^warning: c.json: SMT differs' table
	grep 'Without repeats' table
	for other in b c; do
		pmcctl compare --json before.json $other.json
	done | jq -s . | diff - <(pmcctl compare --json before.json b.json c.json | jq .)
	pmcctl compare --csv before.json b.json c.json >all.csv
	[ "$(head -1 all.csv)" = "$(pmcctl compare --csv before.json b.json | head -1),input" ]
	grep ',l1_miss,,100,200,100,.*,c.json$' all.csv
	record '[5]' '.counts = [{event: "cycles", count: 1}]' >unlike.json
	run -1 pmcctl compare before.json b.json unlike.json
	[[ $output == *'unlike.json: '*'no event in common'* ]]
	needs_gnuplot
	pmcctl compare --plot a.svg before.json b.json c.json d.json
	[ "$(texts a.svg | grep -cxE -- '-50%|100%|5%|20%')" -ge 4 ]
	# In both legends, but for the one without a rate.
	[ "$(texts a.svg | grep -x '[bcd].json' | tr -d '\n')" = b.jsonc.jsonb.jsonc.jsond.json ]
}

@test "figures come as SVG, PDF and PNG" {
	needs_gnuplot
	pmcctl report --plot a.svg "$data/same-perf.txt"
	[ "$(texts a.svg | grep -cxE '(10|40|25)%|\./sort big\.txt')" -ge 4 ]
	texts a.svg | grep -x '25%'
	pmcctl report --plot a.pdf "$data"/same-*
	[ "$(head -c 4 a.pdf)" = %PDF ]
	pmcctl compare --plot a.PNG before.json before.json
	[ "$(head -c 4 a.PNG | tail -c 3)" = PNG ]
}

@test "a figure shows repeats, intervals and every caveat" {
	needs_gnuplot
	record '[90, 100, 110]' '.emulated = true' | pmcctl report --plot a.svg -
	texts a.svg | grep 'Error bars: 95%'
	texts a.svg | grep Emulated
	pmcctl report --plot a.svg "$data/same-perf-cpus.csv"
	texts a.svg | grep 'Miss rates over time'
	pmcctl report --plot a.svg "$data/same-perf-french.txt"
	texts a.svg | grep estimated
	sed '/l2_hit/s/60,000/6/' "$data/same-perf.txt" | pmcctl report --plot a.svg -
	texts a.svg | grep untrustworthy
}

@test "names stay text in a figure" {
	needs_gnuplot
	# shellcheck disable=SC2016 # no shell is meant to expand these
	for name in '`touch made`' 'a_b^c @x {/Bold y}' "it's \"so\" \\" '100%d %s' 'größe'; do
		record '[5]' '.counts[].role = "none"' |
			jq --arg name "$name" '.command = $name | .counts[0].event = $name' |
			pmcctl report --plot '|`touch made`.svg' -
		[ "$(texts '|`touch made`.svg' | grep -cxF -- "$name")" = 2 ]
	done
	record '[5]' '.command = "<b>&#x0; &amp;\nsystem \"touch made\""' | pmcctl report --plot a.svg -
	texts a.svg | grep system
	[ ! -e made ]
}

# Into the new directory $1, whatever has decimals.
write_every_format() {
	local format files=("$data"/same-{perf.txt,perf-french.txt,perf-cpus.csv,perf.jsonl,likwid.txt})

	mkdir "$1"
	for format in '' --csv --json; do
		pmcctl report ${format:+"$format"} "${files[@]}" before.json >"$1/report$format"
		pmcctl compare ${format:+"$format"} before.json after.json >"$1/compare$format"
	done
	pmcctl report -x, "${files[@]}" before.json >"$1/report-x"
	pmcctl report --plot "$1/rates.svg" before.json >/dev/null
	pmcctl report --plot "$1/intervals.svg" "$data/same-perf-cpus.csv" >/dev/null
	pmcctl compare --plot "$1/change.svg" before.json after.json >/dev/null
}

@test "a locale with a decimal comma changes no output" {
	needs_gnuplot
	record '[41, 50, 63]' >after.json
	LC_ALL=C write_every_format plain
	localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
	export LOCPATH=$PWD
	[ "$(env LC_ALL=de_DE.UTF-8 printf %.1f 1)" = 1,0 ]
	LC_ALL=de_DE.UTF-8 write_every_format comma
	diff -r plain comma
	grep -F 10.00% comma/report
	for file in comma/*; do
		grep -q '[0-9]\.[0-9]' "$file"
	done
}

@test "a figure that cannot be drawn is refused, and spoils no earlier one" {
	run -2 pmcctl report --plot a.gif before.json
	echo earlier >a.svg
	pmcctl=$(command -v pmcctl)
	run -1 env PATH="$PWD" "$pmcctl" report --plot a.svg before.json
	[[ $output == *'needs gnuplot'*install* ]]
	printf '#!/bin/sh\necho "<svg"\necho "no such terminal" >&2\nexit 1\n' >gnuplot
	chmod +x gnuplot
	run -1 env PATH="$PWD" "$pmcctl" report --plot a.svg before.json
	[[ $output == *'gnuplot failed: no such terminal'* ]]
	[ "$(cat a.svg)" = earlier ]
}

@test "as many regions are compared as a session can have" {
	for sum in 10 20; do
		jq -cn --argjson sum "$sum" '{format: 1, counts: [{event: "cycles", count: 1}],
			regions: [range(5000) | {source: "m", name: "r\(.)", calls: 1,
				counts: [{event: "cycles", calls: 1, sum: $sum, min: $sum, max: $sum}]}]}' >"$sum.json"
	done
	pmcctl compare --json 10.json 20.json >changes.json
	[ "$(jq '[.changes[] | select(.per == "call" and .change == 10)] | length' changes.json)" = 5000 ]
}
