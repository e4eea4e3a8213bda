/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The interface of /dev/pmcctl.
 *
 * Every structure has one layout for 32- and 64-bit callers. Addresses travel as 64-bit
 * integers. Padding, reserved fields, unused array entries and unknown flags must be zero.
 * A later version only adds sections, flags and requests, or gives meaning to reserved fields.
 *
 * A session is OPEN, then PASS and READ as often as needed, then STOP or close(). With DETACH
 * it outlives its file. Every request but STATUS needs the device open for writing (EBADF).
 */
#ifndef PMCCTL_UAPI_H
#define PMCCTL_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMC_ABI_VERSION 1
/* Grows with each addition. What is marked "revision N" needs a module of at least that. */
#define PMC_ABI_REVISION 3

#define PMC_MAX_COUNTERS 16
#define PMC_MAX_CORE_TYPES 4
#define PMC_MAX_PROGRAMS 32 /* in all turns */
#define PMC_MAX_PROBES 64 /* of one pass */
#define PMC_MAX_ATTACHED 4096 /* probes of a session */
#define PMC_MAX_FUNCTIONS 1024 /* among those */
#define PMC_MAX_TARGETS 1024
#define PMC_MAX_NOTE (1 << 18)
#define PMC_MAX_OPTIONS (1 << 18) /* bytes in a list of them */
#define PMC_NAME_SIZE 128
#define PMC_SOURCE_SIZE 64
#define PMC_MARK_WORDS 35

/* Why OPEN, ATTACH or PASS failed, where the errno (in brackets) does not say enough. */
enum pmc_reason {
	PMC_REASON_NONE,
	PMC_REASON_NOT_INTEL, /* [ENODEV] nor, from revision 3, AMD's Zen */
	PMC_REASON_NO_PMU, /* [ENODEV] no counters, or Intel's from before version 2 */
	PMC_REASON_NOT_COUNTING, /* [ENODEV] @cpu accepts writes, but no counter advances */
	PMC_REASON_SESSION, /* [EBUSY] another session is live */
	PMC_REASON_PERF, /* [EBUSY] perf holds the reservation */
	PMC_REASON_WATCHDOG, /* [any] the NMI watchdog could not be paused */
	PMC_REASON_ENABLED, /* [EBUSY] someone else enabled a counter: @value in @msr of @cpu */
	PMC_REASON_SUSPENDING, /* [EBUSY] the machine is being suspended */
	PMC_REASON_CPU, /* [ENXIO] @cpu is in the set, but is not online */
	PMC_REASON_CORE_TYPE, /* [EINVAL] no program for @cpu, whose core type is @value */
	PMC_REASON_COUNTER, /* [EINVAL] @cpu lacks counter @index of its program */
	PMC_REASON_BITS, /* [EINVAL] bits @value of counter @index are not allowed on @cpu */
	PMC_REASON_MSR_FAULT, /* [EIO] @msr faulted on @cpu; a write was of @value */
	PMC_REASON_MSR_IGNORED, /* [EIO] @msr of @cpu did not keep @value */
	PMC_REASON_PRIVILEGE, /* [EPERM] the request needs CAP_SYS_ADMIN */
	PMC_REASON_LOCKDOWN, /* [EPERM] probes are refused under lockdown=confidentiality */
	PMC_REASON_PROBE_UNKNOWN, /* [ENOENT] probe @index names no symbol */
	PMC_REASON_PROBE_OWN, /* [EINVAL] probe @index is a function of pmcctl */
	PMC_REASON_PROBE_REFUSED, /* [any] probe @index is not a function that is safe to probe */
	PMC_REASON_TARGET, /* [ESRCH, EACCES] the process is gone, or may not be traced */
	PMC_REASON_PROBES_OFF, /* [EOPNOTSUPP] kprobes or ftrace are missing, or switched off */
	PMC_REASON_OPTION_UNKNOWN, /* [EOPNOTSUPP] the request has no option of type @value */
	/* [EINVAL] section @index, of type @value, is repeated or has a bad size or content */
	PMC_REASON_OPTION_MALFORMED,
	PMC_REASON_MEMORY, /* [ENOMEM] the details need @value bytes, and @index MiB can be spared */
	PMC_REASON_NO_CLOCK, /* [EOPNOTSUPP] the rate of the time-stamp counter is not known */
	PMC_REASON_TRACEPOINT, /* [EOPNOTSUPP] the kernel lacks those that probe @index needs */
	PMC_REASON_CGROUP, /* [EBADF] the target is no directory of cgroup version 2 */
};

