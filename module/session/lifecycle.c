// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Starting and stopping a pass: the order in which its tasks, CPUs and regions come and go. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "pass/details.h"
#include "region/keys.h"
#include "pass/pool.h"
#include "region/region.h"
#include "region/source.h"
#include "session/arming.h"
#include "session/lifecycle.h"
#include "session/readout.h"
#include "task/target.h"
#include "task/task.h"
#include "task/tracing.h"

static int make_pool(struct pmc_pass_state *pass)
{
	if (!pass->pool)
		pass->pool = pmc_pool_new(pass);
	return pass->pool ? 0 : -ENOMEM;
}

static int start_regions(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	int error;

	if (make_pool(pass) || (!pass->parked.keys && pmc_tasks_prepare(pass)) ||
	    pmc_split_add_owners(pass, &pass->split_of_programs) ||
	    pmc_split_add_calls(pass, &pass->split_of_programs))
		return -ENOMEM;
	error = pmc_tracing_attach(pass);
	if (error)
		return error;
	pmc_keys_choose(pass);
	cpus_read_lock();
	error = pmc_cpus_add_regions(pass);
	cpus_read_unlock();
	if (error)
		return error;
	rcu_assign_pointer(pmc_region_pass, pass);
	return pmc_sources_start(pass, failure);
}

/*
 * Until a pass has regions, they and context switches cost nothing. This cannot wait for a region's
 * first use: that may be in an interrupt, and the call would be switched out unseen before a
 * worker had attached the hook. After a failure it may be called again.
 */
int pmc_pass_add_regions(struct pmc_pass_state *pass)
{
	struct pmc_failure ignored;

	return pass->has_regions ? 0 : start_regions(pass, &ignored);
}

static int start_target(struct pmc_pass_state *pass, struct pmc_request *request)
{
	int error;

	swap(pass->cgroup, request->cgroup);
	if (pass->target == PMC_TARGET_CPUS || pass->cgroup)
		return pass->cgroup || pmc_pass_has_owners(pass) ? pmc_tracing_attach(pass) : 0;
	error = pmc_target_prepare(pass) ?: pmc_tracing_attach(pass);
	return error ?: pmc_target_attach(pass, request);
}

static int start_cpus(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	int error;

	cpus_read_lock();
	pmc_running = pass;
	error = pmc_cpus_arm(pass, pass->cpus, failure);
	if (!error && cpumask_empty(pass->armed)) {
		failure->cpu = cpumask_first(pass->cpus);
		error = pmc_fail(failure, -ENXIO, PMC_REASON_CPU);
	}
	cpus_read_unlock();
	pass->started_ns = ktime_get_boottime_ns();
	pass->started_ticks = rdtsc();
	return error;
}

static int start(struct pmc_pass_state *pass, struct pmc_request *request)
{
	struct pmc_failure *failure = &request->head.failure;
	bool with_regions = pmc_sources_have_regions(request);
	int error = pmc_details_prepare(pass, failure) ?: start_target(pass, request);

	if (!error && with_regions)
		error = make_pool(pass) ?: pmc_sources_prepare(pass, request);
	if (!error)
		error = start_cpus(pass, failure);
	if (error || !with_regions)
		return error;

	error = start_regions(pass, failure);
	/* Setting regions up is our work, not the user's. */
	if (!error)
		pmc_readout_restart(pass);
	return error;
}

/* Returns the running pass, or an ERR_PTR with every register as it was. */
struct pmc_pass_state *pmc_pass_start(struct pmc_request *request)
{
	struct pmc_pass_state *pass = pmc_pass_new(request);
	int error;

	if (!pass)
		return ERR_PTR(-ENOMEM);
	pmc_tracing_init(pass);
	error = start(pass, request);
	if (error) {
		pmc_pass_destroy(pass);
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
	pmc_sources_collect(pass);
	/* Now, so that a call which ends from here on is not taken for a dropped one. */
	RCU_INIT_POINTER(pmc_region_pass, NULL);
	WRITE_ONCE(pass->stopping, true);
	cpus_read_lock();
	pmc_cpus_disarm(pass, pass->cpus);
	pmc_running = NULL;
	cpus_read_unlock();
	pass->stopped_ns = ktime_get_boottime_ns();
	pmc_sources_verify(pass);
	pass->stopped = true;

	pmc_tracing_detach(pass);
	pmc_sources_stop(pass);
	put_pid(pass->awaited);
	if (pass->cgroup)
		pmc_cgroup_put(pass->cgroup);
	free_table(&pass->counted);
	free_table(&pass->parked);
	free_table(&pass->threads);
	free_table(&pass->stacks);
	free_table(&pass->marks);
}

/* Stops it, and discards the results. */
void pmc_pass_destroy(struct pmc_pass_state *pass)
{
	if (!pass)
		return;
	pmc_pass_stop(pass);
	kvfree(pass->pool);
	pmc_pass_free(pass);
}
