// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling call sites which counters to read, in modules and in the kernel itself. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "region/keys.h"
#include "region/region.h"

/* NULL unless the kernel has regions of its own. */
static struct pmc_built_in *built_in;

static void find_built_in(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, PMC_BUILT_IN_NAME))
		built_in = container_of(tracepoint, struct pmc_built_in, tracepoint);
}

void pmc_keys_init(void)
{
	for_each_kernel_tracepoint(find_built_in, NULL);
	if (!built_in)
		return;
	WRITE_ONCE(built_in->begin, pmc_region_begin_v2);
	WRITE_ONCE(built_in->end, pmc_region_end_v2);
	WRITE_ONCE(built_in->end_units, pmc_region_end_units_v2);
}

/* A task may have been preempted in a call site since the last pass. */
void pmc_keys_exit(void)
{
	if (!built_in)
		return;
	WRITE_ONCE(built_in->begin, NULL);
	WRITE_ONCE(built_in->end, NULL);
	WRITE_ONCE(built_in->end_units, NULL);
	synchronize_rcu();
	/* RCU does not wait for an idle CPU. */
	kick_all_cpus_sync();
}

bool pmc_has_built_in_regions(void)
{
	return built_in;
}

static void set_key(struct static_key_false *key, bool on)
{
	if (on)
		static_branch_enable(key);
	else
		static_branch_disable(key);
}

/* The counters that call sites would have to read: of each kind, all up to the last one in use. */
static u64 counters_to_read(const struct pmc_pass_state *pass)
{
	u64 counters = 0;

	for (u32 n = 0; n < pass->layout.nr_programs; n++) {
		for (u32 i = 0; i < pass->programs[n].nr_counters; i++) {
			const struct pmc_counter *counter = &pass->programs[n].counters[i];

			if (counter->index >=
			    (counter->fixed ? PMC_KEYED_FIXED : PMC_KEYED_GENERAL))
				return 0;
			counters |= GENMASK_ULL(counter->index, 0)
				    << (counter->fixed ? PMC_FIRST_FIXED : 0);
		}
	}
	return counters;
}

static void try_here(void *counters)
{
	if (!pmc_pmu_can_read(READ_ONCE(*(u64 *)counters)))
		WRITE_ONCE(*(u64 *)counters, 0);
}

/* A call site runs on any CPU, in the session or not, and can move between a key and its rdpmc. */
static u32 find_keyed(const struct pmc_pass_state *pass)
{
	u64 counters = counters_to_read(pass);

	cpus_read_lock();
	if (!cpumask_equal(cpu_online_mask, cpu_present_mask) &&
	    counters & ~pmc_pmu_unseen_counters())
		counters = 0;
	if (counters)
		on_each_cpu(try_here, &counters, true);
	cpus_read_unlock();
	return (u32)counters << PMC_KEYED_FIXED | counters >> PMC_FIRST_FIXED;
}

static void place_counters(struct pmc_layout *layout, const struct pmc_program *programs)
{
	for (u32 n = 0; n < layout->nr_programs; n++) {
		for (u32 i = 0; i < programs[n].nr_counters; i++) {
			const struct pmc_counter *counter = &programs[n].counters[i];
			u32 position = i;

			if (layout->keyed)
				position = counter->index + (counter->fixed ? 0 : PMC_KEYED_FIXED);
			layout->parts[n].positions[i] = position + 1;
			layout->nr_positions = max(layout->nr_positions, position + 1);
		}
	}
}

/* Before any CPU counts regions under @pass. The keys stay as they are after it. */
void pmc_keys_choose(struct pmc_pass_state *pass)
{
	u32 keyed = find_keyed(pass), details = pass->details.flags;

	pass->layout.keyed = keyed;
	place_counters(&pass->layout, pass->programs);
	for (unsigned int i = 0; i < ARRAY_SIZE(pmc_keys_v2.counters); i++) {
		set_key(&pmc_keys_v2.counters[i], keyed & BIT(i));
		if (built_in)
			set_key(&built_in->keys.counters[i], keyed & BIT(i));
	}
	set_key(&pmc_by_list, !keyed);
	set_key(&pmc_with_time, details & PMC_DETAIL_TIME);
	set_key(&pmc_with_paths, details & PMC_DETAIL_TREE);
	set_key(&pmc_begins_in_full,
		!keyed || pass->probes_functions || details & (PMC_DETAIL_TIME | PMC_DETAIL_TREE));
	set_key(&pmc_only_paths, keyed && details == PMC_DETAIL_TREE);
	set_key(&pmc_only_rows, keyed && details == PMC_DETAIL_CALLS);
	set_key(&pmc_only_bins, keyed && details == PMC_DETAIL_HISTOGRAM);
	set_key(&pmc_with_parts, pass->by);
	set_key(&pmc_only_parts, keyed && !details && pass->by);
	set_key(&pmc_ends_in_full, !keyed || details || pass->by);
}

void pmc_keys_switch(bool on)
{
	set_key(&pmc_regions_on, on);
	set_key(&pmc_keys_v2.on, on);
	if (built_in)
		set_key(&built_in->keys.on, on);
}
