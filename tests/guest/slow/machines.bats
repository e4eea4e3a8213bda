#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What real processors, hypervisors and distributions do differently, each in a guest of its own.
# shellcheck disable=SC2016,SC2086,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/counting

N=2000000
WATCHDOG=/proc/sys/kernel/nmi_watchdog

teardown() {
	guest_halt
}

measure() {
	run -0 --separate-stderr guest "pmcctl stat --json $1 2>&1"
}

# The workload's loads all miss L1 on every core type, and then all hit.
first_commands_work() {
	for cpu in 0 1; do
		counting 'l1_hit:u l1_miss:u' "taskset -c $cpu loads miss $N"
		within 3 "$(json "[.counts[] | select(.event == \"l1_miss:u\").count] | add")" $N
		counting '0xd1:0x01 0xd1:0x08' "taskset -c $cpu loads hit $((10 * N))"
		between $((10 * N)) "$(json '[.counts[] | select(.event == "0xd1:0x01").count] | add')" \
			$((20 * N))
		run -0 --separate-stderr guest "pmcctl cache --json -- taskset -c $cpu loads -r 1 miss $N 2>&1"
		json '.untrustworthy == [] and .same_work.verdict != "violated"'
		between 0.9 "$(region work '[.. | .l1_miss_rate? | numbers] | max')" 1
	done
}

@test "start and cache work on every Intel model" {
	for cpu in haswell skylake sapphirerapids alderlake meteorlake lunarlake; do
		guest_boot --cpu $cpu
		first_commands_work
	done
}

@test "under SELinux root's session works, and the watchdog comes back after kill -9" {
	guest_boot --selinux
	[ "$(guest "cat /sys/fs/selinux/enforce; echo; cat $WATCHDOG" | xargs)" = '1 1' ]
	first_commands_work
	guest 'pmcctl check'
	run -0 guest "pmcctl stat -a -e cycles & $UNTIL_COUNTING; cat $WATCHDOG; kill -9 \$!
		$UNTIL_WATCHDOG; ! dmesg | grep 'denied.*permissive=0'"
	[ "${lines[0]}" = 0 ]
	guest 'chmod 666 /dev/pmcctl'
	refused 1 SELinux nmi_watchdog=0 "$NOBODY pmcctl start cycles"
}

@test "a read-only /proc/sys matters only while the watchdog runs" {
	guest_boot --cpu lunarlake --kernel 7.3
	read_only='unshare -m sh -c "mount --bind -o ro /proc/sys /proc/sys && pmcctl stat -e cycles true"'
	guest 'pmcctl load'
	refused 1 read-only nmi_watchdog=0 "$read_only"
	guest "echo 0 >$WATCHDOG; $read_only"
}

@test "where the host keeps one counter, plans stay within the limit" {
	guest_boot --fault kvm-shared
	first_commands_work
	measure "-e l1_hit:u,l1_miss:u,l2_hit:u,all_loads:u,instructions:u,cycles:u loads hit $N"
	# In the emulator a cycle is an instruction.
	within 2 "$(json '.counts[5].count')" $((3 * N))
	[[ $(json .warnings) == *'so many at once'*'fixed counter 1'* ]]
	[[ $(json .warnings) != *'counted nothing'* ]]
}

@test "what a hypervisor adds does not make a still counter look alive" {
	guest_boot --fault kvm-no-count
	guest 'pmcctl load'
	refused 1 'count' '' 'pmcctl start 0xd1:0x01 0xd1:0x08'
	guest_boot --fault kvm-shared --fault dead-counter
	measure "-e l1_hit:u,l1_hit:u,l1_hit:u,l1_hit:u loads hit $N"
	within 2 "$(json '[.counts[].count] | min')" $N
	[[ $(json .warnings) == *'counted nothing when tried: counter 2'* ]]
}

@test "a hypervisor that cuts writes to 32 bits, and one that filters events" {
	guest_boot --fault kvm-narrow --no-memory-events
	measure "-e instructions:u loads hit $N"
	within 3 "$(json '.counts[0].count')" $((3 * N))
	[[ $(json .warnings) != *hypervisor* ]]
	measure "-e instructions,all_loads loads hit $N"
	[[ $(json .warnings) == *hypervisor*filter* ]]
}

@test "with rdpmc set to 2, Linux does not zero the counter that the watchdog had" {
	guest_boot --kernel 6.12 --smp 4
	guest 'pmcctl load; echo 2 >/sys/bus/event_source/devices/cpu/rdpmc'
	for _ in 1 2 3; do
		counting cycles 'for cpu in 0 1 2 3; do taskset -c $cpu true; done'
		[ "$(json '.counts[0].status')" = counted ]
	done
	# A CPU that never runs a worker must not hang the session's start.
	GUEST_TIMEOUT=60 guest "echo 0 >$WATCHDOG; echo -1 >/proc/sys/kernel/sched_rt_runtime_us
		taskset -pc 0 \$\$; taskset -c 3 chrt -f 1 sh -c 'while :; do :; done' &
		sleep 1; pmcctl start cycles; status=\$?; kill -9 \$!; exit \$status"
}

@test "an event that adds a queue's length is no jump" {
	guest_boot --fault full-queue
	# After 30 s this has passed what an ordinary event can count between two folds.
	measure '-a -e 0x60:0x08 sleep 35'
	within 2 "$(json '.counts[0].count / .elapsed')" $((2 * 192000000000))
}

@test "alderlake's P-cores count on all 8 + 4 counters" {
	guest_boot --cpu alderlake
	measure "-C 0 -e $(printf 'branches:u,%.0s' {1..8})slots:u,cycles:u taskset -c 0 loads hit $N"
	[ "$(json .passes)" = 1 ]
	within 10 "$(json '[.counts[:8][].count] | min')" $N
	within 1 "$(json '.counts[8].count')" "$(json '6 * .counts[9].count')"
}

@test "--no-prefetch sets the newer bits, and goes on without them where they fault" {
	guest_boot --cpu meteorlake
	run -0 --separate-stderr guest 'pmcctl stat --json --no-prefetch -e cycles rdmsr -p0 0x1a4'
	[ "$output" = ef ]
	output=$stderr json '.machine.prefetchers == false'
	guest_boot --cpu meteorlake --fault few-prefetch-bits
	run -0 --separate-stderr guest 'pmcctl stat --json --no-prefetch -e cycles rdmsr -p0 0x1a4'
	[ "$output" = 2f ]
	output=$stderr json '.machine | .prefetchers == null and .prefetchers_partly'
	[ "$(guest 'rdmsr -p0 0x1a4')" = 0 ]
}

@test "the prefetchers that a machine boots with are a fact, not a warning" {
	guest_boot --cpu alderlake
	counting instructions true
	[ "$(json '.machine.prefetch_values | map("\(.core_type) \(.value)") | join(", ")')" = \
		'atom 4, core 0' ]
	[[ $(json .warnings) != *prefetch* ]]
	json .machine.prefetchers_partly
}