struct pmc_failure {
	__u32 reason;
	__u32 cpu;
	__u32 index;
	__u32 msr;
	__aligned_u64 value;
};

/*
 * Revision 1: OPEN, PASS and READ each take the address of a list of @options and of one for their
 * @results. Either may be 0. A list is this header, then its sections with no gaps, in any order
 * and each type at most once.
 *
 * The module refuses an option that it does not know; READ gives only the errno. A reader must
 * skip a result that it does not know. If the results do not fit, the request has no effect, and
 * fails with ENOSPC and a @length that would have done as @capacity.
 */
struct pmc_sections {
	__u32 capacity; /* bytes after this header */
	__u32 length; /* how many of them are in use; output in a list of results */
};

/* Followed by @size bytes. The structure that goes with a type never changes. */
struct pmc_section {
	__u32 type;
	__u32 size; /* a multiple of 8 */
};

enum pmc_section_type {
	PMC_OPTION_RATE = 1, /* of PASS: struct pmc_rate */
	PMC_RESULT_CROWDED, /* of OPEN: struct pmc_crowded */
	PMC_RESULT_INNER_CALLS, /* of READ: struct pmc_inner_calls for each of @region_counts */
	/* Revision 2. */
	PMC_OPTION_DETAILS, /* of PASS: struct pmc_details */
	PMC_RESULT_UNITS, /* of READ with PMC_READ_UNITS: a __u64 for each of @region_counts */
	/* Of READ with PMC_READ_DETAILS, if the pass keeps any. */
	PMC_RESULT_DETAILS, /* struct pmc_details_summary */
	PMC_RESULT_BINS, /* calls, as __u64[regions][width][PMC_BINS] */
	PMC_RESULT_PATHS, /* struct pmc_path_counts, numbered from 1 */
	PMC_RESULT_ROWS, /* struct pmc_call_row, in no order */
	PMC_OPTION_TARGETS, /* of PASS: struct pmc_target_list */
	PMC_OPTION_PARTS, /* of PASS: struct pmc_parts_wanted */
	/* Of READ, if the pass has parts. */
	PMC_RESULT_PARTS, /* struct pmc_parts_summary */
	PMC_RESULT_OWNERS, /* struct pmc_owner_counts */
	/* Of READ, if the pass has probes: a __u64, the missed calls whose function is not known. */
	PMC_RESULT_MISSED,
	PMC_OPTION_TURNS, /* of PASS: struct pmc_turns */
	PMC_RESULT_TURNS, /* of READ, if the pass had that: the same */
};

#define PMC_SESSION_LIVE (1U << 0)
#define PMC_SESSION_DETACHED (1U << 1)
#define PMC_SESSION_WATCHDOG_PAUSED (1U << 2)
#define PMC_SESSION_PERF_NOT_EXCLUDED (1U << 3) /* PMU version 6: perf ignores the reservation */
#define PMC_SESSION_INTERRUPTED (1U << 4) /* stopped through another file than its owner's */

struct pmc_session_info {
	__aligned_u64 id; /* 0: there is none */
	__aligned_u64 started_ns; /* CLOCK_REALTIME */
	__u32 flags; /* PMC_SESSION_* */
	__u32 uid;
	__u32 pid; /* 0 if not visible from the caller's namespace */
	__u32 note_size;
	char comm[16];
};

/* All output. */
struct pmc_device_status {
	__u32 abi_version;
	__u32 cpu_limit; /* every CPU number is below this */
	char version[32];
	struct pmc_session_info live;
	struct pmc_session_info stopped; /* the last detached session, until the next DETACH */
	__aligned_u64 abi_revision;
	__aligned_u64 reserved[3];
};

#define PMC_OPEN_FORCE (1U << 0) /* let passes take over counters that others left enabled */

/* Takes the PMU. A file owns at most one session; a stopped one is discarded by the next OPEN. */
struct pmc_open {
	__u32 flags;
	__u32 cpus_size; /* in bytes; 0: every CPU, those that come online later too */
	__aligned_u64 cpus; /* address of a bitmap: CPU n is bit n % 8 of byte n / 8 */
	__aligned_u64 options, results; /* addresses of struct pmc_sections */
	/* Output. Bit i is general counter i and bit 32 + i fixed counter i, on any CPU of the set. */
	__aligned_u64 enabled; /* enabled by firmware or another tool */
	__aligned_u64 dead; /* did not advance when all were tried at once */
	struct pmc_session_info session;
	struct pmc_failure failure;
};

