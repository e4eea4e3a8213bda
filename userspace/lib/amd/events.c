// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AMD's built-in events. Names and codes are those of Linux's tools/perf/pmu-events. */
#include "lib/amd/events.h"

#include "lib/amd/model.h"

#define CODE PMC_WIDE_CODE
#define ZEN1_2 (ZEN1 | ZEN2)
#define FILLS(cores, name, umask, role) { cores, name, CODE(0x43, umask), PMC_ROLE_##role }
#define REFILL "ls_refills_from_sys."
#define DEMAND "ls_dmnd_fills_from_sys."

/*
 * Where two rows have one code or one role, the first is the one that is shown. A union of umasks
 * that AMD does not name has its role's name. Linux omits event 0x43 for Zen 1; likwid has it.
 */
const struct pmc_builtin pmc_amd_catalog[] = {
	{ EVERY_ZEN, "ex_ret_instr", CODE(0xc0, 0x00), PMC_ROLE_INSTRUCTIONS },
	{ EVERY_ZEN, "ls_not_halted_cyc", CODE(0x76, 0x00), PMC_ROLE_CYCLES },
	{ ZEN4_ON, "ls_not_halted_p0_cyc.p0_freq_cyc", CODE(0x120, 0x01), PMC_ROLE_REF_CYCLES },
	{ EVERY_ZEN, "ex_ret_brn", CODE(0xc2, 0x00) },
	{ EVERY_ZEN, "ex_ret_brn_misp", CODE(0xc3, 0x00) },
	{ KNOWN_ZEN, "ex_ret_cond", CODE(0xd1, 0x00) },

	{ ZEN1_2, "all_dc_accesses", CODE(0x29, 0x07), PMC_ROLE_L1_ACCESSES },
	{ ZEN3 | ZEN4, "all_data_cache_accesses", CODE(0x29, 0x07), PMC_ROLE_L1_ACCESSES },
	{ ZEN5, "ls_dispatch.all", CODE(0x29, 0x07), PMC_ROLE_L1_ACCESSES },
	{ KNOWN_ZEN, "ls_dispatch.ld_dispatch", CODE(0x29, 0x01) },
	{ KNOWN_ZEN, "ls_dispatch.store_dispatch", CODE(0x29, 0x02) },
	{ KNOWN_ZEN, "ls_dispatch.ld_st_dispatch", CODE(0x29, 0x04) },

	FILLS(ZEN1_2, "demand_fills", 0x5b, DEMAND_FILLS),
	FILLS(ZEN1_2, REFILL "ls_mabresp_lcl_l2", 0x01, FROM_L2),
	FILLS(ZEN1_2, REFILL "ls_mabresp_lcl_cache", 0x02, FROM_L3),
	FILLS(ZEN1_2, REFILL "ls_mabresp_lcl_dram", 0x08, FROM_NEAR_MEMORY),
	FILLS(ZEN1_2, REFILL "ls_mabresp_rmt_dram", 0x40, FROM_FAR_MEMORY),
	FILLS(ZEN1_2, REFILL "ls_mabresp_rmt_cache", 0x10, FROM_ELSEWHERE),

	FILLS(ZEN3, "demand_fills", 0x5f, DEMAND_FILLS),
	FILLS(ZEN3, DEMAND "lcl_l2", 0x01, FROM_L2),
	FILLS(ZEN3, DEMAND "int_cache", 0x02, FROM_L3),
	FILLS(ZEN3, DEMAND "mem_io_local", 0x08, FROM_NEAR_MEMORY),
	FILLS(ZEN3, DEMAND "mem_io_remote", 0x40, FROM_FAR_MEMORY),
	FILLS(ZEN3, "fills_from_elsewhere", 0x14, FROM_ELSEWHERE),

	FILLS(ZEN4_ON, DEMAND "all", 0xff, DEMAND_FILLS),
	FILLS(ZEN4_ON, DEMAND "local_l2", 0x01, FROM_L2),
	FILLS(ZEN4_ON, DEMAND "local_ccx", 0x02, FROM_L3),
	FILLS(ZEN4_ON, DEMAND "dram_io_near", 0x08, FROM_NEAR_MEMORY),
	FILLS(ZEN4_ON, DEMAND "dram_io_far", 0x40, FROM_FAR_MEMORY),
	FILLS(ZEN4_ON, "fills_from_elsewhere", 0x94, FROM_ELSEWHERE),
	{}
};

