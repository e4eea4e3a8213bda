#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Machines that misbehave, or are large: no count is lost or invented, and nothing is left changed.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module

HITS=$RAW_HITS:u

teardown() {
	guest_halt
}

# guest_in_memory PROGRAMS FIRST TEXT: runs FIRST, and then TEXT in a root that has only PROGRAMS.
# The host's files do not come back after a suspend, so this is the guest's last command.
guest_in_memory() {
	guest "set -e; mkdir -p /tmp/root/{bin,dev,proc,sys}; cd /tmp/root
		cp \$(type -P bash $1) bin
		cp --parents \$(ldd bin/* 2>/dev/null | grep -o '[[:space:]]/[^ ]*' | sort -u) .
		for d in dev proc sys; do mount --bind /\$d \$d; done
		$2; exec chroot . bash -ec ${3@Q}"
}

@test "a write that faults, or does not stick, on the last CPU rolls every CPU back" {
	for fault in write-fault write-ignored; do
		guest_boot --smp 4 --fault $fault
		# On AMD the watchdog could not have its selector back.
		! on_zen || guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
		guest "wrmsr -a $(selector 1) 0x1234; wrmsr -a $(counter 1) 77"
		before=$(guest "registers; rdmsr -a $(counter 1)")
		run -1 guest "pmcctl start $NO_PREFETCH instructions $RAW_HITS $RAW_MISSES"
		[[ $output == *"CPU 3"* && $output == *"$(selector 0)"* ]]
		diff <(echo "$before") <(guest "registers; rdmsr -a $(counter 1)")
		counting "-C 0-2 $HITS" 'taskset -c 0 loads hit 1000'
	done
}

@test "counters that firmware enabled are left alone, unless --force takes them and puts them back" {
	guest_boot --fault firmware
	before=$(guest registers)
	run --separate-stderr -0 guest "pmcctl start instructions cycles $HITS; registers"
	[ "${lines[3]}" = "$(grep "$(selector 3)" <<<"$before")" ]
	on_zen || [ "${lines[4]}" = "0x38d 333 333" ]
	guest 'pmcctl stop'
	diff <(echo "$before") <(guest registers)

	all="$RAW_HITS $RAW_MISSES $RAW_OTHER $RAW_LOADS instructions cycles"
	run -1 guest "pmcctl start $all"
	counting "--force $all" "rdmsr $(selector 3) >&2"
	[[ $stderr == *"$(selecting "$RAW_LOADS")"* ]]
	diff <(echo "$before") <(guest registers)
}

@test "counts survive a CPU that loses its registers while it is offline" {
	guest_boot --fault power-loss
	before=$(guest registers)
	work='taskset -c 1 loads hit 20000000'
	counting "$NO_PREFETCH $HITS" "taskset -pc 0 \$\$ >&2; $work
		for state in 0 1; do echo \$state >/sys/devices/system/cpu/cpu1/online; done
		$work${PREFETCH_CONTROL:+; rdmsr -a $PREFETCH_CONTROL >&2}"
	between 40000000 "$(json '.counts[0].per_cpu["1"]')" 44000000
	[[ -z $NO_PREFETCH || $stderr == *"$PREFETCHERS_OFF"$'\n'"$PREFETCHERS_OFF"* ]]
	diff <(echo "$before") <(guest registers)
}

@test "counts survive a suspend in which every CPU loses its registers, and it is noted" {
	guest_boot --fault power-loss
	before=$(guest registers)
	# An unused selector shows that the loss happened.
	run --separate-stderr -0 guest_in_memory 'loads pmcctl registers taskset' \
		"wrmsr -a $(selector 3) 0x1234; pmcctl start $NO_PREFETCH $HITS" \
		'work() { for cpu in 0 1; do taskset -c $cpu loads hit 20000000; done; }
		work
		echo 0 >/sys/module/suspend/parameters/pm_test_delay
		echo core >/sys/power/pm_test; echo mem >/sys/power/state
		work; registers
		record=$(pmcctl stop --json); registers; echo "$record"'
	[ "${lines[3]}" = "$(selector 3) 0 0" ]
	[[ -z $NO_PREFETCH || ${lines[6]} == "$PREFETCH_CONTROL $PREFETCHERS_OFF $PREFETCHERS_OFF" ]]
	diff <(echo "$before") <(printf '%s\n' "${lines[@]:10:10}")
	output=${lines[*]:20}
	for cpu in 0 1; do
		# The shell and its commands run there too.
		between 40000000 "$(json ".counts[0].per_cpu[\"$cpu\"]")" 44000000
	done
	[[ $(json .warnings) == *suspend* ]]
}

@test "a hole in the list of CPUs is fine" {
	guest_boot --smp 4
	guest 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	counting "$HITS" 'taskset -c 3 loads hit 1000000'
	[ "$(json '.counts[0].per_cpu | keys | join(",")')" = 0,2,3 ]
	between 1000000 "$(json '.counts[0].per_cpu["3"]')" 2000000
}

@test "start, read and stop do the same to each of 32 CPUs as to each of 2" {
	work='echo 0 >/proc/sys/kernel/nmi_watchdog; modprobe pmcctl
		for command in "start branches cycles" "read -o /dev/null" "stop -o /dev/null"; do
			cost pmu pmcctl $command 2>/dev/null | sort -u
		done'
	guest_boot --smp 2
	few=$(guest "$work")
	guest_boot --smp 32
	run -0 guest "$work"
	[ "${#lines[@]}" = 3 ]
	[ "$output" = "$few" ]
	[[ $output != *"0 0"* ]]
}

@test "memory grows with CPUs and regions, and not with calls" {
	for cpus in 2 4; do
		guest_boot --smp $cpus
		run --separate-stderr -0 guest "set -e; modprobe pmcctl
			insmod \$PMCCTL_MODULES/pmcctl_test.ko
			pmcctl start --max-regions 1000 $RAW_HITS $RAW_MISSES $RAW_OTHER $RAW_LOADS
			$(scenario many 1 1000); device memory; $(scenario many 99 1000); device memory
			pmcctl stop --csv | grep -c many_"
		[ "${lines[0]}" = "${lines[1]}" ]
		[ "${lines[2]}" = 4000 ]
		bytes[cpus]=${lines[0]}
	done
	echo "# 1,000 regions: ${bytes[2]} bytes on 2 CPUs, ${bytes[4]} on 4" >&3
	# A region has, on each CPU, its calls, those of other turns, its units, three kinds of inner
	# calls, and three figures for each of four events. Forty more regions are for empty calls.
	within 2 $(((bytes[4] - bytes[2]) / 2)) $((1040 * (6 + 3 * 4) * 8))
}
