// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Finding, programming and restoring Intel's PMU.
 * Layouts are from the Intel SDM, volume 3, "Architectural Performance Monitoring".
 */
#include <linux/bitfield.h>
#include <linux/string.h>

#include "compat.h"
#include "pmu/pmu.h"

#define PMC_MSR_COUNTER 0xc1
#define PMC_MSR_SELECT 0x186
#define PMC_MSR_PREFETCH 0x1a4
#define PMC_MSR_OFFCORE 0x1a6
#define PMC_MSR_FIXED 0x309
#define PMC_MSR_CAPABILITIES 0x345
#define PMC_MSR_FIXED_CTRL 0x38d
#define PMC_MSR_GLOBAL_STATUS 0x38e
#define PMC_MSR_GLOBAL_CTRL 0x38f
#define PMC_MSR_STATUS_RESET 0x390
#define PMC_MSR_OFF_MODULE 0x3e0
#define PMC_MSR_FRONTEND 0x3f7
#define PMC_MSR_FULL_COUNTER 0x4c1
#define PMC_MSR_V6_COUNTER 0x1900
#define PMC_MSR_V6_SELECT 0x1901
#define PMC_MSR_V6_FIXED 0x1980

#define SELECT_RINGS (PMC_SELECT_USER | PMC_SELECT_KERNEL)
#define SELECT_ENABLE BIT_ULL(22)
/* Event, umask, rings, edge, invert and cmask. Never the interrupt, the pin or AnyThread. */
#define SELECT_BASE 0xff87ffffULL
#define SELECT_IN_TX BIT_ULL(32)
#define SELECT_IN_TX_CHECKPOINTED BIT_ULL(33) /* on counter 2 only */
#define SELECT_EQ BIT_ULL(36)
#define SELECT_UMASK2 GENMASK_ULL(47, 40)

#define CORE_TYPE_P 0x40
#define BRANCH_EVENT 5 /* its bit among the architectural events */

/* The highest bit that any core documents as a prefetcher's. */
#define PREFETCH_BITS GENMASK_ULL(8, 0)

/* The event, and the length and width of a bubble (Linux, intel_*_extra_regs). */
#define FRONTEND_BITS (GENMASK_ULL(4, 0) | GENMASK_ULL(22, 8))

/* Linux, intel_pnc_extra_regs. Before version 6 the address may be another register's. */
#define OFF_MODULE_BITS(pmu) ((pmu)->version >= 6 ? 0x40ffffff0000ffffULL : 0)

/* Before version 6 there are addresses for ten general counters; the fixed control holds 16. */
#define ADDRESSABLE_V2 (GENMASK_ULL(9, 0) | GENMASK_ULL(47, 32))
#define ADDRESSABLE_V6 GENMASK_ULL(47, 0)

DEFINE_PER_CPU(u64, pmc_more_reads);

struct cpuid_result {
	u32 eax, ebx, ecx, edx;
};

static struct cpuid_result query(u32 leaf, u32 subleaf)
{
	struct cpuid_result result = {};

	/* A leaf past the last one returns the last one's values. */
	if (leaf <= cpuid_eax(0))
		cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx, &result.edx);
	return result;
}

static u64 first_bits(unsigned int count)
{
	return BIT_ULL(min(count, 32U)) - 1;
}

/*
 * While E-cores are on, leaf 0xa of Alder and Raptor Lake lists only what both core types have. A
 * P-core has 8 + 4 (Linux, intel_pmu_init()), unless a hypervisor keeps the rest.
 */
static void add_unlisted_counters(struct pmc_pmu *pmu, u64 general, u64 fixed)
{
	static const u8 models[] = { 0x97, 0x9a, 0xb7, 0xba, 0xbf };
	u64 unlisted, value;

	if (boot_cpu_data.x86 != 6 || !memchr(models, boot_cpu_data.x86_model, sizeof(models)) ||
	    pmu->core_type >> 24 != CORE_TYPE_P || general > 0x3f || fixed > 0x7)
		return;
	unlisted = ((general << 2 | 0x3) | (fixed << 1 | 0x1) << PMC_FIRST_FIXED) & ~pmu->counters;
	if (rdmsrq_safe(PMC_MSR_SELECT + fls64(general) + 1, &value) ||
	    rdmsrq_safe(PMC_MSR_FIXED + fls64(fixed), &value))
		pmu->missing = unlisted;
	else
		pmu->counters |= unlisted;
}

