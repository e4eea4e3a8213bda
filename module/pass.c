// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Starting and stopping a pass. Everything here runs under the session lock. */
#include <linux/cpu.h>
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "cpu.h"
#include "overhead.h"
#include "pool.h"
#include "probe.h"
#include "readout.h"
#include "region.h"
#include "target.h"
#include "task.h"
#include "tracing.h"

#define DEFAULT_REGIONS 1024
#define DEFAULT_TASKS 8192
/* A call that sleeps keeps its kretprobe instance, so the kernel's two for each CPU run out. */
#define DEFAULT_CALLS max(1024U, 8 * num_online_cpus())

/*
 * Most events come no faster than 2^6 a nanosecond, which is twelve a cycle at 5 GHz. Those that
 * add the length of a queue in each cycle stay below 2^9. Folding four times in the shortest wrap
 * leaves room for a late timer; a 48-bit counter would seldom need it, but the shorter the period,
 * the smaller the jump that gives a foreign write away.
 */
#define RATE_SHIFT 6
#define FAST_RATE_SHIFT 9
#define LONGEST_FOLD_NS (60ULL * NSEC_PER_SEC)

struct pmc_pass_state *pmc_running;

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

static void lay_out(struct pmc_layout *layout, const struct pmc_program *programs, u32 count)
{
	layout->nr_programs = count;
	for (u32 i = 0; i < count; i++) {
		u32 counters = programs[i].nr_counters;

		layout->parts[i] = (struct pmc_part_layout){
			.nr_counters = counters,
			.first_column = layout->nr_columns,
			.offset = layout->block_size,
		};
		layout->nr_columns += PMC_CALL_KINDS + counters;
		layout->most_counters = max(layout->most_counters, counters);
		layout->block_size += sizeof(struct pmc_part);
		layout->block_size += counters * sizeof(struct pmc_statistics);
	}
}

static void derive_periods(struct pmc_pass_state *pass, unsigned int width, unsigned int rate_shift)
{
	u64 wrap_ns = BIT_ULL(width - rate_shift);

	pass->mask = GENMASK_ULL(width - 1, 0);
	pass->fold_ns = min(wrap_ns / 4, LONGEST_FOLD_NS);
	pass->most_per_fold = (pass->fold_ns + pass->fold_ns / 2) << rate_shift;
	pass->longest_call = nsecs_to_jiffies(wrap_ns);
}

static struct pmc_pass_state *create(const struct pmc_claim *claim, u64 session_id,
				     const struct pmc_request *request)
{
	struct pmc_pass_state *pass = kzalloc(sizeof(*pass), GFP_KERNEL);
	const struct pmc_pass_request *head = &request->head;

	if (!pass)
		return NULL;
	pass->shares = alloc_percpu(struct pmc_share);
	if (!pass->shares || !zalloc_cpumask_var(&pass->armed, GFP_KERNEL)) {
		free_percpu(pass->shares);
		kfree(pass);
		return NULL;
	}
	pass->memory = sizeof(*pass) + num_possible_cpus() * sizeof(struct pmc_share);
	raw_spin_lock_init(&pass->counted_lock);
	pass->claim = claim;
	pass->session_id = session_id;
	pass->nr_probes = head->nr_probes;
	pass->max_regions = head->max_regions ?: DEFAULT_REGIONS;
	pass->max_tasks = head->max_tasks ?: DEFAULT_TASKS;
	pass->max_calls = head->max_calls ?: DEFAULT_CALLS;
	memcpy(pass->programs, request->programs, sizeof(pass->programs));
	lay_out(&pass->layout, pass->programs, head->nr_programs);
	derive_periods(pass, claim->width,
		       head->flags & PMC_PASS_FAST_EVENTS ? FAST_RATE_SHIFT : RATE_SHIFT);
	return pass;
}

/*
 * Until this is called, regions and context switches cost nothing. It cannot wait for a region's
 * first use: that may be in an interrupt, and the call would be switched out unseen before a
 * worker had attached the hook. After a failure it may be called again.
 */
