pmcctl(1)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

pmcctl - count cache hits, misses and other events with the CPU's performance counters

# SYNOPSIS

*pmcctl* _command_ [_options_] [_arguments_]

# DESCRIPTION

pmcctl programs the counters through a kernel module of its own, which it loads
on demand. The counters are one resource, so there is one session at a time.
During a session the NMI watchdog is paused, and perf cannot count hardware
events. Counting needs root, unless _/dev/pmcctl_ has been opened to a group.

What was not measured is never shown as 0. A count that was disturbed, estimated
or emulated says so in every format.

*pmcctl* _command_ *--help* lists the options that a command takes.

# COMMANDS

*start* [*-C* _cpus_] _event_...
	Count everything on the CPUs until *stop*. The events must fit the counters
	together, or take turns with *--multiplex*.

*read* [*--reset*]
	Show the totals so far, with regions. After *stop*, show the final totals.

*stop*
	Show the final totals, and give the counters back.

*stat* [*-e* _events_] [*--* _program_ [_argument_...]]
	Count a program with its threads and children, a running process, or whole
	CPUs. If the events do not fit the counters, the program runs once for each
	pass.

*cache* [*--* _program_ [_argument_...]]
	As *stat*, with the events for hits, misses and miss rates at every level.
	If the first pass ran cold, the program runs once more in its place, except
	with *--warmup*, *-I* or piped input.

*top* [*--by* _kind_]
	Show the processes, threads, command names, cgroups or regions with the most
	misses, anew each second. *<* and *>* sort, and *q* quits. If the output is
	not a terminal, print a block each time.

*report* _file_...
	Analyse records that were saved with *--json*, or the output of
	*perf-stat*(1), likwid, PCM, PAPI or Google Benchmark, or a table of counts.
	A host, rank or file in front of the lines labels their records. A _file_
	of - is standard input.

*compare* _before_ _after_...
	Show how each count and rate changed from _before_ to each _after_. _file_#2 is
	the second run in a file. Regions are compared by the call.

*list* [_pattern_ | _event_]...
	Show events with their encodings, counters, errata and descriptions, and
	metrics. A pattern is sought in names and descriptions.

*info*
	Describe the machine and the session, and give a fix for each thing that is
	in the way of counting.

*check*
	Test this machine's counters on access patterns whose counts are known.

*bench* [_experiment_ | *all*]
	Run an experiment that shows what the cache events mean, or list them.

*load*, *unload*
	Load or unload the kernel module. Unloading is refused during a session.

*report*, *compare*, *list* and *info* need neither root nor the module.

# EVENTS

An event is a short name (*l1_miss*, *instructions*), the vendor's name
(*mem_load_retired.l1_miss*), or an event code and a unit mask (*0xd1:0x08*). It
counts in user and kernel mode, unless it ends in *:u* or *:k*.
*pmcctl list* _event_ shows how any spelling is understood. One of perf's generic
names (*dTLB-load-misses*) that the core lacks is not measured.

AMD's codes and cache events are not Intel's. Its short names are *l1_accesses*,
*demand_fills*, *fills_from_l2*, *fills_from_l3*, *fills_from_near_memory*,
*fills_from_far_memory* and *fills_from_elsewhere*.

Most of the vendors' names come from the tables in _PREFIX/share/pmcctl/events_.
*PMCCTL_EVENTS* names another directory or, if it is empty, none.

*duration_time* is each call's wall time in a region, in nanoseconds, sleep
included. *stat* and *cache* also count the kernel's *task-clock*, *cpu-clock*,
*page-faults*, *minor-faults*, *major-faults*, *context-switches* and
*cpu-migrations*, for totals and intervals. *kernel.perf_event_paranoid* governs
those.

# OPTIONS

An option of *perf-stat*(1) that is not here is refused, with what to use.

## What to count

*-e*, *--event* _events_
	A list with commas. Events in braces share a pass, and @_file_ reads events
	from a file.

*-M*, *--metrics* _names_, *--topdown*
	Count and work out these metrics and groups: *cache*, *branch*, *tlb*,
	*topdown*, or any of *pmcctl list --metrics*. *--topdown* is *-M topdown*.
	*report* applies them to the counts of its files.

