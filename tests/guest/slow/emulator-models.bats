#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The emulator's other CPUs, topologies and faults, each in a guest of its own.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/emulator

teardown() {
	guest_halt
}

@test "amd and none have no Intel PMU" {
	guest_boot --cpu amd
	guest 'grep -q AuthenticAMD /proc/cpuinfo'
	guest_boot --cpu none
	guest 'grep -q GenuineIntel /proc/cpuinfo'
	[ "$(guest 'emulator-insn cpuid 0xa 0')" = '0 0 0 0' ]
}

@test "skylake is recognised, and has no L2_TRANS.RFO" {
	boot_without_watchdog --cpu skylake
	guest 'dmesg | grep -q "Skylake events"'
	count 1 'stores 16384' 0xe224 0x02f0
	all "${counts[0]}"
	[ "${counts[1]}" = 0 ]
}

@test "sapphirerapids counts loads only on counters 0-3, and offcore with its own code" {
	boot_without_watchdog --cpu sapphirerapids
	guest 'wrmsr -a 0x1a6 0x3fbfc00001'
	count 1 'stride 16384' 0x012a 0x01b7 - 0x20d1 0x20d1 - - 0x412e
	all "${counts[0]}"
	[ "${counts[1]}" = 0 ]
	all "${counts[2]}"
	[ "${counts[3]}" = 0 ]
	all "${counts[4]}"
}

@test "meteorlake's core types read 0xd1:0x40 differently" {
	boot_without_watchdog --cpu meteorlake --kernel 7.3
	[ "$(guest 'cat /sys/devices/cpu_{core,atom}/cpus' | xargs)" = '0 1' ]
	count 0 'stride 16384' 0x40d1 0x08d1
	none "${counts[0]}"
	all "${counts[1]}"
	count 1 'stride 16384' 0x40d1 0x08d1
	all "${counts[0]}"
	[ "${counts[1]}" = 0 ]
}

@test "lunarlake has the second umask and version 6's aliases" {
	boot_without_watchdog --cpu lunarlake --kernel 7.3
	guest 'dmesg | grep -qi "Lunarlake Hybrid events"'
	count 0 'stride 16' 0x01d1 0x100000001d1
	none "${counts[0]}"
	all "${counts[1]}"
	[ "$(guest 'wrmsr -p0 0x1925 0xc0; rdmsr -p0 0x18f')" = c0 ]
	run -4 guest 'rdmsr -p1 0x18f'
}

@test "plain perf stat reads the top-down metrics" {
	guest_boot --cpu meteorlake --kernel 7.3
	run -0 guest 'taskset -c 0 perf stat -x, -e "{cpu_core/slots/,cpu_core/event=0,umask=0x80/,cpu_core/r02c2/}" true'
	within 5 "$(awk -F, '/umask=0x80/ { print $1 }' <<<"$output")" \
		"$(awk -F, '/r02c2/ && /^[0-9]/ { print $1 }' <<<"$output")"
	guest 'perf stat true'
}

@test "alderlake's P-cores have more counters than CPUID says, as Linux knows" {
	boot_without_watchdog --cpu alderlake
	[ "$(guest 'taskset -c 0 emulator-insn cpuid 0xa 0')" = '7300605 0 7 8603' ]
	guest 'dmesg | grep -Eq "generic registers: +8"'
	count 0 'stride 16384' 0x20d1 - - - - - - 0x412e
	all "${counts[0]}"
	all "${counts[1]}"
	count 1 'stride 16384' 0x20d1 0x80d1
	[ "${counts[0]}" = 0 ]
	all "${counts[1]}"
	run -4 guest 'rdmsr -p1 0x18c'
	[ "$(guest 'rdmsr -a 0x1a4' | xargs)" = '0 4' ]
}

@test "with SMT, Haswell leaks into the sibling's counter and Skylake does not" {
	for cpu in haswell skylake; do
		boot_without_watchdog --cpu "$cpu" --smt
		# The sibling counts an event that never happens.
		guest 'wrmsr -p0 0x38f 1; wrmsr -p0 0xc1 0; wrmsr -p0 0x186 0x4301c3'
		count 1 'stride 16' 0x81d0
		leaked=$(guest 'rdmsr -p0 -u 0xc1')
		[[ $cpu == skylake ]] || within 2 "$leaked" $((N / 8))
		[[ $cpu == haswell ]] || [ "$leaked" = 0 ]
		all $((counts[0] + leaked))
	done
	[ "$(guest 'wrmsr -p0 0x1a4 5; rdmsr -p1 0x1a4')" = 5 ]
}

