// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The PMU's registers (Intel SDM volume 3, "Performance Monitoring"). Counters advance lazily,
 * just before the guest reads or changes a register.
 */
#include <glib.h>

#include "vpmu.h"

#define MSR_PMC 0xc1
#define MSR_TSX_FORCE_ABORT 0x10f
#define MSR_MCG_CTL 0x17b
#define MSR_SELECT 0x186
#define MSR_PREFETCH 0x1a4
#define MSR_OFFCORE 0x1a6
#define MSR_FRONTEND 0x3f7
#define MSR_FIXED 0x309
#define MSR_METRICS 0x329
#define MSR_CAPABILITIES 0x345
#define MSR_FIXED_CTRL 0x38d
#define MSR_STATUS 0x38e
#define MSR_GLOBAL_CTRL 0x38f
#define MSR_STATUS_CLEAR 0x390
#define MSR_FULL_WIDTH_PMC 0x4c1
#define MSR_V6_GENERAL 0x1900
#define MSR_V6_FIXED 0x1980

#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_V6_BITS (BIT(36) | 0xffULL << 40)
#define GLOBAL_PERF_METRICS BIT(48)
#define FULL_WIDTH_WRITES BIT(13)
#define METRICS_AVAILABLE BIT(15)
#define RDPMC_METRICS BIT(29)
#define RDPMC_FIXED BIT(30)
#define EVENT_INSTRUCTIONS 0x00c0
#define NEWER_PREFETCHERS 0xc0
/* The signals that need no cache model. */
#define PIPELINE ALL_SLOTS(BIT(INSTRUCTION) | BRANCHES | BIT(NO_BRANCH) | BIT(QUEUED))
#define WALKS (BIT(LOAD_WALK) | BIT(STORE_WALK))
#define SLOTS_COUNTER 3

/* Under fast-wrap, these keep a tight loop near 2^36 events a second: a wrap a second. */
enum {
	MEMORY_SCALE = 2048,
	INSTRUCTION_SCALE = 64
};
enum {
	DEAD = 2,
	TSX_SCRATCH = 3,
	FIRMWARE_OWNED = 3,
	LEAK_ONE_IN = 8,
	QUEUED_A_MICROSECOND = 48 * 4000 /* 48 entries at 4 GHz */
};

static const uint64_t fixed_signals[MAX_FIXED] = {
	BIT(INSTRUCTION), BIT(INSTRUCTION), BIT(INSTRUCTION), ALL_SLOTS(BIT(INSTRUCTION)),
	BAD_SPECULATION,  FRONT_END,	    RETIRING,
};

/* The bytes of PERF_METRICS. The fifth is for heavy operations, of which there are none. */
static const uint64_t metric_signals[METRIC_FIELDS] = {
	RETIRING, BAD_SPECULATION, FRONT_END,	  BACK_END,
	0,	  BAD_SPECULATION, FETCH_LATENCY, MEMORY_BOUND,
};

/* One for each core: a thread's counts can leak into its sibling's registers. */
static GMutex locks[MAX_CPUS];

struct reg {
	uint64_t *value; /* NULL if this CPU lacks the register */
	uint64_t writable;
	enum {
		PLAIN,
		SELECTOR,
		SIGN_EXTENDED,
		CLEARS_BITS,
		SHARES,
		READ_ONLY
	} kind;
};

static uint64_t width_mask(void)
{
	return BIT(counter_width()) - 1;
}

static bool general_enabled(const struct pmu *pmu, unsigned int i)
{
	return pmu->global_ctrl & BIT(i) && pmu->select[i] & SELECT_ENABLE;
}

static bool fixed_enabled(const struct pmu *pmu, unsigned int i)
{
	return pmu->global_ctrl & BIT(32 + i) && pmu->fixed_ctrl >> 4 * i & 3;
}

/*
 * KVM backs each enabled counter with an event on the host, whose watchdog has fixed counter 1.
 * One count of instructions fits on the host's fixed counter 0. The guest's fixed counter 1 comes
 * last, and needs a general counter to be left.
 */
