#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What a session does to the machine's registers, and what the machine can do to a session.
# shellcheck disable=SC2016,SC2154

load lib/helpers
load lib/module

HITS=0xd1:0x01:u
N=2000000

setup_file() {
	guest_boot
}

teardown_file() {
	guest_halt
}

setup() {
	before=$(guest registers)
}

# However a test's session ended, the machine is as it was found.
teardown() {
	after=$(guest 'pmcctl stop >/dev/null 2>&1; echo 1 >/sys/devices/system/cpu/cpu1/online
		registers')
	diff <(echo "$before") <(echo "$after")
}

@test "loading and unloading the module touches no register" {
	run -0 guest 'cost pmu sh -c "insmod $PMCCTL_KO && rmmod pmcctl"'
	[ "$output" = $'0 0\n0 0' ]
}

@test "every CPU has the selectors during a session, and nothing else is programmed" {
	run --separate-stderr -0 guest "insmod \$PMCCTL_KO; pmcctl start 0xd1:0x01 0xd1:0x08
		registers; rdmsr -a 0x186; rdmsr -a 0x187"
	[ "${lines[*]:10}" = "4301d1 4301d1 4308d1 4308d1" ]
	[ "${lines[2]}" = "$(grep 0x188 <<<"$before")" ]
	[ "${lines[4]}" = "0x38d 0 0" ]
	[ "${lines[9]}" = 0 ]
}

@test "selectors and counters get their earlier values back, and the watchdog counts again" {
	run --separate-stderr -0 guest 'set -e; wrmsr -a 0x186 0x300c4; wrmsr -a 0x4c1 0x123456789a
		pmcctl start 0xd1:0x01 cycles; rdmsr -a 0x186; pmcctl stop >&2
		rdmsr -a 0x186; rdmsr -a 0xc1; wrmsr -a 0x186 0; rdmsr 0x30a; rdmsr 0x30a'
	[ "${lines[*]:0:6}" = "4301d1 4301d1 300c4 300c4 123456789a 123456789a" ]
	[ "${lines[6]}" != "${lines[7]}" ]
}

@test "a watchdog that was off stays off" {
	run --separate-stderr -0 guest 'cd /proc/sys/kernel; echo 0 >nmi_watchdog
		pmcctl start cycles; pmcctl stop >&2; cat nmi_watchdog; echo 1 >nmi_watchdog'
	[ "$output" = 0 ]
	[[ $stderr == *cycles* && $stderr != *watchdog* ]]
}

@test "rmmod is refused while a session is live" {
	guest 'pmcctl start cycles'
	run -1 guest 'rmmod pmcctl'
	guest 'pmcctl stop && rmmod pmcctl'
}

@test "a CPU outside the set is not programmed, and a read leaves it alone" {
	run --separate-stderr -0 guest "pmcctl start -C 0 0xd1:0x01; rdmsr -a 0x186
		cost pmu pmcctl read -o /dev/null
		calls() { awk '/CAL:/ { print \$3 }' /proc/interrupts; }
		taskset -pc 0 \$\$ >&2; first=\$(calls); device read 1000; echo \$((\$(calls) - first))"
	[ "${lines[*]:0:2}" = "4301d1 0" ]
	[ "${lines[2]}" != "0 0" ]
	[ "${lines[3]}" = "0 0" ]
	# The wake-ups of other work are such interrupts too, about a hundred of them.
	between 0 "${lines[4]}" 600
}

@test "a CPU keeps its counts while offline, and counts on when it is back" {
	counting $HITS "taskset -c 1 loads hit $N; taskset -pc 0 \$\$ >&2
		echo 0 >/sys/devices/system/cpu/cpu1/online; pmcctl read --json >/tmp/offline
		echo 1 >/sys/devices/system/cpu/cpu1/online; taskset -c 1 loads hit $((10 * N))"
	# The shell may have started on CPU 1, and taskset ends there.
	between $((11 * N)) "$(json '.counts[0].per_cpu["1"]')" $((12 * N))
	[[ $(json .warnings) == *offline* ]]
	run -0 guest 'cat /tmp/offline'
	between $N "$(json '.counts[0].per_cpu["1"]')" $((2 * N))
}

@test "a CPU that first comes online in mid-session is counted" {
	guest 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	counting $HITS "taskset -pc 0 \$\$ >&2; echo 1 >/sys/devices/system/cpu/cpu1/online
		taskset -c 1 loads hit $((10 * N))"
	within 1 "$(json '.counts[0].per_cpu["1"]')" $((10 * N))
}

@test "a foreign write makes that CPU invalid, with status 3 and no jump" {
	for write in "0x186 0x4300c0" "0xc1 0" "0x309 0" "0x38f 0" "0x38d 0"; do
		run --separate-stderr -3 guest "pmcctl start $HITS instructions
			wrmsr -p 1 $write; pmcctl stop --json"
		[ "$(json '.counts[0] | "\(.status) \(.count) \(.per_cpu["1"])"')" = "invalid null null" ]
		between 1 "$(json '.counts[0].per_cpu["0"]')" 1e10
	done
	# Those writes also cleared bits that are not pmcctl's to restore.
	guest 'cd /proc/sys/kernel; echo 0 >nmi_watchdog; echo 1 >nmi_watchdog'
}

@test "the device refuses every malformed request, and leaks nothing" {
	run -0 guest 'modprobe pmcctl; device refusals'
}

@test "the device checks every option, and gives results only where they fit" {
	run -0 guest 'modprobe pmcctl; device sections'
}

@test "a thread gets no area under a program with more counters than its rows hold" {
	run -0 guest 'modprobe pmcctl; device unused-program'
}

@test "the device works from a 32-bit process" {
	run -0 guest 'modprobe pmcctl; device32'
}