*--metric* _name_=_formula_
	The same for a formula of your own, in perf's language, as in
	'cpi=cycles / instructions'. A hyphen in an event's name needs a backslash.

*--all-user*, *--all-kernel*
	Count every event in that mode only.

*-d*, *--detailed*
	Add perf's L1 and LLC events. Twice adds its instruction cache and TLB
	events, and three times its prefetch events.

*--stores*
	For *cache*: add store misses, and split LLC misses into loads and stores.

*-a*, *--all-cpus*
	Count everything on every CPU.

*-C*, *--cpu* _cpus_
	Count everything on these CPUs, such as 0,2-3. For *check* and *bench*: the
	CPUs that they may choose from.

*-p*, *--pid* _pids_, *-t*, *--tid* _tids_
	Count these running processes with all their threads, or these threads.

*-G*, *--cgroup* _cgroup_
	Count what runs in a cgroup of version 2, or below it. Needs *CAP_SYS_ADMIN*.

*--by* _kind_, *--per-thread*
	Split the totals and every region by *process*, *thread*, *comm* or *cgroup*.
	*--per-thread* is *--by thread*. On whole CPUs it needs *CAP_SYS_ADMIN*. *top*
	also takes *region*.

*--probe* _name_
	Report a kernel function, from entry to return, as a region. The name may be
	a pattern, and may start with _module_:, *syscall:*, *irq:*, *softirq:* or
	*work:*. May be repeated. Needs *CAP_SYS_ADMIN*, and is refused under
	lockdown=confidentiality.

*--histogram*
	Keep the distribution of each event over each region's calls, and show
	its percentiles. For *report*: refuse a record without them, and have
	*--plot* draw them.

*--tree*
	Keep calling paths and self counts, and show them as a tree. For *report*:
	refuse a record without them, and have *--plot* draw a flame graph.

## How to count

*--duration* _time_
	End each pass after so long: 2, 1.5s, 200ms or 1m. A _program_ that
	still runs is ended, with its descendants. A pass that overruns, as after
	Ctrl-Z or a suspend, makes its run invalid: that is in no mean or rate. For
	*check* and *bench all*: about how many seconds the check may take.

*-I*, *--interval-print* _milliseconds_
	Also report each interval.

*--interval-count* _n_
	Stop counting after _n_ intervals. A _program_ is then waited for.

*--summary*, *--no-summary*
	Whether the totals follow the intervals. They do by default, except in *-j*.

*--timeout* _milliseconds_
	The same as *--duration*.

*-D*, *--delay* _milliseconds_
	Start counting so long after the start of each pass.

*--pre* _text_, *--post* _text_
	Run _text_ in a shell before or after each pass and warm-up, uncounted.

*--user* _name_
	Run the _program_ as that user, with the user's groups. Needs root.

*-r*, *--repeat* _n_
	Measure _n_ times, and give the mean, the median and a 95% interval.

*--warmup* _n_
	First run the program _n_ times without counting.

*--per-pass* _n_
	Use at most _n_ general counters in a pass.

*--multiplex*
	Let the passes take short turns within one run. The counts are estimated.

*--dry-run*
	Show the passes, and count nothing.

*--no-prefetch*
	Turn the hardware prefetchers off for the session. Needs *CAP_SYS_ADMIN*.

*--force*
	Take over counters that firmware or another tool left enabled. Needs
	*CAP_SYS_ADMIN*.

*--max-regions* _n_, *--max-tasks* _n_, *--max-calls* _n_
	Make room for so many regions, live counted tasks, or open calls of each
	probe. A report says when one of them ran out.

*--max-paths* _n_, *--max-rows* _n_, *--max-parts* _n_
	Make room for so many calling paths, single calls on each CPU and of
	programs, or parts on each CPU.

*--reset*
	For *read*: count from zero again afterwards.

## Output

With a _program_, the report goes to standard error, and the program's own
output is left alone. Otherwise it goes to standard output.

*--json*
	Write JSON. *report* and *compare* read it back.