static bool host_is_full(const struct cpu *cpu)
{
	bool instructions = fixed_enabled(&cpu->pmu, 0);
	int needed = instructions;

	for (unsigned int i = 0; i < MAX_GENERAL; i++) {
		if (general_enabled(&cpu->pmu, i)) {
			needed++;
			instructions |= (uint16_t)cpu->pmu.select[i] == EVENT_INSTRUCTIONS;
		}
	}
	return needed - instructions >= __builtin_popcount(cpu->type->general);
}

/* @bit is the counter's in the global control. */
static bool stands_still(const struct cpu *cpu, unsigned int bit)
{
	return faulty(NO_COUNT) || faulty(KVM_NO_COUNT) || (faulty(DEAD_COUNTER) && bit == DEAD) ||
	       (faulty(KVM_SHARED) && bit == 33 && host_is_full(cpu));
}

/* KVM adds the instructions that it completes itself, even if the host's event does not run. */
static uint64_t trapped(const uint64_t *fresh)
{
	return faulty(KVM_SHARED) || faulty(KVM_NO_COUNT) ? fresh[RDPMC] + fresh[MSR_ACCESS] : 0;
}

static void advance(struct pmu *pmu, uint64_t *counter, unsigned int status_bit, uint64_t count)
{
	*counter += count;
	if (*counter > width_mask())
		pmu->status |= BIT(status_bit);
	*counter &= width_mask();
}

static uint64_t sum(const struct cpu *cpu, const uint64_t *fresh, uint64_t signals)
{
	uint64_t count = 0;

	for (; signals; signals &= signals - 1) {
		int bit = __builtin_ctzll(signals), signal = bit % FIRST_OTHER;
		int scale = BIT(signal) & PIPELINE ? INSTRUCTION_SCALE : MEMORY_SCALE;

		count += fresh[signal] * (bit == signal ? 1 : cpu->type->width - 1) *
			 (faulty(FAST_WRAP) && signal != QUEUED ? scale : 1);
	}
	return count;
}

/* Each byte is a share, out of 0xff, of the slots since the register was last written. */
static void update_metrics(struct cpu *cpu, const uint64_t *fresh)
{
	struct pmu *pmu = &cpu->pmu;
	uint64_t all = 0;

	for (int i = 0; i < METRIC_FIELDS; i++) {
		pmu->slots[i] += sum(cpu, fresh, metric_signals[i]);
		all += i < METRIC_FIELDS / 2 ? pmu->slots[i] : 0;
	}
	pmu->metrics = 0;
	for (int i = 0; all && i < METRIC_FIELDS; i++)
		pmu->metrics |= MIN((0xff * pmu->slots[i] + all / 2) / all, 0xff) << 8 * i;
}

/* Linux restores a task's slots, and then its shares. */
static void restore_metrics(struct pmu *pmu)
{
	for (int i = 0; i < METRIC_FIELDS; i++)
		pmu->slots[i] = (pmu->metrics >> 8 * i & 0xff) * pmu->fixed[SLOTS_COUNTER] / 0xff;
}

/* Erratum HSD29: some counts go to the sibling's counter of the same number, or are lost. */
static uint64_t leak(struct cpu *cpu, unsigned int i, uint64_t count)
{
	uint8_t code = cpu->pmu.select[i];
	struct pmu *victim;
	uint64_t leaked;

	if (!pmc_machine.model->smt_leak || !cpu->sibling || code < 0xd0 || code > 0xd3)
		return 0;
	leaked = (cpu->leaky[i] + count) / LEAK_ONE_IN;
	cpu->leaky[i] = (cpu->leaky[i] + count) % LEAK_ONE_IN;
	victim = &cpu->sibling->pmu;
	if (general_enabled(victim, i) && !stands_still(cpu->sibling, i))
		advance(victim, &victim->general[i], i, leaked);
	return leaked;
}