struct pmc_crowded {
	__aligned_u64 counters; /* those of @dead that did advance when tried alone */
};

#define PMC_SELECT_USER (1ULL << 16)
#define PMC_SELECT_KERNEL (1ULL << 17)
/* Revision 3, on AMD, and no bit of the selector: this even counter is merged with the next. */
#define PMC_SELECT_PAIRED (1ULL << 63)

struct pmc_counter {
	/*
	 * IA32_PERFEVTSELx without its enable bit: event, umask, edge, invert, cmask and at least
	 * one ring bit; the TSX bits, EQ and UMASK2 where the CPU has them; on AMD, bits 11:8 of
	 * the event in 35:32. For a fixed counter, the ring bits alone.
	 */
	__aligned_u64 select;
	__u32 index;
	__u32 fixed; /* 0 or 1 */
};

/* Revision 3. Its codes mean other things, so it must not take a program that was made for Intel. */
#define PMC_CORE_TYPE_ZEN 1

/* What the CPUs of one core type count. Results come in the order of @counters. */
struct pmc_program {
	__u32 core_type; /* EAX of CPUID leaf 0x1a on a hybrid CPU; PMC_CORE_TYPE_ZEN; or else 0 */
	__u32 nr_counters; /* may be 0 */
	__aligned_u64 offcore[2]; /* the offcore-response filters; 0 leaves one alone */
	__aligned_u64 prefetch_disable; /* bits to set in the prefetcher control register */
	__aligned_u64 frontend; /* revision 2: the front-end filter; 0 leaves it alone */
	union {
		__aligned_u64
			off_module; /* revision 2: the first off-module response filter, or 0 */
		__aligned_u64 reserved[1]; /* its name in revision 1 */
	};
	struct pmc_counter counters[PMC_MAX_COUNTERS];
};

enum pmc_target {
	PMC_TARGET_CPUS, /* everything that runs on the session's CPUs */
	PMC_TARGET_PROCESS, /* every thread of @pid, and the tasks that they create from now on */
	PMC_TARGET_EXEC, /* @pid from its next exec on, and the tasks that it then creates */
	/* Revision 2. These need PMC_OPTION_TARGETS. */
	PMC_TARGET_THREADS, /* those threads, and the tasks that they create from now on */
	PMC_TARGET_CGROUP, /* whatever is in it or below it. This needs CAP_SYS_ADMIN. */
};

/* Revision 2: in place of a pass's @pid. It is enough if one of several tasks is still there. */
struct pmc_target_list {
	/* Address of __s32[count]: processes, threads, or a descriptor of one cgroup's directory. */
	__aligned_u64 address;
	__u32 count;
	__u32 padding;
};

/* Whose part a count is. All but the first split the totals too, and name the target's tasks. */
enum pmc_by {
	PMC_BY_NOTHING,
	PMC_BY_TARGET,
	PMC_BY_PROCESS, /* from here on, whole CPUs need CAP_SYS_ADMIN */
	PMC_BY_THREAD,
	PMC_BY_COMM,
	PMC_BY_CGROUP,
};

/* Revision 2. */
struct pmc_parts_wanted {
	__u32 by;
	/* Owners on each CPU, and as many parts of regions. 0: a default; over 4,096 needs CAP_SYS_ADMIN. */
	__u32 max_parts;
};

#define PMC_PARTS_FULL (1U << 0) /* some counts went to PMC_OWNER_OTHER for lack of room */
/* A thread that uses rdpmc changed owners, and its calls since the last READ are all the later one's. */
#define PMC_PARTS_MOVED (1U << 1)

struct pmc_parts_summary {
	__u32 by;
	__u32 max_parts;
	__u32 target; /* enum pmc_target */
	__u32 flags;
};

/* The owner of a struct pmc_region_counts. */
#define PMC_OWNER_OTHER 0 /* not the target, or anyone in a pass without parts */
#define PMC_OWNER_TARGET 1 /* only with PMC_BY_TARGET */
#define PMC_OWNER_INTERRUPTS 2
#define PMC_OWNER_FIRST 3 /* plus an index into the owners of the same READ */

