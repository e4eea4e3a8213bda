// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The emulated CPUs and what Intel's events mean. Encodings and counter constraints follow Intel's
 * perfmon tables, CPUID values follow InstLatx64's dumps, filter masks follow Linux's driver.
 */
#include <string.h>

#include "vpmu.h"

#define ANY_L1_HIT (BIT(L0_HIT) | BIT(L1_HIT))
#define L2_MISS (BIT(L3_HIT) | BIT(L3_MISS) | BIT(L3_UNCOUNTED))
#define L1_MISS (BIT(L2_HIT) | L2_MISS)
#define FROM_L2 (BIT(READ_L2) | BIT(RFO_L2) | BIT(PREFETCH_L2))
#define FROM_L3 (BIT(READ_L3) | BIT(RFO_L3) | BIT(PREFETCH_L3))
#define FROM_MEMORY (BIT(READ_MEMORY) | BIT(RFO_MEMORY) | BIT(PREFETCH_MEMORY))
#define LOW_FOUR 0xf
#define EDGE_OR_INVERT (BIT(18) | BIT(23))

#define OFFCORE_ANY BIT(16)
#define OFFCORE_L3_HIT 0x3c0000
#define OFFCORE_SNOOP 0x3f80000000
#define FRONTEND_DSB_MISS 0x11
#define FRONTEND_L1I_MISS 0x12

/* clang-format off */
/* There is no model of time: a cycle is an instruction. */
static const struct event architectural[] = {
	{ 0x3c, 0x00, BIT(INSTRUCTION) },
	{ 0xc0, 0x00, BIT(INSTRUCTION) },
	{ 0xc4, 0x00, BRANCHES },
	{ 0xc5, 0x00, BIT(INDIRECT) },
	{ 0x2e, 0x41, FROM_MEMORY },
	{ 0x2e, 0x4f, FROM_L3 },
	{}
};

static const struct event p_core[] = {
	{ 0xd0, 0x81, BIT(LOAD), LOW_FOUR },
	{ 0xd0, 0x82, BIT(STORE), LOW_FOUR },
	{ 0xd1, 0x02, BIT(L2_HIT), LOW_FOUR },
	{ 0xd1, 0x04, BIT(L3_HIT), LOW_FOUR },
	{ 0xd1, 0x08, L1_MISS, LOW_FOUR },
	{ 0xd1, 0x10, L2_MISS, LOW_FOUR },
	{ 0xd1, 0x20, BIT(L3_MISS), LOW_FOUR },
	{ 0xd1, 0x40, BIT(FB_HIT), LOW_FOUR },
	{}
};

static const struct event haswell_to_redwood_cove[] = {
	{ 0xd1, 0x01, ANY_L1_HIT, LOW_FOUR },
	{ 0x51, 0x01, BIT(L1_FILL), LOW_FOUR },
	{ 0x24, 0x21, BIT(READ_L3) | BIT(READ_MEMORY), LOW_FOUR },
	{ 0x24, 0x22, BIT(RFO_L3) | BIT(RFO_MEMORY), LOW_FOUR },
	{ 0x24, 0x30, BIT(PREFETCH_L3) | BIT(PREFETCH_MEMORY), LOW_FOUR },
	{ 0x24, 0x41, BIT(READ_L2), LOW_FOUR },
	{ 0x24, 0x42, BIT(RFO_L2), LOW_FOUR },
	{ 0x24, 0x50, BIT(PREFETCH_L2), LOW_FOUR },
	{ 0x60, 0x08, BIT(QUEUED), LOW_FOUR },
	{}
};

static const struct event haswell_only[] = {
	{ 0xf0, 0x01, BIT(READ_L2) | BIT(READ_L3) | BIT(READ_MEMORY) },
	{ 0xf0, 0x02, BIT(RFO_L2) | BIT(RFO_L3) | BIT(RFO_MEMORY) },
	/* Stands for the time that misses are pending, for the sake of its constraint. */
	{ 0x48, 0x01, L1_MISS, BIT(2) },
	{}
};

static const struct event lion_cove_only[] = {
	{ 0xd1, 0x001, BIT(L0_HIT), LOW_FOUR },
	{ 0xd1, 0x100, BIT(L1_HIT), LOW_FOUR },
	{ 0x51, 0x01, BIT(L0_FILL) },
	{ 0x51, 0x04, BIT(L1_FILL) },
	{ 0x24, 0x21, BIT(READ_L3) | BIT(READ_MEMORY) },
	{ 0x24, 0x22, BIT(RFO_L3) | BIT(RFO_MEMORY) },
	{ 0x24, 0x41, BIT(READ_L2) },
	{ 0x24, 0x42, BIT(RFO_L2) },
	{}
};