static void settle_ring(struct cpu *cpu, enum ring ring)
{
	struct pmu *pmu = &cpu->pmu;
	const uint64_t *branches = pmc_branches(cpu, ring);
	uint64_t *signals = cpu->signals[ring], fresh[SIGNALS], count;

	signals[NO_BRANCH] = signals[INSTRUCTION] = pmc_instructions(cpu, ring);
	for (int i = 0; i < BRANCH_KINDS; i++) {
		signals[CONDITIONAL + i] = branches[i];
		signals[NO_BRANCH] -= signals[CONDITIONAL + i];
	}
	signals[FLOWING] = signals[NO_BRANCH] - signals[STALLED];
	if (faulty(FULL_QUEUE) && ring == KERNEL)
		signals[QUEUED] = g_get_monotonic_time() * QUEUED_A_MICROSECOND;
	for (int s = 0; s < SIGNALS; s++) {
		fresh[s] = __atomic_load_n(&signals[s], __ATOMIC_RELAXED) - cpu->settled[ring][s];
		cpu->settled[ring][s] += fresh[s];
	}
	for (unsigned int i = 0; i < MAX_GENERAL; i++) {
		if (!general_enabled(pmu, i) ||
		    !(pmu->select[i] & (ring == USER ? SELECT_USER : SELECT_KERNEL)))
			continue;
		if (!stands_still(cpu, i))
			count = sum(cpu, fresh, cpu->counted[i]);
		else
			count = (uint16_t)pmu->select[i] == EVENT_INSTRUCTIONS ? trapped(fresh) : 0;
		if (faulty(TSX_ABORT) && i == TSX_SCRATCH && !pmu->tsx_abort)
			count += sum(cpu, fresh, BIT(INSTRUCTION));
		advance(pmu, &pmu->general[i], i, count - leak(cpu, i, count));
	}
	for (unsigned int i = 0; i < MAX_FIXED; i++) {
		if (!fixed_enabled(pmu, i) || !(pmu->fixed_ctrl & BIT(4 * i + ring)))
			continue;
		if (!stands_still(cpu, 32 + i))
			count = sum(cpu, fresh, fixed_signals[i]);
		else
			count = i == 0 ? trapped(fresh) : 0;
		advance(pmu, &pmu->fixed[i], 32 + i, count);
		if (i == SLOTS_COUNTER && pmu->global_ctrl & GLOBAL_PERF_METRICS)
			update_metrics(cpu, fresh);
	}
}

static void settle(struct cpu *cpu)
{
	settle_ring(cpu, KERNEL);
	settle_ring(cpu, USER);
}

static GMutex *lock_and_settle(struct cpu *cpu)
{
	GMutex *lock = &locks[cpu->first - pmc_machine.cpus];

	g_mutex_lock(lock);
	settle(cpu);
	if (cpu->sibling)
		settle(cpu->sibling);
	return lock;
}

static void set_member(uint64_t *cpus, const struct cpu *cpu, bool member)
{
	uint64_t self = BIT(cpu - pmc_machine.cpus);

	if (member)
		__atomic_or_fetch(cpus, self, __ATOMIC_RELAXED);
	else
		__atomic_and_fetch(cpus, ~self, __ATOMIC_RELAXED);
}

void pmc_pmu_update(struct cpu *cpu)
{
	uint64_t signals = 0;

	for (unsigned int i = 0; i < MAX_GENERAL; i++)
		signals |= cpu->counted[i] =
			cpu->pmu.select[i] & SELECT_ENABLE ? pmc_model_signals(cpu, i) : 0;
	set_member(&pmc_machine.watching, cpu, signals & ~PIPELINE);
	set_member(&pmc_machine.walking, cpu, signals & WALKS);
}

void pmc_pmu_reset(struct cpu *cpu)
{
	cpu->pmu = (struct pmu){ .global_ctrl = cpu->type->general,
				 .prefetch_off = cpu->type->prefetch_at_boot };
	if (faulty(FIRMWARE)) {
		cpu->pmu.select[FIRMWARE_OWNED] =
			SELECT_ENABLE | SELECT_KERNEL | SELECT_USER | 0x3c;
		cpu->pmu.fixed_ctrl = 0x330;
		cpu->pmu.global_ctrl |= BIT(33) | BIT(34);
	}
	pmc_pmu_update(cpu);
}

static struct reg selector(struct cpu *cpu, unsigned int i)
{
	uint64_t writable = UINT32_MAX;

	if (pmu_version() >= 5)
		writable &= ~SELECT_ANY_THREAD;
	if (pmu_version() >= 6)
		writable |= SELECT_V6_BITS;
	return (struct reg){ cpu->type->general & BIT(i) ? &cpu->pmu.select[i] : NULL, writable,
			     SELECTOR };
}

