#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What is AMD's own: its events beside perf's, the cache report, pairs of counters, and its registers.
# The session, region and probe tests run on these CPUs too; see tests/suites.mk.
# shellcheck disable=SC2016,SC2154 # the guest and jq expand their text, and run sets $stderr

export PMCCTL_CPU=${PMCCTL_CPU:-zen4}

load ../lib/helpers
load ../lib/module
load ../lib/counting

N=4000000

setup_file() {
	guest_boot --smp 2 --numa 2
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
}

stat() {
	run -0 --separate-stderr guest "pmcctl stat --json -o - $*"
}

count() {
	json ".counts[] | select(.event == \"$1\").count"
}

perf_is_locked_out() {
	guest 'pmcctl start cycles'
	run guest 'perf stat -x, -e instructions true'
	[ "$status" -ne 125 ]
	run ! grep -E '^[0-9]+,' <<<"$output"
	guest 'pmcctl stop'
	guest 'perf stat -e instructions sh -c "echo \$\$ >/tmp/perf; exec sleep 60" 2>/dev/null &
		until [ -s /tmp/perf ]; do sleep 0.05; done'
	refused 1 "for perf (process" "stop it" 'pmcctl start cycles'
	guest 'kill "$(</tmp/perf)"; rm /tmp/perf; pidwait -x perf; true'
}

@test "perf and pmcctl agree within 0.2%, and with the workload" {
	local events=(instructions branches r0129 r5b43 L1-dcache-loads) list event

	list=$(IFS=,; echo "${events[*]}")
	run -0 --separate-stderr guest "taskset -c 1 pmcctl stat --json -o - --all-user -e $list loads miss $N
		taskset -c 1 perf stat -x, --all-user -e $list loads miss $N"
	for event in "${events[@]}"; do
		echo "# $event: pmcctl $(count "$event"), perf $(perf_count "$event")" >&3
		within 0.2 "$(count "$event")" "$(perf_count "$event")"
	done
	within 0.2 "$(count r0129)" $N
	within 0.2 "$(count r5b43)" $N
}

@test "perf and pmcctl keep each other out" {
	perf_is_locked_out
}

@test "Intel's code for L1 hits counts branches, and start and the record say so" {
	run -0 --separate-stderr guest "pmcctl start -C 1 0xd1:0x01:u && taskset -c 1 loads miss $N"
	[[ $stderr == *"warning: 0xd1:0x01:u is Intel's code"*branches*l1_accesses* ]]
	run -0 --separate-stderr guest 'pmcctl stop --json'
	json '.metrics.l1_miss_rate == null and any(.warnings[]; contains("Intel"))'
	between $N "$(count 0xd1:0x01:u)" $((N * 11 / 10))
}

@test "cache finds in one pass the level that serves a chase" {
	local level kib rates

	for level in 'l1 8 [0]' 'l2 128 [1,0]' 'l3 1024 [1,1,0]' 'near_memory 8192 [1,1,1]'; do
		read -r level kib rates <<<"$level"
		run -0 --separate-stderr guest "taskset -c 1 pmcctl cache --all-user --json -o - \
			loads -r 1 chase 1000000 $((kib << 10))"
		json '.passes == 1 and (.counts | length) == 6'
		json --argjson known "$rates" '.regions[0] | .untrustworthy == [] and
			([$known, (.metrics | [.l1_miss_rate, .l2_miss_rate, .l3_miss_rate][:$known | length])] |
			transpose | all(.[0] - .[1] | fabs < 0.05))'
		[ "$level" = l1 ] || between 0.95 "$(json ".regions[0].metrics.from_$level")" 1
	done
}

@test "cache has MPKI with instructions added, also if its passes take turns" {
	run -0 --separate-stderr guest "pmcctl cache --multiplex -e instructions --all-user --json -o - \
		loads chase $((2 * N)) $((1 << 20))"
	json '.passes == 2'
	# A step of the chase is three instructions.
	within 3 "$(json .metrics.l2_mpki)" 333
}

@test "top and intervals have the rates" {
	run -0 --separate-stderr guest 'loads miss 9999999999 & pmcctl top --top 1 --duration 1
		pmcctl stat -p $! -I 500 --duration 1 -e l1_accesses:u,demand_fills:u 2>&1; kill $!'
	grep -E '^process .* loads .* (9[0-9]|100)\.[0-9]+% ' <<<"$output"
	grep -E '0\.5[0-9]+ s .* L1 miss rate (99|100)\.' <<<"$output"
}

@test "cache tells far memory from near, and says that it counts lines" {
	run -0 --separate-stderr guest "set -e; cd /sys/fs/cgroup; mount -t cgroup2 none .; cd \$PWD
		echo +cpuset >cgroup.subtree_control; mkdir far; echo 1 >far/cpuset.mems; echo 0 >far/cgroup.procs
		taskset -c 0 pmcctl cache --all-user --json -o /tmp/far loads -r 1 chase 1000000 $((8 << 20)); cat /tmp/far"
	between 0.95 "$(json '.regions[0].metrics.from_far_memory')" 1
	between 0 "$(json '.regions[0].metrics.from_near_memory')" 0.01
	run -0 guest 'pmcctl report /tmp/far'
	[[ $output == *lines*stores* && $output != *'fill buffer'* ]]
}

