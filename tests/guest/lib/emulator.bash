# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Drives the emulated PMU with msr-tools alone, for the emulator's own tests.
# shellcheck shell=bash

N=1000000

boot_without_watchdog() {
	guest_boot "$@"
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
}

# count CPU 'PATTERN KIB' EVENT...: N accesses, with the Nth EVENT (umask and code) on counter N
# in user mode. Sets the array `counts`.
count() {
	local cpu=$1 pattern=$2 before='' after='' i=0 event output

	for event in "${@:3}"; do
		if [[ $event != - ]]; then
			before+="wrmsr -p $cpu $((0xc1 + i)) 0; "
			before+="wrmsr -p $cpu $((0x186 + i)) $((0x410000 | event)); "
			after+="wrmsr -p $cpu $((0x186 + i)) 0; rdmsr -p $cpu -u $((0xc1 + i)); "
		fi
		i=$((i + 1))
	done
	# The tools run on another CPU, so that they are not counted.
	output=$(guest "set -e; taskset -pc $((cpu ^ 1)) \$\$ >/dev/null
		wrmsr -p $cpu 0x38f $(((1 << i) - 1)); $before
		taskset -c $cpu emulator-load $pattern $N; $after")
	mapfile -t counts <<<"$output"
	echo "$pattern on CPU $cpu: ${*:3} = ${counts[*]}"
}

# Starting the program makes a few thousand accesses of its own.
all() {
	within 2 "$1" "$N"
}

none() {
	between 0 "$1" $((N / 50))
}
