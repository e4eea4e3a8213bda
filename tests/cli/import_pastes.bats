#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Counts as clusters, logs, mail and other tools give them to `pmcctl report`.

bats_require_minimum_version 1.5.0

# shellcheck source=tests/cli/import.bash
source "$BATS_TEST_DIRNAME/import.bash"

HEADING="Performance counter stats for './a':"
FOOTER='1.000000000 seconds time elapsed'

# labelled EXPECTED: each record's label, without the file's name, and its counts
labelled() {
	gives 'map([(.label | sub("standard input( #[0-9]+)? ?"; "")), .counts[].count])' "$@"
}

@test "a share and an error count wherever in the row's lines they stand" {
	scaled='.[].counts | map([.count, .status, .share, .spread])'
	for tail in '# 1.20 insn per cycle\n      #  0.30 stalled cycles per insn  ( +- 25.00% )  (50.00%)' \
		'#  719.712\nK/sec ( +-\n25.00% ) (50.00%)' '\n#  719.712 K/sec ( +- 25.00% )\n\n(50.00%)'; do
		printf '%b\n' "$HEADING" '7   cycles' "9   instructions $tail" '5   my_label' "$FOOTER" |
			gives "$scaled" '[[7,"counted",null,null],[9,"estimated",0.5,0.25],[5,"counted",null,null]]'
	done
	lines "1.000000000 CPU0  9   $HIT # 1.0 x" '1.000000000 CPU0  # 0.30 y (50.00%)' |
		gives "$scaled" '[[9,"estimated",0.5,null]]'
	lines "$HEADING" 9 "$HIT (50.00%)" 1 "$MISS" |
		gives "$scaled" '[[9,"estimated",0.5,null],[1,"counted",null,null]]'
	lines "9 $HIT" 'copying (50%)' '5   my_label (50.00%)' | gives '.[].counts[0].status' '"counted"'
	lines "$HIT" 9 "$MISS" 1 | refused 'line 2: it seems to hold a count'
}

@test "a cgroup may have any name" {
	for name in 7f3a 1234 _a.b; do
		expected="[[\"cgroup $name\",9],[\"cgroup 55\",1]]"
		lines "$HEADING" "9      $HIT   $name" "1      $MISS   55" | labelled "$expected"
		lines "9      $HIT   $name" "1      $MISS   55" | labelled "$expected"
		lines "9,,$HIT,$name,1000,100.00,," "1,,$MISS,55,1.50%,1000,100,00,," | labelled "$expected"
	done
	lines "<not counted>,,$HIT,1234,0,100.00,," | labelled '[["cgroup 1234",null]]'
	lines "9,,$HIT,1000,100,00,12,34,K/sec" | labelled '[["",9]]'
	lines '{"counter-value" : "9.0", "event" : "cycles", "cgroup" : "a\x2d"b", "pcnt-running" : 100.00}' |
		gives '.[].target' '"cgroup a\\x2d\"b"'
}

@test "the groups of perf stat -M are one run, and two such runs are two" {
	lines '100,,INST_RETIRED.ANY,6000,60.00,,' '7,,MEM_LOAD_RETIRED.L1_MISS,6000,60.00,70.0,l1mpki' \
		'101,,INST_RETIRED.ANY,4001,40.00,,' '3,,MEM_LOAD_RETIRED.L2_MISS,4001,40.00,29.7,l2mpki' >groups
	counts '[[100,7,101,3]]' <groups
	cat groups groups | counts '[[100,7,101,3],[100,7,101,3]]'
	sed 's/,[0-9]*,[46]0.00/,9000,100.00/' groups | counts '[[100,7,101,3]]'
	sed 's/,[46]0.00/,100.00/' groups | counts '[[100,7],[101,3]]'
	sed '3{h;d}; 4G' groups | counts '[[100,7,3,101]]'
	awk -F, '{ printf "{\"counter-value\" : \"%s\", \"event\" : \"%s\", \"event-runtime\" : %s, \"pcnt-running\" : %s}\n",
		$1, $3, $4, $5 }' groups | counts '[[100,7,101,3]]'
}

@test "the modifier X keeps an event's ring and role" {
	lines "9 $HIT:uX" "1 $MISS:Xu" | gives '.[] | [.metrics.l1_miss_rate, .counts[].ring]' '[0.1,"user","user"]'
}