#define PMC_OWNER_ID_IDLE (~0ULL)

/* One owner's share of one CPU's counts. What no owner has is PMC_OWNER_OTHER's. */
struct pmc_owner_counts {
	__u32 cpu; /* ~0 for one that is listed only for its regions */
	__u32 turn;
	/* A process's or thread's in the initial namespace, or a cgroup's; 0 with PMC_BY_COMM. */
	__aligned_u64 id;
	__aligned_u64 born_ns; /* CLOCK_MONOTONIC; 0 if it is no task, or if that is not known */
	__aligned_u64 named_ns; /* when this CPU first saw it under @name */
	char name[16]; /* a task's command name, which may fill this */
	__aligned_u64 counts[PMC_MAX_COUNTERS];
};

#define PMC_RATE_USUAL 64 /* twelve a cycle at 5 GHz; the default */
#define PMC_RATE_FASTEST 512 /* for events that add the length of a queue in each cycle */

/* At a higher rate, jumps must be larger to be noticed, and calls of regions shorter. */
struct pmc_rate {
	/* The most that any event adds in a nanosecond: a power of two, from USUAL to FASTEST. */
	__aligned_u64 per_ns;
};

/*
 * Revision 2: programs that take turns of a few milliseconds. The pass's programs are those of the
 * first turn, and are followed by as many for each next, with the core types in the same order.
 * A program's index counts through all of them. A READ has the CPUs once for each turn, and each owner's
 * turns together. The pass can keep no details, and no thread gets rdpmc.
 */
struct pmc_turns {
	__u32 nr_turns; /* at least 2 */
	__u32 nr_programs; /* in each, as in the pass */
};

#define PMC_DETAIL_HISTOGRAM (1U << 0)
#define PMC_DETAIL_TREE (1U << 1)
#define PMC_DETAIL_CALLS (1U << 2)
#define PMC_DETAIL_TIME (1U << 3) /* as one more count, after each program's counters */

/* Revision 2: what to keep of the calls of regions, beyond their sums and ranges. */
struct pmc_details {
	__u32 flags; /* PMC_DETAIL_* */
	__u32 max_paths; /* 0: 1,024; at most 65,536 */
	/* Single calls on each CPU, and of all threads that use rdpmc. 0: 32,768; at most 2^24. */
	__u32 max_rows;
	__u32 padding;
};

struct pmc_details_summary {
	__u32 flags; /* PMC_DETAIL_* */
	__u32 width; /* counts of a call: those of each program in turn */
	__u32 first_counts[PMC_MAX_CORE_TYPES]; /* where each program's are among them */
	__aligned_u64 missing_rows;
	__aligned_u64 rows_needed; /* a @max_rows that would have held all */
	__aligned_u64 unsteady_clock; /* the kernel does not trust the time-stamp counter */
};

/* Counts below 16 have a bin each. Above, each power of two has 8, up to 2^48. */
#define PMC_BINS 368

static inline __u64 pmc_bin_of(__u64 count)
{
	__u64 shift = (__builtin_clzll(count | 8) ^ 63) - 3;

	return 8 * shift + (count >> shift);
}

/* Takes PMC_BINS too. */
static inline __u64 pmc_bin_start(__u32 bin)
{
	return bin < 8 ? bin : (__u64)(8 + bin % 8) << (bin / 8 - 1);
}

#define PMC_MAX_DEPTH 64

/* The calls of one region that began directly inside those of another path. */
struct pmc_path_counts {
	__u32 parent; /* 0: none */
	__u32 region; /* index into the regions of the same READ; ~0 if not in use, or not known */
	/* By program: calls that ended under it, and those that ran under it but ended elsewhere. */
	__aligned_u64 ended[PMC_MAX_CORE_TYPES], passed[PMC_MAX_CORE_TYPES];
	__aligned_u64 children; /* calls that ended directly inside them, interrupts' too */
	struct pmc_path_count {
		__aligned_u64 sum;
		__aligned_u64 inner; /* the part of @sum that those counted */
	} counts[]; /* the summary's @width */
};

