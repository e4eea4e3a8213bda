// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The metrics that -M knows without the event tables. Top-down follows the formulas for general
 * counters in github.com/intel/perfmon (TMA_Metrics-full.csv, E-core_TMA_Metrics.csv and
 * Atom_TMA.csv). PERF_METRICS is not used: a difference of two of its readings is too coarse.
 * AMD's are in Linux's pmu-events (pipeline.json).
 */
#include <string.h>

#include "analysis/formulas.h"
#include "analysis/metrics/builtin.h"
#include "lib/amd/model.h"
#include "lib/intel/model.h"

#define FOUR_WIDE (SNB_TO_BDW | SKYLAKE)
#define WITH_SLOTS (ICELAKE | GOLDEN_ON)
#define LION_ON (LION | NVL_P)
#define GRACEMONT_ON (ADL_E | CRESTMONT_ON)
#define SPLIT_P (FOUR_WIDE | WITH_SLOTS)

#define RATE 100, "%"
#define PLAIN 1, ""
#define LEVEL_1 "topdown;topdown_l1"
#define LEVEL_2 "topdown;topdown_l2"

/* In the order in which they are shown. Those without a formula have one for each core. */
static const struct pmc_vendor_metric metrics[] = {
	{ "branch_miss_rate", "branch\\-misses / branches", "branch",
	  "mispredicted branches / all branches", RATE },
	{ "branch_mpki", "1000 * branch\\-misses / instructions", "branch",
	  "mispredicted branches per 1,000 instructions", PLAIN },
	{ "dtlb_load_miss_rate", NULL, "tlb", "page walks for loads / loads", RATE },
	{ "dtlb_store_miss_rate", NULL, "tlb", "page walks for stores / stores", RATE },
	{ "dtlb_miss_rate", NULL, "tlb", "page walks for data / loads and stores", RATE },
	{ "dtlb_mpki", NULL, "tlb", "page walks for data per 1,000 instructions", PLAIN },
	{ "itlb_mpki", "1000 * iTLB\\-load\\-misses / instructions", "tlb",
	  "page walks for code per 1,000 instructions", PLAIN },

	{ "frontend_bound", NULL, LEVEL_1, "slots that the front end left empty", RATE },
	{ "bad_speculation", NULL, LEVEL_1, "slots lost to work that was thrown away", RATE },
	{ "backend_bound", NULL, LEVEL_1, "slots that the back end had no room for", RATE },
	{ "retiring", NULL, LEVEL_1, "slots of work that was kept", RATE },
	{ "smt_contention", NULL, LEVEL_1, "slots that went to the sibling thread", RATE },
	{ "fetch_latency", NULL, LEVEL_2, "front end: it delivered nothing", RATE },
	{ "fetch_bandwidth", NULL, LEVEL_2, "front end: it delivered too little", RATE },
	{ "branch_mispredicts", NULL, LEVEL_2, "bad speculation: after a wrong guess", RATE },
	{ "machine_clears", NULL, LEVEL_2, "bad speculation: after other flushes", RATE },
	{ "memory_bound", NULL, LEVEL_2, "back end: waiting for loads and stores", RATE },
	{ "resource_bound", NULL, LEVEL_2, "back end: out of a resource, or waiting", RATE },
	{ "core_bound", NULL, LEVEL_2, "back end: limited by the core itself", RATE },
	{ "heavy_operations", NULL, LEVEL_2, "retiring: instructions of several uops", RATE },
	{ "light_operations", NULL, LEVEL_2, "retiring: instructions of one uop", RATE },
	{ "all_slots", NULL, "", "", PLAIN },
	{ "executing_cycles", NULL, "", "", PLAIN },
	/* perf's names for the fields of PERF_METRICS, which the vendor's formulas use. */
	{ "topdown-retiring", NULL, "", "", PLAIN },
	{ "topdown-bad-spec", NULL, "", "", PLAIN },
	{ "topdown-fe-bound", NULL, "", "", PLAIN },
	{ "topdown-be-bound", NULL, "", "", PLAIN },
	{ "topdown-heavy-ops", NULL, "", "", PLAIN },
	{ "topdown-br-mispredict", NULL, "", "", PLAIN },
	{ "topdown-fetch-lat", NULL, "", "", PLAIN },
	{ "topdown-mem-bound", NULL, "", "", PLAIN },
};

