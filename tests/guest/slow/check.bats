#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The check on every healthy CPU and under every fault, and the experiments that need other guests.

load ../lib/helpers
load ../lib/known

teardown() {
	guest_halt
}

# passes_on CPU CORE_TYPES COUNTERS [OPTION...]
passes_on() {
	guest_boot --cpu "$1" "${@:4}"
	measure 0 'pmcctl bench all --duration 0 --max-size 4'
	is .check.verdict pass
	is '[.check.rows[] | select(.what == "l2_hit" and .verdict == "pass") | .core_type // "-"]
		| unique | join(" ")' "$2"
	is '[.check.rows[] | select(.kind == "counter" and .verdict == "pass")] | length' "$3"
	is '[.bench[] | select(.verdict != "as_predicted") | .experiment] | join(" ")' ''
}

# fails_on FAULT NAMES
fails_on() {
	guest_boot --fault "$1"
	measure 3 'pmcctl check --duration 0'
	is .check.verdict fail
	[ "$(having fail)" = "$2" ]
	failures=$(get '.check.failures[]')
}

@test "check passes on skylake" {
	passes_on skylake - 7
}

@test "check passes on sapphirerapids" {
	passes_on sapphirerapids - 12
}

@test "check passes on alderlake, with the counters that CPUID leaves out" {
	passes_on alderlake 'atom core' 21
}

@test "check passes on both core types of meteorlake" {
	passes_on meteorlake 'atom core' 23
	is '[.check.rows[] | select(.core_type == "atom" and .what == "l3_miss")]
		| map("\(.verdict) \(.seen)") | join(" ")' 'not_checked null'
	measure 0 'pmcctl bench fill-buffer -C 1'
	is '.bench[0] | "\(.core_type) \(.verdict)"' 'atom as_predicted'
}

@test "of meteorlake's E-cores, one with an L3 is chosen" {
	guest_boot --cpu meteorlake --smp 4
	measure 0 'pmcctl check --duration 0'
	is .check.verdict pass
	is '.check.cpus[] | select(.core_type == "atom") | .cpu' 2
	is '.check.rows[] | select(.core_type == "atom" and .what == "l3_hit"
		and .pattern == "chase-l3") | .verdict' pass
	measure 0 'pmcctl bench fill-buffer -C 2-3'
	is '.bench[0].cpu' 2
	measure 0 'pmcctl check --duration 0 -C 3'
	is .check.verdict pass
	[[ $(get '.check.doubts[]') == *'chase-l3 on core type atom: this core has no L3'* ]]
}

@test "check passes on lunarlake: two levels of L1, no L3 for the E-core, seven fixed counters" {
	passes_on lunarlake 'atom core' 26
	is '[.check.rows[] | select(.kind == "counter" and .verdict == "not_checked") | .what]
		| join(",")' 'fixed counter 4,fixed counter 5'
	[[ $(get '.check.doubts[]') == *'fixed counter 4 on core type atom: no pattern'* ]]
	is '.check.doubts | length' 3
	is '.check.cpus[0] | "\(.cache_bytes[0]) \(.unlisted_l1_bytes)"' '8192 32768'
}

@test "kvm-shared: the check passes, and says that there is a limit" {
	passes_on skylake - 7 --fault kvm-shared
	[[ $(get '.check.doubts[]') == *'limit on counters at once'*': fixed counter 1.'* ]]
	run -0 guest 'pmcctl check --duration 0'
	[[ $output == *'limit on counters at once'* && ${lines[-1]} == 'Verdict: pass.'* ]]
}

@test "kvm-no-count: the hypervisor's own instructions do not pass for counting" {
	fails_on kvm-no-count ''
	[[ $failures == 'no counter counts'* ]]
	run -1 guest 'pmcctl bench width'
	run -1 guest 'pmcctl start 0xd1:0x01 0xd1:0x08'
}

@test "dead-counter: the counter is named, and no event is blamed" {
	fails_on dead-counter 'counter 2'
	[[ $failures == 'counter 2 counted 0 for 12,288'* ]]
}

@test "undercount: the L3 events are named, with the erratum" {
	fails_on undercount l3_hit,l3_miss
	[[ $failures == *MEM_LOAD_UOPS_RETIRED.L3_HIT*HSD25*L3_MISS*HSD25* ]]
	run -3 guest 'pmcctl check --duration 0'
	[[ $output == *'FAIL: l3_hit'* && ${lines[-1]} == 'Verdict: FAIL.'* ]]
	run -3 --separate-stderr guest 'pmcctl check --duration 0 --csv'
	grep -E '^check,chase-memory,1,,l3_miss,24[0-9]{2},counted,true,off,4096,4096,.*,fail,' <<<"$output"
}

@test "misattribute: both events are named, though the totals add up" {
	fails_on misattribute l2_hit,l2_miss,l3_hit
	is '[.regions[] | select(.name == "chase-l2") | .checks[].verdict] | unique | join(" ")' holds
}

