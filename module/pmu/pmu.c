// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Checking a program against a PMU's description, and programming and restoring its registers. */
#include <linux/string.h>

#include "compat.h"
#include "pmu/vendor.h"

#define SELECT_RINGS (PMC_SELECT_USER | PMC_SELECT_KERNEL)

DEFINE_PER_CPU(u64, pmc_more_reads);

int pmc_pmu_identify(struct pmc_pmu *pmu, struct pmc_failure *failure)
{
	u8 vendor = boot_cpu_data.x86_vendor;

	if (vendor != X86_VENDOR_INTEL && vendor != X86_VENDOR_AMD)
		return pmc_fail(failure, -ENODEV, PMC_REASON_NOT_INTEL);
	if (boot_cpu_has(X86_FEATURE_XENPV))
		return pmc_fail(failure, -ENODEV, PMC_REASON_NO_PMU);
	return vendor == X86_VENDOR_AMD ? pmc_amd_identify(pmu, failure) :
					  pmc_intel_identify(pmu, failure);
}

/* Of the counters that every online CPU has, those that an offline one is sure to have too. */
u64 pmc_pmu_unseen_counters(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL ? pmc_intel_unseen_counters() : U64_MAX;
}

static u32 select_msr(const struct pmc_pmu *pmu, u32 index)
{
	return pmu->msrs.select + pmu->msrs.stride * index;
}

static u32 counter_msr(const struct pmc_pmu *pmu, const struct pmc_counter *counter)
{
	return (counter->fixed ? pmu->msrs.fixed : pmu->msrs.counter) +
	       pmu->msrs.stride * counter->index;
}

/* Far from zero, so that someone else's zeroing shows as an impossible jump. */
static u64 start_value(const struct pmc_pmu *pmu, const struct pmc_counter *counter)
{
	return pmu->narrow_writes && !counter->fixed ? S32_MAX : BIT_ULL(pmu->width - 1);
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
	u32 msr = fixed ? pmu->msrs.fixed_ctrl : select_msr(pmu, bit);
	u64 enables = fixed ? 3ULL << 4 * (bit - PMC_FIRST_FIXED) : PMC_SELECT_ENABLE;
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
		allowed &= ~pmu->counter_2_bits;
	if (counter->index % 2)
		allowed &= ~PMC_SELECT_PAIRED;
	return counter->select & ~allowed;
}