int pmc_pmu_identify(struct pmc_pmu *pmu, struct pmc_failure *failure)
{
	struct cpuid_result basic = query(0xa, 0), features = query(7, 0);
	u64 general, fixed, capabilities;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		return pmc_fail(failure, -ENODEV, PMC_REASON_NOT_INTEL);
	if (boot_cpu_has(X86_FEATURE_XENPV))
		return pmc_fail(failure, -ENODEV, PMC_REASON_NO_PMU);

	*pmu = (struct pmc_pmu){
		.version = FIELD_GET(0xff, basic.eax),
		.width = FIELD_GET(0xff0000, basic.eax),
		.select_bits = SELECT_BASE,
		.counts_branches = first_bits(basic.eax >> 24) & ~basic.ebx & BIT(BRANCH_EVENT),
	};
	/* There perf reserves by the new addresses, which the reservation does not know. */
	pmu->perf_ignores_reservation = pmu->version >= 6;
	general = first_bits(FIELD_GET(0xff00, basic.eax));
	fixed = first_bits(FIELD_GET(0x1f, basic.edx));
	/* Early Core 2 and Atom list fewer than they have, and perhaps no width for them. */
	if (pmu->version >= 5)
		fixed |= basic.ecx;
	else if (!boot_cpu_has(X86_FEATURE_HYPERVISOR))
		fixed |= 0x7;
	if (fixed && FIELD_GET(0x1fe0, basic.edx))
		pmu->width = min_t(u8, pmu->width, FIELD_GET(0x1fe0, basic.edx));
	if (pmu->version < 2 || !general || pmu->width < 32 || pmu->width > 64)
		return pmc_fail(failure, -ENODEV, PMC_REASON_NO_PMU);

	if (features.eax >= 1 && query(7, 1).eax & BIT(8)) {
		struct cpuid_result extended = query(0x23, 0), counters = query(0x23, 1);

		if (extended.ebx & BIT(0))
			pmu->select_bits |= SELECT_UMASK2;
		if (extended.ebx & BIT(1))
			pmu->select_bits |= SELECT_EQ;
		if (extended.eax & BIT(1)) {
			general = counters.eax;
			fixed = counters.ebx;
		}
	}
	pmu->counters = (general | fixed << PMC_FIRST_FIXED) &
			(pmu->version >= 6 ? ADDRESSABLE_V6 : ADDRESSABLE_V2);

	if (features.ebx & (BIT(4) | BIT(11))) /* HLE, RTM */
		pmu->select_bits |= SELECT_IN_TX | SELECT_IN_TX_CHECKPOINTED;
	if (features.edx & BIT(15)) /* hybrid */
		pmu->core_type = query(0x1a, 0).eax;
	add_unlisted_counters(pmu, general, fixed);
	if (query(1, 0).ecx & BIT(15) && !rdmsrq_safe(PMC_MSR_CAPABILITIES, &capabilities))
		pmu->full_width_writes = capabilities & BIT(13);
	return 0;
}

static u32 select_msr(const struct pmc_pmu *pmu, u32 index)
{
	return pmu->version >= 6 ? PMC_MSR_V6_SELECT + 4 * index : PMC_MSR_SELECT + index;
}

static u32 counter_msr(const struct pmc_pmu *pmu, const struct pmc_counter *counter)
{
	if (pmu->version >= 6)
		return (counter->fixed ? PMC_MSR_V6_FIXED : PMC_MSR_V6_COUNTER) +
		       4 * counter->index;
	if (counter->fixed)
		return PMC_MSR_FIXED + counter->index;
	return (pmu->full_width_writes ? PMC_MSR_FULL_COUNTER : PMC_MSR_COUNTER) + counter->index;
}

/*
 * Far from zero, so that someone else's zeroing shows as an impossible jump. The old addresses
 * take 32 bits and extend their sign.
 */
static u64 start_value(const struct pmc_pmu *pmu, const struct pmc_counter *counter)
{
	if (counter->fixed || pmu->full_width_writes || pmu->version >= 6)
		return BIT_ULL(pmu->width - 1);
	return S32_MAX;
}

