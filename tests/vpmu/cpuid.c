// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The CPUID leaves that describe the model, its PMU and its caches. QEMU answers the rest. */
#include "vpmu.h"

#define LEAF_GROUND_TRUTH 0x4f000000

/*
 * Every model has the part of Haswell's instruction set that QEMU runs. ERMS is left out, or the
 * guest would copy memory a byte, and so a callback, at a time.
 */
#define LEAF_1_ECX 0xf6d83203
#define LEAF_1_EDX 0x178bfbfd
#define LEAF_7_EBX 0x000001a9
#define PERF_CAPABILITIES BIT(15)
#define OSXSAVE BIT(27)
#define CR4_OSXSAVE BIT(18)
#define TSX_FORCE_ABORT BIT(13)
#define HYBRID BIT(15)
#define HAS_LEAF_23 BIT(8)

#define LEAF_HYPERVISOR 0x40000000
#define LEAF_EXTENDED 0x80000000
/* Without SVM, and without IBS and the shared PMUs, which would start other drivers. */
#define AMD_ECX 0x00400123
#define AMD_EDX 0x2dd3fbfd
#define SIX_COUNTERS BIT(23)
#define PREFETCH_CONTROL BIT(13)
#define PERFMON_V2 BIT(0)

static enum outcome answer(uint32_t out[4], uint32_t eax, uint32_t ebx, uint32_t ecx, uint32_t edx)
{
	out[0] = eax;
	out[1] = ebx;
	out[2] = ecx;
	out[3] = edx;
	return DONE;
}

static enum outcome describe_cache(const struct cpu *cpu, uint32_t index, uint32_t out[4])
{
	enum {
		DATA = 1,
		CODE,
		UNIFIED,
		SELF_INITIALISING = 1 << 8
	};
	static const uint32_t kinds[] = { DATA, CODE, UNIFIED, UNIFIED }, levels[] = { 1, 1, 2, 3 };
	uint32_t socket_ids = BIT(pmc_machine.socket_bits), threads = pmc_machine.threads, sharers;
	uint32_t other_cores = is_amd() ? 0 : socket_ids / threads - 1;
	struct geometry shape;

	if (index >= (cpu->type->lacks_l3 ? 3 : 4))
		return answer(out, 0, 0, 0, 0);
	/* Where L1 has two levels, only the inner one is listed. */
	shape = pmc_levels[!index && cpu->type->has_l0 ? 0 : levels[index]];
	sharers = levels[index] == 3 ? socket_ids : threads;
	return answer(out,
		      other_cores << 26 | (sharers - 1) << 14 | SELF_INITIALISING |
			      levels[index] << 5 | kinds[index],
		      (shape.ways - 1) << 22 | (BIT(LINE_SHIFT) - 1), shape.sets - 1, 0);
}

static enum outcome describe_pmu(uint32_t out[4])
{
	const uint32_t *leaf = pmc_machine.model->leaf_a;

	return answer(out, (leaf[0] & ~(0xff << 16)) | counter_width() << 16, leaf[1], leaf[2],
		      (leaf[3] & ~(0xff << 5)) | counter_width() << 5);
}

static enum outcome ground_truth(struct cpu *cpu, uint32_t signal, uint32_t out[4])
{
	uint64_t total = 0;

	if (signal == INSTRUCTION)
		total = pmc_instructions(cpu, KERNEL) + pmc_instructions(cpu, USER);
	else if (signal <= RDPMC)
		total = cpu->signals[KERNEL][signal] + cpu->signals[USER][signal];
	else if (signal == RDPMC + 1)
		total = cpu->signals[KERNEL][L1_FILL] + cpu->signals[USER][L1_FILL];
	return answer(out, total, 0, 0, total >> 32);
}

static enum outcome identify(const struct cpu *cpu, uint64_t cr4, uint32_t out[4])
{
	return answer(out, pmc_machine.model->signature,
		      cpu->apic_id << 24 | BIT(pmc_machine.socket_bits) << 16 | 8 << 8,
		      LEAF_1_ECX | (is_amd() ? 0 : PERF_CAPABILITIES) |
			      (cr4 & CR4_OSXSAVE ? OSXSAVE : 0),
		      LEAF_1_EDX);
}

static uint32_t kib_of(unsigned int level)
{
	return pmc_levels[level].sets * pmc_levels[level].ways << LINE_SHIFT >> 10;
}

