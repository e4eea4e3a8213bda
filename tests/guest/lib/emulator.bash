# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Drives the emulated PMU with msr-tools alone, for the emulator's own tests.
# shellcheck shell=bash

N=1000000
# The first selector and counter, the step to the next, and the global control, if any.
REGISTERS='0x186 0xc1 1 0x38f'

boot_without_watchdog() {
	guest_boot "$@"
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
}

# count CPU 'PATTERN KIB' EVENT...: N accesses, with the Nth EVENT (umask and code) on counter N
# in user mode. Sets the array `counts`.
count() {
	local cpu=$1 pattern=$2 before='' after='' i=0 event output select counter step global

	read -r select counter step global <<<"$REGISTERS"
	for event in "${@:3}"; do
		if [[ $event != - ]]; then
			before+="wrmsr -p $cpu $counter 0; "
			before+="wrmsr -p $cpu $select $((0x410000 | event)); "
			after+="wrmsr -p $cpu $select 0; rdmsr -p $cpu -u $counter; "
		fi
		i=$((i + 1)) select=$((select + step)) counter=$((counter + step))
	done
	[[ -z $global ]] || before="wrmsr -p $cpu $global $(((1 << i) - 1)); $before"
	# The tools run on another CPU, so that they are not counted.
	output=$(guest "set -e; taskset -pc $((cpu ^ 1)) \$\$ >/dev/null
		$before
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