@test "a host, rank or file in front parts interleaved lines, in every format" {
	for file in "$data"/same-* "$data"/papi.json; do
		echo "$file"
		sed 's/900000\|540000\|270000\|225000\|"600"/1&/; s/1"600"/"1600"/' "$file" >other
		expected=$(pmcctl report --json "$file" other | jq -c 'map(.counts | map(.count))')
		paste -d '\n' <(sed 's/^/n1: /' "$file") <(sed 's/^/n2: /' other) | counts "$expected"
		paste -d '\n' <(sed 's/^/[1,0]<stderr>:/' "$file") <(sed 's/^/[1,1]<stderr>:/' other) |
			counts "$expected"
		grep -n '' "$file" other | counts "$expected"
	done
	while IFS='=' read -r one two first second; do
		printf '%b\n' "$one 9 $HIT" "$two 8 $HIT" "$one 1 $MISS" "$two 2 $MISS" |
			labelled "[[\"$first\",9,1],[\"$second\",8,2]]"
	done <<-'END'
		 9:=10:=rank 9=rank 10
		[0]=[1]=rank 0=rank 1
		[job@1,0]<stderr>:=Mon Mar  2 10:00:01 2026[1,1]<stdout>:=rank 0=rank 1
		a.txt:=logs/b.txt:n2:=a.txt=logs/b.txt n2
		Mar 02 10:00:01 n1 sh[7]:=Mar 02 10:00:02 n2 sh:=n1 sh[7]=n2 sh
		old\tRun\t2026-03-02T10:00:01.5Z=new\tRun\t2026-03-02T10:00:01.5Z=old Run=new Run
	END
	lines 'n1: hello' "n2: 1 $HIT" "n2: it had 2 $MISS" | warns 'line 3 .* not read'
}

@test "timestamps and line numbers are dropped" {
	for format in '2026-03-02T10:00:%02d.1234567Z ' '[2026-03-02 10:00:%02d] ' '10:00:%02d  ' \
		'[  12.0000%02d] ' '%d:'; do
		for file in "$data"/same-{perf.txt,perf.csv,likwid.txt}; do
			awk -v format="$format" '{ printf format "%s\n", NR, $0 }' "$file" >log
			is_same <log
			gives '.[].warnings' '[]' <log
		done
	done
}

@test "a colon in a thread's or an event's name is no prefix" {
	lines "$HEADING" "kworker/0:1-12   9   $HIT" "tmux: server-13   90   $HIT" | labelled '[["",99]]'
	lines 'MEM_LOAD_RETIRED:L1_HIT: 9' 'MEM_LOAD_RETIRED:L1_MISS: 1' | labelled '[["",9,1]]'
	lines "CPU0:9::$HIT:10:100.00" "CPU1:1::$HIT:10:100.00" | labelled '[["",10]]'
}

@test "ranks that share one output without tags are refused" {
	lines "$HEADING" "9 $HIT" "$HEADING" "8 $HIT" "1 $MISS" "$FOOTER" "2 $MISS" "$FOOTER" |
		refused 'line 3: a run starts inside another.*--tag-output'
	lines "$HEADING" "9 $HIT" "$HEADING" "8 $HIT" "$FOOTER" | counts '[[9],[8]]'
}

@test "a column of labels, a diff and Markdown's emphasis are read" {
	lines "a,9,,$HIT,10,100.00" "b,8,,$HIT,10,100.00" "a,1,,$MISS,10,100.00" | labelled '[["a",9,1],["b",8]]'
	lines "$HEADING" "   9   $HIT" "-  1   $MISS" "+  2   $MISS" | labelled '[["before",9,1],["after",9,2]]'
	lines "- $HIT: 9" "- $MISS: 1" | labelled '[["",9,1]]'
	lines "**9**   \`$HIT\`" "1   **$MISS**" | counts '[[9,1]]'
}