struct pmc_call_row {
	__aligned_u64 time; /* of its end, in nanoseconds since the pass started or was reset */
	__aligned_u64 units;
	__u32 region; /* index into the regions of the same READ */
	__u16 cpu;
	__u16 programs; /* that it ran under, a bit for each; the others' counts mean nothing */
	__u32 tid, pid; /* in the initial namespace */
	__aligned_u64 counts[]; /* the summary's @width */
};

enum pmc_probe_kind {
	PMC_PROBE_FUNCTION, /* @key is its address, or 0 to go by @name */
	PMC_PROBE_SYSCALL, /* @key is its number for 64-bit programs */
	PMC_PROBE_IRQ, /* the handler called @name, on line @key */
	PMC_PROBE_VECTOR, /* an interrupt of the CPU's own, by its tracepoints' @name: "local_timer" */
	PMC_PROBE_SOFTIRQ, /* @key is its number */
	PMC_PROBE_WORK, /* work items whose function is called @name, or all for "*" */
};

#define PMC_PROBE_MATCHED (1U << 0) /* by a pattern: skip it if it cannot be probed */

/* Probes of one kind and name share a region. */
struct pmc_probe_spec {
	char name[PMC_NAME_SIZE];
	__aligned_u64 key;
	__u32 kind;
	__u32 flags;
};

/*
 * Revision 2: attaches probes for all the passes of a session, before its first. A request does
 * about a tenth of a second's work, so repeat it unchanged until @done is @nr_probes. After a
 * failure none is attached. It needs CAP_SYS_ADMIN.
 */
struct pmc_attachment {
	__aligned_u64 probes; /* address of struct pmc_probe_spec[nr_probes] */
	__u32 nr_probes;
	__u32 max_calls; /* in flight, of each function; 0: 1,024, or fewer for over 64 functions */
	/* Output. */
	__u32 done, skipped;
	struct pmc_failure failure;
};

/*
 * Ends the running pass, if any, and starts one from zero. Read the results of a pass before
 * starting the next. After a failure, the earlier pass may have ended.
 */
struct pmc_pass_request {
	__u32 flags; /* none yet */
	__u32 target;
	__u32 pid;
	__u32 nr_programs;
	__aligned_u64 programs; /* address of struct pmc_program[nr_programs] */
	__aligned_u64 probes; /* address of char[nr_probes][PMC_NAME_SIZE]; not after ATTACH */
	__u32 nr_probes;
	/* 0: 1,024, or 100 with histograms; at most 4,096, or 65,536 with CAP_SYS_ADMIN */
	__u32 max_regions;
	__u32 max_tasks; /* live counted tasks; 0: 8,192; at most 1,048,576 */
	__u32 max_calls; /* calls in flight of each probe; 0: 1,024 or more; at most 65,536 */
	__aligned_u64 options, results; /* addresses of struct pmc_sections */
	struct pmc_failure failure; /* output */
};

/* The counts of a CPU with any flag in PMC_CPU_INVALID are wrong, and so may any region's be. */
#define PMC_CPU_REPROGRAMMED (1U << 0) /* someone else changed our control bits */
#define PMC_CPU_JUMPED (1U << 1) /* a counter moved further than counting can move it */
#define PMC_CPU_FAILED (1U << 2) /* it came online or resumed, and could not be programmed */
#define PMC_CPU_INVALID (PMC_CPU_REPROGRAMMED | PMC_CPU_JUMPED | PMC_CPU_FAILED)
#define PMC_CPU_HOTPLUGGED (1U << 3) /* it was offline for a part of the pass */

#define PMC_PREFETCH_READ (1U << 31)

struct pmc_cpu_counts {
	__u32 cpu;
	__u32 program; /* index into the pass's programs; ~0 if none fits, with PMC_CPU_FAILED */
	__u32 flags; /* PMC_CPU_* */
	__u32 prefetch; /* the prefetcher control register as the pass began, if PMC_PREFETCH_READ */
	__aligned_u64 counts[PMC_MAX_COUNTERS];
};

enum pmc_region_kind {
	PMC_REGION_KERNEL, /* @source is its module, or "syscall", "irq", "softirq" or "work" */
	PMC_REGION_PROBE,
	PMC_REGION_USER,
	/* These are only found with EMPTY. Each is around nothing but one empty call. */
	PMC_REGION_OUTER, /* a kernel region, around one */
	PMC_REGION_OUTER_OF_PROBE, /* a kernel region, around a probed function */
	PMC_REGION_OUTER_OF_USER, /* a user region, around one */
	/* Revision 2, after INVITE: the same as USER and OUTER_OF_USER, but read with rdpmc. */
	PMC_REGION_RDPMC,
	PMC_REGION_OUTER_OF_RDPMC,
	/* Added to a kind: it measures overhead. Calls go to several such regions in turn. */
	PMC_REGION_EMPTY = 0x100,
};

