#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The pitfalls of docs/pitfalls.md that only a guest can show, and that no other file holds.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting

N=1000000
RDPMC=/sys/bus/event_source/devices/cpu/rdpmc
TRACING=/sys/kernel/tracing

# The tests that boot another guest come last.
setup_file() {
	guest_boot --cpu skylake --fault tsx-abort
}

teardown_file() {
	guest_halt
}

# After a test that has failed, or whose guest has gone, there may be nothing to stop.
teardown() {
	guest 'pmcctl stop' &>/dev/null || true
}

# msr_writes FILTER TEXT: leaves in $output a line "CPU MSR VALUE", the last two in hex, for each
# write that the kernel's own tracepoint sees while TEXT runs.
msr_writes() {
	run -0 --separate-stderr guest "set -e; event=$TRACING/events/msr/write_msr
		echo '$1' >\$event/filter; echo >$TRACING/trace
		echo 1 >$TRACING/tracing_on; echo 1 >\$event/enable
		{ $2; } >&2
		echo 0 >\$event/enable; cat $TRACING/trace"
	output=$(sed -nE 's/.*\[0*([0-9]+)\].* write_msr: ([0-9a-f]+), value ([0-9a-f]+).*/\1 \2 \3/p' \
		<<<"$output")
	echo "$output"
}

# The event selectors show that the module's writes are seen. The others are TSX_FORCE_ABORT
# and TSX_CTRL.
@test "TSX is left alone: its registers are never written, and no event goes on counter 3" {
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
	msr_writes 'msr == 0x10f || msr == 0x122 || (msr >= 0x186 && msr <= 0x189)' \
		'pmcctl stat -o /dev/null -e l1_hit,l1_miss,l2_hit,l2_miss true'
	for msr in 186 187 188; do
		grep -E "^0 $msr 43..d1\$" <<<"$output"
	done
	run -1 grep -E ' (10f|122) | 189 43..d1$' <<<"$output"
	[ "$(guest 'rdmsr -a 0x10f' | xargs)" = '0 0' ]
}

# emulator-insn runs rdpmc, which is a segmentation fault without CR4.PCE.
@test "CR4.PCE stays as the kernel set it, and regions count without it" {
	guest "echo 0 >$RDPMC"
	run -139 guest 'pmcctl stat -o /dev/null -e l1_hit,l1_miss emulator-insn state'
	run -0 --separate-stderr guest "pmcctl stat --json -o - -e l1_hit:u loads -r 1 hit $N"
	within 1 "$(json '.regions[0].counts[0].sum')" $N
	guest 'pmcctl start l1_hit:u l1_miss:u'
	for cpu in 0 1; do
		run -139 guest "taskset -c $cpu emulator-insn state"
	done
	run -0 --separate-stderr guest "loads hit $N && pmcctl stop --json"
	between $N "$(json '.counts[0].count')" 1e10

	guest "set -e; echo 2 >$RDPMC
		everywhere() { taskset -c 0 emulator-insn state; taskset -c 1 emulator-insn state; }
		pmcctl start l1_hit l1_miss; everywhere; pmcctl stop; everywhere; echo 1 >$RDPMC"
}

@test "following tasks hooks no kernel function, and the module imports no way to find one" {
	local hooks="cat /sys/kernel/debug/kprobes/list $TRACING/enabled_functions"

	before=$(guest "$hooks")
	run -0 --separate-stderr guest "pmcctl stat -o /tmp/record --json -e l1_hit:u \
		sh -c 'loads -r 1 -m hit $N && $hooks'"
	[ "$output" = "$before" ]
	run -0 --separate-stderr guest 'cat /tmp/record'
	within 1 "$(json '.regions[0].counts[0].sum')" $N
	# A hook would have shown.
	run -0 --separate-stderr guest "pmcctl stat -o /dev/null --probe vfs_read -e cycles $hooks"
	[[ $output == *vfs_read* ]]

	run -0 nm -u "$(guest 'echo $PMCCTL_KO')"
	[[ $output == *tracepoint_probe_register* ]]
	run -1 grep -E 'kallsyms|\<register_(kprobe|fprobe|ftrace)|text_poke|cr4' <<<"$output"
}

@test "each read verifies the registers, and putting a selector back does not clear the doubt" {
	guest 'pmcctl start 0xd1:0x01:u'
	run -0 --separate-stderr guest 'pmcctl read --json'
	json '.counts[0].status == "counted"'
	for selector in 0x4300c0 0x4101d1; do
		run -3 --separate-stderr guest "wrmsr -p 1 0x186 $selector && pmcctl read --json"
		json '.counts[0] | .status == "invalid" and .count == null and .per_cpu["0"] != null'
		json 'any(.warnings[]; contains("CPU 1 are invalid"))'
	done
}

