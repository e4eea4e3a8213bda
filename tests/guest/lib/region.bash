# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Tests that regions give known counts in every context. The including file boots the guest.
# shellcheck shell=bash

LOADS=$RAW_LOADS
# A timer tick is about 1,100 loads, so among this many the ticks of one call stay far below 1%.
N=1000000

# has_loads REGION CALLS LEAST [MOST]: the least and greatest loads of a call, within 1%.
has_loads() {
	[ "$(region "$1" .calls)" = "$2" ]
	[ "$(region "$1" .dropped)" = 0 ]
	within 1 "$(region "$1" '.counts[0].min')" "$3"
	within 1 "$(region "$1" '.counts[0].max')" "${4-$3}"
}

check_contexts() {
	counting "$LOADS" "$(scenario process 2 $N); $(scenario softirq 2 $N)
		$(scenario hardirq 2 $N); $(scenario nested 1 $N); $(scenario recursive 1 $N)"
	has_loads process 2 $N
	within 1 "$(region process '.counts[0].sum')" $((2 * N))
	[ "$(region process .source)" = pmcctl_test ]
	has_loads softirq 2 $N
	has_loads hardirq 2 $N
	has_loads inner 1 $N
	has_loads outer 1 $((2 * N))
	has_loads recursive 4 $N $((4 * N))
}

# The scenarios fail unless the task really slept, was preempted or moved. The thrasher makes
# 100,000 loads meanwhile on the same CPU, all misses: 3% of a call's loads, if they leaked in.
# The timer and RCU softirqs can each make 11,000 on a busy host, and a call is long enough for those
# to stay below 1%.
check_switches() {
	local loads=$((3 * N))

	counting "$LOADS $RAW_MISSES" "$(scenario nested-sleep 1 $loads); $(scenario preempt 2 $loads)
		$(scenario migrate 2 $loads)"
	has_loads sleeps 2 $loads
	has_loads around_sleep 1 $((2 * loads))
	has_loads preempted 2 $loads
	has_loads migrates 2 $loads
	between 0 "$(region sleeps '.counts[1].max')" 5000
	between 0 "$(region preempted '.counts[1].max')" 5000
	between 400000 "$(json '.counts[1].count')" 1e12
}

check_probe() {
	counting "--probe pmc_test_probed $LOADS" \
		"$(scenario probed 1 $((3 * N))); $(scenario probed-sleep 2 $((3 * N)))"
	has_loads pmc_test_probed 3 $((3 * N))
	[ "$(region pmc_test_probed .source)" = probe ]
	between 1 "$(region pmc_test_probed '.counts[0].overhead')" 1000
}
