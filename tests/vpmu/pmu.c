// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The counters, whichever vendor's registers they are behind. They advance lazily, just before the
 * guest reads or changes a register.
 */
#include <glib.h>

#include "vpmu.h"

#define MSR_MCG_CTL 0x17b
#define EVENT_INSTRUCTIONS 0x00c0
/* The signals that need no cache model. */
#define PIPELINE ALL_SLOTS(BIT(INSTRUCTION) | BRANCHES | BIT(NO_BRANCH) | BIT(QUEUED))
#define WALKS (BIT(LOAD_WALK) | BIT(STORE_WALK))

/*
 * Under fast-wrap, these keep a tight loop near 2^36 events a second: a wrap a second. They grow
 * with a counter that is wider than that.
 */
enum {
	MEMORY_SCALE = 2048,
	INSTRUCTION_SCALE = 64
};
enum {
	DEAD = 2,
	TSX_SCRATCH = 3,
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
		int scale = (BIT(signal) & PIPELINE ? INSTRUCTION_SCALE : MEMORY_SCALE)
			    << (counter_width() - FAST_WIDTH);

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
	signals[LOAD_ALONE] = signals[LOAD] - signals[LOAD_AND_STORE];
	signals[STORE_ALONE] = signals[STORE] - signals[LOAD_AND_STORE];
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
	cpu->pmu = (struct pmu){ .prefetch_off = cpu->type->prefetch_at_boot };
	if (is_amd())
		pmc_amd_reset(cpu);
	else
		pmc_intel_reset(cpu);
	pmc_pmu_update(cpu);
}

/* Returns false for an MSR that is left to QEMU. */
static bool decode(struct cpu *cpu, uint32_t msr, struct reg *reg)
{
	if (!is_amd())
		return pmc_intel_register(cpu, msr, reg);
	if (!pmc_intel_register(cpu, msr, reg))
		return pmc_amd_register(cpu, msr, reg);
	reg->value = NULL;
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
	if (reg.kind == TRUNCATED)
		value &= width_mask();
	*reg.value = reg.kind == CLEARS_BITS ? *reg.value & ~value : value;
	if (reg.kind == SHARES)
		restore_metrics(&cpu->pmu);
	pmc_pmu_update(cpu);
	g_mutex_unlock(lock);
	return DONE;
}

enum outcome pmc_pmu_rdpmc(struct cpu *cpu, enum ring ring, uint32_t index, uint64_t *value)
{
	const uint64_t *counter;
	GMutex *lock;

	if (!cpu->type)
		return NOT_OURS;
	counter = is_amd() ? pmc_amd_counter(cpu, index) : pmc_intel_counter(cpu, index);
	if (!counter)
		return NOT_OURS;
	cpu->signals[ring][RDPMC]++;
	lock = lock_and_settle(cpu);
	*value = *counter;
	g_mutex_unlock(lock);
	return DONE;
}