@test "a table's rows or columns are runs" {
	both='[["a",9,1],["b",8,2]]'
	lines "size;$HIT;$MISS;seconds" 'a;9;1;0,5' 'b;8;2;0,7' | labelled "$both"
	lines "input  $HIT  $MISS" 'a  9  1' 'b  8  2' | labelled "$both"
	lines 'Event,a,b,change' "$HIT,9,8,1" "$MISS,1,2,1" | labelled "$both"
	lines '| | a | b |' '|---|---|---|' "| $HIT | 9 | 8 |" "| $MISS | 1 | 2 |" | labelled "$both"
	lines 'Event,Count,Count after' "$HIT,9,8" | counts '[[9],[8]]'
	lines '|Event|Count|Event|Count|' '|-|-|-|-|' "|$HIT|9|$MISS|1|" | refused 'line 3: it seems'
	lines host,event,count "a,$HIT,9" "b,$HIT,8" "a,$MISS,1" "b,$MISS,2" | labelled "$both"
	lines '[PAPI_TOT_INS][PAPI_L1_DCM ]' '9 1' '8 2' | counts '[[9,1],[8,2]]'
	gives '.[].counts[0].per_cpu' '{"0":540000,"4":360000}' <"$data/same-table.csv"
	lines "$HIT,$MISS" '1.5M,n/a' | gives '.[].counts | map([.count, .status])' \
		'[[1500000,"estimated"],[null,"not_measured"]]'
	lines value,unit,event,time,percent "9,,$HIT,1000,50.00" | gives '.[].counts[].share' 0.5
}

@test "a table's damaged row is named, and its ambiguous number refused" {
	for row in 1,234,5 0.5,2 5 x,2; do
		lines "$HIT,$MISS" 9,1 "$row" 8,2 >table
		warns 'line 3 .* not read' <table
		gives 'map(.counts | map(.count)) | [first, last]' '[[9,1],[8,2]]' <table
	done
	lines Event,a,b ,-,- "$HIT,some 9,8" "$MISS,1,2" >table
	labelled '[["b",8,2],["a",1]]' <table
	warns 'line 3 .* not read' <table
	lines "$HIT,9000,8000" | refused 'line 1: it seems to hold a count'
	lines '| Event | Count |' "| $HIT | 1.234 |" | refused "line 2: '1.234' is ambiguous"
	lines '| Event | Count |' "| $HIT | 1.234 |" "| $MISS | 5.000.000 |" | counts '[[1234,5000000]]'
}

@test "PCM's cores are added up once, as estimates" {
	gives 'map(.counts | map([.event, .count, .status, .per_cpu["2"]]))' \
		'[[["L3MISS",533000,"estimated",9000],["L2MISS",12030000,"estimated",30000]]]' <"$data/pcm.txt"
	grep -v '^ *[02] ' "$data/pcm.txt" | counts '[[533000,12000000]]'
	cat "$data/pcm.txt" "$data/pcm.txt" | counts '[[533000,12030000],[533000,12030000]]'
}

@test "PAPI's regions and Google Benchmark's benchmarks are regions" {
	regions='.[].regions | map([.name, .calls, .counts[].sum])'
	gives "$regions" '[["solve",2,900,100],["sweep",1,150,30]]' <"$data/papi.json"
	gives '.[] | [.counts[].count, .regions[0].counts[0].min, .regions[0].counts[0].max]' \
		'[900,100,300,600]' <"$data/papi.json"
	warns 'temp1 is an instant reading' <"$data/papi.json"
	sed 's/"600"/"-6"/' "$data/papi.json" | refused 'L1_HIT of solve'

	gives "$regions" '[["BM_sum/64",1000,8000,500]]' <"$data/benchmark.json"
	gives '.[] | [.runs, .machine.host]' '[2,"bench1"]' <"$data/benchmark.json"
	warns 'BM_bad failed' <"$data/benchmark.json"
	grep -v MEM_LOAD "$data/benchmark.json" | sed 's/"iterations": 2,/"iterations": 2/' |
		refused 'Google Benchmark.*--benchmark_perf_counters'

	for file in papi benchmark; do
		pmcctl report --json "$data/$file.json" >saved.json
		pmcctl report --json saved.json | diff - saved.json
	done
}

