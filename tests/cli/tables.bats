#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The event tables: making them, what they hold, and doing without them.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jq expands its text; each test has its own variables

bats_require_minimum_version 1.5.0
load ../json

TOP=$BATS_TEST_DIRNAME/../..

pmcctl() {
	"$TOP/build/bin/pmcctl" "$@"
}

# convert TO [FROM]
convert() {
	"$TOP/scripts/events" "$TOP/build/obj/convert-events" "$@"
}

setup_file() {
	export PMCCTL_EVENTS=$BATS_FILE_TMPDIR/tables VENDOR

	convert "$PMCCTL_EVENTS"
	VENDOR=$(bash -c '. "$1" && echo "$event_source"' - "$TOP/scripts/vm.d/cache.sh")
	VENDOR+=/tools/perf/pmu-events/arch/x86
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# A checkout of perfmon with one made-up CPU, in the folder "source".
make_source() {
	mkdir -p source/NEW/{events,metrics/perf}
	echo 'Some licence' >source/LICENSE
	printf '%s\r\n' 'Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name' \
		'GenuineIntel-21-4,V1,/NEW/events/NewLake_core.json,core,,,' >source/mapfile.csv
	jq -n '{Events: [
		["MEM_LOAD_RETIRED.L2_HIT", "0xE1", "0x02", "0,1,2,3,4,5"],
		["SOME.THING", "0x12", "0x00", "4,5", {UMaskExt: "0x02", CounterMask: "10", Errata: "NEW001",
			BriefDescription: "=A \"b\",\tc\nd"}],
		["SOME.FIXED", "0x00", "0x06", "Fixed counter 5"],
		["OCR.A.B", "0x2C,0x2D", "0x01", "0,1", {MSRIndex: "0x1a6,0x1a7", MSRValue: "0x8000010001"}],
		["FRONT.END", "0xC7", "0x03", "0,1", {MSRIndex: "0x3F7", MSRValue: "0x11"}],
		["LOAD.LATENCY", "0xCE", "0x01", "1", {MSRIndex: "0x3F6", MSRValue: "0x4"}]] |
		map({EventName: .[0], EventCode: .[1], UMask: .[2], Counter: .[3]} + .[4])}' \
		>source/NEW/events/NewLake_core.json
	echo '[{"MetricName": "m", "MetricExpr": "SOME.THING / 2", "ScaleUnit": "0.5MB/s",
		"MetricGroup": "One;Two"}]' >source/NEW/metrics/perf/newlake_metrics_perf.json
}

@test "every model has the names, codes, filters, counters and words of the vendor's files" {
	for model in $(pmcctl list --models --json | jq -r '.[].model'); do
		case $model in
		arrowlake_crestmont) unit=cpu_lowpower ;;
		*_*cove) unit=cpu_core ;;
		*) unit=cpu_atom ;;
		esac
		pmcctl list --cpu "$model" --json >rows
		folder=${model%_*}
		find "$VENDOR/${folder/#zen/amdzen}" -name '*.json' ! -name 'uncore*' ! -name '*metric*' -exec \
			jq -nr --arg unit $unit --slurpfile rows rows \
			-f "$BATS_TEST_DIRNAME/data/vendor-events.jq" {} + >verdicts
		(($(grep -c ^right verdicts) > 100))
		sed "s/^/$model /" verdicts >>all
	done
	run -1 grep -vE ' (right|stricter|uncountable) |(sandybridge|jaketown) refused INST_RETIRED.PREC' all
	(($(grep -c ' stricter ' all) * 100 < $(grep -c ' right ' all)))
}

@test "a second umask that Linux's files have lost is Intel's" {
	run -0 pmcctl list --cpu pantherlake_cougarcove --json br_inst_retired.far_branch \
		mem_store_retired.memside_cache
	json 'map(.config) == ["0x100000000c4", "0x40000000044"]'
}

@test "an event that may have lost its umask is left out" {
	mkdir -p source/new
	echo 'GenuineIntel-21-(4|5),v1,new,core' >source/mapfile.csv
	jq -n '[{EventName: "A.WIDE", UMask: "0x101"}, {EventName: "A.LOST"}, {EventName: "A.ANY"}] |
		map(. + {EventCode: "0x11", Counter: "0"})' >source/new/cache.json
	run -0 convert tables source
	[[ $output == *'A.LOST is left out'* ]]
	PMCCTL_EVENTS=tables run -0 pmcctl list --cpu new --json 'a.*'
	json 'map([.name, .config]) == [["A.WIDE", "0x10000000111"], ["A.ANY", "0x0011"]]'
}