/* No event counts the loads that hit a fill buffer. */
static const struct event gracemont_only[] = {
	{ 0xd0, 0x81, BIT(LOAD) },
	{ 0xd0, 0x82, BIT(STORE) },
	{ 0xd1, 0x01, ANY_L1_HIT },
	{ 0xd1, 0x02, BIT(L2_HIT) },
	{ 0xd1, 0x04, BIT(L3_HIT) },
	{ 0xd1, 0x08, L1_MISS },
	{ 0xd1, 0x10, L2_MISS },
	{ 0xd1, 0x80, BIT(L3_MISS) },
	{ 0x51, 0x01, BIT(DIRTY_EVICTION) },
	{ 0x24, 0x01, FROM_L3 | FROM_MEMORY },
	{ 0x24, 0x02, FROM_L2 },
	{}
};

static const struct event e_core[] = {
	{ 0xd0, 0x81, BIT(LOAD) },
	{ 0xd0, 0x82, BIT(STORE) },
	{ 0xd1, 0x01, ANY_L1_HIT },
	{ 0xd1, 0x02, BIT(L2_HIT) },
	{ 0xd1, 0x1c, BIT(L3_HIT) },
	{ 0xd1, 0x20, BIT(FB_HIT) },
	{ 0xd1, 0x40, L1_MISS },
	{ 0xd1, 0x80, L2_MISS },
	{ 0x51, 0x01, BIT(DIRTY_EVICTION) },
	{ 0x24, 0x01, FROM_L3 | FROM_MEMORY },
	{ 0x24, 0x02, FROM_L2 },
	{}
};

static const struct event l2_is_last_level[] = {
	{ 0x2e, 0x4f, FROM_L2 },
	{}
};

/* Nothing is ever flushed but after a branch, and no uop is dropped or comes from microcode. */
static const struct exact_event four_wide[] = {
	{ 0x9c, 0x01, 0, FRONT_END },
	{ 0x9c, 0x01, 4, BIT(CONDITIONAL) },
	{ 0x0e, 0x01, 0, RETIRING | BAD_SPECULATION },
	{ 0xc2, 0x02, 0, RETIRING },
	{ 0xa3, 0x04, 4, BIT(STALLED) },
	{ 0x08, 0x01, 0, BIT(LOAD_WALK) },
	{ 0x08, 0x0e, 0, BIT(LOAD_WALK) },
	{ 0x49, 0x01, 0, BIT(STORE_WALK) },
	{ 0x49, 0x0e, 0, BIT(STORE_WALK) },
	{}
};

static const struct exact_event haswell_pipeline[] = {
	{ 0xa3, 0x06, 6, BIT(STALLED) },
	{ 0xb1, 0x02, 1, BIT(FLOWING) },
	{}
};

static const struct exact_event skylake_pipeline[] = {
	{ 0xc2, 0x04, 0, BIT(CONDITIONAL) },
	{ 0xa3, 0x14, 20, BIT(STALLED) },
	{ 0xa6, 0x02, 0, BIT(FLOWING) },
	{}
};

static const struct exact_event with_slots[] = {
	{ 0xa4, 0x01, 0, ALL_SLOTS(BIT(INSTRUCTION)) },
	{ 0x9c, 0x01, 0, FRONT_END },
	{ 0xa4, 0x02, 0, BACK_END },
	{ 0xa4, 0x04, 0, BAD_SPECULATION, BIT(0) },
	{ 0xa4, 0x08, 0, BAD_SPECULATION, BIT(0) },
	{ 0xc2, 0x02, 0, RETIRING },
	{ 0x12, 0x0e, 0, BIT(LOAD_WALK) },
	{ 0x13, 0x0e, 0, BIT(STORE_WALK) },
	{}
};

static const struct exact_event golden_cove_pipeline[] = {
	{ 0x9c, 0x01, 6, BIT(CONDITIONAL) },
	{ 0xa4, 0x10, 0, MEMORY_BOUND },
	{}
};

static const struct exact_event lion_cove_pipeline[] = {
	{ 0x9c, 0x04, 0, BIT(CONDITIONAL) },
	{ 0xa4, 0x10, 0, MEMORY_BOUND, BIT(3) },
	{}
};

static const struct exact_event e_core_pipeline[] = {
	{ 0x71, 0x00, 0, FRONT_END },
	{ 0x71, 0x72, 0, FETCH_LATENCY },
	{ 0x71, 0x8d, 0, FETCH_BANDWIDTH },
	{ 0x73, 0x00, 0, BAD_SPECULATION },
	{ 0x73, 0x04, 0, BAD_SPECULATION },
	{ 0x74, 0x00, 0, BACK_END },
	{ 0x74, 0x01, 0, OTHER_SLOTS(BIT(FLOWING)) },
	{ 0x08, 0x0e, 0, BIT(LOAD_WALK) },
	{ 0x49, 0x0e, 0, BIT(STORE_WALK) },
	{}
};

