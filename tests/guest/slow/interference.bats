#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What an administrator may do to the machine in mid-session, and what shows of it afterwards.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module

ONLINE=/sys/devices/system/cpu/cpu1/online

setup_file() {
	guest_boot
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
	guest "echo 1 >$ONLINE; echo 1 >/proc/sys/kernel/ftrace_enabled; wrmsr -a 0x1a4 0"
}

@test "a watchdog that is switched on in mid-session runs afterwards" {
	before=$(guest registers)
	for at_start in 1 0; do
		guest "echo $at_start >/proc/sys/kernel/nmi_watchdog"
		counting cycles 'echo 1 >/proc/sys/kernel/nmi_watchdog'
		json '.counts[0].count > 0'
		diff <(echo "$before") <(guest registers)
	done
}

@test "a probe is invalid once ftrace has been switched off" {
	for last in read stop; do
		guest 'pmcctl start --probe vfs_read instructions; pmcctl read'
		run --separate-stderr -3 guest "echo 0 >/proc/sys/kernel/ftrace_enabled
			pmcctl $last --json"
		[ "$(region vfs_read '.counts[0].status')" = invalid ]
		[[ $(json .warnings) == *"switched off"* ]]
		teardown
	done
}

@test "a CPU that goes offline does not hide a foreign write on another" {
	run --separate-stderr -3 guest "pmcctl start --no-prefetch instructions
		wrmsr -p 0 0x1a4 0; echo 0 >$ONLINE; pmcctl stop --json"
	[[ $(json .warnings) == *"CPU 0 are invalid"* ]]
}

@test "a CPU that has been offline gets its own prefetcher setting back" {
	run --separate-stderr -0 guest "set -e; wrmsr -p 1 0x1a4 0xf
		pmcctl start --no-prefetch instructions; echo 0 >$ONLINE; echo 1 >$ONLINE
		rdmsr -a 0x1a4; pmcctl stop >&2; rdmsr -a 0x1a4"
	[ "${lines[*]}" = "f f 0 f" ]
}

# A warm-up runs in the session, but in no pass.
@test "a CPU that comes or goes between passes is named, and a pass with none is refused" {
	for state in 0 1; do
		run --separate-stderr -0 guest \
			"pmcctl stat -a --warmup 1 --json -o - -e cycles sh -c 'echo $state >$ONLINE'"
		json 'any(.warnings[]; startswith("CPU 1 was offline"))'
	done
	run -1 guest "pmcctl stat -C 1 --warmup 1 -e cycles sh -c 'echo 0 >$ONLINE'"
	[[ $output == *"CPU 1 is not online"* ]]
}
