#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The emulated Haswell, against the SDM, Linux's perf driver and cachegrind; and scripts/vm.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/emulator

setup_file() {
	guest_boot
}

teardown_file() {
	guest_halt
}

@test "Linux's driver recognises the PMU, runs its watchdog and counts with it" {
	run -0 guest 'dmesg'
	[[ $output == *'Haswell events, '*'full-width counters, Intel PMU driver'* ]]
	[[ $output == *'NMI watchdog: Enabled'* ]]
	run -0 guest "perf stat -x, -e L1-dcache-loads:u,L1-dcache-load-misses:u,instructions:u \
		emulator-load stride 128 $N 2>&1 | cut -d, -f1
		echo 0 >/proc/sys/kernel/nmi_watchdog"
	all "${lines[0]}"
	all "${lines[1]}"
	within 2 "${lines[2]}" $((5 * N))
}

@test "rdpmc needs CR4.PCE, and it and cpuid leave flags and other registers alone" {
	run -139 guest 'emulator-insn state'
	guest 'echo 2 >/sys/bus/event_source/devices/cpu/rdpmc && emulator-insn state'
}

@test "the ground-truth leaf is exact" {
	run -0 guest 'echo 2 >/sys/bus/event_source/devices/cpu/rdpmc; taskset 1 emulator-insn truth'
	[ "$output" = '6005 2000 1000 0 1000' ]
}

@test "counter writes are sign-extended or full width, and reserved bits fault" {
	run -0 guest 'wrmsr -p0 0xc2 0x1280000000; rdmsr 0xc2; wrmsr -p0 0x4c2 0x1280000000; rdmsr 0xc2'
	[ "${lines[*]}" = 'ffff80000000 1280000000' ]
	run -0 guest 'for write in "0x187 0x100000000" "0x4c2 0x1000000000000" "0x18a 0" "0x38f 0x10" \
		"0x38d 0x1000" "0x1a4 0x10" "0x1a6 0x1000"; do ! wrmsr -p0 $write || exit; done
		! rdmsr 0xc5'
}

@test "the ring bits and the global control gate counting" {
	run -0 guest "taskset -pc 0 \$\$ >/dev/null
		wrmsr -p1 0x38f 3; for i in 0xc1 0xc2 0xc3; do wrmsr -p1 \$i 0; done
		wrmsr -p1 0x186 0x4100c0; wrmsr -p1 0x187 0x4200c0; wrmsr -p1 0x188 0x4300c0
		taskset 2 emulator-load stride 16 $((20 * N))
		for i in 0 1 2; do wrmsr -p1 \$((0x186 + i)) 0; rdmsr -p1 -u \$((0xc1 + i)); done"
	within 1 "${lines[0]}" $((100 * N))
	between 1000 "${lines[1]}" $((50 * N))
	[ "${lines[2]}" = 0 ]
}

@test "loads are served by the level that CPUID says they fit" {
	run -0 guest 'cat /sys/devices/system/cpu/cpu0/cache/index[023]/size'
	[ "${lines[*]}" = '32K 256K 2048K' ]
	level=0
	for kib in 16 64 1024 16384; do
		count 1 "stride $kib" 0x01d1 0x02d1 0x04d1 0x20d1
		# Scattered physical pages overfill a few sets of L2 and L3.
		within 20 "${counts[level]}" "$N"
		level=$((level + 1))
	done
}

@test "later loads of a line on its way are fill-buffer hits" {
	guest 'wrmsr -a 0x1a4 0xf'
	count 1 'words 16384' 0x81d0 0x08d1 0x40d1
	all "${counts[0]}"
	within 2 "${counts[1]}" $((N / 8))
	within 2 "${counts[2]}" $((N * 7 / 8))
}

@test "the prefetcher turns a scan's misses into fills, until it is disabled" {
	guest 'wrmsr -a 0x1a4 0'
	count 1 'scan 16384' 0x08d1 0x0151
	between $((N / 64)) "${counts[0]}" $((N / 32))
	all "${counts[1]}"
	guest 'wrmsr -a 0x1a4 0xf'
	count 1 'scan 16384' 0x08d1 0x0151
	all "${counts[0]}"
	all "${counts[1]}"
}

@test "clflush empties every level, and a 32-byte load is one load" {
	count 1 'flush 16' 0x20d1
	all "${counts[0]}"
	count 1 'vectors 16' 0x81d0 0x01d1
	all "${counts[0]}"
	all "${counts[1]}"
}

@test "store misses are RFOs, and each offcore slot follows its own filter" {
	guest 'wrmsr -a 0x1a6 0x3fffc00002; wrmsr -a 0x1a7 0x3fffc00001'
	count 1 'stores 16384' 0x82d0 0xe224 0x01b7 0x01bb
	all "${counts[0]}"
	all "${counts[1]}"
	all "${counts[2]}"
	none "${counts[3]}"
}

@test "L1 misses agree with cachegrind within 2% on three patterns" {
	guest 'wrmsr -a 0x1a4 0xf'
	for pattern in 'words 1024' 'scatter 128' 'conflict 64'; do
		# shellcheck disable=SC2086
		expected=$(valgrind --tool=cachegrind --cache-sim=yes --D1=32768,8,64 \
			--cachegrind-out-file=/dev/null "$TOP/build/guest/bin/emulator-load" \
			$pattern "$N" 2>&1 | tr -d , | sed -n 's/.*D1  misses:.*( *\([0-9]*\) rd.*/\1/p')
		count 1 "$pattern" 0x08d1
		echo "cachegrind: $expected"
		within 2 "${counts[0]}" "$expected"
	done
}

@test "input, output, errors and status pass through" {
	run -7 --separate-stderr guest_with_input 'cksum; echo oops >&2; exit 7' < <(seq 50000)
	[ "$output" = "$(seq 50000 | cksum)" ]
	[ "$stderr" = oops ]
}

@test "a background process outlives its command" {
	guest 'while echo tick; do sleep 0.1; done & echo $! >/tmp/pid'
	guest 'sleep 0.3; kill "$(</tmp/pid)"'
}

@test "a time-out or a kernel warning gives 125, and the guest carries on" {
	GUEST_TIMEOUT=1 run -125 guest 'sleep 100'
	run -125 guest 'echo "<4>unchecked MSR access error: planted" >/dev/kmsg; sleep 0.2'
	[[ $output == *planted* ]]
	guest true
}

@test "a kernel panic gives 125 and the kernel's log" {
	guest 'test -e /proc/sysrq-trigger' || skip 'this kernel has no SysRq'
	run -125 guest 'echo c >/proc/sysrq-trigger'
	[[ $output == *'Kernel panic'* ]]
}