int pmc_pass_add_regions(struct pmc_pass_state *pass)
{
	int error;

	if (pass->has_regions)
		return 0;
	if (!pass->pool)
		pass->pool = pmc_pool_new(pass);
	if (!pass->pool || (!pass->parked.keys && pmc_tasks_prepare(pass)))
		return -ENOMEM;
	error = pmc_tracing_attach(pass);
	if (error)
		return error;
	cpus_read_lock();
	error = pmc_cpus_add_regions(pass);
	cpus_read_unlock();
	if (error)
		return error;
	rcu_assign_pointer(pmc_region_pass, pass);
	static_branch_enable(&pmc_regions_on);
	pmc_overhead_of_regions(pass);
	return 0;
}

static int start(struct pmc_pass_state *pass, bool with_regions, struct pmc_request *request)
{
	struct pmc_pass_request *head = &request->head;
	int error = 0;

	if (head->target != PMC_TARGET_CPUS) {
		error = pmc_target_prepare(pass) ?: pmc_tracing_attach(pass);
		if (!error)
			error = pmc_target_attach(pass, request);
	}
	if (!error && pass->nr_probes) {
		pass->pool = pmc_pool_new(pass);
		error = pass->pool ? pmc_probes_prepare(pass, request) : -ENOMEM;
	}
	if (error)
		return error;

	cpus_read_lock();
	pmc_running = pass;
	error = pmc_cpus_arm(pass, pass->claim->cpus, &head->failure);
	if (!error && cpumask_empty(pass->armed)) {
		head->failure.cpu = cpumask_first(pass->claim->cpus);
		error = pmc_fail(&head->failure, -ENXIO, PMC_REASON_CPU);
	}
	cpus_read_unlock();
	pass->started_ns = ktime_get_boottime_ns();
	if (error || !(with_regions || pass->nr_probes))
		return error;

	error = pmc_pass_add_regions(pass);
	if (!error && pass->nr_probes)
		error = pmc_probes_start(pass, request);
	/* Setting regions up is our work, not the user's. */
	if (!error)
		pmc_readout_restart(pass);
	return error;
}

/* Returns the running pass, or an ERR_PTR with every register as it was. */
struct pmc_pass_state *pmc_pass_start(const struct pmc_claim *claim, u64 session_id,
				      bool with_regions, struct pmc_request *request)
{
	struct pmc_pass_state *pass = create(claim, session_id, request);
	int error;

	if (!pass)
		return ERR_PTR(-ENOMEM);
	error = start(pass, with_regions, request);
	if (error) {
		pmc_pass_free(pass);
		return ERR_PTR(error);
	}
	return pass;
}

static void free_table(struct pmc_table *table)
{
	kvfree(table->keys);
	table->keys = NULL;
}

/* Restores the registers and lets go of the rest of the kernel. The results stay. */
void pmc_pass_stop(struct pmc_pass_state *pass)
{
	if (!pass || pass->stopped)
		return;
	/* First, so that a call which ends from here on is not taken for a dropped one. */
	RCU_INIT_POINTER(pmc_region_pass, NULL);
	cpus_read_lock();
	pmc_cpus_disarm(pass, pass->claim->cpus);
	pmc_running = NULL;
	cpus_read_unlock();
	pass->stopped_ns = ktime_get_boottime_ns();
	pass->stopped = true;

	static_branch_disable(&pmc_regions_on);
	pmc_probes_stop(pass);
	pmc_tracing_detach(pass);
	put_pid(pass->awaited);
	free_table(&pass->counted);
	free_table(&pass->parked);
}

void pmc_pass_free(struct pmc_pass_state *pass)
{
	unsigned int n;

	if (!pass)
		return;
	pmc_pass_stop(pass);
	for_each_possible_cpu(n)
		kvfree(per_cpu_ptr(pass->shares, n)->blocks);
	kvfree(pass->probes);
	kvfree(pass->pool);
	free_percpu(pass->shares);
	free_cpumask_var(pass->armed);
	kfree(pass);
}
