#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Kernel regions and probes, against pmcctl_test.ko's known counts.
# shellcheck disable=SC2016,SC2086,SC2154

load lib/helpers
load lib/module
load lib/region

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

@test "regions count their loads in a task, both kinds of interrupt, nested and recursive" {
	check_contexts
}

@test "a region that sleeps, is preempted or migrates counts its own task only" {
	check_switches
}

@test "a probed function counts its own loads, also when it sleeps" {
	check_probe
}

@test "a region includes the interrupts inside it, and a call in an NMI is dropped" {
	counting $LOADS "$(scenario interrupted 1 $((2 * N))); $(scenario nmi 3 10)"
	has_loads hardirq 1 $((2 * N))
	has_loads interrupted 1 $((4 * N))
	[ "$(region nmi '"\(.calls) \(.dropped)"')" = "0 3" ]
}

@test "the overhead is what a region with nothing to do counts, and each CPU has its own rows" {
	counting "$LOADS instructions" "taskset -c 1 sh -c '$(scenario process 50 100)'"
	# Around its 100 loads the workload saves the interrupt flag, and returns.
	between 100 "$(region process '.counts[0] | .min - .overhead')" 104
	between 300 "$(region process '.counts[1] | .min - .overhead')" 330
	[ "$(region process '.counts[0].per_cpu | map_values(.calls) | tojson')" = '{"1":50}' ]
}

@test "a missing end is harmless, in its own task and after that task has gone" {
	counting $LOADS "for i in 1 2 3 4 5; do ($(scenario no-end 3 10)); done
		$(scenario no-end 3 10); $(scenario sleep 1 $((2 * N))); $(scenario process 1 $N)"
	has_loads sleeps 1 $((2 * N))
	has_loads process 1 $N
	[ -z "$(region abandoned .calls)" ]
}

@test "a full pool keeps the regions that it has, and says what it lost" {
	counting "--max-regions 10 instructions" "$(scenario many 2 25)"
	[ "$(json '[.regions[].calls] | "\(length) \(unique)"')" = "10 [2]" ]
	[[ $(json .warnings) == *30*--max-regions* ]]
}

@test "a module can come and go with calls in flight, and its results stay" {
	guest 'rmmod pmcctl_test'
	counting $LOADS "for i in 1 2 3; do
		insmod \$PMCCTL_MODULES/pmcctl_test.ko busy=1; $(scenario process 1 $N)
		rmmod pmcctl_test; done"
	has_loads process 3 $N
	between 1 "$(region background .calls)" 1e9
	run --separate-stderr -0 guest 'pmcctl read --json'
	has_loads process 3 $N
}
