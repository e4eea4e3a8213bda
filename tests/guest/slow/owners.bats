#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Who and where: parts, targets and probes against known counts. Every kernel runs these.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/counting
load ../lib/owners

setup_file() {
	boot_with_applications
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
}

@test "two applications that drive one region at the same time each get their own counts" {
	counting "--by process --histogram $ALL_LOADS" "/tmp/alpha -c '$(scenario process 6 "$N")' &
		/tmp/beta -c '$(scenario process 2 $((2 * N))); $(scenario softirq 1 "$N")'; wait"
	has_part alpha process 6 $((6 * N))
	has_part beta process 2 $((4 * N))
	within 1 "$(part alpha '.counts[0].max' process)" "$N"
	within 1 "$(part beta '.counts[0].min' process)" $((2 * N))
	has_part interrupts softirq 1 "$N"
	[ "$(region process '[.counts[0].histogram[][2]] | add')" = 8 ]
	# The rest is the shell's own work.
	between $((6 * N)) "$(part alpha '.counts[0].count')" $((7 * N))
	parts_add_up
}

@test "a command's calls are told from those of other tasks and of interrupts" {
	guest 'mkfifo /tmp/go /tmp/done'
	guest "(read -r </tmp/go; $(scenario process 3 "$N"); $(scenario probed 1 "$N"); echo >/tmp/done) &"
	stat_json "-e $ALL_LOADS --probe pmc_test_probed -- sh -c 'echo >/tmp/go
		$(scenario process 2 "$N"); $(scenario hardirq 1 "$N"); $(scenario probed 4 "$N"); read x </tmp/done'"
	has_part target process 2 $((2 * N))
	has_part other process 3 $((3 * N))
	has_part target pmc_test_probed 4 $((4 * N))
	has_part other pmc_test_probed 1 "$N"
	has_part interrupts hardirq 1 "$N"
	[ "$(region process .calls)" = 5 ]
	parts_add_up
}

@test "two cgroups get their own counts, and one of them can be the target" {
	both="sh -c '$(join job1/step); $(scenario process 3 "$N"); exec loads hit $((2 * N))' &
		sh -c '$(join job2); $(scenario process 1 "$N"); exec loads hit $((5 * N))'; wait"
	counting "--by cgroup $ALL_LOADS $ALL_LOADS:u" "$both"
	has_part /job1/step process 3 $((3 * N))
	has_part /job2 process 1 "$N"
	within 1 "$(part /job2 '.counts[1].count')" $((5 * N))
	[ "$(part /job2 .id)" = "$(guest stat -c %i /sys/fs/cgroup/job2)" ]
	parts_add_up

	stat_json "-e $ALL_LOADS,$ALL_LOADS:u -G job1 -- sh -c \"$both\""
	between $((2 * N)) "$(json '.counts[1].count')" $((2 * N + N / 20))
	has_part target process 3 $((3 * N))
	has_part other process 1 "$N"
}

@test "a module's functions that call each other have their own counts" {
	stat_json "-e $ALL_LOADS --tree --probe 'pmcctl_test:pmc_tree_*' -- sh -c '$(scenario tree 1 "$N")'"
	[ "$(json '[.regions[] | "\(.source) \(.name) \(.calls)"] | sort | join(",")')" = \
		'probe pmc_tree_branch 2,probe pmc_tree_leaf 7,probe pmc_tree_root 1' ]
	within 1 "$(region pmc_tree_root '.counts[0].sum')" $((16 * N))
	within 1 "$(region pmc_tree_root '.counts[0].self')" $((5 * N))
	within 1 "$(region pmc_tree_branch '.counts[0].self')" $((4 * N))
	within 1 "$(region pmc_tree_leaf '.counts[0].self')" $((7 * N))
	[ "$(json '.paths[] | select(.path == ["pmc_tree_root", "pmc_tree_branch", "pmc_tree_leaf"]).calls')" = 6 ]
}

@test "a system call, an interrupt, a softirq and a work item count their own loads" {
	stat_json "-e $ALL_LOADS --probe syscall:write --probe irq:irq_work --probe softirq:TIMER \
		--probe 'work:*' -- sh -c '$(scenario probed-sleep 1 $((2 * N))); $(scenario probed 2 "$N")'"
	[ "$(region write .source)" = syscall ]
	has_part target write 2 $((4 * N))
	counting "--probe 'irq:*' --probe softirq:TIMER --probe 'work:*' $ALL_LOADS" \
		"$(scenario hardirq 1 "$N"); $(scenario softirq 1 $((2 * N))); $(scenario work 2 $((3 * N)))"
	[ "$(json '[.regions[] | select(.name | IN("irq_work", "TIMER", "pmc_test_work")).source] |
		sort | join(" ")')" = 'irq softirq work' ]
	within 1 "$(region irq_work '.counts[0].max')" "$N"
	within 1 "$(region TIMER '.counts[0].max')" $((2 * N))
	[ "$(region pmc_test_work .calls)" = 2 ]
	within 1 "$(region pmc_test_work '.counts[0].sum')" $((6 * N))
}

@test "work before an exec stays with the old name, and a process keeps it all" {
	first="/tmp/alpha -c '$(scenario process 2 "$N"); exec loads -r 1 hit $((3 * N))'"
	stat_json "-e $ALL_LOADS,$ALL_LOADS:u --by comm -- $first"
	has_part alpha process 2 $((2 * N))
	between $((2 * N)) "$(part alpha '.counts[0].count')" $((3 * N))
	between 0 "$(part alpha '.counts[1].count')" $((N / 10))
	within 2 "$(part loads '.counts[1].count')" $((3 * N))
	within 1 "$(part loads '.counts[1].sum' work)" $((3 * N))
	parts_add_up
	stat_json "-e $ALL_LOADS --by process -- $first"
	[ "$(json '[.parts[] | "\(.kind) \(.name)"] | join(",")')" = 'process loads' ]
	has_part loads process 2 $((2 * N))
	parts_add_up
}