static int msr_failure(struct pmc_failure *failure, enum pmc_reason reason, u32 msr, u64 value)
{
	failure->msr = msr;
	failure->value = value;
	return pmc_fail(failure, reason == PMC_REASON_ENABLED ? -EBUSY : -EIO, reason);
}

static int read_msr(u32 msr, u64 *value, struct pmc_failure *failure)
{
	return rdmsrq_safe(msr, value) ? msr_failure(failure, PMC_REASON_MSR_FAULT, msr, 0) : 0;
}

/* Fails with PMC_REASON_ENABLED if the counter at @bit of the global control is in use. */
static int check_unused(const struct pmc_pmu *pmu, unsigned int bit, struct pmc_failure *failure)
{
	bool fixed = bit >= PMC_FIRST_FIXED;
	u32 msr = fixed ? PMC_MSR_FIXED_CTRL : select_msr(pmu, bit);
	u64 enables = fixed ? 3ULL << 4 * (bit - PMC_FIRST_FIXED) : SELECT_ENABLE;
	u64 value;
	int error = read_msr(msr, &value, failure);

	if (!error && value & enables)
		return msr_failure(failure, PMC_REASON_ENABLED, msr, value);
	return error;
}

/* Finds the counters that someone has enabled. If there are any, @failure describes the last. */
int pmc_pmu_enabled(const struct pmc_pmu *pmu, u64 *enabled, struct pmc_failure *failure)
{
	unsigned long counters = pmu->counters;
	unsigned int bit;

	*enabled = 0;
	for_each_set_bit(bit, &counters, 64) {
		int error = check_unused(pmu, bit, failure);

		if (error == -EBUSY)
			*enabled |= BIT_ULL(bit);
		else if (error)
			return error;
	}
	return 0;
}

static u64 forbidden_bits(const struct pmc_pmu *pmu, const struct pmc_counter *counter)
{
	u64 allowed = counter->fixed ? SELECT_RINGS : pmu->select_bits;

	if (counter->index != 2)
		allowed &= ~SELECT_IN_TX_CHECKPOINTED;
	return counter->select & ~allowed;
}

/* Checks one counter of a program, and adds it to @used. */
static int check_counter(const struct pmc_pmu *pmu, const struct pmc_counter *counter, bool force,
			 u64 *used, struct pmc_failure *failure)
{
	unsigned int bit = counter->index + (counter->fixed ? PMC_FIRST_FIXED : 0);

	if (counter->fixed > 1 || counter->index >= PMC_FIRST_FIXED ||
	    !(pmu->counters & ~*used & BIT_ULL(bit)))
		return pmc_fail(failure, -EINVAL, PMC_REASON_COUNTER);
	if (forbidden_bits(pmu, counter) || !(counter->select & SELECT_RINGS)) {
		failure->value = forbidden_bits(pmu, counter);
		return pmc_fail(failure, -EINVAL, PMC_REASON_BITS);
	}
	*used |= BIT_ULL(bit);
	return force ? 0 : check_unused(pmu, bit, failure);
}

/* A register that is listed already gets the new bits. */
static struct pmc_edit *add_edit(struct pmc_edits *edits, u32 msr, u64 mask, u64 value)
{
	struct pmc_edit *edit = edits->edit;

	while (edit < edits->edit + edits->count && edit->msr != msr)
		edit++;
	if (edit == edits->edit + edits->count) {
		*edit = (struct pmc_edit){ .msr = msr, .mask = mask };
		edits->count++;
	}
	edit->value = (edit->value & ~mask) | value;
	return edit;
}

static void list_edits(const struct pmc_pmu *pmu, const struct pmc_program *program,
		       struct pmc_edits *edits)
{
	u64 fixed_mask = 0, fixed_value = 0;

	if (program->prefetch_disable)
		add_edit(edits, PMC_MSR_PREFETCH, program->prefetch_disable,
			 program->prefetch_disable);
	for (unsigned int i = 0; i < ARRAY_SIZE(program->offcore); i++)
		if (program->offcore[i])
			add_edit(edits, PMC_MSR_OFFCORE + i, U64_MAX, program->offcore[i]);
	if (program->frontend)
		add_edit(edits, PMC_MSR_FRONTEND, U64_MAX, program->frontend);
	if (program->off_module)
		add_edit(edits, PMC_MSR_OFF_MODULE, U64_MAX, program->off_module);
	if (!edits->touched)
		edits->shared = edits->count;

