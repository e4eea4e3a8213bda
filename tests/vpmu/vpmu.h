/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An Intel or AMD PMU for QEMU. The guest's instructions and accesses (plugin.c) pass through a
 * cache model (cache.c), which raises signals. A core's table (model.c, zen.c) says which signals
 * make up an event, and the counters (pmu.c) add them up behind a vendor's registers (intel.c,
 * amd.c). cpuid.c describes all of this to the guest.
 */
#ifndef PMC_VPMU_H
#define PMC_VPMU_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n) (1ULL << (n))
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_ENABLE BIT(22)
#define SELECT_EVERYWHERE (SELECT_ENABLE | SELECT_KERNEL | SELECT_USER)
/* These three are AMD's. */
#define SELECT_HIGH_CODE (0xfULL << 32)
#define SELECT_GUEST BIT(40)
#define SELECT_HOST BIT(41)
#define GLOBAL_PERF_METRICS BIT(48)

enum {
	MAX_CPUS = 64,
	MAX_GENERAL = 10,
	MAX_FIXED = 7,
	FILL_BUFFERS = 10,
	STREAMS = 4,
	METRIC_FIELDS = 8,
	BRANCH_KINDS = 3,
	SLOTS_COUNTER = 3,
	FIRMWARE_OWNED = 3,
	FAST_WIDTH = 36
};
enum {
	LINE_SHIFT = 6,
	LINES_PER_PAGE = 64
};
enum ring {
	KERNEL,
	USER,
	RINGS
};

enum signal {
	/* These five are in the order of the ground-truth leaf's ECX. */
	INSTRUCTION,
	LOAD,
	STORE,
	MSR_ACCESS,
	RDPMC,
	/* Every instruction is one of these four. */
	CONDITIONAL,
	INDIRECT, /* a jump or call through a register or memory: always mispredicted */
	OTHER_BRANCH,
	NO_BRANCH,
	/* The last is one of these two. */
	STALLED, /* its load missed L1 */
	FLOWING,
	LOAD_WALK, /* a miss in the TLB */
	STORE_WALK,
	QUEUED, /* requests waiting, summed over the cycles */
	/* Where a load was served; on AMD, a line filled on demand. L1_HIT leaves out L0_HIT. */
	L0_HIT,
	L1_HIT,
	FB_HIT,
	L2_HIT,
	L3_HIT,
	L3_MISS,
	L3_MISS_FAR, /* only AMD tells another node's memory apart */
	L3_UNCOUNTED, /* one of the last three, lost to the undercount fault */
	/* Where a line that L1 asked for came from, by who asked. */
	READ_L2,
	READ_L3,
	READ_MEMORY,
	RFO_L2,
	RFO_L3,
	RFO_MEMORY,
	PREFETCH_L2,
	PREFETCH_L3,
	PREFETCH_MEMORY,
	/* On AMD, a prefetch that reaches L1 is one of these instead. */
	AHEAD_L2,
	AHEAD_L3,
	AHEAD_MEMORY,
	AHEAD_FAR,
	/* An instruction that writes the line it has read is the first, and not the other two. */
	LOAD_AND_STORE,
	LOAD_ALONE,
	STORE_ALONE,
	L0_FILL,
	L1_FILL,
	DIRTY_EVICTION,
	SIGNALS
};

/* The top bits of a set stand for the other slots of the first signals. */
#define FIRST_OTHER 48
_Static_assert(SIGNALS - 1 < FIRST_OTHER && FIRST_OTHER + QUEUED < 64, "a set has 64 bits");

/*
 * Each instruction has a cycle of its own, and retires in one of its slots. A conditional branch is
 * taken to be fused, and needs none. Its kind says what became of the other slots.
 */
