#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# pmcctl list, which needs neither root nor the module.

bats_require_minimum_version 1.5.0
load ../json

pmcctl() {
	"$BATS_TEST_DIRNAME/../../build/bin/pmcctl" "$@"
}

@test "a JSON row has the name, config, counters, filter and errata" {
	run -0 --separate-stderr pmcctl list --cpu haswell --json 0xd1:0x01,read_l3_miss
	json '.[0] | .name == "MEM_LOAD_UOPS_RETIRED.L1_HIT" and .config == "0x01d1" and
		.counters == [0, 1, 2, 3] and .offcore_rsp == null and (.errata | index("HSD29"))'
	json 'length == 2 and .[1].offcore_rsp == "0x3fffc00001" and .[1].errata == []'
}

@test "the table shows the decoded name beside a raw code, for each core type" {
	run -0 --separate-stderr pmcctl list --cpu meteorlake 0xd1:0x40
	[[ ${lines[1]} == 0xd1:0x40*MEM_LOAD_RETIRED.FB_HIT*core* ]]
	[[ ${lines[2]} == 0xd1:0x40*MEM_LOAD_UOPS_RETIRED.L1_MISS*atom* ]]
	# shellcheck disable=SC2154
	[[ $stderr == *"not one event on every core type"* ]]
}

@test "CSV has a header and quotes its lists" {
	run -0 pmcctl list --cpu haswell --csv l1d_pend_miss.pending l1_fills
	[[ ${lines[0]} == event,name,core_type,config,counters,* ]]
	[[ ${lines[1]} == *,0x0148,2,* ]]
	[[ ${lines[2]} == *',0x0151,"0,1,2,3",'* ]]
}

@test "a pattern is a part of a name or a glob" {
	run -0 pmcctl list --cpu skylake --json mem_load_retired
	json 'length == 7 and all(.name | startswith("MEM_LOAD_RETIRED."))'
	run -0 pmcctl list --cpu skylake --json 'mem_load_retired.l?_miss'
	json 'map(.config) == ["0x08d1", "0x10d1", "0x20d1"]'
}

@test "no event is listed that would be refused" {
	run -0 pmcctl list --cpu skylake --json
	json 'length > 200 and all(.name | test("LOAD_LATENCY|THREAD_ANY") | not)'
}

@test "refused text, an event that the core lacks and an unknown model are wrong usage" {
	run -2 --separate-stderr pmcctl list --cpu haswell --json l1d.replacements
	[[ -z $output && $stderr == *L1D.REPLACEMENT\?* ]]
	run -2 pmcctl list --cpu sandybridge l1_miss
	run -2 pmcctl list --cpu haswell 'nothing*'
	run -2 pmcctl list --cpu skylaek
	[[ $output == *skylake* ]]
}

@test "every model answers" {
	local models model code

	models=$(pmcctl list --models --json | jq -r '.[].model')
	[[ $models == *lunarlake_lioncove* ]]
	for model in $models; do
		[[ $model == zen* ]] && code=0x0964 || code=0x412e
		[[ $(pmcctl list --cpu "$model" cache-misses 2>&1) == *$code* ]]
	done
}

@test "this machine answers, whether or not it can count" {
	run -0 --separate-stderr pmcctl list --json
	json 'any(.short_name == "instructions")'
}