/* From Linux's arch/x86/events/amd/core.c. */
const struct pmc_builtin pmc_amd_generics[] = {
	{ EVERY_ZEN, "branches", CODE(0xc2, 0x00) },
	{ EVERY_ZEN, "branch-instructions", CODE(0xc2, 0x00) },
	{ EVERY_ZEN, "branch-misses", CODE(0xc3, 0x00) },
	{ EVERY_ZEN, "cache-references", CODE(0x60, 0xff) },
	{ EVERY_ZEN, "cache-misses", CODE(0x64, 0x09) },
	{ ZEN1, "stalled-cycles-frontend", CODE(0x87, 0x02) },
	{ ZEN1, "idle-cycles-frontend", CODE(0x87, 0x02) },
	{ EVERY_ZEN & ~ZEN1, "stalled-cycles-frontend", CODE(0xa9, 0x00) },
	{ EVERY_ZEN & ~ZEN1, "idle-cycles-frontend", CODE(0xa9, 0x00) },
	{ ZEN1, "stalled-cycles-backend", CODE(0x87, 0x01) },
	{ ZEN1, "idle-cycles-backend", CODE(0x87, 0x01) },
	{ EVERY_ZEN, "L1-dcache-loads", CODE(0x40, 0x00) },
	{ EVERY_ZEN, "L1-dcache-load-misses", CODE(0x60, 0xc8) },
	{ EVERY_ZEN, "L1-dcache-prefetches", CODE(0x5a, 0xff) },
	{ EVERY_ZEN, "L1-icache-loads", CODE(0x80, 0x00) },
	{ EVERY_ZEN, "L1-icache-load-misses", CODE(0x81, 0x00) },
	{ EVERY_ZEN, "dTLB-loads", CODE(0x45, 0xff) },
	{ EVERY_ZEN, "dTLB-load-misses", CODE(0x45, 0xf0) },
	{ EVERY_ZEN, "iTLB-loads", CODE(0x84, 0x00) },
	{ EVERY_ZEN, "iTLB-load-misses", CODE(0x85, 0xff) },
	{ EVERY_ZEN, "branch-loads", CODE(0xc2, 0x00) },
	{ EVERY_ZEN, "branch-load-misses", CODE(0xc3, 0x00) },
	{}
};

const struct pmc_builtin pmc_amd_topdown[] = {
	{ ZEN4_ON, "de_no_dispatch_per_slot.no_ops_from_frontend", CODE(0x1a0, 0x01) },
	{ ZEN4_ON, "de_no_dispatch_per_slot.backend_stalls", CODE(0x1a0, 0x1e) },
	{ ZEN4_ON, "de_no_dispatch_per_slot.smt_contention", CODE(0x1a0, 0x60) },
	{ ZEN4_ON, "de_src_op_disp.all", CODE(0xaa, 0x07) },
	{ ZEN4_ON, "ex_ret_ops", CODE(0xc1, 0x00) },
	{ ZEN4_ON, "ex_ret_ucode_ops", CODE(0x1c2, 0x00) },
	{ ZEN4_ON, "ex_no_retire.not_complete", CODE(0xd6, 0x02) },
	{ ZEN4_ON, "ex_no_retire.load_not_complete", CODE(0xd6, 0xa2) },
	{ ZEN4, "resyncs_or_nc_redirects", CODE(0x96, 0x00) },
	{ ZEN5, "bp_redirects.resync", CODE(0x9f, 0x01) },
	{}
};

/* Retired FLOPs, as in Linux's amd_is_pair_event_code(). */
bool pmc_amd_needs_pair(uint64_t config)
{
	return PMC_WIDE_EVENT(config) == 0x003;
}

const char *pmc_amd_counterpart(enum pmc_role role)
{
	static const char *const counterparts[PMC_ROLE_COUNT] = {
		[PMC_ROLE_CYCLES] = "cycles",
		[PMC_ROLE_L1_HIT] = "l1_accesses and demand_fills",
		[PMC_ROLE_L1_MISS] = "demand_fills",
		[PMC_ROLE_L2_HIT] = "fills_from_l2",
		[PMC_ROLE_L2_MISS] = "demand_fills and fills_from_l2",
		[PMC_ROLE_L3_HIT] = "fills_from_l3",
		[PMC_ROLE_L3_MISS] =
			"fills_from_near_memory, fills_from_far_memory and fills_from_elsewhere",
		[PMC_ROLE_ALL_LOADS] = "ls_dispatch.ld_dispatch",
		[PMC_ROLE_ALL_STORES] = "ls_dispatch.store_dispatch",
		[PMC_ROLE_L1_FILLS] = "demand_fills and L1-dcache-prefetches",
	};

	return counterparts[role] ?: "the events of 'pmcctl cache'";
}

const char *pmc_amd_caveat(uint64_t core, uint64_t config)
{
	if (core == ZEN3 && PMC_WIDE_EVENT(config) == 0x5f)
		return "is divided by 4 and rounded down in each cycle, as in perf";
	return NULL;
}
