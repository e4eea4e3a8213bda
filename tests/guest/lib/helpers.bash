# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Lets a bats file on the host drive one guest. PMCCTL_KERNEL and PMCCTL_CPU pick its kernel and CPU.
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
GUEST_DIR=$BATS_FILE_TMPDIR/guest

load "$TOP/tests/json"
load "$TOP/tests/guest/lib/cpu"

# guest_boot [scripts/vm options]: replaces the file's guest, if it has one. The new one lives
# until guest_halt, or until the test or file that booted it ends.
guest_boot() {
	guest_halt
	PMCCTL_VM_OWNER=$$ "$TOP/scripts/vm" ${PMCCTL_CPU:+--cpu "$PMCCTL_CPU"} "$@" --start "$GUEST_DIR" </dev/null
}

guest_halt() {
	"$TOP/scripts/vm" --stop "$GUEST_DIR"
}

# guest TEXT: runs TEXT in a new bash in the guest, with no input, passing on its output and
# status. The status is 125 after a kernel warning, or after GUEST_TIMEOUT seconds.
# Background processes live on, but what they print after the call has ended is dropped.
guest() {
	guest_with_input "$@" </dev/null
}

guest_with_input() {
	"$TOP/scripts/vm" --timeout "${GUEST_TIMEOUT:-180}" --in "$GUEST_DIR" -- bash -c "$*"
}

# holds CONDITION NUMBER...: an awk condition on a, b and c. Text such as "null" fails it.
holds() {
	local number

	for number in "${@:2}"; do
		[[ $number =~ ^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$ ]] || return
	done
	awk -v "a=$2" -v "b=${3-}" -v "c=${4-}" "BEGIN { exit !($1) }"
}

# within PERCENT ACTUAL EXPECTED
within() {
	holds '(b - c) ^ 2 <= (c * a / 100) ^ 2' "$1" "$2" "$3" && return
	echo "'$2' is not within $1% of '$3'" >&2
	return 1
}

# between LOW ACTUAL HIGH, both ends included
between() {
	holds 'a <= b && b <= c' "$1" "$2" "$3" && return
	echo "'$2' is not between '$1' and '$3'" >&2
	return 1
}
