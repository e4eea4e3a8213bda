#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Regions in user programs, on other machines and while sessions come and go.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/counting
load ../lib/module
load ../lib/programs

teardown() {
	guest_halt
}

@test "nothing that pmcctl does kills a program: passes, kill -9, other counters, hotplug" {
	guest_boot --cpu alderlake --no-memory-events
	wide=$(echo 0x{c4,c5}:0x0{0,1,2,4} | tr ' ' ,)
	GUEST_TIMEOUT=900 guest "set -e; pmcctl load; lives spin & spin=\$!
		pmcctl stat -o /dev/null -a --duration 100ms --per-pass 1 -e $wide || [ \$? = 3 ]
		for delay in 0.1 0.4 0.9; do
			pmcctl stat -o /dev/null -p \$spin & $UNTIL_COUNTING
			sleep \$delay; kill -9 \$!; wait \$! || $UNTIL_WATCHDOG
		done
		pmcctl start instructions l1_hit
		echo 0 >/sys/devices/system/cpu/cpu1/online; echo 1 >/sys/devices/system/cpu/cpu1/online
		sleep 1; pmcctl stop --json -o /tmp/narrow
		pmcctl start -C 0 $wide; sleep 1; pmcctl stop --json -o /tmp/wide
		kill \$spin; wait \$spin; pmcctl unload"
	run -0 guest 'cat /tmp/narrow'
	region walk '.calls > 100 and .read_by != "ioctl"'
	# E-cores lack two of those counters, and the program may move there.
	run -0 guest 'cat /tmp/wide'
	region walk '.calls > 100 and .read_by == "ioctl"'
}

@test "a call that moves between core types leaves its loads with each" {
	guest_boot --cpu meteorlake
	measured 0 '-e all_loads:u loads -r 3 -m hit 100000'
	region work '.calls == 3 and .dropped == 0 and .read_by == "rdpmc"'
	for type in 0 1; do
		within 2 "$(region work ".counts[$type].sum")" 150000
	done
}

@test "a call that leaves the session's CPUs is dropped" {
	guest_boot
	measured 0 '-C 1 -e all_loads:u taskset -c 1 loads -r 3 -m hit 1000'
	region work '.calls == 0 and .dropped == 3'
}

@test "a CPU that comes online is not zeroed by a program that has rdpmc, or that asks for it" {
	guest_boot
	guest 'pmcctl load'
	online=/sys/devices/system/cpu/cpu1/online
	for first in "$(ask 2) >&2; echo 1 >$online" "echo 1 >$online; $(ask 2) >&2"; do
		guest "taskset -c 1 perf stat -e r01d1,r08d1 true; echo 0 >$online"
		serve
		counting all_loads:u "$first; taskset -pc 1 \$(</tmp/server) >&2; $(ask 3) >&2"
		region work '.calls == 5 and .counts[0].per_cpu["1"].calls >= 3'
		end_programs
	done
}

@test "a region in the kernel itself counts, and the module can be loaded again" {
	guest_boot --kernel debug --no-memory-events
	calls='for i in 1 2 3; do busybox uptime; done >/dev/null'
	for _ in 1 2 3; do
		guest "$calls"
		counting instructions:k "$calls; id -G >/dev/null"
		region memory_totals '.source == "vmlinux" and .calls >= 3 and .dropped == 0'
		region memory_totals '.counts[0].min > .counts[0].overhead'
		region get_groups '.source == "vmlinux" and .calls >= 1'
		guest 'pmcctl unload'
	done
}