@test "metrics have the vendor's formulas, for each core type" {
	PMCCTL_EVENTS='' pmcctl list --cpu meteorlake --metrics --json >built-in
	run -0 pmcctl list --cpu meteorlake --metrics --json
	output=$(json --slurpfile own built-in '. - $own[0]')
	for type in core atom; do
		diff <(json ".[] | select(.core_type == \"$type\") | .metric, .formula") \
			<(jq -r ".[] | select((.Unit // \"cpu_$type\") == \"cpu_$type\") |
				.MetricName, .MetricExpr" "$VENDOR"/meteorlake/*-metrics.json)
	done
	run -0 pmcctl list --cpu skylake --json topdownl1
	json 'any(.metric == "tma_retiring" and .scale == 100 and .unit == "%") and
		all(.groups | index("TopdownL1"))'
	run -2 pmcctl list --cpu skylake --metrics nothing_like_it
}

@test "descriptions are searched, those of metrics too" {
	run -0 pmcctl list --cpu skylake 'Page Walk'
	[[ $output == *DTLB_LOAD_MISSES.WALK_ACTIVE*'busy with a page walk'*METRIC*tma_* ]]
	[[ $output != *UOPS_ISSUED* ]]
}

@test "a code gets its name from the table" {
	run -0 pmcctl list --cpu meteorlake_redwoodcove --json 0xae:0x01 r3c6:frontend=0x11 r1ae:c=9
	json 'map(.name) == ["UOPS_ISSUED.ANY", "FRONTEND_RETIRED.DSB_MISS", "UOPS_ISSUED.ANY:cmask=9"]'
}

@test "a new CPU needs only its files" {
	make_source
	convert tables source
	cmp source/LICENSE tables/LICENSE
	export PMCCTL_EVENTS=tables
	run -0 --separate-stderr pmcctl list --cpu newlake --json l2_hit some.thing some.fixed ocr.a.b front.end
	json 'map([.config, .counters, .fixed_counter, .offcore_rsp // .frontend]) == [
		["0x02e1", [0, 1, 2, 3, 4, 5], null, null], ["0x2000a000012", [4, 5], null, null],
		["0x0600", [], 5, null], ["0x012c", [0, 1], null, "0x8000010001"],
		["0x03c7", [0, 1], null, "0x11"]]'
	json '.[0].short_name == "l2_hit" and .[1].description == "=A \"b\", c d"'
	[[ $stderr == *NEW001* ]]
	for event in load.latency:u 0xce:0x01 0x2c:0x01 0xc7:0x03 l1_miss; do
		run -2 pmcctl list --cpu newlake $event
	done
	run -0 pmcctl list --cpu newlake --metrics --json two
	json '.[0] | .formula == "SOME.THING / 2" and .scale == 0.5 and .unit == "MB/s"'
}

@test "files that are wrong are refused, and the old tables stay" {
	make_source
	convert tables source
	cp -r tables before
	events=source/NEW/events/NewLake_core.json
	cp $events good
	for change in '.UMask = "0xZZ"' '.EventCode = "0x100"' 'del(.Counter)' '.Counter = "40"' \
		'.CounterMask = "-1"' '.EventCode = 18'; do
		jq ".Events[1] |= ($change)" good >$events
		run -1 convert tables source
		[[ $output == *"'SOME.THING' has a missing or wrong"* ]]
	done
	head -c 300 good >$events
	run -1 convert tables source
	[[ $output == *NewLake_core.json:* ]]
	run -125 convert tables source/NEW
	[[ $output == *'no mapfile.csv'* ]]
	diff -r before tables
	[ "$(echo tables*)" = tables ]
}

@test "a damaged table is an error" {
	mkdir tables
	cp "$PMCCTL_EVENTS"/{index,skylake.*} tables
	good=$PMCCTL_EVENTS/skylake.events
	for damage in 'head -n 300' 'head -c 20' 'head -c 0' 'sed s/\t10e\t/\t10f\t/' 'sed 1s/1/2/' \
		'sed 1d' 'sed $p' "cat $PMCCTL_EVENTS/haswell.events"; do
		$damage <"$good" >tables/skylake.events
		PMCCTL_EVENTS=tables run -1 --separate-stderr pmcctl list --cpu skylake uops_issued.any
		[[ -z $output && $stderr == *'skylake.events: it is damaged'*'make events'* ]]
	done
	PMCCTL_EVENTS=missing run -1 pmcctl list --cpu skylake uops_issued.any
	[[ $output == *'missing/index: No such file'* ]]
}

@test "without tables, built-in names and libpfm4's work, and a refusal says how to get more" {
	export PMCCTL_EVENTS=
	run -0 pmcctl list --cpu sapphirerapids --json exe.amx_busy inst_retired.prec_dist uops_issued.any
	json 'map(.config) == ["0x02b7", "0x0100", "0x01ae"]'
	for words in 'meteorlake uops_issued.any' 'skylake frontend_retired.dsb_miss:u' 'skylake --metrics tma_retiring'; do
		# shellcheck disable=SC2086
		run -2 pmcctl list --cpu $words
		[[ $output == *'make events'* ]]
	done
}

@test "--cpu takes the names of products, and suggests no other core" {
	for pair in coffeelake=skylake 'Raptor Lake=alderlake' cascadelake=cascadelakex \
		skylake-sp=skylakex alderlake-n=alderlake_gracemont; do
		pmcctl list --cpu "${pair%=*}" >known
		pmcctl list --cpu "${pair#*=}" | cmp - known
	done
	for name in cannonlake lakefield bulldozer; do
		run -2 pmcctl list --cpu $name
		[[ $output != *nearest* ]]
	done
}