#define SHARE(slots) slots " / all_slots"
#define REST(whole, part) "max(" whole " - " part ", 0)"
#define NOTHING_DELIVERED "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE"
#define TIME_ALONE "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE / CPU_CLK_UNHALTED.REF_XCLK"
#define MISPREDICTS "BR_MISP_RETIRED.ALL_BRANCHES"
#define ON_STORES "EXE_ACTIVITY.BOUND_ON_STORES"
#define FEW_PORTS "EXE_ACTIVITY.1_PORTS_UTIL + retiring * EXE_ACTIVITY.2_PORTS_UTIL"
#define NO_OPS "de_no_dispatch_per_slot.no_ops_from_frontend"
#define BY_MISPREDICTS(restarts) \
	"bad_speculation * d_ratio(ex_ret_brn_misp, ex_ret_brn_misp + " restarts ")"
#define CAPPED(event) "min(cycles, " event ")"
#define CYCLES_WITH(event, n) "cpu@" event "\\,cmask\\=" #n "@"
/* Cycles in which something was executed, but too little. */
#define FEW_EXECUTED(event)                           \
	"(" CYCLES_WITH(event, 1) " - (" CYCLES_WITH( \
		event, 3) " if "                      \
			  "instructions / cycles > 1.8 else " CYCLES_WITH(event, 2) "))"
#define OLD_MEMORY_BOUND(for_loads, stalls)                                   \
	"backend_bound * d_ratio(" for_loads " + RESOURCE_STALLS.SB, " stalls \
	" + executing_cycles"                                                 \
	" - (RS_EVENTS.EMPTY_CYCLES if fetch_latency > 0.1 else 0) + RESOURCE_STALLS.SB)"

