# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Checks of the details of calls, against tests/guest/modules/patterns.h. Each takes the way in which
# the pattern runs: kernel, rdpmc or ioctl. Load it after module and programs.
# shellcheck shell=bash disable=SC2016,SC2154

# pattern WAY OPTIONS NAME TIMES AMOUNT: leaves the record in $output and in /tmp/record. Only the
# pattern's own mode is counted, which keeps timer ticks out of a program's calls.
pattern() {
	local command="${MODES---all-user} -- ${PIN-} patterns ${*:3}"

	[[ $1 != kernel ]] || command="-- ${PIN-} sh -c 'echo \$\$; $(scenario "${@:3}")'"
	guest "echo $([[ $1 == ioctl ]] && echo 0 || echo 1) | tee /sys/devices/cpu*/rdpmc >/dev/null"
	measured 0 "$2 $command"
	[[ $1 == kernel ]] || json "[.regions[] | select(.source == \"user\" and .calls > 0).read_by] | unique == [\"$1\"]"
}

paths() {
	json '[.paths[] | "\(.path | join(";")) \(.calls)"] | sort | join(", ")'
}

# self_of PATH: of the first event, on all core types.
self_of() {
	json "[.paths[] | select(.path | join(\";\") == \"$1\") | .counts[0].event as \$first |
		.counts[] | select(.event == \$first).self // 0] | add"
}

# The sum of a column of /tmp/calls.csv, over the calls of a region.
column_sum() {
	guest "awk -F, '\$2 == \"$1\" { sum += \$$2 } END { printf \"%.0f\", sum }' /tmp/calls.csv"
}

check_percentiles() {
	pattern "$1" "--histogram -e $ALL_LOADS" sizes 1 2000
	within 6.25 "$(region sized '.counts[0] | .p50 - .overhead')" 2000
	within 6.25 "$(region sized '.counts[0] | .p90 - .overhead')" 10000
	within 6.25 "$(region sized '.counts[0] | .p99 - .overhead')" 60000
	within 6.25 "$(region sized '.counts[0] | .p999 - .overhead')" 60000
	[ "$(region sized '[.counts[0].histogram[][2]] | add')" = 1000 ]
	[ "$(region sized '[.counts[0].histogram[] | select(.[0] > 50000)[2]] | add')" = 20 ]
	[ "$(region sized .units)" = $((850 * 200 + 130 * 1000 + 20 * 6000)) ]
	within 4 "$(region sized '.counts[0] | .per_unit * (1 - .overhead / .mean)')" 10
}

check_levels() {
	local n=1000000

	pattern "$1" "--tree -e $ALL_LOADS" levels 1 $n
	[ "$(paths)" = 'top 1, top;bottom 1, top;middle 1, top;middle;bottom 2' ]
	within 2 "$(self_of top)" $n
	within 2 "$(self_of 'top;middle')" $((3 * n))
	within 2 "$(self_of 'top;middle;bottom')" $((4 * n))
	within 2 "$(self_of 'top;bottom')" $((2 * n))
	within 2 "$(region bottom '[.counts[].self] | add')" $((6 * n))
	json '([.regions[].counts[].self] | add) == ([.regions[] | select(.name == "top").counts[].sum] | add)'
}

check_missing_ends() {
	local n=500000

	pattern "$1" "--tree -e $ALL_LOADS" lacks-end 1 $n
	[ "$(paths)" = 'top 1, top;bottom 2' ]
	within 2 "$(self_of top)" $((2 * n))
	within 2 "$(self_of 'top;bottom')" $((4 * n))
	pattern "$1" "--tree -e $ALL_LOADS" sometimes-lacks-end 1 100
	[ "$(paths)" = 'bottom 200, middle 100' ]
}

check_rows() {
	local pid

	pattern "$1" "--calls /tmp/calls.csv -e $ALL_LOADS,instructions,duration_time" sizes 1 500
	pid=$(guest cat /tmp/out)
	[ "$(guest head -1 /tmp/calls.csv)" = "source,name,time_ns,cpu,pid,tid,units,$ALL_LOADS,instructions,duration_time" ]
	[ "$(guest "grep -cE '^[a-z_]+,sized,[0-9]+,[0-9]+,$pid,$pid,' /tmp/calls.csv")" = 1000 ]
	[ "$(column_sum sized 7)" = $((850 * 50 + 130 * 250 + 20 * 1500)) ]
	[ "$(column_sum sized 8)" = "$(region sized '[.counts[] | select(.event == "'"$ALL_LOADS"'").sum] | add')" ]
	[ "$(column_sum sized 9)" = "$(region sized '[.counts[] | select(.event == "instructions").sum] | add')" ]
	[ "$(column_sum sized 10)" = "$(region sized '.counts[-1].sum')" ]
	# The 50th call is the first long one, and the last ended within the pass.
	between 15000 "$(guest "awk -F, 'NR == 51 { print \$8 }' /tmp/calls.csv")" 20000
	between 1 "$(guest "tail -1 /tmp/calls.csv | cut -d, -f3")" "$(json '.counts[-1].count')"
	guest 'tail -n +2 /tmp/calls.csv | cut -d, -f3 | sort -nc &&
		pmcctl report --calls /tmp/again.csv /tmp/record >/dev/null && cmp /tmp/calls.csv /tmp/again.csv'
}