static struct reg general(struct cpu *cpu, unsigned int i, bool full_width)
{
	return (struct reg){ cpu->type->general & BIT(i) ? &cpu->pmu.general[i] : NULL,
			     full_width ? width_mask() : UINT64_MAX,
			     full_width ? PLAIN : SIGN_EXTENDED };
}

static struct reg fixed(struct cpu *cpu, unsigned int i)
{
	return (struct reg){ cpu->type->fixed & BIT(i) ? &cpu->pmu.fixed[i] : NULL, width_mask(),
			     faulty(KVM_NARROW) ? SIGN_EXTENDED : PLAIN };
}

static bool has_metrics(const struct core_type *type)
{
	return type->fixed & BIT(SLOTS_COUNTER);
}

static struct reg metrics(struct cpu *cpu)
{
	return (struct reg){ has_metrics(cpu->type) ? &cpu->pmu.metrics : NULL, UINT64_MAX, SHARES };
}

static struct reg prefetchers(struct cpu *cpu)
{
	uint64_t valid = cpu->type->prefetch_valid;

	if (faulty(FEW_PREFETCH_BITS) && cpu->type == pmc_machine.model->types[0])
		valid &= ~NEWER_PREFETCHERS;
	return (struct reg){ faulty(NO_PREFETCH_MSR) ? NULL : &cpu->first->pmu.prefetch_off,
			     valid };
}

static uint64_t fixed_ctrl_bits(const struct core_type *type)
{
	uint64_t bits = 0, without_any_thread = 0xb;

	for (unsigned int i = 0; i < MAX_FIXED; i++)
		if (type->fixed & BIT(i))
			bits |= (pmu_version() >= 5 ? without_any_thread : 0xf) << 4 * i;
	return bits;
}

static uint64_t global_ctrl_bits(const struct core_type *type)
{
	return type->general | (uint64_t)type->fixed << 32 |
	       (has_metrics(type) ? GLOBAL_PERF_METRICS : 0);
}

/* Returns false for an MSR that is left to QEMU. */
static bool decode(struct cpu *cpu, uint32_t msr, struct reg *reg)
{
	static uint64_t capabilities[] = { FULL_WIDTH_WRITES,
					   FULL_WIDTH_WRITES | METRICS_AVAILABLE };
	const struct core_type *type = cpu->type;
	struct pmu *pmu = &cpu->pmu;
	bool v6 = pmu_version() >= 6;

	if (msr - MSR_SELECT < MAX_GENERAL)
		*reg = selector(cpu, msr - MSR_SELECT);
	else if (msr - MSR_PMC < MAX_GENERAL)
		*reg = general(cpu, msr - MSR_PMC, false);
	else if (msr - MSR_FULL_WIDTH_PMC < MAX_GENERAL)
		*reg = general(cpu, msr - MSR_FULL_WIDTH_PMC, true);
	else if (msr - MSR_FIXED < MAX_FIXED)
		*reg = fixed(cpu, msr - MSR_FIXED);
	else if (v6 && msr - MSR_V6_GENERAL < 4 * MAX_GENERAL && msr % 4 == 0)
		*reg = general(cpu, (msr - MSR_V6_GENERAL) / 4, true);
	else if (v6 && msr - MSR_V6_GENERAL < 4 * MAX_GENERAL && msr % 4 == 1)
		*reg = selector(cpu, (msr - MSR_V6_GENERAL) / 4);
	else if (v6 && msr - MSR_V6_FIXED < 4 * MAX_FIXED && msr % 4 == 0)
		*reg = fixed(cpu, (msr - MSR_V6_FIXED) / 4);
	else if (msr - MSR_OFFCORE < 2)
		*reg = (struct reg){ &pmu->offcore[msr - MSR_OFFCORE], type->offcore_valid };
	else if (msr == MSR_FRONTEND)
		*reg = (struct reg){ type->frontend ? &pmu->frontend : NULL, 0x7fff1f };
	else if (msr == MSR_PREFETCH)
		*reg = prefetchers(cpu);
	else if (msr == MSR_METRICS)
		*reg = metrics(cpu);
	else if (msr == MSR_FIXED_CTRL)
		*reg = (struct reg){ &pmu->fixed_ctrl, fixed_ctrl_bits(type) };
	else if (msr == MSR_GLOBAL_CTRL)
		*reg = (struct reg){ &pmu->global_ctrl, global_ctrl_bits(type) };
	else if (msr == MSR_STATUS)
		*reg = (struct reg){ &pmu->status, 0, READ_ONLY };
	else if (msr == MSR_STATUS_CLEAR)
		*reg = (struct reg){ &pmu->status, UINT64_MAX, CLEARS_BITS };
	else if (msr == MSR_CAPABILITIES)
		*reg = (struct reg){ &capabilities[has_metrics(type)], 0, READ_ONLY };
	else if (msr == MSR_TSX_FORCE_ABORT)
		*reg = (struct reg){ faulty(TSX_ABORT) ? &pmu->tsx_abort : NULL, BIT(0) };
	else
		return false;
	return true;
}