/* clang-format off */
static const struct {
	uint64_t cores;
	const char *name, *text;
} formulas[] = {
	{ EVERY_CORE, "dtlb_load_miss_rate", "dTLB\\-load\\-misses / dTLB\\-loads" },
	{ EVERY_CORE, "dtlb_store_miss_rate", "dTLB\\-store\\-misses / dTLB\\-stores" },
	{ EVERY_CORE, "dtlb_mpki", "1000 * (dTLB\\-load\\-misses + dTLB\\-store\\-misses) / instructions" },
	/* On AMD dTLB-load-misses has the stores' too, and dTLB-loads only what missed the first level. */
	{ EVERY_ZEN, "dtlb_miss_rate", "dTLB\\-load\\-misses / l1_accesses" },
	{ EVERY_ZEN, "dtlb_mpki", "1000 * dTLB\\-load\\-misses / instructions" },

	/* No counter here may count both siblings, so a thread's share of the cycles is estimated. */
	{ FOUR_WIDE, "all_slots",
	  "4 * cycles if #core_wide else 2 * cycles * (1 + " TIME_ALONE ")" },
	{ FOUR_WIDE, "frontend_bound", SHARE("IDQ_UOPS_NOT_DELIVERED.CORE") },
	{ FOUR_WIDE, "bad_speculation",
	  SHARE("max(UOPS_ISSUED.ANY - UOPS_RETIRED.RETIRE_SLOTS + 4 * INT_MISC.RECOVERY_CYCLES, 0)") },
	{ FOUR_WIDE, "retiring", SHARE("UOPS_RETIRED.RETIRE_SLOTS") },
	{ FOUR_WIDE, "backend_bound", REST("1", "frontend_bound - bad_speculation - retiring") },
	{ SANDY | IVY | HASWELL, "fetch_latency", SHARE("4 * " CAPPED(NOTHING_DELIVERED)) },
	{ BROADWELL | SKYLAKE, "fetch_latency", SHARE("4 * " NOTHING_DELIVERED) },
	{ FOUR_WIDE | ICELAKE, "branch_mispredicts",
	  "bad_speculation * d_ratio(" MISPREDICTS ", " MISPREDICTS " + MACHINE_CLEARS.COUNT)" },
	{ SNB_TO_BDW, "heavy_operations", "retiring * IDQ.MS_UOPS / UOPS_ISSUED.ANY" },
	{ SKYLAKE, "heavy_operations",
	  SHARE("max(UOPS_RETIRED.RETIRE_SLOTS + UOPS_RETIRED.MACRO_FUSED - instructions, 0)") },
	{ SANDY, "executing_cycles", FEW_EXECUTED("UOPS_DISPATCHED.THREAD") },
	{ IVY | BROADWELL, "executing_cycles", FEW_EXECUTED("UOPS_EXECUTED.THREAD") },
	{ HASWELL, "executing_cycles", FEW_EXECUTED("UOPS_EXECUTED.CORE") " * (0.5 if #SMT_on else 1)" },
	{ SANDY, "memory_bound",
	  OLD_MEMORY_BOUND(CAPPED("CYCLE_ACTIVITY.STALLS_L1D_PENDING"),
			   CAPPED("CYCLE_ACTIVITY.CYCLES_NO_DISPATCH")) },
	{ IVY | HASWELL, "memory_bound",
	  OLD_MEMORY_BOUND(CAPPED("CYCLE_ACTIVITY.STALLS_LDM_PENDING"),
			   CAPPED("CYCLE_ACTIVITY.CYCLES_NO_EXECUTE")) },
	{ BROADWELL, "memory_bound",
	  OLD_MEMORY_BOUND("CYCLE_ACTIVITY.STALLS_LDM_PENDING", "CYCLE_ACTIVITY.CYCLES_NO_EXECUTE") },
	{ SKYLAKE | ICELAKE, "memory_bound",
	  "backend_bound * d_ratio(CYCLE_ACTIVITY.STALLS_MEM_ANY + " ON_STORES
	  ", CYCLE_ACTIVITY.STALLS_TOTAL + " FEW_PORTS " + " ON_STORES ")" },

	{ WITH_SLOTS, "all_slots", "slots" },
	{ WITH_SLOTS, "topdown-retiring", "UOPS_RETIRED.SLOTS" },
	{ WITH_SLOTS, "topdown-be-bound", "TOPDOWN.BACKEND_BOUND_SLOTS" },
	{ ICELAKE, "topdown-fe-bound", "IDQ_UOPS_NOT_DELIVERED.CORE" },
	{ GOLDEN_ON, "topdown-fe-bound", "IDQ_BUBBLES.CORE" },
	{ WITH_SLOTS, "topdown-bad-spec",
	  REST("all_slots", "topdown\\-fe\\-bound - topdown\\-be\\-bound - topdown\\-retiring") },
	{ GOLDEN_ON, "topdown-heavy-ops", "UOPS_RETIRED.HEAVY" },
	{ GOLDEN_ON, "topdown-br-mispredict", "TOPDOWN.BR_MISPREDICT_SLOTS" },
	{ GOLDEN_ON, "topdown-mem-bound", "TOPDOWN.MEMORY_BOUND_SLOTS" },
	{ GOLDEN, "topdown-fetch-lat", "6 * IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE" },
	{ LION_ON, "topdown-fetch-lat", "all_slots * fetch_latency" },

	{ ICELAKE | GOLDEN, "frontend_bound",
	  SHARE(REST("topdown\\-fe\\-bound", "INT_MISC.UOP_DROPPING")) },
	{ LION_ON, "frontend_bound", SHARE("IDQ_BUBBLES.CORE") },
	{ ICELAKE, "backend_bound",
	  SHARE("(TOPDOWN.BACKEND_BOUND_SLOTS + 5 * INT_MISC.CLEARS_COUNT)") },
	{ GOLDEN_ON, "backend_bound", SHARE("TOPDOWN.BACKEND_BOUND_SLOTS") },
	{ WITH_SLOTS, "retiring", SHARE("UOPS_RETIRED.SLOTS") },
	{ WITH_SLOTS | ADL_E, "bad_speculation",
	  REST("1", "frontend_bound - backend_bound - retiring") },
	{ ICELAKE, "fetch_latency", SHARE(REST("5 * " NOTHING_DELIVERED, "INT_MISC.UOP_DROPPING")) },
	{ GOLDEN, "fetch_latency", SHARE(REST("topdown\\-fetch\\-lat", "INT_MISC.UOP_DROPPING")) },
	{ LION_ON, "fetch_latency", "IDQ_BUBBLES.FETCH_LATENCY / cycles" },
	{ GOLDEN_ON, "branch_mispredicts", SHARE("TOPDOWN.BR_MISPREDICT_SLOTS") },
	{ GOLDEN_ON, "memory_bound", SHARE("TOPDOWN.MEMORY_BOUND_SLOTS") },
	{ GOLDEN_ON, "heavy_operations", SHARE("UOPS_RETIRED.HEAVY") },

	{ SPLIT_P | ZEN4_ON, "fetch_bandwidth", REST("frontend_bound", "fetch_latency") },
	{ SPLIT_P | ZEN4_ON, "machine_clears", REST("bad_speculation", "branch_mispredicts") },
	{ SPLIT_P | ZEN4_ON, "core_bound", REST("backend_bound", "memory_bound") },
	{ (SPLIT_P & ~ICELAKE) | ZEN4_ON, "light_operations", REST("retiring", "heavy_operations") },

	{ GOLDMONT, "all_slots", "3 * cycles" },
	{ TREMONT, "all_slots", "4 * cycles" },
	{ ADL_E, "all_slots", "5 * cycles" },
	{ CRESTMONT, "all_slots", "6 * cycles" },
	{ SKYMONT | DARKMONT, "all_slots", "8 * cycles" },
	{ GOLDMONT, "frontend_bound", SHARE("UOPS_NOT_DELIVERED.ANY") },
	{ GOLDMONT, "bad_speculation",
	  SHARE("max(UOPS_ISSUED.ANY - UOPS_RETIRED.ANY + ISSUE_SLOTS_NOT_CONSUMED.RECOVERY, 0)") },
	{ GOLDMONT, "backend_bound", SHARE("ISSUE_SLOTS_NOT_CONSUMED.RESOURCE_FULL") },
	{ GOLDMONT, "retiring", SHARE("UOPS_RETIRED.ANY") },
	{ TREMONT | ADL_E, "frontend_bound", SHARE("TOPDOWN_FE_BOUND.ALL") },
	{ TREMONT, "bad_speculation", SHARE("TOPDOWN_BAD_SPECULATION.ALL") },
	{ TREMONT | ADL_E, "backend_bound", SHARE("TOPDOWN_BE_BOUND.ALL") },
	{ TREMONT | ADL_E, "retiring", SHARE("TOPDOWN_RETIRING.ALL") },
	{ CRESTMONT_ON, "frontend_bound", SHARE("TOPDOWN_FE_BOUND.ALL_P") },
	{ CRESTMONT_ON, "bad_speculation", SHARE("TOPDOWN_BAD_SPECULATION.ALL_P") },
	{ CRESTMONT_ON, "backend_bound", SHARE("TOPDOWN_BE_BOUND.ALL_P") },
	{ CRESTMONT_ON, "retiring", SHARE("TOPDOWN_RETIRING.ALL_P") },
	{ GRACEMONT_ON, "fetch_latency", SHARE("TOPDOWN_FE_BOUND.FRONTEND_LATENCY") },
	{ GRACEMONT_ON, "fetch_bandwidth", SHARE("TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH") },
	{ GRACEMONT_ON, "branch_mispredicts", SHARE("TOPDOWN_BAD_SPECULATION.MISPREDICT") },
	{ GRACEMONT_ON, "machine_clears", SHARE("TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS") },
	{ GRACEMONT_ON, "core_bound", SHARE("TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS") },
	{ GRACEMONT_ON, "resource_bound", REST("backend_bound", "core_bound") },

	{ ZEN4, "all_slots", "6 * cycles" },
	{ ZEN5, "all_slots", "8 * cycles" },
	{ ZEN4_ON, "frontend_bound", SHARE(NO_OPS) },
	{ ZEN4_ON, "bad_speculation", SHARE(REST("de_src_op_disp.all", "ex_ret_ops")) },
	{ ZEN4_ON, "backend_bound", SHARE("de_no_dispatch_per_slot.backend_stalls") },
	{ ZEN4_ON, "retiring", SHARE("ex_ret_ops") },
	{ ZEN4_ON, "smt_contention", SHARE("de_no_dispatch_per_slot.smt_contention") },
	{ ZEN4, "fetch_latency", CYCLES_WITH(NO_OPS, 6) " / cycles" },
	{ ZEN5, "fetch_latency", CYCLES_WITH(NO_OPS, 8) " / cycles" },
	{ ZEN4, "branch_mispredicts", BY_MISPREDICTS("resyncs_or_nc_redirects") },
	{ ZEN5, "branch_mispredicts", BY_MISPREDICTS("bp_redirects.resync") },
	{ ZEN4_ON, "memory_bound",
	  "backend_bound * d_ratio(ex_no_retire.load_not_complete, ex_no_retire.not_complete)" },
	{ ZEN4_ON, "heavy_operations", SHARE("ex_ret_ucode_ops") },
};
/* clang-format on */

