# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The events and registers of the CPU that PMCCTL_CPU names, for the tests that hold on either vendor.
# shellcheck shell=bash disable=SC2034

on_zen() {
	[[ ${PMCCTL_CPU-} == zen* ]]
}

# selector N and counter N: their addresses. Intel's counters are written at full width.
if on_zen; then
	ALL_LOADS=ls_dispatch.ld_dispatch L1_HIT=l1_accesses L1_MISS=demand_fills
	# The nearest to Intel's loads, hits, misses and fill-buffer hits.
	RAW_LOADS=0x29:0x01 RAW_HITS=0x29:0x07 RAW_MISSES=0x43:0x5b RAW_OTHER=0x43:0x01
	GLOBAL_CONTROL='' PREFETCH_CONTROL='' NO_PREFETCH=''
	[[ $PMCCTL_CPU == zen2 ]] ||
		GLOBAL_CONTROL=0xc0000301 PREFETCH_CONTROL=0xc0000108 NO_PREFETCH=--no-prefetch
	PREFETCHERS_OFF=3ef
	selector() { printf '%#x' $((0xc0010200 + 2 * $1)); }
	counter() { printf '%#x' $((0xc0010201 + 2 * $1)); }
else
	ALL_LOADS=all_loads L1_HIT=l1_hit L1_MISS=l1_miss
	RAW_LOADS=0xd0:0x81 RAW_HITS=0xd1:0x01 RAW_MISSES=0xd1:0x08 RAW_OTHER=0xd1:0x40
	GLOBAL_CONTROL=0x38f PREFETCH_CONTROL=0x1a4 NO_PREFETCH=--no-prefetch
	PREFETCHERS_OFF=f
	selector() { printf '%#x' $((0x186 + $1)); }
	counter() { printf '%#x' $((0x4c1 + $1)); }
fi

# selecting EVENT:UMASK: what rdmsr shows of a selector that counts it in both modes.
selecting() {
	printf '%x' $((0x430000 | ${1#*:} << 8 | ${1%:*}))
}