	for (unsigned int i = 0; i < program->nr_counters; i++) {
		const struct pmc_counter *counter = &program->counters[i];
		u64 read = PMC_READ_PRESENT | counter->index;
		struct pmc_edit *edit;

		edit = add_edit(edits, counter_msr(pmu, counter), U64_MAX,
				start_value(pmu, counter));
		edit->counter = true;
		if (counter->fixed) {
			u64 rings = (counter->select & PMC_SELECT_KERNEL ? 1 : 0) |
				    (counter->select & PMC_SELECT_USER ? 2 : 0);

			fixed_mask |= 0xfULL << 4 * counter->index;
			fixed_value |= rings << 4 * counter->index;
			read |= PMC_READ_FIXED;
		} else {
			add_edit(edits, select_msr(pmu, counter->index), U64_MAX,
				 counter->select | SELECT_ENABLE);
		}
		edits->reads[i / 8] |= read << 8 * (i % 8);
	}
	if (fixed_mask)
		add_edit(edits, PMC_MSR_FIXED_CTRL, fixed_mask, fixed_value);
}

/* Checks @program against this CPU, and saves what it will change. Writes nothing. */
int pmc_pmu_prepare(const struct pmc_pmu *pmu, const struct pmc_program *program, bool force,
		    struct pmc_edits *edits, struct pmc_failure *failure)
{
	u64 used = 0;
	int error;

	if (program->prefetch_disable & ~PREFETCH_BITS || program->frontend & ~FRONTEND_BITS ||
	    program->off_module & ~OFF_MODULE_BITS(pmu))
		return -EINVAL;
	for (unsigned int i = 0; i < program->nr_counters; i++) {
		error = check_counter(pmu, &program->counters[i], force, &used, failure);
		if (error) {
			failure->index = i;
			return error;
		}
	}

	memset(edits, 0, sizeof(*edits));
	list_edits(pmu, program, edits);
	edits->global =
		(struct pmc_edit){ .msr = PMC_MSR_GLOBAL_CTRL, .mask = used, .value = used };

	error = read_msr(PMC_MSR_GLOBAL_CTRL, &edits->global.saved, failure);
	if (!error)
		error = read_msr(PMC_MSR_GLOBAL_STATUS, &edits->saved_overflows, failure);
	for (unsigned int i = 0; !error && i < edits->count; i++)
		error = read_msr(edits->edit[i].msr, &edits->edit[i].saved, failure);
	return error;
}

static bool holds(const struct pmc_edit *edit, u64 value)
{
	u64 found;

	return !rdmsrq_safe(edit->msr, &found) && !((found ^ value) & edit->mask);
}

/* Sets our bits of a register to those of @value. Returns nonzero after a fault. */
static int write_bits(const struct pmc_edit *edit, u64 value)
{
	u64 found = 0;

	if (edit->mask != U64_MAX && rdmsrq_safe(edit->msr, &found))
		return -EIO;
	return wrmsrq_safe(edit->msr, (found & ~edit->mask) | (value & edit->mask));
}

static int write_checked(const struct pmc_edit *edit, u64 value, struct pmc_failure *failure)
{
	if (write_bits(edit, value))
		return msr_failure(failure, PMC_REASON_MSR_FAULT, edit->msr, value);
	if (!holds(edit, value))
		return msr_failure(failure, PMC_REASON_MSR_IGNORED, edit->msr, value);
	return 0;
}

/* A hypervisor may have the MSRs and lack rdpmc, whose faults the snapshot does not handle. */
static bool rdpmc_works(u32 operand)
{
	u32 works = 0, low, high;

	/* clang-format off */
	asm volatile("1: rdpmc\n"
		     "movl $1, %[works]\n"
		     "2:\n"
		     _ASM_EXTABLE(1b, 2b)
		     : [works] "+r" (works), "=&a" (low), "=&d" (high)
		     : "c" (operand));
	/* clang-format on */
	return works;
}

