# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Records for every kind of figure.
# shellcheck disable=SC2016 # the variables in single quotes are jq's

# A record from a jq expression, with these to build it.
record() {
	jq -n '
		def counts: to_entries | map({event: .key, role: .key, count: .value});
		def loads($l1; $fb; $l2; $l3; $memory): {l1_hit: $l1, fb_hit: $fb,
			l1_miss: ($l2 + $l3 + $memory), l2_hit: $l2, l2_miss: ($l3 + $memory), l3_hit: $l3,
			l3_miss: $memory, all_loads: ($l1 + $fb + $l2 + $l3 + $memory)};
		def whole: {format: 1, emulated: true, command: "./work", counts: counts};
		def repeated: .counts |= [to_entries[] | (.value.count * (.key % 3) / 100 | floor) as $step |
			.value | .runs = [.count - $step, .count, .count + $step]];
		def part($id; $name): {kind: "process", id: $id, name: $name, counts: counts};
		def split: . as $parts | [.[].counts[]] | group_by(.event) |
			map({key: .[0].event, value: (map(.count) | add)}) | from_entries | whole + {parts: $parts};
		def region($name): {source: "user", name: $name, calls: 10,
			counts: (counts | map({event, calls: 10, sum: .count, overhead: 0}))};
		def binned($name; $bins): ($bins | map(.[2]) | add) as $calls | {source: "user", name: $name,
			calls: $calls, counts: [{event: "l1_miss", calls: $calls, sum: ($bins | map(.[0] * .[2]) | add),
				overhead: 0, min: $bins[0][0], max: $bins[-1][1], histogram: $bins}]};
		def path($names; $self): {path: $names, sources: ($names | map("user")), calls: 1, counts:
			[{event: "l1_miss", self: $self}, {event: "l2_miss", self: ($self / 2)} |
				. + {calls: 1, sum: 1000000, overhead: 0}]};
		def usual: loads(800000; 50000; 90000; 40000; 20000);
		'"$1"
}

write_records() {
	record 'usual | whole | repeated' >cache.json
	record 'usual | {l1_hit, fb_hit, l1_miss, all_loads} | whole' >l1.json
	record '[(loads(500000; 30000; 50000; 15000; 5000) | part(412; "nginx")),
		(loads(100000; 20000; 30000; 25000; 25000) | part(97; "postgres")),
		(loads(9000; 0; 500; 300; 200) | part(3; "kworker/0:1"))] | split' >parts.json
	record '(usual | whole) + {regions: [(loads(700; 0; 100; 100; 100) | region("parse")),
		(loads(600; 0; 200; 100; 100) | region("sort, stable"))]}' >regions.json
	record '(usual | whole) + {regions: [binned("rx"; [[80, 87, 150], [88, 95, 300], [96, 103, 350],
		[104, 111, 100], [960, 1023, 90], [4608, 5119, 10]]), binned("tx"; [[3, 3, 9], [7, 7, 1]])]}' \
		>histogram.json
	record '({l1_miss: 9000000, l2_miss: 9000000} | whole) + {paths: [path(["main"]; 100), path(["main", "parse"]; 200),
		path(["main", "sort"]; 100), path(["main", "sort", "swap"]; 400), path(["irq"]; 200)],
		regions: [("main", "parse", "sort", "swap", "irq") as $name |
			{l1_miss: 1000000, l2_miss: 1000000} | region($name)]}' >tree.json
	for i in {1..20}; do
		printf '%s,%s,,mem_load_retired.%s,1000,100.00,,\n' \
			"$i.0" $((90000 - i * 900)) l1_hit "$i.0" $((10000 + i * 900)) l1_miss \
			"$i.0" $((8000 + i % 4 * 200)) l2_hit "$i.0" $((2000 + i * 900 - i % 4 * 200)) l2_miss
	done >intervals.csv
}

# The least CIE76 distance, rounded down, between lines of sRGB as seen through the matrix $1.
least_distance() {
	awk -v "matrix=$1" '
		function linear(v) { v /= 255; return v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ^ 2.4 }
		function f(t) { return t > 0.008856 ? t ^ (1 / 3) : 7.787 * t + 16 / 116 }
		function seen(row, v) {
			v = m[row + 1] * linear($1) + m[row + 2] * linear($2) + m[row + 3] * linear($3)
			return v < 0 ? 0 : v > 1 ? 1 : v
		}
		BEGIN { split(matrix, m); least = 1000 }
		{
			r = seen(0); g = seen(3); b = seen(6)
			y = f(0.2126 * r + 0.7152 * g + 0.0722 * b)
			L[NR] = 116 * y
			A[NR] = 500 * (f((0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.9505) - y)
			B[NR] = 200 * (y - f((0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.089))
			for (i = 1; i < NR; i++) {
				d = sqrt((L[i] - L[NR]) ^ 2 + (A[i] - A[NR]) ^ 2 + (B[i] - B[NR]) ^ 2)
				least = d < least ? d : least
			}
		}
		END { print int(least) }'
}
