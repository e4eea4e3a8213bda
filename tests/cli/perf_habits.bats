#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# perf stat's options and formats, as far as they need no counters.
# shellcheck disable=SC2016 # jq expands its text

bats_require_minimum_version 1.5.0
load ../json

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	record >a.json
}

# record [FILTER]: CPUs 0 and 1 are in socket 0, and CPU 0 alone in node 3
record() {
	jq -n '{format: 1, emulated: true, elapsed: 2,
		machine: {cores: {"0": 0, "1": 1, "2": 2}, sockets: {"0": 0, "1": 0, "2": 1},
			nodes: {"0": 3, "1": 5, "2": 5}},
		counts: [{event: "cycles:u", count: 321, per_cpu: {"0": 1, "1": 20, "2": 300}}]}
		| '"${1:-.}"
}

# refused TEXT ARGUMENT...
refused() {
	run -2 pmcctl "${@:2}"
	[[ $output == "pmcctl: "*"$1"* ]]
}

@test "each option of the installed perf stat is ours, or is refused by name with what to use" {
	ours=$(pmcctl stat --help)
	options=$(perf stat -h 2>&1 | grep -oE '^ +(-\w, )?--[a-z-]+' | tr -s ', ' '\n')
	[ "$(wc -w <<<"$options")" -gt 60 ]
	for option in $options; do
		echo "$option"
		! grep -qE -- "^ +(-\w, )?${option}[ ,]" <<<"$ours" || continue
		run -2 pmcctl stat "$option" true
		[[ $output == "pmcctl: perf stat's "*"$option"*$' is not supported\n  fix: '?* ]]
	done
	refused "--no-inherit (-i)" cache -ai true
	refused "--control" stat -D -1 true
	refused "unknown option '--quiet'" read --quiet
}

@test "options that do not go together are refused" {
	refused "--interval-count needs -I" stat --interval-count 2 true
	refused "only one of --duration and --timeout" stat --duration 1 --timeout 5 true
	refused "only one of --timeout and --interval-count" stat -I1 --timeout 5 --interval-count 2
	refused "over a year" stat -a -I 2000000000 --interval-count 2000000000
	refused "only one of --per-cpu and --per-node" stat -A --per-node true
	refused "-j" stat -j -x, true
	refused "always has its totals" stat -I 10 --json --no-summary true
	refused "--user needs a command" stat -a --user root
	refused "there is no user 'no one'" stat --user 'no one' true
}

@test "sockets and nodes sum their CPUs, in perf's columns" {
	[ "$(pmcctl report -x, --per-socket a.json | cut -d, -f1-5 | xargs)" = \
		'S0,2,21,,cycles:u S1,1,300,,cycles:u' ]
	[ "$(pmcctl report -x, --per-node a.json | cut -d, -f1-3 | xargs)" = 'N3,1,1 N5,2,320' ]
	[ "$(pmcctl report -x, -A a.json | cut -d, -f1-2 | xargs)" = 'CPU0,1 CPU1,20 CPU2,300' ]
	pmcctl report --per-node a.json | grep -E '^ +node 5 +320 +cycles:u'
	pmcctl report --csv --per-socket a.json | grep '^socket,,1,,cycles:u,300,'
	run -0 pmcctl report --json --per-socket a.json
	json '.[0] | (.sockets | length) == 2 and .machine.nodes["2"] == 5'
}

@test "a record that does not place its CPUs says so" {
	record 'del(.machine.sockets, .machine.nodes["1"])' >b.json
	run -1 pmcctl report --per-socket b.json
	[[ $output == *"which CPUs share a socket"* ]]
	pmcctl report --per-node b.json | grep 'warning: the node of CPU 1 is not known'
}

@test "-j has perf's keys and spacing, and any name stays text" {
	[ "$(pmcctl report -j --per-socket a.json | head -1)" = \
		'{"socket" : "S0", "counters" : 2, "counter-value" : "21.000000", "unit" : "", "event" : "cycles:u", "event-runtime" : 2000000000, "pcnt-running" : 100.00, "remarks" : "emulated"}' ]
	record '.counts += [{event: "a\"b\\\n", status: "not_measured"}] | .warnings = ["mind \"it\""]' >b.json
	output=$(pmcctl report -j b.json a.json | jq -s .)
	json '.[1] | .event == "a\"b\\\n" and .["counter-value"] == "<not counted>"'
	json '.[2].warning == "mind \"it\"" and (.[3] | has("record")) and length == 5'
}

@test "-j is read back with its counts and its remarks" {
	run -0 pmcctl report --json <(pmcctl report -j -A a.json)
	json '.[0] | .emulated and .counts[0].count == 321 and .counts[0].per_cpu["1"] == 20'
}

@test "the clocks have perf's units" {
	record '.counts = [{event: "task-clock", count: 1250000}, {event: "duration_time", count: 7}]' >b.json
	[ "$(pmcctl report -x, b.json | cut -d, -f1-3 | xargs)" = '1.25,msec,task-clock 7,ns,duration_time' ]
}

@test "a hybrid's events are under perf's PMUs, with no row for a core type that was left out" {
	record '.counts = [("cycles:u", "cpu/event=0x3c/", "0xd1:0x01") as $event | ("core", "atom") |
			{event: $event, core_type: ., count: 1}] +
		[{event: "cpu_atom/cycles/", core_type: "core", status: "not_measured"},
		 {event: "cpu_atom/cycles/", core_type: "atom", count: 1}]' >b.json
	[ "$(pmcctl report -x, b.json | cut -d, -f3 | xargs)" = \
		"$(echo cpu_{core,atom}/cycles/u cpu_{core,atom}/event=0x3c/ cpu_{core,atom}/0xd1:0x01/ cpu_atom/cycles/)" ]
}

@test "perf's own spellings keep their separators, and no other text does" {
	pmcctl report -x: a.json | grep '^321::cycles:u:2000000000:'
	record '.counts = [("cpu/event=0xd1,umask=1/u", "cpu/a,=cmd/") | {event: ., count: 1}]' >b.json
	run -0 pmcctl report -x, b.json
	[[ ${lines[0]} == '1,,cpu/event=0xd1,umask=1/u,'* && ${lines[1]} == '1,,cpu/a\x2c=cmd/,'* ]]
}

@test "an interval's run time is its length" {
	record '.counts = [{event: "cycles", count: 3, intervals: [1, 2], interval_times: [0.5, 2]}]' >b.json
	[ "$(pmcctl report -x, b.json | cut -d, -f1,5 | xargs)" = \
		'0.500000000,500000000 2.000000000,1500000000 summary,2000000000' ]
}

@test "--append adds to the file" {
	echo earlier >out
	pmcctl report -x, -o out --append a.json
	[ "$(cut -d, -f1 out | xargs)" = 'earlier 321' ]
}