@test "--cpu gives raw codes their names and rates, and without it the report says so" {
	lines '9 r01d1:u' '1 cpu/event=0xd1,umask=0x8/u' "$FOOTER" >raw
	warns '--cpu MODEL' <raw
	gives '.[].metrics.l1_miss_rate' null <raw
	gives '.[] | [.metrics.l1_miss_rate, .warnings, (.counts[].name | ascii_downcase)]' \
		'[0.1,[],"mem_load_uops_retired.l1_hit","mem_load_uops_retired.l1_miss"]' --cpu haswell <raw
	gives '.[].metrics.l1_miss_rate' null --cpu meteorlake <raw
	lines '9 cpu_core/r01d1/' '1 cpu_core/r08d1/' | gives '.[].metrics.l1_miss_rate' 0.1 --cpu meteorlake
	lines '9 uncore_imc/event=0xd1,umask=0x1/' "$FOOTER" | gives '.[].counts[].name' null --cpu haswell
	run -2 pmcctl report --cpu pentium raw
}

@test "likwid's _ALL events give rates, and likwid-mpirun's ranks are added up" {
	lines 'Region: sort' 'Group: 1' '| Event | Counter | n1:0:3 | n2:1:3 |' \
		'| MEM_LOAD_RETIRED_L2_ALL | PMC0 | 30 | 20 |' '| MEM_LOAD_RETIRED_L2_MISS | PMC1 | 4 | 6 |' \
		'| CAS_COUNT_WR | MBOX1C0 | 5 | 2 |' >table
	labelled '[["Region: sort",50,10,7,40]]' <table
	gives '.[] | [.derived.l2_miss_rate, .counts[3].status]' '[0.2,"derived"]' <table
	sed 's/| 30 | 20/| 3 | 2/' table | counts '[[5,10,7]]'
}

@test "a bare count of cycles among other counts is named" {
	lines "9 $HIT" 'cycles: 7' | warns 'line 2 .* not read'
	lines "$HIT: 9" '1000 cycles' | warns 'line 2 .* not read'
	lines '1000 cycles' "$HEADING" "9 $HIT" | warns 'line 1 .* not read'
	lines "$HIT: 9" 'cycles: 1.5K' | warns 'line 2 .* not read'
	lines 'n1: cycles: 7' 'n1: instructions: 9' | gives 'map([.counts[].count, .warnings[]])' '[[7,9]]'
	lines "$HIT: 9" '3 my_file.txt' | gives '.[].warnings' '[]'
}

@test "a share that has lost its prefix finds its row, or is named" {
	lines "n1: 9 $HIT # 1.0 M/sec" '(50.00%)' "n2: 8 $HIT" 'a.txt-  # 0.3 stalled (25.00%)' |
		gives 'map(.counts[].share)' '[0.5,0.25]'
	lines "3: 9 $HIT" '4-  # 0.3 stalled (50.00%)' "5: 1 $MISS" | warns 'line 2 .* not read'
}

@test "ranks, steps and labels are never joined" {
	lines "[1] 9 $HIT" "[2] 1 $MISS" | labelled '[["rank 1",9],["rank 2",1]]'
	printf 'job\t%s\t2026-03-02T10:00:01.5Z %s\n' old "9 $HIT" new "1 $MISS" |
		labelled '[["job old",9],["job new",1]]'
	lines "Mon 2026-03-02 10:00:01 CET 4c19 sh[7]: 9 $HIT" | labelled '[["4c19 sh[7]",9]]'
	lines "N100,9,,$HIT,10,100.00" "N200,8,,$HIT,10,100.00" | labelled '[["N100",9],["N200",8]]'
	lines "0.5,9,,$HIT,10,100.00" "0.7,8,,$HIT,10,100.00" | warns 'read as times'
	lines Event,Host,Count "$HIT,a,9" "$HIT,b,8" "$MISS,a,1" | labelled '[["a",9,1],["b",8]]'
	lines "CPU,$HIT" Skylake,9 Haswell,8 | labelled '[["Skylake",9],["Haswell",8]]'
	lines "CPU,$HIT" total,17 0,9 1,8 max,9 | labelled '[["total",17],["",17],["max",9]]'
}

@test "a table's factors and units are never dropped" {
	for title in 'Count (x1000)' 'Count [M]' '10^6 loads (in millions)'; do
		lines "| Event | a | $title |" "| $HIT | 9 | 8 |" >table
		labelled '[["a",9]]' <table
		warns 'line 2 .* not read' <table
	done
	lines '| Event | a | b |' '|-|-|-|' '| | (M) | K |' "| $HIT | 9 | 8 |" | refused 'line 4: it seems'
	lines "$HIT,$MISS" millions,millions 9,1 | refused 'line 3: it seems'
	lines "$HIT (M),$MISS" 9,1 | warns 'line 2 .* not read'
	lines Event,Count,Unit task-clock,1.5,msec "$HIT,9,M" "$MISS,1,loads" | counts '[[1500000,null,1]]'
}

