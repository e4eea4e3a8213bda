#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What `pmcctl report` reads, and what it refuses. Every data/import/same-* file holds one run with
# the counts in SAME.

bats_require_minimum_version 1.5.0

# shellcheck source=tests/cli/import.bash
source "$BATS_TEST_DIRNAME/import.bash"

@test "every format gives the same counts and rates, without a warning" {
	for file in "$data"/same-*; do
		echo "$file"
		is_same <"$file"
		gives '.[] | [.metrics | .l1_miss_rate, .l2_miss_rate, .l3_miss_rate] + .warnings' \
			'[0.1,0.4,0.25]' <"$file"
	done
}

@test "encodings and line ends change nothing" {
	for file in "$data"/same-*; do
		echo "$file"
		sed 's/$/\r/' "$file" | is_same
		tr '\n' '\r' <"$file" | is_same
		head -c -1 "$file" | is_same
		for encoding in UTF-8 UTF-16LE UTF-16BE UTF-32LE; do
			{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file"; } |
				iconv -f UTF-8 -t "$encoding" | is_same
		done
	done
	sed 's/ /\xc2\xa0/g' "$data/same-perf.txt" | is_same
	iconv -t UTF-16 "$data/same-perf.txt" | head -c -1 | refused 'UTF-16.*damaged at byte'
}

@test "another encoding without a byte-order mark is named, with its fix" {
	for file in "$data"/same-*; do
		echo "$file"
		for encoding in UTF-16LE UTF-16BE UTF-32LE; do
			iconv -f UTF-8 -t "$encoding" "$file" | refused 'line [0-9]+ is not UTF-8.*iconv'
		done
	done
	sed 's/\xe2\x80\xaf/\xa0/' "$data/same-perf-french.txt" | refused 'is not UTF-8.*iconv'
	for row in "2\xa0$MISS" '2\xa0\xa0my_label' "2  $MISS  (\xa05.00%)" 'M\0Y\0_\0A\0:\0 \x002'; do
		printf '%b\n' "1 $HIT" "$row" | warns 'line 2 is not UTF-8.*iconv'
	done
	printf '%b\n' "1\x002 $HIT" | refused 'line 1 is not UTF-8'
}

@test "stray bytes in other text do not stop the counts" {
	for file in "$data"/same-*; do
		echo "$file"
		{ printf 'Gr\xf6\xdfe: 3\ncaf\xe9 \xff\xc3\na\0b\n\0\0' && cat "$file" && printf '\0'; } >log
		is_same <log
		gives '.[].warnings' '[]' <log
		{ printf '1\xa0000 files\n1\0 2\n' && cat "$file"; } | is_same
	done
	printf '%b\n' "5 $HIT  # gr\xf6\xdfer" | counts '[[5]]'
}

@test "comment marks, quote marks, colours and a program's output change nothing" {
	for file in "$data"/same-*; do
		echo "$file"
		for mark in '# ' '> > ' '\/\/' ' * ' '-- '; do
			sed "s/^/$mark/" "$file" | is_same
		done
		sed 's/^/\x1b[32m/; s/$/\x1b[0m/' "$file" | is_same
		{
			lines '```' '42 items done' '1000 cycles' 'cycles: 7' '{"level": "info"}' '1,2,3'
			cat "$file"
			lines 'max_size: 8' '3 my_file.txt' '```'
		} | is_same
	done
	sed '/l2_hit/i 17 files sorted' "$data/same-perf.txt" | is_same
	sed '/l2_hit/i 5 lines_read' "$data/same-perf-cores.txt" | is_same
	sed '/l2_hit/s/$/   <-- too low?/' "$data/same-perf.txt" | is_same
}

@test "digits may be grouped as any locale does" {
	for number in 123456789 123,456,789 123.456.789 '123 456 789' "123'456'789" \
		$'123\xe2\x80\x99456\xe2\x80\x99789' 12,34,56,789 1,2345,6789 1.23456789e8; do
		lines "  $number   $HIT" | counts '[[123456789]]'
		lines "$HIT: $number" | counts '[[123456789]]'
		lines "\"$number\",,$HIT,1000,100.00" | counts '[[123456789]]'
	done
	lines "9007199254740993 $HIT" | pmcctl report --csv - | grep -q ',9007199254740993,'
}

@test "an ambiguous number is refused with its line, unless the file or an option settles it" {
	lines "$HIT: 500" "$MISS: 1.234" >list
	refused "line 2: '1.234' is ambiguous.*--decimal-mark" <list
	counts '[[500,1234]]' --decimal-mark=, <list
	counts '[[500000,1234]]' --decimal-mark=. <list
	lines "$HIT: 1.234" "$MISS: 5.000.000" | counts '[[1234,5000000]]'
	lines "$HIT: 1.234" "$MISS: 0.5" | counts '[[1234,500]]'

	# perf's counts are whole, but a run that uses the same mark for decimals was edited.
	lines "1.234 $HIT" | counts '[[1234]]'
	lines "1.234 $HIT" '0.500000000 seconds time elapsed' | refused 'line 1: .* ambiguous'
	lines "1.234 $HIT" "1,234 $MISS" | refused 'ambiguous'
	run -2 pmcctl report --decimal-mark=x list
}

@test "a damaged count is refused with its line" {
	for number in 12,34,5 1.5 12k 1,234.567.890 -5; do
		lines "100 $MISS" "$number $HIT" | refused "line 2: '$number' is not a count"
	done
	for number in NaN '' 1,234,567; do
		lines "$number,,$HIT,1000,100.00" | refused 'line 1: .* is not a count'
	done
	lines "1.0;CPU0;NaN;;$HIT;1000;100,00" | refused 'line 1: .* is not a count'
	lines "$HIT: 12 million" | refused 'line 1: .* is not a count'
	lines "18446744073709551615 $HIT" | refused 'too large'
	lines "5,,$HIT,1000,lots" | refused 'line 1: .* run time'
	head -c 90 "$data/same-perf.jsonl" | refused 'line 1: damaged JSON'
	head -n 7 "$data/same-record.json" | refused 'JSON'
	sed '6s/ *[0-9]* |$//' "$data/same-likwid.txt" | refused 'line 6: .* 1 values for 2 threads'
	refused 'empty' </dev/null
	lines 'hello' | refused 'no counts'
	pmcctl report --csv "$data/same-perf.txt" | refused '--json'
}

@test "what was not counted is never 0, and what was scaled says so" {
	lines "<not counted> $HIT (0.00%)" "5 $MISS (40.00%)" '7  cycles' '2.50 Joules power/energy-pkg/' \
		'1.0 seconds time elapsed' |
		gives '.[].counts | map(.status)' '["not_measured","estimated","counted","not_measured"]'
	lines "5,,$HIT,1000,49,75,," | gives '.[].counts[].status' '"estimated"'
	lines "5  $HIT   [49.75%]" | gives '.[].counts[].status' '"estimated"'
	lines "7.08E+09;;$HIT;1000;100" | gives '.[].counts[].status' '"estimated"'
	lines "1.000000000 5 $HIT" "2.000000000 <not counted> $HIT (0.00%)" | warns 'too low'
	head -n -1 "$data/same-perf-cpus.csv" | warns 'cut short'
}

@test "several runs become several records" {
	for file in "$data"/same-*; do
		echo "$file"
		cat "$file" "$file" |
			gives 'map(.metrics.l2_miss_rate)' '[0.4,0.4]'
	done
	cat "$data"/same-* | gives 'map(.metrics.l2_miss_rate) | unique + [length]' '[0.4,12]'
	lines "1 $HIT" "2 $MISS" "3 $HIT" "4 $MISS" | counts '[[1,2],[3,4]]'
	lines "1,,$HIT,/a,10,100.00" "2,,$HIT,/a/b,10,100.00" |
		gives 'map([.target, .counts[].count])' '[["cgroup /a",1],["cgroup /a/b",2]]'
}

@test "rows that may come from different runs are not joined silently" {
	lines "1 $HIT" 'second try' "2 $MISS" | warns 'before and after line 2'
	lines "$HIT: 1" '' "$MISS: 2" | warns 'before and after line 2'
	lines "1,,$HIT,1000000,100.00" "2,,$MISS,1500000,100.00" | warns 'different runs'
	sed '/l2_hit/p' "$data/same-perf.txt" | warns 'more than once'
}

@test "a count behind other text is not dropped silently" {
	for row in "we then saw 2 $MISS" "first-level misses ($MISS): 2" "| $MISS | 2 |" \
		"1. $MISS = 2" "\"$MISS\": 2," 'all of it (cycles): 2'; do
		lines "1 $HIT" "$row" | warns 'line 2 .* not read'
		lines "$row" | refused 'line 1: it seems to hold a count'
	done
	for row in "1   $HIT  |  2   $HIT (50.00%)" "1,,$HIT,10,100.00,,	2,,$HIT,10,50.00,," \
		"$HIT: 1 ($MISS: 2)" '1   cycles # 1.0 GHz   2   cycles # 2.0 GHz (50.00%)'; do
		lines "$row" | warns 'line 1 .* not read'
		lines "$row" | gives '.[].counts | map([.count, .status])' '[[1,"counted"]]'
	done
}

@test "a row in full-width characters is named, in every format" {
	for unit in ｍｓｅｃ мсек; do
		sed "s/msec/$unit/" "$data/same-perf.csv" | warns 'line 1 .* not read'
		sed "s/msec/$unit/" "$data/same-perf.txt" | warns 'line 6 .* not read'
	done
	for row in "５，，$MISS，１０，１００．００" '5,µs,label,10,100.00' '５ ｃｙｃｌｅｓ'; do
		lines "1,,$HIT,10,100.00" "$row" | warns 'line 2 .* not read'
	done
	sed 's/l1_miss/ｌ1_miss/' "$data/same-perf.txt" | warns 'line 9 .* not read'
	sed 's/bus-cycles/&\n  5      größe/' "$data/same-perf.txt" | warns 'line 15 .* not read'
	sed '2s/counter/ｃounter/' "$data/same-perf.jsonl" | warns 'line 2 .* not read'
	sed 's/L1_MISS/Ｌ1_MISS/' "$data/same-likwid.csv" | warns 'line 7 .* not read'
	sed 's/L1_MISS/Ｌ1_MISS/' "$data/same-papi.txt" | warns 'line 4 .* not read'
	sed 's/100000/１00000/' "$data/same-papi.txt" | warns 'line 4 .* not read'
	lines '1.50,ｍｓｅｃ,task-clock,10,100.00' | refused 'line 1: .*ASCII'
}

@test "each row that was not read is named, up to ten, and other text is not" {
	lines "1,,$HIT,10,100.00" "2,,\"$MISS" | warns 'line 2 .* not read'
	sed '2s/^/and then /' "$data/same-perf.jsonl" | warns 'line 2 .* not read'
	{ lines "1 $HIT" && seq -f "try %.0f gave 2 $MISS" 12; } >many
	gives '.[].warnings | map(capture("line (?<n>[0-9]+) seems").n | tonumber)' \
		'[2,3,4,5,6,7,8,9,10,11]' <many
	warns 'line 11 .* not listed' <many
	for file in "$data"/same-*; do
		echo "$file"
		{
			lines "➜ perf stat -r 5 -e $HIT,$MISS sleep 1" '１２ 件を処理（ＯＫ）' '3 Größen, 4 ms'
			cat "$file"
		} | gives '.[].warnings' '[]'
	done
}

@test "perf -x may have any separator, any label and its early columns" {
	for separator in '\t' '|' ' ' : '||' ', ' '  ' "';'" SEP - _ '#' '**'; do
		sed "s/,/$separator/g" "$data/same-perf.csv" | is_same
		sed "s/100[.]00/50.00/; s/_hit\|_miss/&:u/; s/,/$separator/g" "$data/same-perf.csv" |
			gives '.[].counts[1:] | map([.ring, .share]) | unique' '[["user",0.5]]'
	done
	sed 3G "$data/same-perf.csv" | gives '.[].warnings' '[]'
	lines '5,,größe,10,100.00' '6,,cpu/event=0xd1,umask=0x1/u,10,100.00' '2.5,Watts,psu,10,100.00' |
		gives '.[].counts | map([.event, .count])' '[["größe",5],["cpu/event=0xd1,umask=0x1/u",6],["psu",null]]'
	lines "5,$HIT" "6,$MISS" | counts '[[5,6]]'
}

@test "intervals and CPUs are kept" {
	gives '.[].counts[0] | [.per_cpu, (.intervals | length > 1)]' \
		'[{"0":540000,"3":360000},true]' <"$data/same-perf-cpus.csv"
	gives '.[].counts[0].per_cpu' '{"0":540000,"4":360000}' <"$data/same-likwid.txt"
	lines "Web Content-17   5   $HIT" "7zip-18   6   $HIT" | counts '[[11]]'
}

@test "core types and rings are never mixed" {
	lines "90 cpu_core/$HIT/" "10 cpu_core/$MISS/" "5 cpu_atom/$HIT/" "5 cpu_atom/$MISS/" |
		gives '.[] | [.metrics.l1_miss_rate, .counts[].core_type]' \
			'[null,"core","core","atom","atom"]'
	lines "90 $HIT:u" "10 $MISS:k" | gives '.[].metrics.l1_miss_rate' null
}

@test "generic names are labelled, and never stand in for the load events" {
	lines '900 L1-dcache-loads' '100 L1-dcache-load-misses' '7 LLC-load-misses' >generic
	gives '.[].metrics | [.l1_miss_rate, .l3_miss_rate]' '[null,null]' <generic
	pmcctl report generic | grep -q 'L1-dcache-load-misses: '
	lines 'PAPI_L1_DCM: 5' 'PAPI_L1_DCA: 50' | gives '.[].metrics.l1_miss_rate' null
}

@test "an event that is listed twice has its note once" {
	lines '9 L1-dcache-loads' '5 L1-dcache-stores' '6 L1-dcache-stores' '2 L1-dcache-stores:u' >twice
	counts '[[9,5,6,2]]' <twice
	run -0 pmcctl report twice twice
	[ "$(grep -c '^  L1-dcache-stores: ' <<<"$output")" = 2 ]
	[ "$(grep -c '^  L1-dcache-stores:u: ' <<<"$output")" = 2 ]
}

@test "nanoBench's means keep their rates, and cannot violate an identity" {
	lines 'Core cycles: 4.00' "$HIT: 0.75" "$MISS: 0.25" 'MEM_LOAD_RETIRED.L2_HIT: 0.01' \
		'MEM_LOAD_RETIRED.L2_MISS: 0.00' 'MEM_LOAD_RETIRED.L3_HIT: -0.01' >means
	counts '[[400,75,25,1,0,null]]' <means
	gives '.[] | [.scale, .metrics.l1_miss_rate, .checks[1].verdict]' '[100,0.25,"inconclusive"]' <means
	warns 'times 100' <means
}

@test "a record opens again whatever time its source gave" {
	sed 's/1.251000e+00/1.251000e+20/' "$data/same-likwid.csv" | pmcctl report --json - |
		gives '.[0].elapsed / 1e17 | round' 1251
}

@test "likwid's regions are records, and a STAT table alone gives its sums" {
	{ cat "$data/same-likwid.txt" && sed 's/Region sort/Region merge/' "$data/same-likwid.txt"; } |
		gives 'map(.label | capture("Region (?<r>[a-z]*)").r)' '["sort","merge"]'
	tail -n 10 "$data/same-likwid.txt" | is_same
	sed 's/PMC0 /PMC0:THRESHOLD=0x2/' "$data/same-likwid.txt" | gives '.[].metrics.l1_miss_rate' null
}

@test "perf's JSON is read where perf breaks it, and after jq" {
	sed 's/100\.00/100,00/' "$data/same-perf.jsonl" | is_same
	sed 's/"metric-value".*//' "$data/same-perf.jsonl" | is_same
	sed 's/: 0.000000/: -nan/' "$data/same-perf.jsonl" | is_same
	jq . "$data/same-perf.jsonl" | is_same
	jq -sc . "$data/same-perf.jsonl" | is_same
}

@test "this machine's perf is read in each of its forms" {
	perf stat -e page-faults true 2>/dev/null || skip 'perf cannot count here'
	for form in '' '-x,' '-x;' -j; do
		for options in '' '-r 2' '-I 100 --summary' -v; do
			# shellcheck disable=SC2086 # several words
			perf stat -e page-faults,minor-faults $form $options sleep 0.15 2>log
			cat log
			gives 'map(.counts | map(.count > 0))' '[[true,true]]' <log
		done
	done
	perf stat -x, -e page-faults true 2>log
	faults=$(cut -d, -f1 log)
	counts "[[$faults]]" <log
}

@test "our own output reads back, and stays emulated" {
	pmcctl report --json "$data"/same-perf.{txt,csv} >both.json
	pmcctl report --json both.json | diff - both.json
	jq '.emulated = true | .counts |= map(.event = .name)' "$data/same-record.json" |
		pmcctl report -x, - | gives 'map([.emulated, .metrics.l2_miss_rate])' '[[true,0.4]]'
	jq '.command = "a\u00a0b"' "$data/same-record.json" | gives '.[].command | explode' '[97,160,98]'
}

@test "our own -x reads back with any separator, its escapes and its core types" {
	jq '.counts |= map(.event = .name + ":u" | .core_type = "core" | .ring = "user")' \
		"$data/same-record.json" >hybrid.json
	for separator in ',' : . _ / ' ' '||'; do
		pmcctl report -x "$separator" hybrid.json >own
		is_same <own
		gives '.[] | [.metrics.l2_miss_rate, (.counts | map([.core_type, .ring, .status]) | unique)]' \
			'[0.4,[["core","user","counted"]]]' <own
	done
	lines "5,,'=a\\x2cb,10,100.00,," | gives '.[].counts[].event' '"=a,b"'
	lines "9,,core/$HIT/,,100.00,," "1,,core/$MISS/,,100.00,,estimated" |
		gives '.[] | [.metrics.l1_miss_rate, .counts[].status]' '[0.1,"counted","estimated"]'
	# The second row is for the core type that lacks the event.
	lines "9,,cpu_core/$HIT/,10,100.00,," "<not counted>,,cpu_core/$HIT/,10,0.00,,not_measured" \
		"<not counted>,,cpu_core/$MISS/,10,0.00,,not_measured" "1,,cpu_core/$MISS/,10,100.00,," |
		gives 'map([.metrics.l1_miss_rate, .warnings, .counts[].status])' '[[0.1,[],"counted","counted"]]'
}

@test "input past a limit is refused" {
	truncate -s 1025M huge
	run -1 pmcctl report huge
	[[ $output == *'limit of 1024 MiB'* ]]
	head -c 1100000 /dev/zero | tr '\0' x | refused 'line 1: longer than the limit'
	head -c 100000 /dev/zero | tr '\0' '[' | refused 'nested deeper than the limit of 32'
	seq -f '1,,event_%.0f,10,100.00' 4097 | refused 'limit of 4096 events'
	lines "CPU8192 5 $HIT" | refused 'limit of 8191'
}

@test "several files end with a table, and one bad file spoils no earlier report" {
	cp "$data/same-perf.txt" a.txt
	cp "$data/same-papi.txt" b.txt
	pmcctl report -o 'lab-%h.txt' a.txt b.txt
	[ "$(tail -n 2 "lab-$(uname -n).txt" | grep -c '[ab].txt.* 10.00% *40.00% *25.00%')" = 2 ]
	echo earlier >kept
	run -1 pmcctl report -o kept a.txt missing.txt
	[[ $output == *'missing.txt: No such file'* ]]
	[ "$(cat kept)" = earlier ]
	run -2 pmcctl report
	jq '.counts[0] += {status: "invalid", count: null}' "$data/same-record.json" >invalid.json
	run -3 pmcctl report invalid.json
}

@test "a long record is read and written back" {
	jq -n '{format: 1, counts: [("l1_hit", "l1_miss") as $event | {$event, count: 60000,
		intervals: [range(20000) | 3], interval_times: [range(20000) + 1],
		intervals_per_cpu: {"0": [range(20000) | 1], "5": [range(20000) | 2]}}]}' >long.json
	pmcctl report --json long.json | jq -S '.[].counts' | diff - <(jq -S .counts long.json)
	[ "$(pmcctl report -x, --per-cpu long.json | grep -c '^20000.0*,CPU5,2,')" = 2 ]
	sed '50000s/1/-1/' long.json | refused 'counts.0..intervals must be a whole number'
	sed '50000s/1/x/' long.json | refused 'counts.0..intervals_per_cpu is not valid JSON'
	sed '$s/}/x/' long.json | refused "not valid JSON at line $(wc -l <long.json),"
}

@test "a pasted report of emulated counters stays labelled" {
	printf 'Counts for all CPUs (emulated counters, not real hardware)\n\n  1,000  instructions\n' >pasted.txt
	pmcctl report --json pasted.txt | jq -e '.[0] | .emulated and .counts[0].count == 1000'
}
