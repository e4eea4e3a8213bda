#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What a session does to the machine's registers, and what the machine can do to a session.
# shellcheck disable=SC2016,SC2154

load lib/helpers
load lib/module

HITS=$RAW_HITS:u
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
	hits=$(selecting "$RAW_HITS") misses=$(selecting "$RAW_MISSES")
	run --separate-stderr -0 guest "insmod \$PMCCTL_KO; pmcctl start $RAW_HITS $RAW_MISSES
		registers; rdmsr -a $(selector 0); rdmsr -a $(selector 1)"
	[ "${lines[*]:10}" = "$hits $hits $misses $misses" ]
	[ "${lines[2]}" = "$(grep "$(selector 2)" <<<"$before")" ]
	[ "${lines[4]#* }" = "0 0" ]
	[ "${lines[9]}" = 0 ]
}

@test "selectors and counters get their earlier values back, and the watchdog counts again" {
	# Cycles are on a fixed counter, or on AMD the first, for the watchdog and for us alike.
	if on_zen; then free=1 watchdog=$(counter 0); else free=0 watchdog=0x30a; fi
	selector=$(selector $free) counter=$(counter $free) hits=$(selecting "$RAW_HITS")
	run --separate-stderr -0 guest "set -e; wrmsr -a $selector 0x300c4; wrmsr -a $counter 0x123456789a
		pmcctl start cycles $RAW_HITS; rdmsr -a $selector; pmcctl stop >&2
		rdmsr -a $selector; rdmsr -a $counter; wrmsr -a $selector 0; rdmsr $watchdog; rdmsr $watchdog"
	[ "${lines[*]:0:6}" = "$hits $hits 300c4 300c4 123456789a 123456789a" ]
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
	run --separate-stderr -0 guest "pmcctl start -C 0 $RAW_HITS; rdmsr -a $(selector 0)
		cost pmu pmcctl read -o /dev/null
		calls() { awk '/CAL:/ { print \$3 }' /proc/interrupts; }
		taskset -pc 0 \$\$ >&2; first=\$(calls); device read 1000; echo \$((\$(calls) - first))"
	[ "${lines[0]}" = "$(selecting "$RAW_HITS")" ]
	((!(0x${lines[1]} & 0x400000)))
	[ "${lines[2]}" != "0 0" ]
	[ "${lines[3]}" = "0 0" ]
	# The wake-ups of other work are such interrupts too, about a hundred of them.
	between 0 "${lines[4]}" 600
}

@test "a CPU keeps its counts while offline, and counts on when it is back" {
	counting "$HITS" "taskset -c 1 loads hit $N; taskset -pc 0 \$\$ >&2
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
	counting "$HITS" "taskset -pc 0 \$\$ >&2; echo 1 >/sys/devices/system/cpu/cpu1/online
		taskset -c 1 loads hit $((10 * N))"
	within 1 "$(json '.counts[0].per_cpu["1"]')" $((10 * N))
}

@test "a foreign write makes that CPU invalid, with status 3 and no jump" {
	writes=("$(selector 0) 0x4300c0" ${GLOBAL_CONTROL:+"$GLOBAL_CONTROL 0"})
	if on_zen; then
		writes+=("$(counter 0) 0" "$(counter 1) 0" "$(selector 1) 0")
	else
		writes+=("0xc1 0" "0x309 0" "0x38d 0")
	fi
	for write in "${writes[@]}"; do
		run --separate-stderr -3 guest "pmcctl start $HITS instructions
			wrmsr -p 1 $write; pmcctl stop --json"
		[ "$(json '.counts[0] | "\(.status) \(.count) \(.per_cpu["1"])"')" = "invalid null null" ]
		between 1 "$(json '.counts[0].per_cpu["0"]')" 1e10
	done
	# Those writes also cleared bits that are not pmcctl's to restore.
	guest 'cd /proc/sys/kernel; echo 0 >nmi_watchdog; echo 1 >nmi_watchdog'
	# Kernels from before PerfMonV2 do not set them again.
	[ "${PMCCTL_CPU-}" != zen4 ] || guest "wrmsr -p 1 $GLOBAL_CONTROL 0x3f"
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
