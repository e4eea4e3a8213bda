#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What every kind of figure shares: its options, its caveats, its colours and its script.
# shellcheck disable=SC2016 # no shell is meant to expand what is in single quotes

bats_require_minimum_version 1.5.0
load figures

KINDS=('report cache.json' 'report parts.json' 'report histogram.json' 'report tree.json'
	'report intervals.json' 'compare cache.json l1.json')

setup_file() {
	cd "$BATS_FILE_TMPDIR" && write_records
	"$BATS_TEST_DIRNAME/../../build/bin/pmcctl" report --json intervals.csv |
		jq '.[0].emulated = true' >intervals.json
}

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/*.json .
}

# Draws a.svg, which must be well formed, and puts its texts into the file `texts`.
plot() {
	command -v gnuplot >/dev/null || skip 'no gnuplot'
	pmcctl "$@" --plot a.svg >/dev/null || [ $? = 3 ]
	xmllint --xpath '//*[local-name() = "text"]//text()' a.svg >texts
}

shows() {
	for text; do
		grep -xF -- "$text" texts
	done
}

lacks() {
	run -1 grep -E -- "$1" texts
}

@test "the misses whose source was not counted keep their share" {
	plot report l1.json
	shows 'beyond L1' 15%
	record 'usual | del(.l3_hit, .l3_miss) | whole' >l2.json
	plot report l2.json
	shows 'beyond L2' '6% *' 9%
	plot report l1.json l1.json
	shows 'beyond L1' 15%
	plot report cache.json
	lacks beyond
}

@test "what was not measured is left out, or is one dash, and never 0" {
	plot report l1.json
	lacks 'not measured|^L[23]$|memory|no.value'
	plot report l1.json cache.json
	[ "$(grep -cx – texts)" = 2 ]
	grep 'no value' texts
	plot compare cache.json l1.json cache.json
	lacks 'not measured'
	record '{a: 5, b: 1} | whole | .counts[].role = "none" | .counts[1] += {count: null, status: "not_measured"}' >raw
	plot report raw
	shows a
	lacks '^b$|not measured'
}

@test "a caveat marks only the value that it concerns, and blames no identity that holds" {
	record 'usual | whole | (.counts[] | select(.event == "l3_hit")).status = "estimated"' >scaled.json
	plot report scaled.json cache.json --plot-metrics rates
	shows 15.8% '33.3% ~' 33.3% scaled.json
	plot report scaled.json --plot-metrics l1_miss_rate
	lacks '~|estimated'
	# Two passes of unequal length, and too few events for any identity.
	record '{l1_hit: 800000, l1_miss: 200000, instructions: 5000000} | whole | .passes = 2 |
		.counts[0].pass = 1 | .counts[1].pass = 2 | .counts[2].per_pass =
		[{pass: 1, count: 5000000}, {pass: 2, count: 9000000}]' >passes.json
	plot report passes.json
	grep 'untrustworthy.*passes disagree' texts
	lacks identity
}

@test "parts have their own rates, or else their own counts" {
	plot report parts.json
	# 80,000 of 180,000 and 70,000 of 570,000; the one with more misses comes first.
	shows 44.4% 12.3% everything
	[ "$(grep -m2 '(.*[0-9])' texts | paste -sd '|')" = 'postgres (97)|nginx (412)' ]
	plot report parts.json --plot-metrics l3_miss
	shows 25k 5k 200 30.2k
	record '[range(1; 13) as $n | {l1_miss: ($n * 1000)} | part($n; "p")] | split' >many
	plot report many
	shows 'p (12)' 12k 'p (3)' 78k
	lacks '^p \(2\)'
	grep 'leading parts' texts
}

@test "every kind takes a title and a size, and still says that it is emulated" {
	for kind in "${KINDS[@]}"; do
		read -ra words <<<"$kind"
		plot "${words[@]}" --title 'Mine & ]]> yours' --size column
		grep -x 'Mine & .*yours\|Mine &amp; .*yours' texts
		lacks '\./work'
		grep Emulated texts
		# CSS has 96 pixels to the inch: 3.33 in, and 8 points.
		[ "$(xmllint --xpath 'string(/*/@width)' a.svg)" = 320 ]
		[ "$(grep -o 'font-size="[^"]*"' a.svg | sort -u)" = 'font-size="10.67"' ]
		plot "${words[@]}" --title ''
		lacks '\./work'
		grep Emulated texts
	done
}

@test "a PDF has the size that was asked for, and embeds its fonts" {
	command -v gnuplot >/dev/null || skip 'no gnuplot'
	pmcctl report tree.json --plot a.pdf --size 6x3in
	pdfinfo a.pdf | grep '432 x 216 pts'
	pdffonts a.pdf | tail -n +3 >fonts
	[ -s fonts ]
	run -1 grep -vE 'yes +yes +(yes|no) ' fonts
	pmcctl report cache.json --plot a.pdf --size page
	pdfinfo a.pdf | grep ' 504 x '
	pmcctl report cache.json --plot a.pdf --size 127mm
	pdfinfo a.pdf | grep ' 360 x '
}

@test "bad sizes, labels and choices are refused, and spoil no earlier figure" {
	echo earlier >a.gp
	for size in '' 7 in wide 7x 7xin 0x3in 7x0in 1in 41in -7in 1e1in nanin 3.1.4in 7x3x2in; do
		run -2 pmcctl report cache.json --plot a.gp --size "$size"
		[[ $output == *--size* ]]
	done
	run -1 pmcctl report parts.json --plot a.gp --size 3x2in
	[[ $output == *'needs a height of'* ]]
	run -2 pmcctl report cache.json --title alone
	run -2 pmcctl report cache.json l1.json --label one
	run -2 pmcctl report cache.json --plot a.gp --plot-metrics rates,
	for kind in "${KINDS[@]}"; do
		read -ra words <<<"$kind"
		run -1 pmcctl "${words[@]}" --plot a.gp --plot-metrics '*l1_miss,nothing'
		[[ $output == *"'nothing' to plot"* ]]
		run -1 pmcctl "${words[@]}" --plot a.gp --plot-regions nowhere
		[[ $output == *"no region 'nowhere'"* ]]
	done
	run -1 pmcctl report l1.json --plot a.gp --plot-metrics l2_miss_rate
	[ "$(cat a.gp)" = earlier ]
}

@test "metrics and regions are chosen in every kind" {
	plot report regions.json --plot-regions 'sort\, stable' --plot-metrics l1_miss_rate,l3_hit
	shows 40% 10
	lacks 'parse|everything|served|L2'
	for record in histogram.json tree.json; do
		plot report "$record" --plot-metrics counts
		shows Counts
	done
	plot report histogram.json --plot-metrics rates
	shows 'Miss rates' 15.8%
	plot report histogram.json --plot-regions 't*'
	shows 'tx: l1_miss'
	lacks rx
	plot report tree.json --plot-regions sort --plot-metrics l2_miss
	shows l2_miss 'share of 250' 'swap 80.00%'
	lacks 'main|l1_miss'
	plot report intervals.json --plot-metrics l2_miss_rate
	shows 'Miss rates over time'
	lacks 'L1|Counts'
	plot compare regions.json regions.json --plot-regions parse --plot-metrics served_l1
	shows 'parse, L1' 70%
	lacks 'sort|Change|Miss'
	plot report cache.json --metric 'deep=l3_miss / l1_hit'
	shows deep 0.025 'Miss rates'
}

@test "labels name the inputs, and files of one name stay apart" {
	plot report --label 'a/b' cache.json --label c l1.json
	shows a/b c
	plot report --label one --label two histogram.json histogram.json
	shows 'one: 1,000 calls' 'two: 1,000 calls'
	plot compare --label one --label two --label three cache.json cache.json cache.json
	shows one two three 'change from one'
	mkdir old new
	cp l1.json old
	cp l1.json new
	plot report old/l1.json new/l1.json
	shows old/l1.json new/l1.json
	cat l1.json l1.json >both
	[ "$(pmcctl report --json --label x both | jq -c 'map(.label)')" = '["x #1","x #2"]' ]
}

@test "no name breaks an SVG" {
	for name in 'a]]>b' '<![CDATA[' '&#0;' $'\xef\xbf\xbe\xef\xbf\xbf' '--><!--'; do
		for record in parts histogram tree; do
			jq --arg name "$name" '(.. | select(IN("nginx", "rx", "main", "./work"))) = $name' \
				$record.json >odd
			plot report odd
		done
		plot compare --label "$name" --label "$name" cache.json cache.json
	done
}

@test "a script needs no gnuplot to be written, draws by itself, and runs nothing of a name" {
	name='`touch made`"; system "touch made" # '\''@x $1 \042 1'$'\n!touch made\nEOD'
	for kind in "${KINDS[@]}"; do
		read -ra words <<<"$kind"
		jq --arg name "$name" '(.. | select(IN("nginx", "rx", "main"))) = $name' "${words[1]}" >odd
		mv odd "${words[1]}"
		env PATH=/nowhere "$(command -v pmcctl)" "${words[@]}" --title "$name" \
			--plot '|touch made;`touch made`.gp'
		command -v gnuplot >/dev/null || skip 'no gnuplot'
		mkdir later
		mv ./*.gp later/script
		(cd later && gnuplot script 2>messages)
		[ ! -s later/messages ]
		pdftotext 'later/|touch made;`touch made`.pdf' - | grep -F '`touch made`"; system'
		[ ! -e later/made ]
		rm -r later
	done
}

@test "colours stay apart in grey and for the colour-blind" {
	pmcctl report parts.json --plot a.gp
	grep -o "boxxyerror[^#]*#......" a.gp | sed 's/.*#//' | sort -u |
		while read -r hex; do echo $((16#${hex:0:2})) $((16#${hex:2:2})) $((16#${hex:4:2})); done >colours
	[ "$(wc -l <colours)" = 6 ]
	# Grey, then Machado, Oliveira and Fernandes's matrices for protan, deutan and tritan.
	while read -r least matrix; do
		distance=$(least_distance "$matrix" <colours)
		echo "$distance"
		((distance >= least))
	done <<-'END'
		12 .2126 .7152 .0722 .2126 .7152 .0722 .2126 .7152 .0722
		15 .152286 1.052583 -.204868 .114503 .786281 .099216 -.003882 -.048116 1.051998
		15 .367322 .860646 -.227968 .280085 .672501 .047413 -.011820 .042940 .968881
		15 1.255528 -.076749 -.178779 -.078411 .930809 .147602 .004733 .691367 .303900
	END
}

@test "two outputs are not one file, however it is spelled" {
	mkdir sub
	ln -s a.gp link
	ln -s . here
	for state in absent present; do
		for other in a.gp ./a.gp sub/../a.gp "$PWD/a.gp" link here/a.gp; do
			run -2 pmcctl report cache.json -o "$other" --plot a.gp
			[[ $output == *'named for two outputs'* ]]
			run -2 pmcctl compare cache.json cache.json -o "$other" --plot a.gp
		done
		[ $state = present ] || [ ! -e a.gp ]
		echo earlier >a.gp
	done
	ln a.gp hard
	run -2 pmcctl report cache.json -o hard --plot a.gp
	run -2 pmcctl bench sweep -o link --plot a.gp
	run -2 pmcctl stat --dry-run -o %h.gp --plot "$(uname -n).gp" true
	run -2 sh -c 'pmcctl report cache.json --plot a.gp >>a.gp'
	[ "$(cat a.gp)" = earlier ]
	pmcctl report cache.json -o sub/a.gp --plot a.gp
}
