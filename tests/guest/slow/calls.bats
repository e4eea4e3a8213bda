#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The details of calls on other machines.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/programs
load ../lib/calls

teardown() {
	guest_halt
}

boot() {
	guest_boot "$@"
	guest 'modprobe pmcctl && insmod $PMCCTL_MODULES/pmcctl_test.ko'
}

@test "on a hybrid, a call that moves between core types has one row, one path and one time" {
	boot --cpu alderlake
	for way in kernel rdpmc ioctl; do
		check_levels $way
		check_rows $way
		pattern $way '--histogram --calls /tmp/calls.csv -e all_loads,duration_time' levels 1 100000
		[ "$(guest 'grep -c ,bottom, /tmp/calls.csv')" = 3 ]
		[ "$(region bottom '[.counts[] | [.histogram[][2]] | add] | "\(.[0] + .[1]) \(.[2])"')" = '4 3' ]
		[ "$(column_sum bottom 8)" = "$(region bottom '.counts[0].sum + .counts[1].sum')" ]
		[ "$(column_sum bottom 9)" = "$(region bottom '.counts[2].sum')" ]
		pattern $way '--tree -e duration_time,all_loads' levels 1 100000
		json '([.paths[].counts[0].self] | add) == (.regions[] | select(.name == "top").counts[0].sum)'
	done
}

@test "100 regions with histograms of four events take under 128 MiB on 64 CPUs, however many calls" {
	GUEST_TIMEOUT=1200 boot --smp 64
	GUEST_TIMEOUT=1200 run -0 --separate-stderr guest "set -e
		used() { awk '/^(VmallocUsed|SUnreclaim):/ { sum += \$2 } END { print sum }' /proc/meminfo; }
		before=\$(used)
		pmcctl start --histogram 0xd1:0x01 0xd1:0x08 0xd1:0x40 0xd0:0x81 >&2
		$(scenario many 1 100); first=\$(used)
		$(scenario many 1000 100); echo \$((first - before)) \$((\$(used) - first))
		pmcctl stop --json >/tmp/record"
	read -r kib growth <<<"$output"
	echo "# $kib KiB, then $growth KiB more" >&3
	between $((100 * 64 * 4)) "$kib" $((128 * 1024))
	between -2048 "$growth" 2048
	guest "jq -e '[.regions[].counts[] | [.histogram[][2]] | add] | length == 400 and unique == [1001]' /tmp/record"
}