#define OTHER_SLOTS(signals) ((uint64_t)(signals) << FIRST_OTHER)
#define ALL_SLOTS(signals) ((signals) | OTHER_SLOTS(signals))
#define BRANCHES (BIT(CONDITIONAL) | BIT(INDIRECT) | BIT(OTHER_BRANCH))
#define RETIRING (BIT(INDIRECT) | BIT(OTHER_BRANCH) | BIT(NO_BRANCH))
#define FETCH_LATENCY ALL_SLOTS(BIT(CONDITIONAL))
#define FETCH_BANDWIDTH OTHER_SLOTS(BIT(OTHER_BRANCH))
#define FRONT_END (FETCH_LATENCY | FETCH_BANDWIDTH)
#define BAD_SPECULATION OTHER_SLOTS(BIT(INDIRECT))
#define BACK_END OTHER_SLOTS(BIT(NO_BRANCH))
#define MEMORY_BOUND OTHER_SLOTS(BIT(STALLED))

enum fault {
	FAST_WRAP,
	DEAD_COUNTER,
	UNDERCOUNT,
	MISATTRIBUTE,
	UNCLASSIFIED,
	NO_COUNT,
	WRITE_FAULT,
	WRITE_IGNORED,
	FIRMWARE,
	TSX_ABORT,
	POWER_LOSS,
	NO_PREFETCH_MSR,
	FEW_PREFETCH_BITS,
	FULL_QUEUE,
	KVM_SHARED,
	KVM_NO_COUNT,
	KVM_NARROW,
	LEGACY_COUNTERS,
	FAULTS
};

/* A selector counts every row with its code whose umask bits it sets. Bits 15:8 are UMASK2. */
struct event {
	uint16_t code, umask;
	uint64_t signals;
	uint16_t counters; /* where it works; 0 is anywhere */
};

/* One that counts only under exactly this umask and counter mask. */
struct exact_event {
	uint16_t code;
	uint8_t umask, cmask;
	uint64_t signals;
	uint16_t counters;
};

struct core_type {
	const struct event *events[4]; /* each table ends with code 0 */
	const struct exact_event *pipeline[2]; /* likewise */
	uint32_t general, fixed; /* bitmaps of Intel's counters */
	uint32_t hybrid_id; /* CPUID 0x1a */
	uint16_t offcore[2]; /* umask << 8 | code of each slot */
	uint16_t offcore_counters;
	uint16_t frontend; /* the event that reads the front-end filter, if there is one */
	uint64_t offcore_valid, offcore_memory; /* filter bits: all, and those for local DRAM */
	uint64_t prefetch_valid, prefetch_at_boot;
	unsigned int width; /* slots in a cycle */
	bool offcore_needs_snoop, has_l0, lacks_l3;
};

struct model {
	const char *name;
	uint32_t signature, max_leaf; /* CPUID 1 and 0 */
	uint32_t leaf_a[4];
	const struct core_type *types[2]; /* none without a PMU, two on a hybrid */
	const struct core_type *last; /* the last core, if there are other E-cores */
	uint32_t max_extended_leaf; /* only AMD's are answered */
	bool smt_leak, perfmon_v2;
};

struct geometry {
	unsigned int sets, ways;
};

struct cache {
	struct geometry shape;
	struct way *ways;
	uint64_t clock;
};

/* The registers: all that is carried over when a booted machine is saved and restored. */
struct pmu {
	uint64_t select[MAX_GENERAL], general[MAX_GENERAL], fixed[MAX_FIXED];
	uint64_t fixed_ctrl, global_ctrl, status, offcore[2], frontend, tsx_abort;
	uint64_t metrics, slots[METRIC_FIELDS]; /* PERF_METRICS, and the slots behind its shares */
	uint64_t prefetch_off; /* the core's first thread holds it for both */
};

struct cpu {
	const struct core_type *type;
	struct cpu *first, *sibling; /* the core's first thread; the other thread, if any */
	unsigned int apic_id;
	struct pmu pmu;
	uint64_t signals[RINGS][SIGNALS], settled[RINGS][SIGNALS];
	uint64_t counted[MAX_GENERAL]; /* the signals of each selector */
	uint64_t leaky[MAX_GENERAL];

	struct cache *l0, *l1, *l2, *l3, *tlb;
	struct {
		uint64_t line, ready;
	} fills[FILL_BUFFERS];
	struct {
		uint64_t next, length;
	} streams[STREAMS];
	unsigned int next_fill, next_stream, classified;
	uint64_t fills_ready;
} __attribute__((aligned(64)));

