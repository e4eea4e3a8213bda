#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The check and the experiments on Zen, whose emulated caches hold 32 KiB, 256 KiB and 2 MiB.
# Expected counts follow from each pattern, not from the tool's own verdict.

load ../lib/helpers
load ../lib/known

teardown() {
	guest_halt
}

# seen EVENT PATTERN: in one call
seen() {
	get ".check.rows[] | select(.what == \"$1\" and .pattern == \"$2\") | .seen"
}

# in_bench EXPERIMENT ROW KEY: from the first run of that experiment
in_bench() {
	get "first(.bench[] | select(.experiment == \"$1\")).rows[] | select(.name == \"$2\") | .$3"
}

# passed COUNTERS
passed() {
	local what

	is .check.verdict pass
	is '.check.cpus[0].cache_bytes | join(" ")' '32768 262144 2097152'
	is '[.check.rows[] | select(.kind == "counter") | .verdict == "pass"] | [length, all] | @csv' \
		"$1,true"
	for what in instructions cycles l1_accesses demand_fills \
		fills_from_{l2,l3,near_memory,far_memory,elsewhere}; do
		[[ ,$(having pass), == *",$what,"* ]]
	done
	within 2 "$(seen l1_accesses four-words)" $((4 * 4096))
	within 2 "$(seen demand_fills four-words)" 4096
	within 2 "$(seen fills_from_near_memory stores-memory)" 4096
}

experiments_are_as_predicted() {
	local row width

	is '.bench | map(.experiment) | join(" ")' "$1"
	is '[.bench[].tests[].verdict] | unique | join(" ")' as_predicted
	between 0 "$(in_bench sweep '8 KiB' counts.demand_fills)" 400
	within 10 "$(in_bench sweep '128 KiB' counts.fills_from_l2)" 16384
	within 10 "$(in_bench sweep '1 MiB' counts.fills_from_l3)" 16384
	within 10 "$(in_bench sweep '4 MiB' counts.fills_from_near_memory)" 65536
	for width in 1 2 4 8 16 32; do
		within 1 "$(in_bench width $width-byte counts.l1_accesses)" $((4096 * 64 / width))
		within 2 "$(in_bench width $width-byte counts.demand_fills)" 4096
	done
	within 15 "$(in_bench compulsory flushed metrics.l1_miss_rate)" 0.01
	between 0.9 "$(in_bench compulsory flushed metrics.l3_miss_rate)" 1
	within 15 "$(in_bench compulsory 'half left in L2' metrics.l2_miss_rate)" 0.5
	for row in loads stores; do
		within 2 "$(in_bench stores $row counts.fills_from_near_memory)" 4096
	done
	within 2 "$(in_bench remote read counts.demand_fills)" 100000
	between 0 "$(in_bench prefetch ascending counts.demand_fills)" 6553
	within 3 "$(in_bench prefetch random counts.demand_fills)" 65536
	between 1 "$(in_bench overhead 'user, window' counts.l1_accesses)" \
		"$(in_bench overhead 'user, whole' counts.l1_accesses)"
	[[ $(get '.warnings[]') == *'fill-buffer did not run: on AMD'*'odd-loads did not run'* ]]
}

# fails_on CPU FAULT NAMES
fails_on() {
	guest_boot --cpu "$1" --fault "$2"
	measure 3 'pmcctl check --duration 0'
	is .check.verdict fail
	[ "$(having fail)" = "$3" ]
}

@test "zen2: the check and the experiments pass, though the prefetchers stay on" {
	guest_boot --cpu zen2
	measure 0 'pmcctl bench all --duration 0 --max-size 4'
	passed 6
	experiments_are_as_predicted 'sweep width compulsory stores remote remote prefetch overhead'
	[[ $(get '.warnings[]') == *'left as they are'*'--no-prefetch did not run'* ]]
	[[ $(get '.check.doubts[]') == *'chase-far: it needs the memory of a second socket'* ]]
	run -0 guest 'pmcctl bench'
	[ "$(awk '/not on AMD: no event/ { print $1 }' <<<"$output" | xargs)" = 'fill-buffer odd-loads' ]
	guest 'pmcctl unload'
	for name in fill-buffer odd-loads; do
		run -1 guest "pmcctl bench $name -o /tmp/out"
		[[ $output == *'on AMD, no event'* ]]
	done
	run -1 guest 'pmcctl bench prefetch --no-prefetch -o /tmp/out'
	[[ $output == *'no register that stops its prefetchers'* ]]
	guest 'test ! -e /tmp/out && test ! -e /sys/module/pmcctl'
}

@test "zen4: the same with SMT, two sockets and the prefetchers off" {
	guest_boot --cpu zen4 --smt --smp 4 --numa 2
	before=$(guest 'rdmsr -a 0xc0000108')
	measure 0 'pmcctl bench all --duration 0 --max-size 4'
	passed 6
	is '.machine.prefetchers' false
	is '[.check.rows[].verdict] | unique | join(" ")' pass
	within 2 "$(seen fills_from_far_memory chase-far)" 4096
	between 0 "$(seen fills_from_near_memory chase-far)" 40
	within 2 "$(seen ref_cycles chase-l1)" $((3 * 4096))
	experiments_are_as_predicted \
		'sweep width compulsory stores remote remote prefetch prefetch overhead'
	within 3 "$(get '.bench[7].rows[0].counts.fills_from_near_memory')" 65536
	[ "$(guest 'rdmsr -a 0xc0000108')" = "$before" ]
}

@test "the four counters of a hypervisor are enough" {
	guest_boot --cpu zen2 --fault legacy-counters
	measure 0 'pmcctl check --duration 0'
	passed 4
	run -0 guest 'pmcctl bench sweep --max-size 1 --plot /tmp/sweep.svg && cat /tmp/sweep.svg'
	grep -E '^ +128 KiB +16,[0-9]+ +[0-9]\.[0-9]+% +(9[0-9]|100)\.[0-9]+% ' <<<"$output"
	[[ $output == *'<svg'*memory* ]]
}

@test "dead-counter: the counter is named, and no event is blamed" {
	for cpu in zen2 zen4; do
		fails_on $cpu dead-counter 'counter 2'
		[[ $(get '.check.failures[]') == 'counter 2 counted 0 for 12,288'* ]]
		[[ $(having pass) == *fills_from_l3* ]]
	done
}

@test "undercount: prefetchers that stay on do not excuse it" {
	fails_on zen2 undercount demand_fills,fills_from_l3,fills_from_near_memory
}

@test "misattribute: both events are named, though the sources add up" {
	fails_on zen4 misattribute fills_from_l2,fills_from_l3
	[[ $(get '.check.failures[]') != *'add up'* ]]
}

@test "unclassified: fills that are lost do not pass for L1 hits" {
	guest_boot --cpu zen4 --fault unclassified
	measure 3 'pmcctl check --duration 0'
	[[ $(having fail) == demand_fills,*fills_from_near_memory ]]
}