@test "32 CPUs on two nodes have an L3 each" {
	guest_boot --smp 32 --numa 2
	run -0 guest 'nproc; cd /sys/devices/system
		cat node/node1/cpulist cpu/cpu31/cache/index3/shared_cpu_list'
	[ "${lines[*]}" = '32 16-31 16-31' ]
}

@test "fast-wrap scales counts and wraps at 36 bits" {
	boot_without_watchdog --fault fast-wrap
	N=40000000 count 1 'stride 16' 0x81d0
	within 1 "${counts[0]}" $((40000000 * 2048 % (1 << 36)))
}

@test "dead-counter and undercount" {
	boot_without_watchdog --fault dead-counter --fault undercount
	count 1 'stride 16384' 0x20d1 0x10d1 0x10d1
	within 2 "${counts[0]}" $((N * 6 / 10))
	all "${counts[1]}"
	[ "${counts[2]}" = 0 ]
}

@test "misattribute and unclassified" {
	boot_without_watchdog --fault misattribute --fault unclassified
	count 1 'stride 64' 0x02d1 0x04d1 0x81d0 0x4f2e
	[ "${counts[0]}" = 0 ]
	within 2 "${counts[1]}" $((N * 2 / 3))
	all "${counts[2]}"
	between 0 "${counts[3]}" $((N / 5))
}

@test "no-count accepts writes and counts nothing" {
	boot_without_watchdog --fault no-count
	count 1 'stride 16' 0x81d0 0xc0
	[ "${counts[*]}" = '0 0' ]
}

@test "kvm-shared stops fixed counter 1 only beside every general counter" {
	boot_without_watchdog --fault kvm-shared
	run -0 guest 'wrmsr 0x38f 0x20000000f; wrmsr 0x38d 0x30
		moves() { [ $(rdmsr 0x30a) = $(rdmsr 0x30a) ] && echo still || echo moves; }
		for msr in 0x186 0x187 0x188 0x189; do wrmsr $msr 0x4300c4; moves; done'
	[ "${lines[*]}" = 'moves moves moves still' ]
}

@test "kvm-no-count adds only what the hypervisor completes" {
	boot_without_watchdog --fault kvm-no-count
	run -0 guest 'wrmsr 0x38f 3; wrmsr 0xc1 0; wrmsr 0xc2 0
		wrmsr 0x186 0x4300c0; wrmsr 0x187 0x4300c4; rdmsr -u 0xc1; rdmsr -u 0xc2'
	between 1 "${lines[0]}" 5
	[ "${lines[1]}" = 0 ]
}

@test "write-fault and write-ignored hit only the last CPU" {
	guest_boot --fault write-fault
	guest 'wrmsr -p0 0x187 0x4300c0 && ! wrmsr -p1 0x187 0x4300c0'
	guest_boot --fault write-ignored
	[ "$(guest 'wrmsr -a 0x187 0x4300c0; rdmsr -p0 0x187; rdmsr -p1 0x187' | xargs)" = '4300c0 0' ]
}

@test "firmware's counters survive the boot" {
	guest_boot --fault firmware
	[ "$(guest 'rdmsr -p1 0x38d; rdmsr -p1 0x189' | xargs)" = '330 43003c' ]
}

@test "tsx-abort is advertised and spoils counter 3" {
	boot_without_watchdog --cpu skylake --fault tsx-abort
	[[ $(guest 'emulator-insn cpuid 7 0') == *' 2000' ]]
	guest 'wrmsr -a 0x10f 0'
	count 1 'stride 16' - - 0x81d0 0x81d0
	all "${counts[0]}"
	between $((2 * N)) "${counts[1]}" $((10 * N))
}

@test "power-loss resets the registers of a CPU that was offline" {
	boot_without_watchdog --fault power-loss
	run -0 guest 'wrmsr -a 0x187 0x4300c0; wrmsr -a 0x1a4 0xf
		for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
		rdmsr -a 0x187; rdmsr -a 0x1a4'
	[ "${lines[*]}" = '4300c0 0 f 0' ]
}

@test "an unknown model counts, and no-prefetch-msr hides 0x1a4" {
	boot_without_watchdog --cpu unknown --fault no-prefetch-msr
	guest 'dmesg | grep -q "generic architected perfmon" && ! rdmsr 0x1a4 && ! wrmsr 0x1a4 0'
	count 1 'stride 16' 0x81d0
	all "${counts[0]}"
}
