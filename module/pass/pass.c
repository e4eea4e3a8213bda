// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A pass's data: laying it out, and the memory for it. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <asm/tsc.h>

#include "pass/details.h"

#define DEFAULT_REGIONS 1024
#define DEFAULT_HISTOGRAMS 100
#define DEFAULT_PATHS 1024
#define DEFAULT_ROWS 32768
/* Bins go no higher. */
#define WIDEST_WITH_DETAILS 48U
#define DEFAULT_TASKS 8192

/*
 * Folding four times in the shortest wrap leaves room for a late timer. A 48-bit counter would
 * seldom need it, but the shorter the period, the smaller the jump that gives a foreign write away.
 */
#define LONGEST_FOLD_NS (60ULL * NSEC_PER_SEC)

DEFINE_MUTEX(pmc_session_lock);

/* Zeroed memory. A request that is too large fails rather than wake the OOM killer. */
void *pmc_alloc(size_t size)
{
	if (size > INT_MAX || size / PAGE_SIZE > si_mem_available() / 2)
		return NULL;
	return kvzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
}

void *pmc_pass_alloc(struct pmc_pass_state *pass, size_t size)
{
	void *memory = pmc_alloc(size);

	if (memory)
		pass->memory += size;
	return memory;
}

/* False if there is no room. */
static bool include_counter(struct pmc_program *program, struct pmc_counter counter)
{
	for (u32 i = 0; i < program->nr_counters; i++)
		if (program->counters[i].index == counter.index &&
		    program->counters[i].fixed == counter.fixed)
			return true;
	if (program->nr_counters == PMC_MAX_COUNTERS)
		return false;
	counter.select &= ~PMC_SELECT_PAIRED;
	program->counters[program->nr_counters++] = counter;
	return true;
}

/* Of several turns, a program with the registers of them all. A pair is two counters in it. */
bool pmc_request_merge(const struct pmc_request *request, u32 type, struct pmc_program *whole)
{
	const struct pmc_turns *turns = &request->turns;

	*whole = request->programs[type];
	if (turns->nr_turns == 1)
		return true;
	whole->nr_counters = 0;
	for (u32 turn = 0; turn < turns->nr_turns; turn++) {
		const struct pmc_program *program =
			&request->programs[turn * turns->nr_programs + type];

		for (u32 i = 0; i < ARRAY_SIZE(whole->offcore); i++)
			whole->offcore[i] = whole->offcore[i] ?: program->offcore[i];
		whole->frontend = whole->frontend ?: program->frontend;
		whole->off_module = whole->off_module ?: program->off_module;
		for (u32 i = 0; i < program->nr_counters; i++) {
			struct pmc_counter counter = program->counters[i], next = counter;

			next.index++;
			if (!include_counter(whole, counter) ||
			    (counter.select & PMC_SELECT_PAIRED && !include_counter(whole, next)))
				return false;
		}
	}
	return true;
}

static void lay_out(struct pmc_pass_state *pass, const struct pmc_turns *turns)
{
	struct pmc_layout *layout = &pass->layout;

	layout->nr_turns = turns->nr_turns;
	layout->nr_types = turns->nr_programs;
	layout->nr_programs = turns->nr_turns * turns->nr_programs;
	for (u32 i = 0; i < layout->nr_programs; i++) {
		u32 counters = pass->programs[i].nr_counters;
		u32 counts = counters + !!(pass->details.flags & PMC_DETAIL_TIME);

		layout->parts[i] = (struct pmc_part_layout){
			.nr_counters = counters,
			.nr_counts = counts,
			.first_count = pass->details.width,
			.first_column = layout->nr_columns,
			.offset = layout->block_size,
		};
		layout->most_counters = max(layout->most_counters, counters);
		layout->nr_columns += PMC_CALL_KINDS + counters;
		layout->block_size += sizeof(struct pmc_part);
		layout->block_size += counts * sizeof(struct pmc_tally);
		pass->details.width += counts;
	}
}