enum outcome pmc_pmu_rdmsr(struct cpu *cpu, uint32_t msr, uint64_t *value)
{
	struct reg reg;
	GMutex *lock;

	if (!cpu->type || !decode(cpu, msr, &reg))
		return NOT_OURS;
	cpu->signals[KERNEL][MSR_ACCESS]++;
	if (!reg.value)
		return GENERAL_PROTECTION;
	lock = lock_and_settle(cpu);
	*value = reg.kind == CLEARS_BITS ? 0 : *reg.value;
	g_mutex_unlock(lock);
	return DONE;
}

/* Only a write that enables a counter fails, so that perf and a roll-back can still clear it. */
static bool write_fails(struct cpu *cpu, const struct reg *reg, uint64_t value, enum fault how)
{
	return faulty(how) && reg->kind == SELECTOR && value & SELECT_ENABLE &&
	       cpu == &pmc_machine.cpus[pmc_machine.nr_cpus - 1];
}

enum outcome pmc_pmu_wrmsr(struct cpu *cpu, uint32_t msr, uint64_t value)
{
	struct reg reg;
	GMutex *lock;

	if (!cpu->type)
		return NOT_OURS;
	/* Linux sets up machine checks on each CPU that comes online or resumes, and only then. */
	if (msr == MSR_MCG_CTL && faulty(POWER_LOSS)) {
		lock = lock_and_settle(cpu);
		pmc_pmu_reset(cpu);
		g_mutex_unlock(lock);
	}
	if (!decode(cpu, msr, &reg))
		return NOT_OURS;
	cpu->signals[KERNEL][MSR_ACCESS]++;
	if (!reg.value || reg.kind == READ_ONLY || value & ~reg.writable ||
	    write_fails(cpu, &reg, value, WRITE_FAULT))
		return GENERAL_PROTECTION;
	if (write_fails(cpu, &reg, value, WRITE_IGNORED))
		return DONE;

	lock = lock_and_settle(cpu);
	if (reg.kind == SIGN_EXTENDED)
		value = (int64_t)(int32_t)value & width_mask();
	*reg.value = reg.kind == CLEARS_BITS ? *reg.value & ~value : value;
	if (reg.kind == SHARES)
		restore_metrics(&cpu->pmu);
	pmc_pmu_update(cpu);
	g_mutex_unlock(lock);
	return DONE;
}

enum outcome pmc_pmu_rdpmc(struct cpu *cpu, enum ring ring, uint32_t index, uint64_t *value)
{
	struct reg reg = {};
	GMutex *lock;

	if (cpu->type && index < MAX_GENERAL)
		reg = general(cpu, index, true);
	else if (cpu->type && index - RDPMC_FIXED < MAX_FIXED)
		reg = fixed(cpu, index - RDPMC_FIXED);
	else if (cpu->type && index == RDPMC_METRICS)
		reg = metrics(cpu);
	if (!reg.value)
		return NOT_OURS;
	cpu->signals[ring][RDPMC]++;
	lock = lock_and_settle(cpu);
	*value = *reg.value;
	g_mutex_unlock(lock);
	return DONE;
}