*--csv*
	Write CSV, with a header.

*--markdown*, *--latex*
	Write the report's tables in that language, and its other lines as paragraphs.

*-x*, *--field-separator* _separator_
	Write the columns of *perf stat -x*.

*-j*, *--json-output*
	Write the lines of *perf stat -j*.

*-B*, *--big-num*
	Has no effect: tables always group their digits.

*-o*, *--output* _file_
	Write to _file_, which is replaced only by a complete report. %h stands for
	the host name. Under *sudo*(8), a new file belongs to whoever ran that.

*--append*
	Add the report to the end of that file.

*--sort* _key_
	Order regions and parts by an event's total, a rate such as
	*l1_miss_rate*, *calls* or *name*. The default is the first miss event, or
	else the first event. Trees and bars are drawn for that event.

*--top* _n_
	Show only the first _n_ regions, and the calling paths that lead to them.
	Of parts, show _n_ in place of the usual 20, and a row that sums the rest.

*-v*, *--verbose*
	Show each region in full, in place of its row.

*-A*, *--no-aggr*, *--per-cpu*, *--per-core*, *--per-socket*, *--per-node*
	Show each CPU, or the sums of SMT siblings, sockets or NUMA nodes. Regions
	are then shown in full.

*--subtract-overhead*
	Take a typical empty call, and the markers of inner regions, off each call
	of a region. A region that is too short to tell from those gets no rates.

*--calls* _file_
	Write each call of a region as a row of CSV. Given to *start*, this file and
	the next are written by the same user's *read* and *stop*.

*--folded* _file_
	Write the calling paths as folded stacks. Implies *--tree*.

*--plot* _file_
	Draw a figure with *gnuplot*(1), as .svg, .pdf or .png: a flame graph if
	there are calling paths, or else distributions if there are histograms, or
	else rates or counts. A _file_ that ends in .gp gets the script with its
	data, and needs no gnuplot.

*--title* _text_
	The figure's title; none if _text_ is empty.

*--size* _size_
	The figure's size on paper, with type of 8 points: *column* (3.33in wide),
	*page* (7in), or a width and perhaps a height in in, cm, mm or pt, as in 7x3in.

*--plot-metrics* _names_, *--plot-regions* _regions_
	Draw only these metrics or events, and only these regions. Each is a list with
	commas, and may have \* and ?. *rates* stands for the miss rates, *served* for
	where loads were served, *from* for where lines came from on AMD, and *counts*
	for every event.

## For one command

*--decimal-mark* _mark_
	For *report* and *compare*: whether the input has a decimal point or comma,
	where its numbers leave that open.

*--label* _text_
	For *report* and *compare*: name an input. Give one for each, in their order.

*--pool*
	For *compare*: take the runs in each file as repeats of one measurement.

*--cpu* _model_, *--models*
	For *list*: answer for another core; list the cores that are known. For
	*report* and *compare*, *--cpu* names the core that was counted, for raw codes
	and metrics.

*--metrics*
	For *list*: only metrics. A pattern may also be the name of a group.

*--max-size* _MiB_
	For *bench sweep*: the largest working set.

*--write*
	For *bench remote*: the other threads write to the shared objects.

*-h*, *--help*, *--version*
	Show help with an example, or the version.

# EXIT STATUS

*0*
	Success.

*1*
	Could not measure.

*2*
	Wrong usage.

*3*
	A count or a run is invalid, or *check* failed.

A _program_'s own non-zero status takes precedence. A signal that ends it gives
128 plus the signal's number.

# EXAMPLES

```
sudo pmcctl cache -- ./my-program
sudo pmcctl stat -r 10 --json -o before.json -e l1_hit:u,l1_miss:u -- ./my-program
pmcctl compare before.json after.json

sudo pmcctl start --probe vfs_read l1_hit l1_miss
sudo pmcctl stop --per-cpu

sudo pmcctl stat --probe vfs_read --histogram -e l1_miss,duration_time -- ./my-program
```

# SEE ALSO

*libpmcctl*(3), *perf-stat*(1), and the guides in _share/doc/pmcctl_ under the
installation's prefix.
