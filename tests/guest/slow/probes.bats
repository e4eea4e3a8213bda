#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Patterns of probes: their limits, attaching them, and calls that never end.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/counting
load ../lib/owners

setup_file() {
	boot_with_applications
	guest 'insmod $PMCCTL_MODULES/pmcctl_many.ko'
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
}

has_fprobe() {
	guest 'grep -q " register_fprobe_ips$" /proc/kallsyms'
}

@test "what cannot be probed is skipped and counted, and what matches nothing is refused" {
	counting "--probe 'pmc_tree_l*' --probe 'pmcctl:pmc_cpu_fol*' $ALL_LOADS" "$(scenario tree 1 10)"
	[[ $(json .warnings) == *'1 of the 2 that matched cannot be probed'* ]]
	[ "$(region pmc_tree_leaf .calls)" = 7 ]
	refused 1 'allows no probe' '' "pmcctl start --probe 'pmcctl:pmc_cpu_fol*' cycles"
	refused 1 "no function matches 'xfs:*'" 'load the module' "pmcctl start --probe 'xfs:*' cycles"
	refused 1 'matches 1100 functions' narrower "pmcctl start --probe 'pmc_many_*' cycles"
	refused 1 "no system call is called 'raed'" 'syscall:read' 'pmcctl start --probe syscall:raed cycles'
}

@test "a device's interrupt handler is a region of its name" {
	counting "--probe 'irq:virtio*' instructions" 'cat /usr/include/linux/*.h | wc >&2'
	json '.regions | length > 0 and all(.[]; .source == "irq" and (.name | startswith("virtio")) and .calls > 0)'
}

@test "probes are attached once for all passes and runs, and removed afterwards" {
	stat_json "--per-pass 1 -r 2 -e $L1_HIT,$L1_MISS --probe 'pmc_tree_*' \
		--probe vfs_read -- sh -c '$(scenario tree 1 10); grep -c . /sys/kernel/tracing/enabled_functions >>/tmp/seen'"
	[ "$(region pmc_tree_leaf '[.calls, .dropped, .counts[].calls] | join(" ")')" = '7 0 7 7' ]
	[ "$(region vfs_read .dropped)" = 0 ]
	[ "$(guest 'sort -u /tmp/seen | wc -l; grep -c . /sys/kernel/tracing/enabled_functions; true')" = $'1\n0' ]
	run -0 guest "strace -fo /tmp/calls -e ioctl pmcctl stat -o /dev/null -r 3 --probe pmc_tree_leaf true
		grep -o '0xb9, 0x4[2d]' /tmp/calls | uniq -c"
	[[ ${#lines[@]} == 2 && ${lines[0]} == *0x4d && ${lines[1]} == *' 3 0xb9, 0x42' ]]
}

@test "the probes' cost comes off their parents, also if a call had not ended" {
	guest "$(scenario tree 1000000 1000) & echo \$! >/tmp/pid"
	run -0 --separate-stderr guest "pmcctl stat --json -p \$(cat /tmp/pid) --duration 1 -e $ALL_LOADS \
		--tree --probe 'pmc_tree_*' --subtract-overhead -o /tmp/record; kill -9 \$(cat /tmp/pid); cat /tmp/record"
	# A root's own 5,000 loads stay, with any tick that lands on it. Its three children's probes make over 400.
	between 4950 "$(region pmc_tree_root '.counts[0] | (.self - .self_overhead) / .calls')" \
		"$(region pmc_tree_root '.counts[0] | .self / .calls - 400')"
	"$TOP/build/bin/pmcctl" report - <<<"$output" | grep -A 3 '^Self counts.*overhead subtracted' | grep pmc_tree_leaf
}

@test "calls that never return use nothing up" {
	counting "--max-tasks 4 --max-calls 4 --probe syscall:exit_group --probe syscall:write instructions" \
		"task-memory spawn 300; $(scenario process 1 10)"
	[ "$(region exit_group '[.calls, .missed, .dropped] | join(" ")')" = '0 0 0' ]
	[ "$(region write .missed)" = 0 ]
	between 1 "$(region write .calls)" 100
}

@test "the system calls of a 32-bit program are not taken for others, and get a warning" {
	# It fails, since it finds the counters in use.
	run -1 --separate-stderr guest "pmcctl stat --json -o - -e instructions --probe 'syscall:*' -- device32"
	json '[.regions[]? | select(any(.parts[]; .kind == "target")).name] - ["execve"] == []'
	[[ $(json .warnings) == *'32-bit program'* ]]
}

@test "deep recursion is counted, and what is too deep is reported as missed" {
	counting '--probe pmc_test_descend instructions' "$(scenario descend 2 40)"
	[ "$(region pmc_test_descend '"\(.calls) \(.missed)"')" = '80 0' ]
	counting '--probe pmc_test_descend instructions' "$(scenario descend 1 270)"
	[ "$(region pmc_test_descend '.calls + .missed')" = 270 ]
	[[ $(json .warnings) == *missed* ]]
}

@test "1,024 functions are probed at once" {
	has_fprobe || skip 'kretprobes would take minutes here'
	counting "--probe 'pmc_many_1*' --probe 'pmc_many_20[01]?' --probe 'pmc_many_202[0-3]' instructions" \
		'echo 1 >/sys/module/pmcctl_many/parameters/call'
	json '.regions | length == 1024 and all(.[]; .calls == 1)'
}

@test "attaching kretprobes shows progress, and can be interrupted" {
	! has_fprobe || skip 'one fprobe takes a single step'
	run -0 guest "script -qfc \"pmcctl stat --probe 'pmc_many_1*' touch /tmp/ran; echo status \\\$?\" /tmp/screen >/dev/null &
		until grep -qs 'attaching probes: [0-9]* of 1000' /tmp/screen; do sleep 0.1; done
		pkill -TERM -x pmcctl; wait; cat /tmp/screen /sys/kernel/debug/kprobes/list; [ ! -e /tmp/ran ]"
	[[ $output == *'interrupted while attaching'*'status 143'* && $output != *' r  '* ]]
}

@test "probes work under lockdown=integrity, and are refused at confidentiality" {
	guest 'mkdir /tmp/security && mount -t securityfs none /tmp/security &&
		echo integrity >/tmp/security/lockdown'
	counting "--probe 'pmc_tree_*' --probe syscall:write $ALL_LOADS" "$(scenario tree 1 10)"
	[ "$(region pmc_tree_leaf .calls)" = 7 ]
	guest 'echo confidentiality >/tmp/security/lockdown'
	for probe in vfs_read syscall:read; do
		run -1 guest "pmcctl start --probe $probe instructions"
		[[ $output == *lockdown=confidentiality* ]]
	done
}