@test "unclassified: the loads in no class are named" {
	fails_on unclassified l1_hit,l1_miss,l2_hit,l2_miss,l3_hit,l3_miss
	[[ $failures == '33% of the loads of chase-l1 are unclassified'* ]]
	measure 0 'pmcctl bench remote'
	[[ $(get '.bench[0].findings[0]') == '33% of the loads are in no class, though their'* ]]
	measure 0 'pmcctl bench width'
	is '.bench[0].verdict' differs
}

@test "no-count: a failure with a name, not a table of zeros" {
	fails_on no-count ''
	[[ $failures == 'no counter counts'* ]]
	is '.emulated' true
	run -1 guest 'pmcctl bench width'
}

@test "the SMT leak of Haswell is caught, and its erratum named" {
	guest_boot --smt --smp 4
	measure 3 'pmcctl check --duration 0'
	[[ $(get '.check.failures[] | select(startswith("all_loads"))') == *HSD29* ]]
	check_prefetch_restored 4
}

@test "SMT is no failure on a core without that erratum" {
	guest_boot --cpu skylake --smt --smp 4
	measure 0 'pmcctl check --duration 0'
	is .check.verdict pass
}

@test "counters that firmware holds, or microcode overwrites, are left out and listed" {
	guest_boot --fault firmware
	measure 0 'pmcctl check --duration 0'
	is .check.verdict pass
	[ "$(having not_checked)" = 'counter 3,fixed counter 1,fixed counter 2' ]
	guest_boot --cpu skylake --fault tsx-abort
	measure 0 'pmcctl check --duration 0'
	[ "$(having not_checked)" = 'counter 3' ]
	[[ $(get '.check.doubts[]') == *TSX* ]]
}

@test "a neighbour that thrashes the caches is no failure" {
	guest_boot
	guest 'taskset -c 0 dd if=/dev/zero of=/dev/null bs=8M &>/dev/null &
		taskset -c 1 dd if=/dev/zero of=/dev/null bs=8M &>/dev/null &'
	measure 0 'pmcctl check --duration 0'
	[ -z "$(having fail)" ]
}

@test "remote finds the other node, to read and to write" {
	guest_boot --smp 4 --numa 2
	measure 0 'pmcctl bench remote'
	is '.bench[0].setting[0]' 'CPU 3 is on node 1; five threads on node 0 read the objects.'
	within 1 "$(count read all_loads)" 100000
	measure 0 'pmcctl bench remote --write -C 0'
	is '.bench[0].setting[0]' 'CPU 0 is on node 0; five threads on node 1 write the objects.'
	within 1 "$(count written all_loads)" 100000
}

@test "the sweep keeps within the memory limit of a cgroup above its own" {
	guest_boot
	guest 'mkdir /tmp/cg && mount -t cgroup2 none /tmp/cg && cd /tmp/cg &&
		echo +memory >cgroup.subtree_control && mkdir -p a/b && echo 24M >a/memory.max'
	measure 0 'echo $$ >/tmp/cg/a/b/cgroup.procs && pmcctl bench sweep --max-size 32'
	is '.bench[0].rows[-1].name' '4 MiB'
	[[ $(get '.bench[0].setting[]') == *"stops at 4 MiB"*"cgroup's memory limit"* ]]
}

@test "bench all writes one record, which report reads back" {
	guest_boot
	guest 'cd /tmp && pmcctl bench all --json -o pmcctl-%h.json'
	measure 0 'pmcctl report /tmp/pmcctl-*.json'
	is 'length' 1
	is '.[0] | "\(.check.verdict) \(.emulated)"' 'pass true'
	is '.[0].bench | map(.experiment) | join(" ")' \
		'sweep width compulsory fill-buffer stores odd-loads remote remote prefetch prefetch overhead'
	is '.[0].bench | map(.verdict) | unique | join(" ")' as_predicted
}

@test "an unknown model: the counters are checked, and --no-prefetch is refused" {
	guest_boot --cpu unknown
	measure 0 'pmcctl check --duration 0'
	is .check.verdict inconclusive
	is '[.check.rows[] | select(.verdict == "pass")] | length' 7
	[[ $(get '.check.doubts[]') == 'No cache event was checked'* ]]
	for command in 'start --no-prefetch cycles' 'stat --no-prefetch -e cycles -- true' \
		'bench overhead --no-prefetch'; do
		run -1 guest "pmcctl $command"
		[[ $output == *'prefetcher bits of this CPU'*'not known'* ]]
	done
	[ "$(prefetch_msrs)" = '0 0' ]
}

@test "a hypervisor that refuses the prefetcher register: check goes on, --no-prefetch does not" {
	guest_boot --fault no-prefetch-msr
	measure 0 'pmcctl check --duration 0'
	is .check.verdict pass
	[[ $(get '.warnings[]') == *'prefetchers were left as they are'* ]]
	run -1 guest 'pmcctl bench width --no-prefetch'
}
