#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The pitfalls of docs/pitfalls.md that need no guest, and that no other file holds.
# shellcheck disable=SC2154 # run sets $stderr

bats_require_minimum_version 1.5.0
load ../json

setup() {
	TOP=$BATS_TEST_DIRNAME/../..
	DATA=$BATS_TEST_DIRNAME/data/import
	PATH=$TOP/build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

# Compiles ./comma, a locale with French numbers, since few machines have one installed.
make_comma_locale() {
	{
		printf '%s\n' '<code_set_name> ANSI_X3.4-1968' '<escape_char> /' CHARMAP
		for code in {0..127}; do
			printf '<U%04X> /x%02x\n' "$code" "$code"
		done
		echo 'END CHARMAP'
	} >charmap
	printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep " "' 'grouping 3' \
		'END LC_NUMERIC' >source
	# Status 1 is for the categories that are left out.
	localedef -c -f ./charmap -i ./source ./comma 2>/dev/null || [ $? = 1 ]
}

with_commas() {
	env -u LC_ALL LANG=C LOCPATH="$PWD" LC_NUMERIC=comma "$@"
}

@test "a front-end event has its filter or is refused, on each core that needs one" {
	# The umasks are those of Intel's tables.
	for core in skylake:1 cascadelakex:1 icelake:1 sapphirerapids:1 alderlake_goldencove:1 \
		graniterapids:3 meteorlake_redwoodcove:3 lunarlake_lioncove:3; do
		echo "$core"
		run -2 --separate-stderr pmcctl list --cpu "${core%:*}" "0xc6:0x0${core#*:}"
		[[ -z $output && $stderr == *0x3f7* ]]
		pmcctl list --cpu "${core%:*}" --json frontend_retired.dsb_miss:u | grep '"frontend": "0x11"'
		PMCCTL_EVENTS='' run -2 --separate-stderr pmcctl list --cpu "${core%:*}" frontend_retired.dsb_miss:u
		[ -z "$output" ]
	done
}

@test "identities that hold are not called proof, and silence no warning" {
	jq '.warnings = ["erratum BT241"]' "$DATA/same-record.json" >record.json
	run -0 --separate-stderr pmcctl report --json record.json
	json '.[0].checks | any(.verdict == "holds")'
	for format in '' --json --csv '-x,'; do
		run -0 pmcctl report ${format:+"$format"} record.json
		[[ $output == *'erratum BT241'* ]]
		run -1 grep -Eiw 'proof|prove[sdn]?|correct|verified|confirmed|trustworthy' <<<"$output"
	done
}

@test "without fill-buffer hits, the sum of the loads is not checkable" {
	printf '%s\n' '1000000 mem_inst_retired.all_loads' '700000 mem_load_retired.l1_hit' \
		'100000 mem_load_retired.l1_miss' >counts
	pmcctl report counts | grep -E '^  loads = L1 hit .* not checkable$'
	run -0 --separate-stderr pmcctl report --json counts
	json '.[0] | .warnings == [] and
		(.checks[] | select(.id == "loads") | .verdict == "not_checkable" and .residual == null)'
	echo '200000 mem_load_retired.fb_hit' >>counts
	pmcctl report counts | grep -E '^  loads = L1 hit .* holds$'
}

@test "LLC load events are labelled as demand only" {
	printf '%s\n' '70 LLC-loads' '7 LLC-load-misses' >generic
	for format in '' --json --csv; do
		[ "$(pmcctl report ${format:+"$format"} generic | grep -c 'demand.*without prefetch')" = 2 ]
	done
	printf '%s\n' '30 ocr.demand_data_rd.l3_hit' '10 ocr.demand_data_rd.l3_miss' >offcore
	pmcctl report offcore | grep -E '25\.00%.* demand reads'
}

@test "decimal commas are read even between commas, and no locale changes what is written" {
	make_comma_locale
	[ "$(with_commas printf %.1f 1)" = 1,0 ]
	printf '%s\n' '1250,50,msec,task-clock,1250500000,100,00,0,999,CPUs utilized' \
		'900000,,mem_load_retired.l1_hit,1250500000,100,00,,' \
		'100000,,mem_load_retired.l1_miss,1250500000,100,00,,' >french.csv
	for file in french.csv "$DATA"/same-perf{-french.txt,.csv}; do
		run -0 --separate-stderr with_commas pmcctl report --json "$file"
		json '.[0] | [.counts[:3][].count, .metrics.l1_miss_rate] ==
			[1250500000, 900000, 100000, 0.1]'
		with_commas pmcctl report -x ';' "$file" | grep -F ';0.1;l1_miss_rate'
		for format in '' --json --csv '-x,'; do
			diff <(LC_ALL=C pmcctl report ${format:+"$format"} "$file") \
				<(with_commas pmcctl report ${format:+"$format"} "$file")
		done
	done
}

@test "the module asks the compiler what a kernel has, and never its version number" {
	cd "$TOP"
	# But to refuse a kernel that is too old.
	run -0 grep -rhE -A1 'LINUX_VERSION_|KERNEL_VERSION|RHEL_RELEASE|PATCHLEVEL' Kbuild module
	[[ ${#lines[@]} == 2 && ${lines[1]} == '#error "pmcctl needs Linux '* ]]
	# Each difference has a probe, and is dealt with in one header.
	[ "$(grep -rl PMC_HAVE_ module)" = module/compat.h ]
	diff <(grep -oP 'PMC_HAVE_\K\w+' module/compat.h | sort -u) \
		<(grep -oP '^#ifdef PROBE_\K\w+' module/compat-probes.c | sort)
}

@test "every test that the list of pitfalls names is there" {
	mapfile -t files < <(grep -oP '`\K(unit|cli|guest|package|release)/[\w/.-]+' "$TOP/docs/pitfalls.md")
	((${#files[@]} > 40))
	cd "$TOP/tests"
	ls "${files[@]}"
}