/* Inner calls are told apart by the first three kinds. One read with rdpmc is a USER call. */
#define PMC_CALL_KINDS 3

/* Calls went unseen: the probed code was unloaded, or probes were switched off. */
#define PMC_REGION_LOST (1U << 0)
#define PMC_REGION_UNPLACED (1U << 1) /* some of its calls are in no path */
#define PMC_REGION_MATCHED (1U << 2) /* its probes have PMC_PROBE_MATCHED */
/* An interrupt handler has a thread, or a 32-bit program made system calls. Those are not seen. */
#define PMC_REGION_PARTLY_SEEN (1U << 3)

struct pmc_region_info {
	char name[PMC_NAME_SIZE];
	char source[PMC_SOURCE_SIZE];
	__u32 kind;
	__u32 flags; /* PMC_REGION_LOST and the others above */
	__aligned_u64 dropped;
	__aligned_u64 missed; /* calls that a probe did not see */
};

struct pmc_statistics {
	__aligned_u64 sum;
	__aligned_u64 min;
	__aligned_u64 max;
};

/*
 * The calls of one region and one owner that ended on one CPU: their part that ran under one program.
 * A call that ran under several is in the @calls of a row for each, and in the @ended of one.
 */
struct pmc_region_counts {
	__u32 region; /* index into the regions of the same READ */
	__u32 cpu;
	__u32 program;
	union {
		__u32 padding;
		__u32 owner; /* revision 2: PMC_OWNER_*. Its rows follow those of PMC_OWNER_OTHER. */
	};
	__aligned_u64 calls;
	__aligned_u64 ended;
	struct pmc_statistics counts[PMC_MAX_COUNTERS];
};

/* The calls that ended inside those of a struct pmc_region_counts, at any depth, by kind. */
struct pmc_inner_calls {
	__aligned_u64 calls[PMC_CALL_KINDS];
};

struct pmc_array {
	__aligned_u64 address;
	__u32 capacity; /* in elements */
	__u32 length; /* output */
};

#define PMC_READ_RESET (1U << 0) /* start again from zero; for the session's user or root */
#define PMC_READ_UNITS (1U << 1) /* revision 2, as is the next */
#define PMC_READ_DETAILS (1U << 2)

/*
 * Reads the current or last pass of this file's session, or of a detached session. If an array
 * is too short, it fails with ENOSPC, resets nothing, and each @length is a capacity that would
 * have done. ENOENT: no such session; ENODATA: it has no pass. Owners, and the counts of
 * a cgroup, are for the session's user or root (else EPERM).
 */
struct pmc_read {
	__aligned_u64 id;
	__u32 flags;
	__u32 padding;
	struct pmc_array cpus; /* struct pmc_cpu_counts, for each CPU that took part */
	struct pmc_array regions; /* struct pmc_region_info, in order of first use */
	struct pmc_array region_counts; /* struct pmc_region_counts with calls, by region */
	__aligned_u64 options, results; /* addresses of struct pmc_sections */
	/* Output. */
	struct pmc_session_info session;
	__aligned_u64 elapsed_ns; /* since the pass started or was reset */
	__aligned_u64 calls_without_region; /* lost because max_regions was reached */
	__aligned_u64 calls_without_task; /* times that open calls were dropped for lack of room */
	__aligned_u64 tasks_lost; /* beyond max_tasks: if not 0, every count is too low */
	__aligned_u64 memory_bytes; /* what the pass allocated, apart from probes */
	__u32 tasks; /* counted tasks that are alive */
	__u32 suspends; /* nothing is counted from the start of a suspend to the end of resume */
};

/* Bytes that the module keeps for a detached session, so that a later process can explain it. */
struct pmc_note {
	__aligned_u64 id;
	__aligned_u64 address;
	__u32 size;
	__u32 padding;
};

#define PMC_CALL_EMPTY (1U << 0) /* this call measures the overhead; @name is ignored */
#define PMC_CALL_OUTER (1U << 1) /* revision 1, with EMPTY: it has one empty call inside */
#define PMC_CALL_UNITS (1U << 2) /* revision 2, at END: the mark's last word is units of work */

