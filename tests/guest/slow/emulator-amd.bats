#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The emulated Zen 2 and Zen 4, against Linux's perf driver and workloads with known answers.
# shellcheck disable=SC2016,SC2034,SC2154

load ../lib/helpers
load ../lib/emulator

teardown() {
	guest_halt
}

# boot_zen MODEL [OPTION]...
boot_zen() {
	REGISTERS='0xc0010200 0xc0010201 2'
	[[ $1 == zen2 ]] || REGISTERS+=' 0xc0000301'
	boot_without_watchdog --cpu "$@"
}

# perf_counts COMMAND EVENT=COUNT...: what perf sees in user mode, as a multiple of N.
perf_counts() {
	local events=("${@:2}") names i

	names=$(printf '%s,' "${events[@]%=*}")
	mapfile -t counts < <(guest "perf stat -x, --all-user -e ${names%,} $1 2>&1 | cut -d, -f1")
	echo "$1: ${events[*]}: ${counts[*]}"
	for i in "${!events[@]}"; do
		between $((${events[i]#*=} * N - N / 50)) "${counts[i]}" \
			$((${events[i]#*=} * N * 102 / 100 + N / 50))
	done
}

# refused COMMAND...: each is an rdmsr or wrmsr that raises #GP.
refused() {
	local access

	for access; do
		run -4 guest "$access"
	done
}

@test "Linux's driver recognises both, runs its watchdog and counts with them" {
	for model in zen2:0 zen4:2; do
		guest_boot --cpu "${model%:*}"
		run -0 guest 'dmesg'
		[[ $output == *'Fam17h+ core perfctr, AMD PMU driver'* ]]
		[[ $output =~ \.\.\.\ version:\ +${model#*:} ]]
		[[ $output == *'NMI watchdog: Enabled'* ]]
		[ "$(guest 'rdmsr -p1 0xc0010200')" = 530076 ]
		perf_counts "emulator-load stride 128 $N" instructions=5 cycles=5 \
			L1-dcache-loads=1 L1-dcache-load-misses=1 cache-references=1
		perf_counts "emulator-load stores 16384 $N" cache-misses=1 branches=1 \
			branch-misses=0 L1-dcache-prefetches=0 r01d1=1
		run -0 guest 'echo 2 >/sys/bus/event_source/devices/cpu/rdpmc
			emulator-insn state && taskset 1 emulator-insn truth'
		[ "$output" = '6005 2000 1000 0 1000' ]
	done
}

@test "a loop's branches, accesses, walks and slots are those of its instructions" {
	boot_zen zen4
	perf_counts "pipeline $N" rc2=6 rc3=1 rd1=3 r0129=2 r0229=4 dTLB-load-misses=2
	# Of 96 slots, the front end loses 3 * 6 + 2 * 5 and the back end 10 * 5.
	perf_counts "pipeline $N" r76=16 r1000001a0=28 r100001ea0=50 r1000060a0=0 rc1=13 r07aa=18
	perf_counts "pipeline $N" r1060001a0=3 r02d6=10 ra2d6=1 r100000120=16 r0120=0 r1000000c0=0
	perf_counts "emulator-load updates 16 $N" r0129=0 r0229=0 r0429=1
	boot_zen zen2
	perf_counts "pipeline $N" rc1=13 r03aa=18 r1000001a0=0 r100000120=0 rff44=0 dTLB-loads=2
}

@test "registers have aliases and reserved bits, and Intel's are missing" {
	for model in zen2 zen4; do
		boot_zen $model
		run -0 guest 'wrmsr 0xc0010003 0x30f000000c0; rdmsr 0xc0010206
			wrmsr 0xc0010207 0xffff123480000000; rdmsr 0xc0010007'
		[ "${lines[*]}" = '30f000000c0 123480000000' ]
		refused 'wrmsr 0xc001020a '{0x80000,0x200000,0x1000000000,0x40000000000} \
			'rdmsr '{0xc1,0x186,0x1a4,0x309,0x38f} 'wrmsr 0x186 0'
		count 1 'stride 16' 0x100000000c0 0x200000000c0 0x300000000c0 - - 0xc0
		[ "${counts[*]:0:2}" = '0 0' ]
		within 1 "${counts[2]}" $((5 * N))
		within 1 "${counts[3]}" $((5 * N))
		[[ $model == zen4 ]] || refused 'rdmsr '0xc0000{108,300,301,302}
	done
}

@test "zen4's global control starts at 0 and gates counting, and its status shows a wrap" {
	boot_zen zen4
	[ "$(guest 'emulator-insn cpuid 0x80000022 0')" = '1 6 0 0' ]
	run -0 guest 'for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
		write() { wrmsr -p1 "$@"; }
		write 0xc001020b 0xffffffffffff; write 0xc001020a 0x4300c0
		rdmsr -p1 0xc0000301; rdmsr -p1 0xc001020b; rdmsr -p1 0xc0000300
		write 0xc0000301 0x20; rdmsr -p1 0xc0000300
		write 0xc0000302 0x20; rdmsr -p1 0xc0000300'
	[ "${lines[*]}" = '0 ffffffffffff 0 20 0' ]
	refused 'wrmsr 0xc0000301 0x40' 'wrmsr 0xc0000300 0'
}

@test "a line is filled once, for a load or a store, from the level that it fits" {
	boot_zen zen2
	level=0
	for kib in 64 1024 16384; do
		count 1 "stride $kib" 0x0143 0x0243 0x0843 0x5b43 0x0141 0x0241
		# Scattered physical pages overfill a few sets of L2 and L3.
		within 20 "${counts[level]}" "$N"
		all "${counts[3]}"
		all "${counts[4]}"
		none "${counts[5]}"
		level=$((level + 1))
	done
	count 1 'stores 64' 0x5b43 0x0241 0x4060 0xf864
	for n in "${counts[@]}"; do all "$n"; done
	count 1 'words 16384' 0x5b43 0x5b5a
	within 2 $((counts[0] + counts[1])) $((N / 8))
}

@test "zen4's prefetcher stops filling L1, and then altogether" {
	boot_zen zen4
	[ "$(guest 'emulator-insn cpuid 0x80000021 0; rdmsr 0xc0000108' | xargs)" = '2000 0 0 0 3c0' ]
	refused 'wrmsr 0xc0000108 0x10'
	count 1 'scan 16384' 0xff43 0xff5a 0xff44 0x7f41
	between $((N / 64)) "${counts[0]}" $((N / 32))
	all $((counts[0] + counts[1]))
	all "${counts[2]}"
	all "${counts[3]}"
	guest 'wrmsr -a 0xc0000108 0x3c1'
	count 1 'scan 16384' 0x0143 0x0260 0xff5a
	within 4 "${counts[0]}" "$N"
	within 4 "${counts[1]}" "$N"
	[ "${counts[2]}" = 0 ]
	guest 'wrmsr -a 0xc0000108 0x3c9'
	count 1 'scan 16384' 0x0843 0x0260
	all "${counts[0]}"
	[ "${counts[1]}" = 0 ]
}

@test "threads share L2 and nodes have an L3 and memory each, also after hotplug" {
	for machine in 'zen2 --kernel 6.1' 'zen4 --kernel 7.3'; do
		# shellcheck disable=SC2086
		guest_boot --cpu $machine --smp 12 --smt --numa 2
		run -0 guest 'cd /sys/devices/system/cpu/cpu9; echo 0 >online; echo 1 >online
			cat cache/index[023]/{size,shared_cpu_list} topology/{core,package}_cpus_list
			cat topology/{core_id,physical_package_id}
			! dmesg | grep -E "Firmware Bug.*(CPU|APIC)"'
		[ "${lines[*]}" = '32K 256K 2048K 8-9 8-9 6-11 8-9 6-11 1 1' ]
		guest 'set -e; mkdir /tmp/set; mount -t cgroup2 set /tmp/set; cd /tmp/set
			mkdir one; echo +cpuset >cgroup.subtree_control; echo 1 >one/cpuset.mems'
		on_node_1='sh -c '\''echo $$ >/tmp/set/one/cgroup.procs; exec "$@"'\'' sh'
		perf_counts "$on_node_1 taskset -c 9 emulator-load stride 16384 $N" r0843=1 r4043=0
		perf_counts "$on_node_1 taskset -c 0 emulator-load stride 16384 $N" r0843=0 r4043=1
	done
}

@test "legacy-counters leaves four, which Linux uses" {
	for model in zen2 zen4; do
		guest_boot --cpu $model --fault legacy-counters
		guest 'dmesg | grep -Eq "generic (registers|counters): +4"'
		perf_counts "emulator-load stride 128 $N" instructions=5 r5b43=1 r0129=1
		refused 'rdmsr '{0xc0010200,0xc001020b,0xc0000301}
	done
}

@test "the faults of counting" {
	for model in zen2 zen4; do
		boot_zen $model --fault dead-counter --fault undercount
		count 1 'stores 16384' 0x0843 0x0864 0x0864
		within 2 "${counts[0]}" $((N * 6 / 10))
		all "${counts[1]}"
		[ "${counts[2]}" = 0 ]
		boot_zen $model --fault misattribute --fault unclassified
		count 1 'stride 64' 0x0143 0x0243 0xc860
		[ "${counts[0]}" = 0 ]
		within 2 "${counts[1]}" $((N * 2 / 3))
		all "${counts[2]}"
		boot_zen $model --fault no-count
		count 1 'stride 16' 0x0129 0xc0
		[ "${counts[*]}" = '0 0' ]
	done
	boot_zen zen2 --fault fast-wrap
	N=40000000 count 1 'stride 16' 0x0129
	within 1 "${counts[0]}" $((40000000 * (1 << 23) % (1 << 48)))
}

@test "the faults of registers" {
	for model in zen2 zen4; do
		guest_boot --cpu $model --fault write-fault --fault no-prefetch-msr
		guest 'wrmsr -p0 0xc0010202 0x4300c0'
		refused 'wrmsr -p1 0xc0010202 0x4300c0' 'rdmsr 0xc0000108'
		guest_boot --cpu $model --fault write-ignored
		[ "$(guest 'wrmsr -a 0xc0010202 0x4300c0; rdmsr -a 0xc0010202' | xargs)" = '4300c0 0' ]
	done
	boot_zen zen4 --fault power-loss
	run -0 guest 'wrmsr -a 0xc0010202 0x4300c0; wrmsr -a 0xc0000108 0x3ef
		for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
		rdmsr -a 0xc0010202; rdmsr -a 0xc0000108'
	[ "${lines[*]}" = '4300c0 0 3ef 3c0' ]
	guest_boot --cpu zen2 --fault firmware
	[ "$(guest 'rdmsr -p1 0xc0010206')" = 430076 ]
}

@test "a fault that the CPU cannot have is refused" {
	for fault in tsx-abort few-prefetch-bits full-queue kvm-shared kvm-narrow; do
		run -2 "$TOP/scripts/vm" --cpu zen4 --fault $fault -- true
		[[ $output == *"--fault $fault needs"* ]]
	done
	run -2 "$TOP/scripts/vm" --fault legacy-counters -- true
	[[ $output == *'needs --cpu zen2 or zen4'* ]]
}
