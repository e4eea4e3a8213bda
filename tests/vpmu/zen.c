// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the events of AMD's cores mean. Encodings follow Linux's pmu-events/arch/x86/amdzen*. */
#include "vpmu.h"

#define READS (BIT(READ_L2) | BIT(READ_L3) | BIT(READ_MEMORY))
#define RFOS (BIT(RFO_L2) | BIT(RFO_L3) | BIT(RFO_MEMORY))
#define AHEAD_PAST_L2 (BIT(AHEAD_L3) | BIT(AHEAD_MEMORY) | BIT(AHEAD_FAR))
#define AHEAD (BIT(AHEAD_L2) | AHEAD_PAST_L2)

/* clang-format off */
/* A row without a umask counts under any. No line comes from another core's cache. */
static const struct event every_zen[] = {
	{ 0x76, 0x00, BIT(INSTRUCTION) },
	{ 0xc0, 0x00, BIT(INSTRUCTION) },
	{ 0xc1, 0x00, RETIRING },
	{ 0xc2, 0x00, BRANCHES },
	{ 0xc3, 0x00, BIT(INDIRECT) },
	{ 0xc5, 0x00, BIT(INDIRECT) },
	{ 0xca, 0x00, BIT(INDIRECT) },
	{ 0xd1, 0x00, BIT(CONDITIONAL) },
	/* Every op comes from the op cache. */
	{ 0xaa, 0x02, RETIRING | BAD_SPECULATION },
	{ 0x29, 0x01, BIT(LOAD_ALONE) },
	{ 0x29, 0x02, BIT(STORE_ALONE) },
	{ 0x29, 0x04, BIT(LOAD_AND_STORE) },
	{ 0x40, 0x00, BIT(LOAD) | BIT(STORE) },
	{ 0x43, 0x01, BIT(L2_HIT) },
	{ 0x43, 0x02, BIT(L3_HIT) },
	{ 0x43, 0x08, BIT(L3_MISS) },
	{ 0x43, 0x40, BIT(L3_MISS_FAR) },
	{ 0x45, 0x10, BIT(LOAD_WALK) | BIT(STORE_WALK) },
	{ 0x5a, 0x01, BIT(AHEAD_L2) },
	{ 0x5a, 0x02, BIT(AHEAD_L3) },
	{ 0x5a, 0x08, BIT(AHEAD_MEMORY) },
	{ 0x5a, 0x40, BIT(AHEAD_FAR) },
	/* To L2, what L1's prefetcher asks for is a read like any other. */
	{ 0x60, 0x02, BIT(PREFETCH_L2) | BIT(PREFETCH_L3) | BIT(PREFETCH_MEMORY) },
	{ 0x60, 0x40, RFOS },
	{ 0x60, 0x80, READS | AHEAD },
	{ 0x64, 0x08, ((READS | RFOS) & ~(BIT(READ_L2) | BIT(RFO_L2))) | AHEAD_PAST_L2 },
	{ 0x64, 0x10, BIT(RFO_L2) },
	{ 0x64, 0x40, BIT(READ_L2) | BIT(AHEAD_L2) },
	{ 0x70, 0x01, BIT(PREFETCH_L2) },
	{ 0x71, 0x01, BIT(PREFETCH_L3) },
	{ 0x72, 0x01, BIT(PREFETCH_MEMORY) },
	{}
};

static const struct event zen2_only[] = {
	{ 0x41, 0x01, READS },
	{ 0x41, 0x02, RFOS },
	{ 0x41, 0x08, AHEAD },
	{}
};

static const struct event zen4_only[] = {
	{ 0x041, 0x3f, READS | RFOS },
	{ 0x041, 0x40, AHEAD },
	{ 0x044, 0x01, BIT(L2_HIT) | BIT(AHEAD_L2) },
	{ 0x044, 0x02, BIT(L3_HIT) | BIT(AHEAD_L3) },
	{ 0x044, 0x08, BIT(L3_MISS) | BIT(AHEAD_MEMORY) },
	{ 0x044, 0x40, BIT(L3_MISS_FAR) | BIT(AHEAD_FAR) },
	{ 0x0cc, 0x00, BIT(INDIRECT) },
	{ 0x120, 0x01, BIT(INSTRUCTION) },
	{}
};

/* The last two only divide the back end's slots between memory and the core. */
static const struct exact_event zen4_pipeline[] = {
	{ 0x1a0, 0x01, 0, FRONT_END },
	{ 0x1a0, 0x01, 6, BIT(CONDITIONAL) },
	{ 0x1a0, 0x1e, 0, BACK_END },
	{ 0x0d6, 0x02, 0, BIT(NO_BRANCH) },
	{ 0x0d6, 0xa2, 0, BIT(STALLED) },
	{}
};

const struct core_type pmc_zen2 = {
	.events = { every_zen, zen2_only }, .width = 6,
};

const struct core_type pmc_zen4 = {
	.events = { every_zen, zen4_only }, .pipeline = { zen4_pipeline }, .width = 6,
	.prefetch_valid = 0x3ef, .prefetch_at_boot = 0x3c0,
};

/* clang-format on */