/* The older leaves for caches. Past L1, the number of ways is 9, for "see leaf 0x8000001d". */
static enum outcome summarise_caches(bool l1, uint32_t out[4])
{
	uint32_t line = 1 << 8 | BIT(LINE_SHIFT);
	uint32_t first = kib_of(1) << 24 | pmc_levels[1].ways << 16 | line;

	if (l1)
		return answer(out, 0, 0, first, first);
	return answer(out, 0, 0, kib_of(2) << 16 | 9 << 12 | line,
		      kib_of(3) / 512 << 18 | 9 << 12 | line);
}

static enum outcome amd_leaf(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint64_t cr4,
			     uint32_t out[4])
{
	const struct model *model = pmc_machine.model;
	unsigned int threads = pmc_machine.threads, global = pmc_amd_global_counters();
	unsigned int core = cpu->apic_id % BIT(pmc_machine.socket_bits) / threads;

	switch (leaf) {
	case 0: /* "AuthenticAMD" */
	case LEAF_EXTENDED:
		return answer(out, leaf ? model->max_extended_leaf : model->max_leaf, 0x68747541,
			      0x444d4163, 0x69746e65);
	case 1:
		return identify(cpu, cr4, out);
	case 7:
		return answer(out, 0, subleaf ? 0 : LEAF_7_EBX, 0, 0);
	case 0x80000001:
		return answer(out, model->signature, 0,
			      AMD_ECX | (faulty(LEGACY_COUNTERS) ? 0 : SIX_COUNTERS), AMD_EDX);
	case 0x80000005:
	case 0x80000006:
		return summarise_caches(leaf == 0x80000005, out);
	case 0x8000001d:
		return describe_cache(cpu, subleaf, out);
	case 0x8000001e:
		return answer(out, cpu->apic_id, (threads - 1) << 8 | core, socket_of(cpu), 0);
	case 0x80000021:
		return answer(out, cpu->type->prefetch_valid ? PREFETCH_CONTROL : 0, 0, 0, 0);
	case 0x80000022:
		return answer(out, global ? PERFMON_V2 : 0, global, 0, 0);
	case 6: /* power */
	case 0xb: /* topology */
	case 0xd: /* XSAVE */
	case LEAF_HYPERVISOR ... LEAF_EXTENDED - 1:
	case 0x80000002 ... 0x80000004: /* name */
	case 0x80000008: /* sizes of addresses and of the socket */
		return NOT_OURS;
	default:
		return answer(out, 0, 0, 0, 0);
	}
}

enum outcome pmc_cpuid(struct cpu *cpu, uint32_t leaf, uint32_t subleaf, uint64_t cr4,
		       uint32_t out[4])
{
	const struct model *model = pmc_machine.model;
	bool hybrid = model->types[1];

	if (leaf == LEAF_GROUND_TRUTH)
		return ground_truth(cpu, subleaf, out);
	if (is_amd())
		return amd_leaf(cpu, leaf, subleaf, cr4, out);
	if (!cpu->type || leaf > model->max_leaf)
		return NOT_OURS;

	switch (leaf) {
	case 0: /* "GenuineIntel" */
		return answer(out, model->max_leaf, 0x756e6547, 0x6c65746e, 0x49656e69);
	case 1:
		return identify(cpu, cr4, out);
	case 2: /* the one descriptor, 0xff, means "see leaf 4" */
		return answer(out, 0xff01, 0, 0, 0);
	case 4:
		return describe_cache(cpu, subleaf, out);
	case 7:
		if (subleaf == 1 && model->max_leaf >= 0x23)
			return answer(out, HAS_LEAF_23, 0, 0, 0);
		if (subleaf)
			return answer(out, 0, 0, 0, 0);
		return answer(out, hybrid, LEAF_7_EBX, 0,
			      (hybrid ? HYBRID : 0) | (faulty(TSX_ABORT) ? TSX_FORCE_ABORT : 0));
	case 0xa:
		return describe_pmu(out);
	case 0x1a:
		return answer(out, hybrid ? cpu->type->hybrid_id : 0, 0, 0, 0);
	case 0x23: /* subleaf 1 is valid; version 6 has UMASK2 and EQ */
		if (subleaf == 0)
			return answer(out, 0x3, pmu_version() >= 6 ? 0x3 : 0, 0, 0);
		if (subleaf == 1)
			return answer(out, cpu->type->general, cpu->type->fixed, 0, 0);
		return answer(out, 0, 0, 0, 0);
	default:
		return leaf > 0xd ? answer(out, 0, 0, 0, 0) : NOT_OURS;
	}
}