/* Starts the counters. After a failure too, the caller must call pmc_pmu_restore(). */
int pmc_pmu_apply(struct pmc_edits *edits, struct pmc_failure *failure)
{
	const s8 *reads = (const s8 *)edits->reads;
	int error;

	edits->touched = true;
	error = write_checked(&edits->global, 0, failure);
	while (!error && edits->applied < edits->count) {
		const struct pmc_edit *edit = &edits->edit[edits->applied++];
		struct pmc_failure ignored;

		/* Old KVM keeps only 32 bits of a write to a fixed counter. */
		if (edit->counter && write_checked(edit, edit->value, &ignored))
			error = write_checked(edit, S32_MAX, failure);
		else if (!edit->counter)
			error = write_checked(edit, edit->value, failure);
		if (!error && edit->counter && !rdpmc_works(*reads++ & PMC_READ_OPERAND))
			error = msr_failure(failure, PMC_REASON_MSR_FAULT, edit->msr, 0);
	}
	if (error)
		return error;
	this_cpu_write(pmc_more_reads, edits->reads[1]);
	return write_checked(&edits->global, edits->global.value, failure);
}

/*
 * Changes what running counters count. The program that @edits were prepared for has all of
 * @program's counters and filters, and @program has been checked.
 */
void pmc_pmu_select(const struct pmc_pmu *pmu, const struct pmc_program *program,
		    struct pmc_edits *edits)
{
	edits->reads[0] = 0;
	edits->reads[1] = 0;
	list_edits(pmu, program, edits);
	for (unsigned int i = 0; i < edits->count; i++)
		if (!edits->edit[i].counter)
			write_bits(&edits->edit[i], edits->edit[i].value);
	this_cpu_write(pmc_more_reads, edits->reads[1]);
}

/* Sets again what a neighbour that shares the register has just restored. */
void pmc_pmu_apply_shared(const struct pmc_edits *edits)
{
	for (unsigned int i = 0; i < edits->shared; i++)
		write_bits(&edits->edit[i], edits->edit[i].value);
}

bool pmc_pmu_intact(const struct pmc_edits *edits, bool with_shared)
{
	for (unsigned int i = with_shared ? 0 : edits->shared; i < edits->count; i++)
		if (!edits->edit[i].counter && !holds(&edits->edit[i], edits->edit[i].value))
			return false;
	return holds(&edits->global, edits->global.value);
}

/* Undoes as much as was applied. A register that faults now also refused the change. */
void pmc_pmu_restore(struct pmc_edits *edits)
{
	if (!edits->touched)
		return;
	edits->touched = false;
	write_bits(&edits->global, 0);
	while (edits->applied) {
		const struct pmc_edit *edit = &edits->edit[--edits->applied];

		write_bits(edit, edit->saved);
	}
	wrmsrq_safe(PMC_MSR_STATUS_RESET, edits->global.mask & ~edits->saved_overflows);
	write_bits(&edits->global, edits->global.saved);
}

/* For struct pmc_cpu_counts. Some cores, and most hypervisors, do not have the register. */
u32 pmc_pmu_prefetchers(void)
{
	u64 value;

	if (rdmsrq_safe(PMC_MSR_PREFETCH, &value))
		return 0;
	return PMC_PREFETCH_READ | (value & PREFETCH_BITS);
}

/* Whether rdpmc takes each of @counters here, programmed or not. */
bool pmc_pmu_can_read(u64 counters)
{
	for (unsigned int bit = 0; bit < BITS_PER_TYPE(counters); bit++)
		if (counters & BIT_ULL(bit) &&
		    !rdpmc_works(bit < PMC_FIRST_FIXED ? bit : BIT(30) | (bit - PMC_FIRST_FIXED)))
			return false;
	return true;
}

/*
 * Of the counters that every online CPU has, those that an offline one is sure to have too. The
 * least of any hybrid's cores is Lakefield's Tremont.
 */
u64 pmc_pmu_unseen_counters(void)
{
	bool hybrid = query(7, 0).edx & BIT(15);

	return hybrid ? first_bits(4) | first_bits(3) << PMC_FIRST_FIXED : U64_MAX;
}
