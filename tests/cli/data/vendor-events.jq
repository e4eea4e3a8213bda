# Compares the events in Linux's JSON files (the input) with the rows of "pmcctl list --json" in
# $rows, for the core type $unit. Prints a word and a name for each event.
def number:
	(. // "0") | ascii_downcase | split(",")[0] |
	if startswith("0x") then
		reduce (.[2:] | explode[]) as $c (0; . * 16 + $c - (if $c > 96 then 87 else 48 end))
	else tonumber end;
def hex: if . then ascii_downcase | sub("^(0x)?0*"; "") else "" end;
def words: . // "" | split("\n") | join(" ") | split("\t") | join(" ") | split(" ") - [""];
def bit($n): pow(2; $n);

def config:
	(.UMask // if .EventName | endswith("cancel_wcb_full") then "1" else null end | number) as $umask |
	(.EventCode | number) as $event |
	$event % 256 + ($event / 256 | floor) * bit(32) +
	$umask % 256 * 256 + ($umask / 256 | floor) * bit(40) +
	(.EdgeDetect | number) * bit(18) + (.Invert | number) * bit(23) +
	(.CounterMask | number) * bit(24);

def amd_counters: [range(0; 6; if (.EventCode | number) == 3 then 2 else 1 end)];

def countable:
	.AnyThread != "1" and ((.MSRIndex | number) | IN(0, 422, 992, 1015)) and
	(.EventName | test("STORE_SAMPLE|STORE_LATENCY|PRECISE_STORE|^(OCR|OFFCORE_RESPONSE)$") | not);

def verdict($row):
	if countable | not then (if $row then "accepted" else "uncountable" end)
	elif $row == null then "refused"
	# Without a UMask, the files give no code for a fixed counter, and lose the second umask.
	elif .UMask and config != ($row.config | number) then "config"
	elif .UMask == null and $row.counters != [] and config != ($row.config | number) % bit(40)
	then "config"
	elif (.MSRValue | hex) != ($row.offcore_rsp // $row.frontend | hex) then "filter"
	elif ((.MSRIndex | number) == 1015) != ($row.frontend != null) then "register"
	elif (.BriefDescription | words) != ($row.description | words) then "words"
	elif .Counter == null then (if $row.counters == amd_counters then "right" else "counters" end)
	elif .Counter | startswith("Fixed") then
		(if $row.fixed_counter and $row.counters == [] then "right" else "counters" end)
	else (.Counter | split(",") | map(tonumber)) as $counters |
		if $row.counters == $counters then "right"
		elif $row.counters != [] and $row.counters - $counters == [] then "stricter"
		else "counters" end
	end;

($rows[0] | INDEX(.event)) as $ours |
inputs | arrays[] | select(.EventName and (.Unit // $unit) == $unit and .Deprecated != "1") |
"\(verdict($ours[.EventName])) \(.EventName)"
