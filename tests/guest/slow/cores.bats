#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The same event names on each of the other emulated CPUs, and the counters that must be avoided.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting
load ../lib/cores

teardown() {
	guest_halt
}

# CPU 0 is a P-core and CPU 1 an E-core.
check_hybrid() {
	known_counts 0 core
	known_counts 1 atom

	# Only the E-cores have errata of this event.
	run -0 guest 'pmcctl start -C 0 branches && pmcctl stop'
	[[ $output != *erratum* ]]

	# A raw code is reported under each core type's own name.
	measure 1 0xd1:0x40:u,l3_miss:u "loads miss $LOADS"
	json '[.counts[0, 1] | .core_type, .name] ==
		["core", "MEM_LOAD_RETIRED.FB_HIT", "atom", "MEM_LOAD_UOPS_RETIRED.L1_MISS"]'
	within 1 "$(total 0xd1:0x40:u atom)" "$LOADS"
	json '.counts[3] | .core_type == "atom" and .status == "not_measured" and .count == null'
	json '.warnings | any(test("not one event"))'

	# It makes a tenth of its loads at a time, on each core in turn.
	measure 0 l1_miss:u "loads -m -r 2 miss $LOADS"
	for type in core atom; do
		within 2 "$(total l1_miss:u $type)" "$LOADS"
		within 2 "$(in_region l1_miss:u $type)" "$LOADS"
	done

	run -0 --separate-stderr guest 'insmod $PMCCTL_MODULES/pmcctl_test.ko
		pmcctl stat --json -o - -e l1_hit:k sh -c "echo migrate 5 400000 >/proc/pmcctl_test"'
	within 2 "$(in_region l1_hit:k core)" 1000000
	within 2 "$(in_region l1_hit:k atom)" 1000000

	# From a cpuset, CPUID cannot be asked on the other core type.
	run -0 --separate-stderr guest 'mkdir /tmp/cg; mount -t cgroup2 none /tmp/cg; cd /tmp/cg
		echo +cpuset >cgroup.subtree_control; mkdir one; echo 1 >one/cpuset.cpus
		echo $$ >one/cgroup.procs; pmcctl list --json l1_miss'
	json 'map([.core_type, .config]) == [["core", "0x08d1"], ["atom", "0x40d1"]]'
}

@test "skylake gives known counts, and with SMT has no leak to warn of" {
	guest_boot --cpu skylake --smt
	known_counts 0
	json '.warnings | all(test("erratum") | not)'
}

@test "sapphirerapids gives known counts, and keeps load events on counters 0 to 3" {
	guest_boot --cpu sapphirerapids
	known_counts 0
	measure 0 '{cache-misses,cache-references,branches,INST_RETIRED.ANY_P,l1_hit,l1_miss:u}' \
		"loads miss $LOADS"
	within 1 "$(total l1_miss:u)" "$LOADS"
}

@test "meteorlake counts each core type with its own codes" {
	guest_boot --cpu meteorlake --kernel 7.3
	check_hybrid
}

@test "lunarlake does too, and its L1 hits include those beyond L0" {
	guest_boot --cpu lunarlake --kernel 7.3
	check_hybrid
	measure 0 l1_hit:u,cpu_core/event=0xd1,umask=1/u "loads -r 1 chase $LOADS 16384"
	within 1 "$(in_region l1_hit:u core)" "$LOADS"
	between 0 "$(in_region cpu_core/event=0xd1,umask=1/u core)" 2000
}

@test "on Haswell with SMT the leak is named, and both siblings together have every count" {
	guest_boot --smt
	run -0 --separate-stderr guest "pmcctl stat -a --per-core --json -o - -e l1_hit:u,l1_miss:u \
		taskset -c 0 loads hit 8000000"
	json '.warnings | any(test("HSD29.*turn SMT off"))'
	within 1 "$(json '.counts[0].per_cpu["0"]')" 7000000
	within 2 "$(total l1_hit:u)" 8000000

	guest 'echo off >/sys/devices/system/cpu/smt/control'
	measure 0 l1_hit:u,l1_miss:u true
	json '.warnings | all(test("HSD29") | not)'
}

@test "where TSX microcode owns counter 3, three counters are used, and it says why" {
	guest_boot --cpu skylake --fault tsx-abort
	measure 0 l1_hit:u,l2_miss:u,l2_hit:u,l1_miss:u "loads miss $LOADS"
	within 1 "$(total l1_miss:u)" "$LOADS"
	run -2 guest 'pmcctl start l1_hit l1_miss l2_hit l2_miss'
	[[ $output == *"counter 3 is not used"*TSX* ]]
	run -0 guest 'pmcctl cache -- true'
	[[ $output == *TSX* ]]
}

@test "on an unknown model raw and architectural events work, and no name is guessed" {
	guest_boot --cpu unknown
	measure 0 0xd1:0x08:u,instructions:u "loads miss $LOADS"
	within 1 "$(total 0xd1:0x08:u)" "$LOADS"
	within 10 "$(total instructions:u)" $((3 * LOADS))
	json '.metrics.l1_miss_rate == null and (.warnings | any(test("does not know")))'
	run -2 guest 'pmcctl stat -e l1_miss true'
	[[ $output == *"guesses no names"* ]]
}

@test "events go around the counters that firmware holds" {
	guest_boot --fault firmware
	measure 0 cycles:u,l1_hit:u,l2_hit:u,l1_miss:u "loads miss $LOADS"
	within 1 "$(total l1_miss:u)" "$LOADS"
	within 10 "$(total cycles:u)" $((3 * LOADS))
	run -1 guest 'pmcctl stat -e ref-cycles true'
	[[ $output == *firmware* ]]

	# The plan is made again once the held counters are known.
	run -0 --separate-stderr guest 'pmcctl cache --json -o - true'
	json '[.counts[].event] | length == 11 and length == (unique | length)'
}