static const struct exact_event gracemont_pipeline[] = {
	{ 0xc2, 0x00, 0, RETIRING },
	{}
};

static const struct exact_event crestmont_pipeline[] = {
	{ 0x72, 0x00, 0, RETIRING },
	{}
};

static const struct exact_event skymont_pipeline[] = {
	{ 0x9c, 0x01, 0, FRONT_END },
	{ 0xa4, 0x02, 0, BACK_END },
	{ 0xc2, 0x02, 0, RETIRING },
	{}
};

static const struct core_type haswell = {
	.pipeline = { four_wide, haswell_pipeline }, .width = 4,
	.events = { architectural, p_core, haswell_to_redwood_cove, haswell_only },
	.general = 0xf, .fixed = 0x7, .prefetch_valid = 0xf,
	.offcore = { 0x01b7, 0x01bb }, .offcore_counters = LOW_FOUR, .offcore_needs_snoop = true,
	.offcore_valid = 0x3fffff8fff, .offcore_memory = BIT(22),
};

static const struct core_type skylake = {
	.pipeline = { four_wide, skylake_pipeline }, .width = 4,
	.events = { architectural, p_core, haswell_to_redwood_cove },
	.general = 0xf, .fixed = 0x7, .prefetch_valid = 0xf,
	.offcore = { 0x01b7, 0x01bb }, .offcore_counters = LOW_FOUR, .offcore_needs_snoop = true,
	.offcore_valid = 0x3fffff8fff, .offcore_memory = BIT(26), .frontend = 0x01c6,
};

#define GOLDEN_COVE \
	.events = { architectural, p_core, haswell_to_redwood_cove }, \
	.pipeline = { with_slots, golden_cove_pipeline }, .width = 6, \
	.general = 0xff, .fixed = 0xf, \
	.offcore = { 0x012a, 0x012b }, .offcore_counters = LOW_FOUR, \
	.offcore_valid = 0x3fffffffff, .offcore_memory = BIT(26)

static const struct core_type golden_cove_server = {
	GOLDEN_COVE, .prefetch_valid = 0x2f, .prefetch_at_boot = 0x20, .frontend = 0x01c6,
};

static const struct core_type golden_cove = {
	GOLDEN_COVE, .prefetch_valid = 0x2f, .hybrid_id = 0x40000001, .frontend = 0x01c6,
};

static const struct core_type redwood_cove = {
	GOLDEN_COVE, .prefetch_valid = 0xef, .hybrid_id = 0x40000002, .frontend = 0x03c6,
};

#define E_CORE \
	.fixed = 0x7, .prefetch_valid = 0x1ff, \
	.offcore = { 0x01b7, 0x02b7 }, .offcore_counters = 0xff, \
	.offcore_valid = 0x3fffffffff, .offcore_memory = BIT(26)

static const struct core_type gracemont = {
	.pipeline = { e_core_pipeline, gracemont_pipeline }, .width = 5,
	E_CORE, .events = { architectural, gracemont_only },
	.general = 0x3f, .prefetch_at_boot = 0x04, .hybrid_id = 0x20000001,
};

static const struct core_type crestmont = {
	.pipeline = { e_core_pipeline, crestmont_pipeline }, .width = 6,
	E_CORE, .events = { architectural, e_core },
	.general = 0xff, .hybrid_id = 0x20000002,
};

static const struct core_type crestmont_low_power = {
	.pipeline = { e_core_pipeline, crestmont_pipeline }, .width = 6,
	E_CORE, .events = { architectural, e_core, l2_is_last_level }, .lacks_l3 = true,
	.general = 0xff, .hybrid_id = 0x20000002,
};

static const struct core_type lion_cove = {
	.pipeline = { with_slots, lion_cove_pipeline }, .width = 8,
	.events = { architectural, p_core, lion_cove_only }, .has_l0 = true,
	.general = 0x3ff, .fixed = 0xf, .prefetch_valid = 0xef, .hybrid_id = 0x40000003,
	.offcore = { 0x012a, 0x012b }, .offcore_counters = 0x3ff,
	.offcore_valid = 0xfffffffffff, .offcore_memory = BIT(27) | BIT(38), .frontend = 0x03c6,
};

static const struct core_type skymont = {
	.pipeline = { e_core_pipeline, skymont_pipeline }, .width = 8,
	.events = { architectural, e_core, l2_is_last_level }, .lacks_l3 = true,
	.general = 0xff, .fixed = 0x77, .hybrid_id = 0x20000003,
	.prefetch_valid = 0x1ff, .prefetch_at_boot = 0x80,
	.offcore = { 0x01b7, 0x02b7 }, .offcore_counters = 0xff,
	.offcore_valid = 0xfffffffffff, .offcore_memory = BIT(26),
};

