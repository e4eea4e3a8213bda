#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the calls of regions did: histograms, paths, single calls, units and time.
# shellcheck disable=SC2016,SC2154

load lib/helpers
load lib/module
load lib/programs
load lib/calls

setup_file() {
	guest_boot
	guest 'modprobe pmcctl && insmod $PMCCTL_MODULES/pmcctl_test.ko'
}

teardown_file() {
	guest_halt
}

teardown() {
	guest "pmcctl stop >/dev/null 2>&1; echo 1 >$RDPMC"
}

@test "calls of three sizes give their known percentiles, and loads per unit" {
	for way in kernel rdpmc ioctl; do check_percentiles $way; done
}

@test "self counts are the known ones through three levels, a sleep and a migration" {
	for way in kernel rdpmc ioctl; do check_levels $way; done
}

@test "the rows of --calls add up to the sums exactly, also from the saved record" {
	for way in kernel rdpmc ioctl; do check_rows $way; done
}

@test "duration_time is a call's wall time, with its sleep" {
	for way in kernel rdpmc; do
		pattern $way "-e duration_time,$ALL_LOADS" naps 2 1000
		between 50000000 "$(region top '.counts[0].min')" "$(json '.counts[0].count / 2')"
		between 1000 "$(region top '.counts[1].min')" 20000
	done
	guest "pmcctl start duration_time $ALL_LOADS 2>&1" | grep -E 'duration_time +nanoseconds'
}

@test "regions that are named at run time are told apart, however long their names" {
	pattern rdpmc "-e $ALL_LOADS:u" named 2 1000
	[ "$(json '[.regions[] | .calls, (.counts[0].min / 1000 | floor)] | tojson')" = '[2,1,2,2,2,3,2,4]' ]
	[ "$(json '.regions[1].name')" = 'map<int, "1">' ]
}
