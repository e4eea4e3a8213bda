#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Taking the markers' own counts off regions, and following nested calls through sleep.
# shellcheck disable=SC2016,SC2086,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/region

setup_file() {
	guest_boot
}

teardown_file() {
	guest_halt
}

# measure ARGUMENTS: leaves the record of "pmcctl stat" in $output.
measure() {
	run -0 --separate-stderr guest "pmcctl stat --json $1 2>&1"
}

# net NAME: the least call of the first event, less all markers. A tick adds to any other figure.
net() {
	region "$1" '.counts[0] | .min - .overhead - (.inner_overhead // 0) / .calls'
}

@test "the overhead is one call's, so it adds up" {
	run -0 --separate-stderr guest 'pmcctl cache --subtract-overhead --json --probe write_null \
		-- dd if=/dev/zero of=/dev/null bs=64 count=2000 status=none 2>&1'
	overhead() { region write_null "[.counts[] | select(.event == \"$1\")][0].overhead"; }
	within 1 $(($(overhead l1_hit) + $(overhead l1_miss) + $(overhead fb_hit))) "$(overhead all_loads)"
	json '[.. | .checks? | arrays[].verdict] | length > 0 and all(. != "violated")'
	# write_null makes no load that an empty function does not.
	region write_null '.overhead_subtracted | .metrics.l1_miss_rate == null and .too_short'
}

@test "inner markers come off a user region" {
	measure "-e $LOADS nesting five 50"
	within 1 "$(net outer)" 12600
	within 1 "$(net inner)" 2500
	measure "--subtract-overhead -e $LOADS:u nesting five 50"
	within 1 "$(region outer '.overhead_subtracted.counts[0].sum')" $((50 * 12600))
}

@test "a probe in the markers' own system call comes off only once" {
	measure "-e $LOADS --probe security_file_ioctl nesting five 50"
	within 1 "$(net outer)" 12600
	within 1 "$(net inner)" 2500
}

@test "inner markers and probes come off a kernel region" {
	guest 'modprobe pmcctl && insmod $PMCCTL_MODULES/pmcctl_test.ko'
	counting "--probe pmc_test_probed instructions" "$(scenario around-both 50 100)"
	guest 'rmmod pmcctl_test'
	# Ten calls of 100 loads, at three instructions each. Making one takes up to 60 more.
	between 3000 "$(net outer)" 3600
	between 3000 "$(region outer '.counts[0] | .inner_overhead / .calls')" 5000
}

@test "a call counts the same inside a region that has slept" {
	measure '-e instructions nesting alone 100'
	least=$(region inner '.counts[0].min')
	between 3 "$(net inner)" 10
	measure '-e instructions nesting slept 100'
	[ "$(region inner '.counts[0].min')" = "$least" ]
}

@test "with rdpmc, calls may sleep at any depth, and missing ends cost no other call" {
	measure "-e $LOADS:u nesting leaks 300"
	[ "$(region inner '"\(.calls) \(.dropped)"') $(region outer .calls)" = '300 0 1' ]
	within 2 "$(region inner '.counts[0].max')" 2500
	measure "-e $LOADS:u nesting deep 70"
	[ "$(region inner '"\(.calls) \(.dropped)"')" = '70 0' ]
	# The end of each level that slept adds under 200 loads to those around it.
	between $((2500 * 70)) "$(region inner '.counts[0].max')" $((2700 * 70))
}

# Without rdpmc the module follows a program's calls, as it does the kernel's.
@test "many missing ends, each followed by a sleep, cost no other call" {
	guest 'echo 0 >/sys/devices/cpu/rdpmc'
	measure "-e $LOADS:u nesting leaks 300"
	[ "$(region inner '"\(.calls) \(.dropped)"')" = '300 0' ]
	within 2 "$(region inner '.counts[0].max')" 2500
	[ "$(region outer '"\(.calls) \(.dropped)"')" = '1 0' ]
	within 4 "$(net outer)" $((300 * 2500))
}

@test "calls may sleep at 64 levels, and those beyond are dropped with the cause" {
	guest 'echo 0 >/sys/devices/cpu/rdpmc'
	measure "-e $LOADS:u nesting deep 64"
	[ "$(region inner '"\(.calls) \(.dropped)"')" = '64 0' ]
	within 3 "$(region inner '.counts[0].sum')" $((2500 * 64 * 65 / 2))
	measure "-e $LOADS:u nesting deep 70"
	[ "$(region inner '"\(.calls) \(.dropped)"')" = '64 6' ]
	within 3 "$(region inner '.counts[0].max')" $((2500 * 70))
	[[ $(json .warnings) == *dropped*'64 levels'* ]]
}

@test "a missing end and a sleep are harmless on a hybrid with 11 events" {
	guest_boot --cpu meteorlake
	events=instructions,cycles,ref-cycles,0xc0:0,0x3c:0,0x2e:0x41,0x2e:0x4f,0xc4:0,0xc5:0,l1_hit,l1_miss
	measure "-e $events taskset -c 0 nesting leak 100"
	[ "$(json .passes) $(region inner '"\(.calls) \(.dropped)"')" = '1 100 0' ]
	between 3 "$(net inner)" 10
	measure "-e $events taskset -c 0 nesting slept 100"
	[ "$(region inner .calls) $(region outer .calls)" = '100 1' ]
}