static const struct model models[] = {
	{ "haswell",        0x306c3, 0x0d, { 0x07300403, 0, 0x0, 0x0603 }, { &haswell },
	  .smt_leak = true },
	{ "skylake",        0x506e3, 0x16, { 0x07300404, 0, 0x0, 0x0603 }, { &skylake } },
	{ "sapphirerapids", 0x806f8, 0x20, { 0x08300805, 0, 0xf, 0x8604 }, { &golden_cove_server } },
	/* Leaf 0xa gives only what both types have, and there is no leaf 0x23. */
	{ "alderlake",      0x90672, 0x20, { 0x07300605, 0, 0x7, 0x8603 },
	  { &golden_cove, &gracemont } },
	{ "meteorlake",     0xa06a4, 0x23, { 0x07300805, 0, 0x7, 0x8603 },
	  { &redwood_cove, &crestmont }, &crestmont_low_power },
	{ "lunarlake",      0xb06d1, 0x23, { 0x0d300806, 0, 0x7, 0x8603 },
	  { &lion_cove, &skymont } },
	/* A model number that Intel has not used. */
	{ "unknown",        0xf06f0, 0x16, { 0x07300404, 0, 0x0, 0x0603 }, { &skylake } },
	{ "zen2",          0x830f10, 0x10, {}, { &pmc_zen2 }, .max_extended_leaf = 0x80000020 },
	{ "zen4",          0xa10f11, 0x10, {}, { &pmc_zen4 }, .max_extended_leaf = 0x80000022,
	  .perfmon_v2 = true },
	{ "amd" },
	{ "none" },
};

/* clang-format on */

const struct model *pmc_model_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, name))
			return &models[i];
	return NULL;
}

static uint64_t offcore_signals(const struct core_type *type, uint64_t filter)
{
	uint64_t requests = 0, responses = 0;

	if (filter & BIT(0))
		requests |= BIT(READ_L3) | BIT(READ_MEMORY);
	if (filter & BIT(1))
		requests |= BIT(RFO_L3) | BIT(RFO_MEMORY);
	if (filter & OFFCORE_ANY)
		return requests;
	if (type->offcore_needs_snoop && !(filter & OFFCORE_SNOOP))
		return 0;
	if (filter & OFFCORE_L3_HIT)
		responses |= FROM_L3;
	if (filter & type->offcore_memory)
		responses |= FROM_MEMORY;
	return requests & responses;
}

/* There is no front end. So that filters can be told apart, two stand for loads and stores. */
static uint64_t frontend_signals(uint64_t filter)
{
	if (filter == FRONTEND_DSB_MISS)
		return BIT(LOAD);
	return filter == FRONTEND_L1I_MISS ? BIT(STORE) : 0;
}

/* The signals that a general counter adds up, as it is now programmed. */
uint64_t pmc_model_signals(const struct cpu *cpu, unsigned int counter)
{
	const struct core_type *type = cpu->type;
	uint64_t select = cpu->pmu.select[counter];
	uint16_t code = (uint8_t)select, umask = select >> 8 & 0xff;
	uint64_t signals = 0;

	if (is_amd()) {
		/* There is no guest, and with SVM off, no host either. */
		if (!(select & SELECT_GUEST) != !(select & SELECT_HOST))
			return 0;
		code |= (select & SELECT_HIGH_CODE) >> 24;
	} else {
		umask |= select >> 32 & 0xff00;
	}
	for (int slot = 0; slot < 2; slot++)
		if ((uint16_t)select == type->offcore[slot] &&
		    type->offcore_counters & BIT(counter))
			return offcore_signals(type, cpu->pmu.offcore[slot]);
	if (type->frontend && (uint16_t)select == type->frontend)
		return frontend_signals(cpu->pmu.frontend);

	for (size_t i = 0; i < ARRAY_SIZE(type->pipeline); i++)
		for (const struct exact_event *e = type->pipeline[i]; e && e->code; e++)
			if (e->code == code && e->umask == umask &&
			    e->cmask == (uint8_t)(select >> 24) && !(select & EDGE_OR_INVERT) &&
			    (!e->counters || e->counters & BIT(counter)))
				return e->signals;
	for (size_t i = 0; i < ARRAY_SIZE(type->events); i++)
		for (const struct event *e = type->events[i]; e && e->code; e++)
			if (e->code == code && (umask & e->umask) == e->umask &&
			    (!e->counters || e->counters & BIT(counter)))
				signals |= e->signals;
	return signals;
}