struct machine {
	const struct model *model;
	unsigned int nr_cpus, threads, sockets, socket_bits, faults;
	bool amd; /* with AMD's PMU */
	bool up; /* past the boot, which nothing counts */
	bool no_memory; /* loads and stores go unseen, for speed */
	uint64_t watching; /* CPUs with a memory event enabled; the caches stand still at 0 */
	uint64_t walking; /* the same for the TLBs */
	struct cpu cpus[MAX_CPUS];
};

struct access {
	uint64_t line, virtual_line;
	uint64_t now; /* in instructions of this CPU */
	enum ring ring;
	bool store, by_branch;
	bool first; /* the instruction's first load, or first store */
};

enum outcome {
	NOT_OURS,
	DONE,
	GENERAL_PROTECTION
};

struct reg {
	uint64_t *value; /* NULL if this CPU lacks the register */
	uint64_t writable;
	enum {
		PLAIN,
		SELECTOR,
		SIGN_EXTENDED,
		TRUNCATED,
		CLEARS_BITS,
		SHARES,
		READ_ONLY
	} kind;
};

extern struct machine pmc_machine;
extern const struct geometry pmc_levels[4];
extern const struct core_type pmc_zen2, pmc_zen4;

static inline bool faulty(enum fault fault)
{
	return pmc_machine.faults & BIT(fault);
}

static inline bool is_amd(void)
{
	return pmc_machine.amd;
}

static inline unsigned int pmu_version(void)
{
	return pmc_machine.model->leaf_a[0] & 0xff;
}

/* AMD's CPUID has no way to tell of another width. */
static inline unsigned int counter_width(void)
{
	return faulty(FAST_WRAP) && !is_amd() ? FAST_WIDTH : 48;
}

static inline uint64_t width_mask(void)
{
	return BIT(counter_width()) - 1;
}

static inline unsigned int socket_of(const struct cpu *cpu)
{
	return cpu->apic_id >> pmc_machine.socket_bits;
}

const struct model *pmc_model_find(const char *name);
uint64_t pmc_model_signals(const struct cpu *cpu, unsigned int counter);

void pmc_cache_init(struct cpu *cpu, struct cpu *first_of_socket);
void pmc_cache_access(struct cpu *cpu, const struct access *access);
void pmc_cache_flush(uint64_t line);

void pmc_pmu_reset(struct cpu *cpu);
/* After any change of the registers. */
void pmc_pmu_update(struct cpu *cpu);
enum outcome pmc_pmu_rdmsr(struct cpu *cpu, uint32_t msr, uint64_t *value);
enum outcome pmc_pmu_wrmsr(struct cpu *cpu, uint32_t msr, uint64_t value);
enum outcome pmc_pmu_rdpmc(struct cpu *cpu, enum ring ring, uint32_t index, uint64_t *value);

/* A vendor's MSRs, false for any other; and the counter that rdpmc reads, or NULL. */
bool pmc_intel_register(struct cpu *cpu, uint32_t msr, struct reg *reg);
bool pmc_amd_register(struct cpu *cpu, uint32_t msr, struct reg *reg);
const uint64_t *pmc_intel_counter(struct cpu *cpu, uint32_t index);
const uint64_t *pmc_amd_counter(struct cpu *cpu, uint32_t index);
void pmc_intel_reset(struct cpu *cpu);
void pmc_amd_reset(struct cpu *cpu);
unsigned int pmc_amd_global_counters(void); /* 0 without PerfMonV2 */

enum outcome pmc_cpuid(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint64_t cr4,
		       uint32_t out[4]);

/* Translated code keeps these counts, which reach cpu->signals only when counters settle. */
uint64_t pmc_instructions(const struct cpu *cpu, enum ring ring);
const uint64_t *pmc_branches(const struct cpu *cpu, enum ring ring); /* from CONDITIONAL on */
void pmc_plugin_install(uint64_t id);

/* Outside QEMU's plugin API, but exported by its binary. */
void *qemu_get_cpu(int index);
bool cpu_restore_state(void *cpu, uintptr_t host_pc);

#endif
