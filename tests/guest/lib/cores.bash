# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Checks that every emulated core must pass with the same event names. Load it after counting.
# shellcheck shell=bash disable=SC2154 # run sets the variables

LOADS=200000

# measure CPU EVENTS WORKLOAD: leaves the record in $output. The workload's region is "work".
measure() {
	run -0 --separate-stderr guest "taskset -c $1 pmcctl stat --json -o - -e '$2' -- $3"
}

# total EVENT [CORE_TYPE], and the same within the region.
total() {
	json "[.counts[] | select(.event == \"$1\" and (.core_type // \"\") == \"${2-}\")][0].count"
}

in_region() {
	json "[.regions[0].counts[] |
		select(.event == \"$1\" and (.core_type // \"\") == \"${2-}\")][0].sum"
}

# known_counts CPU [CORE_TYPE]: loads that hit L1, that hit L2, and that go to memory.
known_counts() {
	local events=mem_load_retired.l1_hit:u,l1_miss:u,l2_hit:u,l2_miss:u,all_loads:u

	measure "$1" $events "loads -r 1 hit $LOADS"
	within 1 "$(in_region mem_load_retired.l1_hit:u "${2-}")" $LOADS
	within 1 "$(in_region all_loads:u "${2-}")" $LOADS
	between 0 "$(in_region l1_miss:u "${2-}")" 2000

	measure "$1" $events "loads -r 1 miss $LOADS"
	within 1 "$(in_region l1_miss:u "${2-}")" $LOADS
	within 5 "$(in_region l2_hit:u "${2-}")" $LOADS
	between 0 "$(in_region mem_load_retired.l1_hit:u "${2-}")" 2000

	measure "$1" l2_miss:u,read_l3_miss:u,rfo_l3_miss:u "loads chase $LOADS $((16 << 20))"
	within 5 "$(total l2_miss:u "${2-}")" $LOADS
	within 5 "$(total read_l3_miss:u "${2-}")" $LOADS
	# Setting the chase up writes each line once.
	within 15 "$(total rfo_l3_miss:u "${2-}")" $(((16 << 20) / 64))
}