/* Checks one counter of a program, and adds it to @used. */
static int check_counter(const struct pmc_pmu *pmu, const struct pmc_counter *counter, bool force,
			 u64 *used, struct pmc_failure *failure)
{
	unsigned int bit = counter->index + (counter->fixed ? PMC_FIRST_FIXED : 0);
	bool paired = counter->select & PMC_SELECT_PAIRED;
	int error;

	if (counter->fixed > 1 || counter->index >= PMC_FIRST_FIXED ||
	    !(pmu->counters & ~*used & BIT_ULL(bit)))
		return pmc_fail(failure, -EINVAL, PMC_REASON_COUNTER);
	if (forbidden_bits(pmu, counter) || !(counter->select & SELECT_RINGS)) {
		failure->value = forbidden_bits(pmu, counter);
		return pmc_fail(failure, -EINVAL, PMC_REASON_BITS);
	}
	if (paired && !(pmu->counters & ~*used & BIT_ULL(bit + 1)))
		return pmc_fail(failure, -EINVAL, PMC_REASON_COUNTER);
	*used |= (paired ? 3ULL : 1ULL) << bit;
	if (force)
		return 0;
	error = check_unused(pmu, bit, failure);
	return !error && paired ? check_unused(pmu, bit + 1, failure) : error;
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

static u64 shared_value(const struct pmc_program *program, enum pmc_shared_kind kind)
{
	const u64 values[PMC_MOST_SHARED] = {
		[PMC_PREFETCH] = program->prefetch_disable, [PMC_OFFCORE_0] = program->offcore[0],
		[PMC_OFFCORE_1] = program->offcore[1],	    [PMC_FRONTEND] = program->frontend,
		[PMC_OFF_MODULE] = program->off_module,
	};

	return values[kind];
}

static void add_counter(const struct pmc_pmu *pmu, const struct pmc_counter *counter, u64 start,
			struct pmc_edits *edits)
{
	struct pmc_edit *edit = add_edit(edits, counter_msr(pmu, counter), U64_MAX, start);

	edit->read = PMC_READ_PRESENT | counter->index | (counter->fixed ? PMC_READ_FIXED : 0);
	if (!counter->fixed)
		add_edit(edits, select_msr(pmu, counter->index), U64_MAX,
			 (counter->select & ~PMC_SELECT_PAIRED) | PMC_SELECT_ENABLE);
}

static void list_edits(const struct pmc_pmu *pmu, const struct pmc_program *program,
		       struct pmc_edits *edits)
{
	u64 fixed_mask = 0, fixed_value = 0;

	for (unsigned int i = 0; i < PMC_MOST_SHARED; i++) {
		u64 value = shared_value(program, i);

		if (value)
			add_edit(edits, pmu->shared[i].msr, i == PMC_PREFETCH ? value : U64_MAX,
				 value);
	}
	if (!edits->touched)
		edits->shared = edits->count;

	for (unsigned int i = 0; i < program->nr_counters; i++) {
		const struct pmc_counter *counter = &program->counters[i];
		u64 read = PMC_READ_PRESENT | counter->index;

		/* The odd counter comes first, and holds the bits that the even one carries out. */
		if (counter->select & PMC_SELECT_PAIRED)
			add_counter(pmu,
				    &(struct pmc_counter){ pmu->merge_event, counter->index + 1 },
				    0, edits);
		add_counter(pmu, counter, start_value(pmu, counter), edits);
		if (counter->fixed) {
			u64 rings = (counter->select & PMC_SELECT_KERNEL ? 1 : 0) |
				    (counter->select & PMC_SELECT_USER ? 2 : 0);

			fixed_mask |= 0xfULL << 4 * counter->index;
			fixed_value |= rings << 4 * counter->index;
			read |= PMC_READ_FIXED;
		}
		edits->reads[i / 8] |= read << 8 * (i % 8);
	}
	if (fixed_mask)
		add_edit(edits, pmu->msrs.fixed_ctrl, fixed_mask, fixed_value);
}

/* Checks @program against this CPU, and saves what it will change. Writes nothing. */
int pmc_pmu_prepare(const struct pmc_pmu *pmu, const struct pmc_program *program, bool force,
		    struct pmc_edits *edits, struct pmc_failure *failure)
{
	u64 used = 0;
	int error = 0;

	for (unsigned int i = 0; i < PMC_MOST_SHARED; i++)
		if (shared_value(program, i) & ~pmu->shared[i].bits)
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
		(struct pmc_edit){ .msr = pmu->msrs.global_ctrl, .mask = used, .value = used };
	edits->status_reset = pmu->msrs.status_reset;

	if (edits->global.msr)
		error = read_msr(edits->global.msr, &edits->global.saved, failure) ?:
				read_msr(pmu->msrs.global_status, &edits->saved_overflows, failure);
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

/*
 * Stops our counters, so that what is written to them can be read back. Without a global control
 * that takes their selectors, which are then to be restored.
 */
static int stop(struct pmc_edits *edits, struct pmc_failure *failure)
{
	int error = 0;

	if (edits->global.msr)
		return write_checked(&edits->global, 0, failure);
	edits->applied = edits->count;
	for (unsigned int i = edits->shared; !error && i < edits->count; i++)
		if (!edits->edit[i].read)
			error = write_checked(&edits->edit[i], 0, failure);
	return error;
}

/* Starts the counters. After a failure too, the caller must call pmc_pmu_restore(). */
int pmc_pmu_apply(struct pmc_edits *edits, struct pmc_failure *failure)
{
	int error;

	edits->touched = true;
	error = stop(edits, failure);
	for (unsigned int i = 0; !error && i < edits->count; i++) {
		const struct pmc_edit *edit = &edits->edit[i];
		struct pmc_failure ignored;

		edits->applied = max(edits->applied, i + 1);
		/* Old KVM keeps only 32 bits of a write to a fixed counter. */
		if (edit->read && write_checked(edit, edit->value, &ignored))
			error = write_checked(edit, S32_MAX, failure);
		else if (!edit->read)
			error = write_checked(edit, edit->value, failure);
		if (!error && edit->read && !rdpmc_works((s8)edit->read & PMC_READ_OPERAND))
			error = msr_failure(failure, PMC_REASON_MSR_FAULT, edit->msr, 0);
	}
	if (error)
		return error;
	this_cpu_write(pmc_more_reads, edits->reads[1]);
	return edits->global.msr ? write_checked(&edits->global, edits->global.value, failure) : 0;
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
	/* Where counters pair up, a selector left from another turn could disturb those in use. */
	for (unsigned int i = edits->shared; pmu->merge_event && i < edits->count; i++)
		if (!edits->edit[i].read)
			edits->edit[i].value = 0;
	list_edits(pmu, program, edits);
	for (unsigned int i = 0; i < edits->count; i++)
		if (!edits->edit[i].read)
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
		if (!edits->edit[i].read && !holds(&edits->edit[i], edits->edit[i].value))
			return false;
	return !edits->global.msr || holds(&edits->global, edits->global.value);
}

/* Undoes as much as was applied. A register that faults now also refused the change. */
void pmc_pmu_restore(struct pmc_edits *edits)
{
	if (!edits->touched)
		return;
	edits->touched = false;
	if (edits->global.msr)
		write_bits(&edits->global, 0);
	while (edits->applied) {
		const struct pmc_edit *edit = &edits->edit[--edits->applied];

		write_bits(edit, edit->saved);
	}
	if (!edits->global.msr)
		return;
	wrmsrq_safe(edits->status_reset, edits->global.mask & ~edits->saved_overflows);
	write_bits(&edits->global, edits->global.saved);
}

/* For struct pmc_cpu_counts. Some cores, and most hypervisors, do not have the register. */
u32 pmc_pmu_prefetchers(const struct pmc_pmu *pmu)
{
	const struct pmc_shared *control = &pmu->shared[PMC_PREFETCH];
	u64 value;

	if (!control->msr || rdmsrq_safe(control->msr, &value))
		return 0;
	return PMC_PREFETCH_READ | (value & control->bits);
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