@test "no row or column of a table vanishes" {
	lines Event,base,separate,stdlib,'rate of change' "$HIT,9,8,7,1" | counts '[[9],[8],[7]]'
	lines "$HIT,$MISS" 9,1 'half way' 8,2 | warns 'line 4 .* not read'
	lines "x  $HIT  $MISS" 'a  9' 'b  8  2' | warns 'line 2 .* not read'
	lines "$HIT,$MISS" 9,050 | warns 'line 2 .* not read'
}

@test "Google Benchmark counts user mode, whatever the name asks for" {
	sed 's/L1_HIT/&:k/' "$data/benchmark.json" | gives '.[].counts[0].ring' '"user"'
	sed 's/L1_HIT/&:k/' "$data/papi.json" | gives '.[].counts[0].ring' '"kernel"'
}

# split_record KIND [FILTER]: 900 hits in two intervals, on three CPUs, of which a part had 700
split_record() {
	jq -n --arg kind "$1" --arg event "$HIT" '{format: 1, emulated: true, elapsed: 2,
		warnings: ["3 of \($event) are odd"],
		machine: {cores: {"0": 0, "1": 0, "2": 2}, sockets: {"0": 0, "1": 0, "2": 1},
			nodes: {"0": 3, "1": 5, "2": 5}},
		counts: [{$event, count: 900, per_cpu: {"0": 100, "1": 300, "2": 500},
			intervals: [600, 300], interval_times: [1, 2],
			intervals_per_cpu: {"0": [100], "1": [0, 300], "2": [500]}}],
		parts: [{$kind, id: 12, name: "/a,b%", counts: [{$event, count: 700}]},
			{kind: "other", counts: [{$event, count: 200}]}]} | '"${2:-.}"
}

@test "our own -x and -j are read back, however they are split" {
	parts='["cgroup /a,b%",700],["cgroup other",200]'
	read_back='map([.target, .counts[].count, .warnings[], (.emulated | select(not))])'
	for filter in . 'del(.counts[] | .intervals, .interval_times, .intervals_per_cpu)'; do
		split_record thread "$filter" >threads.json
		split_record cgroup "$filter" >cgroups.json
		for format in '-x,' -j; do
			for by in -A --per-core --per-socket --per-node; do
				echo "$filter $format $by"
				pmcctl report "$format" "$by" threads.json | gives "$read_back" '[[null,900]]'
				pmcctl report "$format" "$by" cgroups.json | gives "$read_back" "[[null,900],$parts]"
			done
		done
	done
	pmcctl report -j threads.json | counts '[[900]]'
	pmcctl report -j cgroups.json | gives "$read_back" "[$parts]"
	pmcctl report -j threads.json <(sed s/l1_hit/l1_miss/g threads.json) | counts '[[900],[900]]'
	split_record thread | pmcctl report -x, - | cut -d, -f1,3 | head -2 | xargs >intervals
	[ "$(<intervals)" = '1.000000000,600 2.000000000,300' ]

	split_record thread '.parts = [.parts[0] + (range(20000) | {id: (. + 1)}) | .counts[0].count = 3]
		| .counts |= map({event, count: 60000})' >many.json
	pmcctl report --json many.json | gives '.[].parts | length' 20000
	pmcctl report -x, many.json | counts '[[60000]]'
}

@test "what is not read is refused by its name" {
	lines 'A.b:LLC-loads  avgt  3  2.500 ± 0.100   #/op' | refused "JMH's output"
	lines '# GID,EventCount,CpuCount,Total runtime [s],INSTR_RETIRED_ANY' 1,1,1,0.5,700 >timeline
	refused "likwid's timeline" <timeline
	cat timeline "$data/same-likwid.txt" | warns "likwid's timeline"
	lines 'retiring  bad speculation' '31.5%  4.0%' | refused 'percentages, but not the counts'
	lines "3.5% $MISS" | refused 'is a percentage'
}
