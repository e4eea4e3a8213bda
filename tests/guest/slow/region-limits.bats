#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Kernel regions and probes at their limits: calls that are dropped, missed or refused.
# shellcheck disable=SC2016,SC2086,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/region

# Guest text that defines "asleep PID", which waits until that scenario is in its sleep.
ASLEEP='asleep() { until read -r at </proc/$1/wchan; [[ $at == msleep* ]]; do sleep 0.1; done; }'

setup_file() {
	guest_boot
	guest 'modprobe pmcctl && insmod $PMCCTL_MODULES/pmcctl_test.ko'
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
}

@test "the scope guard ends its call at an early return" {
	counting $LOADS "$(scenario early-return 2 $N)"
	has_loads scoped 2 $N
}

@test "tasks that exit inside a region leave their room to others" {
	counting "--max-tasks 4 instructions" "for i in {1..30}; do ($(scenario no-end 1 1)); done
		$(scenario hold 1 10)"
	[ "$(region held '"\(.calls) \(.dropped)"')" = "1 0" ]
}

@test "a full table of tasks drops calls, and says so" {
	counting "--max-tasks 1 instructions" "for i in {1..6}; do $(scenario hold 1 1500) & done; wait"
	[ "$(region held '.calls + .dropped')" = 6 ]
	between 1 "$(region held .dropped)" 5
	[[ $(json .warnings) == *--max-tasks* ]]
}

@test "calls outside the session's CPUs are ignored, and one that enters or leaves is dropped" {
	for cpu in 0 1; do
		counting "-C $cpu instructions" "taskset -c $((1 - cpu)) sh -c '$(scenario process 3 10)'
			$(scenario migrate 2 10)"
		[ -z "$(region process .calls)" ]
		[ "$(region migrates '"\(.calls) \(.dropped)"')" = "0 2" ]
	done
}

@test "a call that began before the session, or in an earlier one, is dropped" {
	run --separate-stderr -0 guest "set -e; $ASLEEP
		open() { $(scenario hold 1 600000) & asleep \$!; }
		open; pmcctl start instructions; open; pmcctl stop >&2; pmcctl start instructions
		kill -9 \$(jobs -p); wait; pmcctl stop --json"
	[ "$(region held '"\(.calls) \(.dropped)"')" = "0 2" ]
}

@test "read --reset starts regions again, and keeps the overhead" {
	counting "$LOADS instructions" "$(scenario process 5 1000); pmcctl read --reset >&2
		$(scenario process 2 $N)"
	has_loads process 2 $N
	between 1 "$(region process '.counts[1].overhead')" 50
}

@test "fifty calls asleep in a probed function are all counted, and those without room are missed" {
	sleepers="$ASLEEP
		for i in {1..50}; do $(scenario probed-hold 1 600000) & done
		for job in \$(jobs -p); do asleep \$job; done
		kill -9 \$(jobs -p); wait"
	counting "--probe pmc_test_probed instructions" "$sleepers"
	[ "$(region pmc_test_probed '"\(.calls) \(.dropped) \(.missed)"')" = "50 0 0" ]
	counting "--probe pmc_test_probed --max-calls 8 instructions" "${sleepers/50/20}"
	[ "$(region pmc_test_probed '.calls + .missed')" = 20 ]
	between 4 "$(region pmc_test_probed .missed)" 12
}

@test "a stock function is probed once for each system call" {
	counting "--probe __x64_sys_sethostname instructions" 'hostname a; hostname b; hostname c'
	[ "$(region __x64_sys_sethostname .calls)" = 3 ]
}

@test "probes of what is no function, or is pmcctl's own, are refused and change nothing" {
	before=$(guest registers)
	run -0 guest 'grep -m 1 -o "[a-z_0-9]*\.cold$" /proc/kallsyms || echo ret_from_fork'
	for refusal in "vfs_reed:vfs_read" "pmc_cpu_fold:pmcctl" "$output:$output"; do
		run guest "pmcctl start --probe ${refusal%:*} instructions"
		between 1 "$status" 2
		[[ $output == *"${refusal#*:}"* ]]
	done
	[ "$(guest registers)" = "$before" ]
}

@test "the example driver counts from its first call, loaded in mid-session" {
	guest 'rmmod pmcctl_test'
	counting "$LOADS 0xd1:0x08" 'insmod $PMCCTL_MODULES/pmcctl_example.ko
		for i in 1 2 3 4 5; do cat /proc/pmcctl_example >&2; done; rmmod pmcctl_example'
	[ "$(region by_rows .calls) $(region by_columns .calls)" = "5 5" ]
	# Interrupts are not masked there, so ticks add to both.
	between $((512 * 512)) "$(region by_rows '.counts[0].min')" $((512 * 512 * 2))
	holds 'a > 2 * b' "$(region by_columns '.counts[1].min')" "$(region by_rows '.counts[1].min')"
}

@test "a probe whose module was unloaded is invalid, and one that cannot fire is refused" {
	guest 'insmod $PMCCTL_MODULES/pmcctl_test.ko'
	run --separate-stderr -3 guest "pmcctl start --probe pmc_test_probed instructions
		$(scenario probed 1 10); rmmod pmcctl_test; pmcctl stop --json"
	[[ $(json .warnings) == *unloaded* ]]
	run -1 guest 'echo 0 >/proc/sys/kernel/ftrace_enabled; pmcctl start --probe vfs_read cycles'
	guest 'echo 1 >/proc/sys/kernel/ftrace_enabled'
	[[ $output == *ftrace* ]]
}