/* One call of a region in a user program. BEGIN fills @ticket and @mark; END takes them back. */
struct pmc_call {
	__aligned_u64 name; /* address of a string shorter than PMC_NAME_SIZE */
	__aligned_u64 ticket; /* 0, or what an earlier call for this name left here, to save time */
	__u32 flags;
	__u32 padding;
	__aligned_u64 mark[PMC_MARK_WORDS];
};

#define PMC_INVITE_ALL (1U << 0) /* every process, in place of @pid */

/*
 * Revision 2: lets programs JOIN the session, and MAP in it. Those may join that the pass counts
 * or, if it counts whole CPUs, that were invited first. Invited processes are told through their beacons.
 */
struct pmc_invitation {
	__u32 flags;
	__u32 pid; /* may be 0 */
};

/*
 * A program that wants to hear of sessions keeps one of these at the start of a private mapping of
 * a memfd with this name. That costs it no system call later, and does not hold the module.
 */
#define PMC_BEACON_NAME "pmcctl-beacon"

struct pmc_beacon {
	__aligned_u64 session; /* the module writes the id of each that invites this process */
	/* If 0, a process that is now under seccomp is not told, since joining might kill it. */
	__aligned_u64 began_under_seccomp;
};

#define PMC_JOIN_ASK 1 /* only ask: 0 if the caller may join, now or once there is a pass */

#define PMC_IOCTL_TYPE 0xb9

#define PMC_IOCTL_STATUS _IOR(PMC_IOCTL_TYPE, 0x40, struct pmc_device_status)
#define PMC_IOCTL_OPEN _IOWR(PMC_IOCTL_TYPE, 0x41, struct pmc_open)
/* PASS, DETACH and HANDLE need this file's session: ENOENT without one, ESHUTDOWN once stopped. */
#define PMC_IOCTL_PASS _IOWR(PMC_IOCTL_TYPE, 0x42, struct pmc_pass_request)
#define PMC_IOCTL_READ _IOWR(PMC_IOCTL_TYPE, 0x43, struct pmc_read)
/*
 * Takes the id of the live session (else ENOENT), which must be the caller's user's unless the
 * caller has CAP_SYS_ADMIN (else EPERM). Its results stay readable.
 */
#define PMC_IOCTL_STOP _IOW(PMC_IOCTL_TYPE, 0x44, __u64)
#define PMC_IOCTL_DETACH _IOW(PMC_IOCTL_TYPE, 0x45, struct pmc_note)
/* Copies a detached session's note. @size must be its note_size. */
#define PMC_IOCTL_NOTE _IOW(PMC_IOCTL_TYPE, 0x46, struct pmc_note)
/*
 * Takes 0 and returns a close-on-exec file for a measured program. That file accepts only BEGIN,
 * END and MAP, keeps no session alive, and gives ESHUTDOWN once the session has ended.
 */
#define PMC_IOCTL_HANDLE _IO(PMC_IOCTL_TYPE, 0x47)
#define PMC_IOCTL_BEGIN _IOWR(PMC_IOCTL_TYPE, 0x48, struct pmc_call)
#define PMC_IOCTL_END _IOWR(PMC_IOCTL_TYPE, 0x49, struct pmc_call)
/* Revision 2. INVITE needs this file's session, and may come often before its first PASS. */
#define PMC_IOCTL_INVITE _IOW(PMC_IOCTL_TYPE, 0x4a, struct pmc_invitation)
/*
 * Takes 0 and returns a file as HANDLE does, for the live session. ENOENT: it has invited nobody;
 * EAGAIN: it has no pass yet; EPERM: the caller may not join.
 */
#define PMC_IOCTL_JOIN _IO(PMC_IOCTL_TYPE, 0x4b)
/*
 * On such a file: maps the calling thread's area (thread.h), and gives its address. EAGAIN: there is
 * no pass. After any other failure but ESHUTDOWN, BEGIN and END still serve.
 */
#define PMC_IOCTL_MAP _IOR(PMC_IOCTL_TYPE, 0x4c, __u64)
#define PMC_IOCTL_ATTACH _IOWR(PMC_IOCTL_TYPE, 0x4d, struct pmc_attachment)

#endif