static void add_standard(GArray *list, const struct pmc_formula *formula)
{
	bool is_label = formula->percent && !strchr(formula->meaning, '/');
	struct pmc_vendor_metric metric = { formula->key,
					    formula->text,
					    formula->groups,
					    is_label ? formula->title : formula->meaning,
					    formula->percent ? 100 : 1,
					    formula->percent ? "%" : "" };

	g_array_append_val(list, metric);
}

static GArray *collect(uint64_t cores)
{
	GArray *list = g_array_new(false, false, sizeof(struct pmc_vendor_metric));

	for (int amd = 0; amd < 2; amd++)
		for (enum pmc_metric_id id = 0; id < PMC_STANDARD_METRICS; id++)
			if (cores & (amd ? EVERY_ZEN : ~EVERY_ZEN) &&
			    pmc_formula_in(pmc_scheme(amd), id))
				add_standard(list, pmc_formula_in(pmc_scheme(amd), id));
	for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
		struct pmc_vendor_metric metric = metrics[i];

		for (size_t k = 0; k < G_N_ELEMENTS(formulas) && !metric.formula; k++)
			if (formulas[k].cores & cores && !strcmp(formulas[k].name, metric.name))
				metric.formula = formulas[k].text;
		if (metric.formula)
			g_array_append_val(list, metric);
	}
	return list;
}

const GArray *pmc_builtin_metrics(const struct pmc_core_type *type)
{
	static GArray *lists[64];
	uint64_t core = type ? pmc_core_bit(type) : UNKNOWN_CORE;
	GArray **list = &lists[__builtin_ctzll(core)];

	*list = *list ?: collect(core);
	return *list;
}

bool pmc_builtin_metric_exists(const char *name)
{
	g_autoptr(GArray) all = collect(EVERY_CORE | EVERY_ZEN);

	for (guint i = 0; i < all->len; i++) {
		const struct pmc_vendor_metric *metric =
			&g_array_index(all, struct pmc_vendor_metric, i);

		if (!g_ascii_strcasecmp(metric->name, name) ||
		    pmc_vendor_metric_in_group(metric, name))
			return true;
	}
	return false;
}