@test "report gives perf's counts the same rates" {
	run -0 --separate-stderr guest "echo 0 >/proc/sys/kernel/nmi_watchdog
		perf stat -o /tmp/perf.txt -e r0729:u,r0143:u,r0243:u,r$([ "$PMCCTL_CPU" = zen2 ] && echo 5b || echo ff)43:u \
			taskset -c 1 loads chase $N $((1 << 20))
		echo 1 >/proc/sys/kernel/nmi_watchdog; pmcctl report --cpu $PMCCTL_CPU --json /tmp/perf.txt"
	json '.[0].metrics | .l1_miss_rate > 0.95 and .l2_miss_rate > 0.95 and .l3_miss_rate < 0.05'
}

# See tests/guest/slow/metrics.bats for the loop.
@test "branches, the TLB and top-down are as known, or refused where the core lacks them" {
	local metric

	stat --all-user -M branch,tlb pipeline 400000
	within 1 "$(json .metrics.branch_miss_rate)" 0.16667
	within 1 "$(json .metrics.dtlb_mpki)" 125
	within 1 "$(json .metrics.dtlb_miss_rate)" 0.33333
	if [ "$PMCCTL_CPU" = zen2 ]; then
		refused 2 'no formula for topdown' '' 'pmcctl stat --topdown true'
		return
	fi
	stat --all-user --topdown pipeline 400000
	# In slots, of 16 instructions of 6.
	for metric in retiring=13 frontend_bound=28 bad_speculation=5 backend_bound=50 fetch_latency=18 \
		fetch_bandwidth=10 branch_mispredicts=5 memory_bound=5 core_bound=45 light_operations=13; do
		within 1 "$(json ".metrics.${metric%=*} * 96")" "${metric#*=}"
	done
	stat --all-user -M PipelineL1 pipeline 400000
	json '.passes == 1'
	within 1 "$(json '.metrics.backend_bound * 96')" 50
}

@test "FLOPs get the merge event beside them, also in turns, and both counters are restored" {
	local before

	guest "wrmsr -a $(selector 1) 0x1234; wrmsr -a $(counter 1) 77"
	before=$(guest "registers; rdmsr -a $(counter 1)")
	run -0 --separate-stderr guest "pmcctl start cycles 0x03:0x01; rdmsr $(selector 0); rdmsr $(selector 1)
		rdmsr $(selector 2); pmcctl stop >&2"
	[ "${lines[*]}" = '430103 f004000ff 430076' ]
	stat "--multiplex --per-pass 3 -e instructions:u,0x03:0x01:u,0x29:0x01:u,0xc2:0x00:u loads hit $((10 * N))"
	json '.passes == 2'
	within 2 "$(count 0x29:0x01:u)" $((10 * N))
	[ "$(count 0x03:0x01:u)" = 0 ]
	diff <(echo "$before") <(guest "registers; rdmsr -a $(counter 1)")
	guest "wrmsr -a $(selector 1) 0"
}

@test "--no-prefetch keeps the other bits, or is refused where CPUID does not offer it" {
	local walk='-e demand_fills:u taskset -c 1 emulator-load scan 128 1000000'

	if [ "$PMCCTL_CPU" = zen2 ]; then
		refused 1 'no register that stops its prefetchers' 'leave out' 'pmcctl start --no-prefetch cycles'
		return
	fi
	run -0 --separate-stderr guest "pmcctl start --no-prefetch cycles; rdmsr -a $PREFETCH_CONTROL
		pmcctl stop >&2; rdmsr -a $PREFETCH_CONTROL"
	[ "${lines[*]}" = '3ef 3ef 3c0 3c0' ]
	stat "--no-prefetch $walk"
	json '.machine.prefetchers == false'
	within 1 "$(count demand_fills:u)" 1000000
	stat "$walk"
	json '.machine.prefetchers == true'
	between 0 "$(count demand_fills:u)" 500000
}

@test "KVM's rewrite of the global control does no harm" {
	[ "$GLOBAL_CONTROL" ] || skip 'this core has none'
	counting "$RAW_LOADS:u" "wrmsr -a $GLOBAL_CONTROL 0x3f; taskset -c 1 loads hit $N"
	between $N "$(json '.counts[0].per_cpu["1"]')" $((2 * N))
}

@test "a hypervisor's four old counters count, at their own addresses, and are reserved" {
	guest_boot --fault legacy-counters
	run -0 --separate-stderr guest 'pmcctl start cycles; rdmsr 0xc0010000; pmcctl stop >&2'
	[ "$output" = 430076 ]
	run -0 --separate-stderr guest "pmcctl cache --all-user --json -o - loads -r 1 chase 1000000 $((128 << 10))"
	json '.passes > 1 and (.regions[0].metrics | .l1_miss_rate > 0.95 and .l2_miss_rate < 0.05)'
	perf_is_locked_out
}