static void shape_details(struct pmc_pass_state *pass, const struct pmc_details *wanted)
{
	/* The table stays half empty, and also holds the paths of empty calls. */
	u32 paths = 2 * ((wanted->max_paths ?: DEFAULT_PATHS) + PMC_KINDS * PMC_SAMPLES);
	u64 ns_per_tick = tsc_khz ? ((u64)NSEC_PER_MSEC << PMC_TICK_SHIFT) / tsc_khz : 0;

	pass->details = (struct pmc_store_shape){
		.flags = wanted->flags,
		.nr_keys = pass->nr_slots,
		.path_bits = order_base_2(paths),
		.max_rows = wanted->flags & PMC_DETAIL_CALLS ? wanted->max_rows ?: DEFAULT_ROWS : 0,
		.ns_per_tick = ns_per_tick <= U32_MAX ? ns_per_tick : 0,
	};
	if (wanted->flags)
		pass->width = min(pass->width, WIDEST_WITH_DETAILS);
}

static void derive_periods(struct pmc_pass_state *pass, unsigned int rate_shift)
{
	u64 wrap_ns = BIT_ULL(pass->width - rate_shift);

	pass->mask = GENMASK_ULL(pass->width - 1, 0);
	pass->fold_ns = min(wrap_ns / 4, LONGEST_FOLD_NS);
	pass->most_per_fold = (pass->fold_ns + pass->fold_ns / 2) << rate_shift;
	pass->wrap_ns = wrap_ns;
}

static bool add_counts(struct pmc_pass_state *pass)
{
	size_t size = (pass->layout.nr_turns * pass->layout.most_counters ?: 1) * sizeof(u64);
	unsigned int n;

	pass->counts = __alloc_percpu(size, sizeof(u64));
	if (!pass->counts)
		return false;
	for_each_possible_cpu(n)
		per_cpu_ptr(pass->shares, n)->counts = per_cpu_ptr(pass->counts, n);
	pass->memory += num_possible_cpus() * size;
	return true;
}

/* Returns a pass that nothing uses yet, or NULL. */
struct pmc_pass_state *pmc_pass_new(const struct pmc_request *request)
{
	struct pmc_pass_state *pass = kvzalloc(sizeof(*pass), GFP_KERNEL);
	const struct pmc_pass_request *head = &request->head;
	u32 regions = request->details.flags & PMC_DETAIL_HISTOGRAM ? DEFAULT_HISTOGRAMS :
								      DEFAULT_REGIONS;

	if (!pass)
		return NULL;
	pass->shares = alloc_percpu(struct pmc_share);
	if (!pass->shares || !zalloc_cpumask_var(&pass->armed, GFP_KERNEL)) {
		free_percpu(pass->shares);
		kvfree(pass);
		return NULL;
	}
	pass->memory = sizeof(*pass) + num_possible_cpus() * sizeof(struct pmc_share);
	raw_spin_lock_init(&pass->counted_lock);
	raw_spin_lock_init(&pass->threads_lock);
	pass->allows_rdpmc = request->allows_rdpmc && request->turns.nr_turns == 1;
	pass->dirty = request->dirty;
	pass->session_id = request->session_id;
	pass->cpus = request->cpus;
	pass->width = request->width;
	pass->force = request->force;
	pass->nr_probes = request->nr_probes;
	pass->probes_functions = request->probes_functions;
	pass->nr_slots = (head->max_regions ?: regions) + pass->nr_probes + PMC_KINDS * PMC_SAMPLES;
	pass->max_tasks = head->max_tasks ?: DEFAULT_TASKS;
	pass->max_calls = head->max_calls ?: PMC_DEFAULT_CALLS;
	pass->target = head->target;
	pass->by = request->parts.by;
	pass->max_parts = request->parts.max_parts ?: pass->nr_slots;
	memcpy(pass->programs, request->programs, sizeof(pass->programs));
	shape_details(pass, &request->details);
	for (u32 type = 0; type < head->nr_programs; type++)
		pmc_request_merge(request, type, &pass->whole_programs[type]);
	lay_out(pass, &request->turns);
	derive_periods(pass, ilog2(request->rate ?: PMC_RATE_USUAL));
	if (add_counts(pass))
		return pass;
	pmc_pass_free(pass);
	return NULL;
}

/* Nothing may use it any more. */
void pmc_pass_free(struct pmc_pass_state *pass)
{
	unsigned int n;

	for_each_possible_cpu(n) {
		kvfree(per_cpu_ptr(pass->shares, n)->blocks);
		pmc_split_free(&per_cpu_ptr(pass->shares, n)->split);
	}
	pmc_split_free(&pass->split_of_programs);
	pmc_details_free(pass);
	free_percpu(pass->counts);
	free_percpu(pass->shares);
	free_cpumask_var(pass->armed);
	kvfree(pass);
}