# This suspend turns back once tasks are frozen, so that the trace can still be read.
@test "a suspend puts each CPU's selector back, and resuming programs it again" {
	guest 'set -e; echo 0 >/proc/sys/kernel/nmi_watchdog; wrmsr -a 0x186 0x1234
		echo freezer >/sys/power/pm_test; echo 0 >/sys/module/suspend/parameters/pm_test_delay
		pmcctl start 0xd1:0x01:u'
	msr_writes 'msr == 0x186' 'echo mem >/sys/power/state'
	for cpu in 0 1; do
		[ "$(awk -v cpu=$cpu '$1 == cpu { print $3 }' <<<"$output" | xargs)" = '1234 4101d1' ]
	done
	run -0 --separate-stderr guest 'pmcctl stop --json'
	json '.counts[0].status == "counted" and any(.warnings[]; contains("suspended 1 time"))'
}

# The last in this guest, since it cannot be undone.
@test "a rejected module stops stat and cache before the command runs, with no counts" {
	guest '[ -e /sys/module/module/parameters/sig_enforce ]' || skip "this kernel checks none"
	guest 'pmcctl unload && echo 1 >/sys/module/module/parameters/sig_enforce'
	for command in 'stat -e cycles' 'stat -r 3 -x, -e cycles' cache; do
		run -1 --separate-stderr guest "pmcctl $command -- echo ran"
		echo "$stderr"
		[ -z "$output" ]
		[ "${#stderr_lines[@]}" = 2 ]
		[[ ${stderr_lines[0]} == 'pmcctl: '*'rejects the module'* ]]
		[[ ${stderr_lines[1]} == '  fix: '*'mokutil --import'* ]]
	done
}

@test "with no virtual PMU, stat says so, and report and list still work" {
	guest_boot --cpu none
	run -1 --separate-stderr guest 'pmcctl stat -e cycles echo ran'
	[[ -z $output && $stderr == *'virtual machine has no PMU'* ]]
	run -0 --separate-stderr guest 'printf "%s mem_load_retired.l1_%s\n" 900 hit 100 miss |
		pmcctl report --json -'
	json '.[0].metrics.l1_miss_rate == 0.1'
	run -0 --separate-stderr guest 'pmcctl list --json cache-misses'
	json '.[0].config == "0x412e"'
	run -0 --separate-stderr guest 'pmcctl list --cpu skylake --json l1_miss'
	json '.[0].config == "0x08d1"'
	guest 'test ! -e /sys/module/pmcctl'
}

@test "counters that never move stop start, stat and cache before anything is reported" {
	guest_boot --fault no-count
	before=$(guest registers)
	for command in 'start --json cycles l1_hit' 'stat -e cycles,l1_hit -- echo ran' \
		'stat -a --duration 10ms -e cycles' 'cache -- echo ran'; do
		run -1 --separate-stderr guest "pmcctl $command"
		echo "$stderr"
		[ -z "$output" ]
		[[ $stderr == 'pmcctl: '*'count nothing'*'fix: '*'virtual PMU'* ]]
		[ "${#stderr_lines[@]}" = 2 ]
	done
	run -1 guest 'pmcctl read'
	[[ $output == *'no session'* ]]
	diff <(echo "$before") <(guest registers)
}

# Here perf's reservation excludes nothing, so it does not show that the watchdog has a counter.
@test "on PMU version 6 a raw event counts on both core types, and the watchdog is paused" {
	guest_boot --cpu lunarlake --kernel 7.3
	run -0 --separate-stderr guest 'pmcctl info --json'
	json '[.pmu[].version] == [6, 6]'
	for cpu in 0 1; do
		run -0 --separate-stderr guest "taskset -c $cpu pmcctl stat --json -o - -e 0xd0:0x81:u \
			loads hit $((4 * N))"
		within 1 "$(json ".counts[$cpu].count")" $((4 * N))
	done
	json 'any(.warnings[]; contains("perf cannot be locked out"))'
	run -0 --separate-stderr guest 'set -e; watchdog=/proc/sys/kernel/nmi_watchdog; cat $watchdog
		pmcctl start cycles; cat $watchdog; pmcctl stop >&2; cat $watchdog'
	[ "${lines[*]}" = '1 0 1' ]
}
