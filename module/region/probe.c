// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions made of stock kernel code: attaching a session's probes, and their part in each pass. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "pass/marks.h"
#include "pass/pool.h"
#include "region/hooked.h"
#include "region/overhead.h"
#include "region/probe.h"
#include "region/source.h"

#define STEP (HZ / 10)
/* Calls in flight that are shared out among the functions, by default. */
#define ALL_CALLS 65536U

static struct pmc_probes *attached;

static bool are_same(const struct pmc_probe_spec *a, const struct pmc_probe_spec *b)
{
	bool by_key = a->kind == PMC_PROBE_SYSCALL || a->kind == PMC_PROBE_SOFTIRQ ||
		      (a->kind == PMC_PROBE_FUNCTION && a->key);

	return a->key == b->key && a->kind == b->kind && (by_key || !strcmp(a->name, b->name));
}

static bool is_well_formed(const struct pmc_probe_spec *spec)
{
	size_t length = strnlen(spec->name, PMC_NAME_SIZE);

	if (!length || length == PMC_NAME_SIZE || spec->kind > PMC_PROBE_WORK ||
	    spec->flags & ~PMC_PROBE_MATCHED)
		return false;
	if (spec->kind == PMC_PROBE_FUNCTION)
		return !spec->key || (spec->key >= __START_KERNEL_map && spec->key < MODULES_END);
	if (spec->kind == PMC_PROBE_VECTOR || spec->kind == PMC_PROBE_WORK)
		return !spec->key;
	return spec->key <= INT_MAX;
}

int pmc_probes_permit(const struct pmc_probe_spec *specs, u32 count, struct pmc_failure *failure)
{
	u32 functions = 0;

	for (u32 n = 0; n < count; n++) {
		functions += specs[n].kind == PMC_PROBE_FUNCTION;
		if (!is_well_formed(&specs[n]) || functions > PMC_MAX_FUNCTIONS)
			return -EINVAL;
		/* Two probes of one thing would count each call twice. */
		for (u32 i = 0; i < n; i++)
			if (are_same(&specs[i], &specs[n]))
				return -EINVAL;
		cond_resched();
	}
	if (count && !capable(CAP_SYS_ADMIN))
		return pmc_fail(failure, -EPERM, PMC_REASON_PRIVILEGE);
	/* Where the kernel stops its own probes and tracepoints. */
	if (count && security_locked_down(LOCKDOWN_KPROBES))
		return pmc_fail(failure, -EPERM, PMC_REASON_LOCKDOWN);
	return 0;
}

void pmc_probe_add_key(struct pmc_probes *probes, unsigned long key, struct pmc_probe *probe)
{
	unsigned long at = pmc_probe_key_home(key);

	while (probes->keys[at])
		at = pmc_probe_key_next(at);
	probes->keys[at] = key;
	probes->of_keys[at] = probe;
}

bool pmc_probes_are_attached(void)
{
	return READ_ONCE(attached);
}

void pmc_probes_detach(bool only_of_a_pass)
{
	if (!attached || (only_of_a_pass && !attached->for_one_pass))
		return;
	pmc_tracepoints_detach(attached);
	pmc_functions_detach(attached);
	kvfree(attached);
	WRITE_ONCE(attached, NULL);
}

static int start_attaching(const struct pmc_probe_spec *specs, u32 count, u32 max_calls,
			   struct pmc_failure *failure)
{
	struct pmc_probes *probes = pmc_alloc(struct_size(probes, all, count));

	if (!probes)
		return -ENOMEM;
	probes->count = count;
	for (u32 i = 0; i < count; i++) {
		probes->all[i].spec = specs[i];
		probes->nr_functions += specs[i].kind == PMC_PROBE_FUNCTION;
	}
	probes->max_calls = max_calls ?:
					clamp(ALL_CALLS / (probes->nr_functions ?: 1),
					      2 * num_online_cpus(), PMC_DEFAULT_CALLS);
	WRITE_ONCE(attached, probes);
	return pmc_tracepoints_start(probes) ?: pmc_functions_start(probes, failure);
}

static int attach_next(struct pmc_probes *probes, struct pmc_failure *failure)
{
	struct pmc_probe *probe = &probes->all[probes->done];
	int error = probe->spec.kind == PMC_PROBE_FUNCTION ?
			    pmc_function_add(probes, probe, failure) :
			    pmc_tracepoint_add(probes, probe, failure);

	if (error && (error == -ENOMEM || !(probe->spec.flags & PMC_PROBE_MATCHED))) {
		failure->index = probes->done;
		return error;
	}
	*failure = (struct pmc_failure){};
	probe->skipped = error;
	probes->skipped += probe->skipped;
	return ++probes->done < probes->count ? 0 : pmc_functions_finish(probes, failure);
}

int pmc_probes_attach(struct pmc_attachment *attachment, const struct pmc_probe_spec *specs)
{
	unsigned long end = jiffies + STEP;
	int error = 0;

	if (!attached)
		error = start_attaching(specs, attachment->nr_probes, attachment->max_calls,
					&attachment->failure);
	else if (attached->count != attachment->nr_probes || attached->done == attached->count)
		return -EBUSY;
	while (!error && attached->done < attached->count) {
		error = attach_next(attached, &attachment->failure);
		if (time_after(jiffies, end))
			break;
	}
	if (error) {
		pmc_probes_detach(false);
		return error;
	}
	attachment->done = attached->done;
	attachment->skipped = attached->skipped;
	return 0;
}

int pmc_probes_for_pass(struct pmc_request *request)
{
	struct pmc_attachment own = { .nr_probes = request->head.nr_probes,
				      .max_calls = request->head.max_calls };

	pmc_probes_detach(true);
	if (attached && (own.nr_probes || attached->done < attached->count))
		return -EBUSY;
	while (own.done < own.nr_probes) {
		int error = pmc_probes_attach(&own, request->probes);

		request->head.failure = own.failure;
		if (error)
			return error;
		attached->for_one_pass = true;
	}
	request->nr_probes = attached ? attached->count : 0;
	request->probes_functions = attached && attached->nr_functions;
	return 0;
}

/* The kernel does not revive a probe when its module is loaded again. */
void pmc_probes_module_going(struct module *module)
{
	if (!attached)
		return;
	for (u32 i = 0; i < attached->count; i++) {
		struct pmc_probe *probe = &attached->all[i];

		if (probe->spec.kind == PMC_PROBE_FUNCTION &&
		    within_module(probe->spec.key, module))
			probe->lost = true;
	}
	pmc_tracepoints_forget_functions(attached);
}

static bool has_probes(const struct pmc_request *request)
{
	return request->nr_probes;
}

/* Gives each probe its slot, before other regions can fill the pool. */
static int prepare_probes(struct pmc_pass_state *pass, const struct pmc_request *request)
{
	for (u32 i = 0; i < attached->count; i++) {
		struct pmc_probe *probe = &attached->all[i];
		const struct pmc_probe_spec *spec = &probe->spec;
		u64 ticket;

		if (probe->skipped || !strcmp(spec->name, "*"))
			continue;
		ticket = pmc_pool_claim(pass->pool,
					spec->kind == PMC_PROBE_FUNCTION ? PMC_REGION_PROBE :
									   PMC_REGION_KERNEL,
					pmc_probe_source_name(spec->kind), spec->name);
		WRITE_ONCE(probe->region.ticket, ticket);
		if (spec->flags & PMC_PROBE_MATCHED)
			pmc_pool_slot(pass->pool, ticket)->flags |= PMC_REGION_MATCHED;
	}
	return pmc_marks_prepare(pass);
}

static u64 take_news(u64 *seen, u64 now)
{
	u64 news = now - *seen;

	*seen = now;
	return news;
}

/*
 * The kernel misses a call that finds no room, or comes while another probe is running. Probes
 * silently see nothing while kprobes or ftrace are switched off, which the empty one shows.
 */
static void verify_probes(struct pmc_pass_state *pass)
{
	struct pmc_slot *only = NULL;
	bool off;

	if (!pass->nr_probes || !pass->has_regions || pass->stopped)
		return;
	off = pass->probes_functions && !pmc_hooked_fires(pmc_empty_function);
	for (u32 i = 0; i < attached->count; i++) {
		struct pmc_probe *probe = &attached->all[i];
		struct pmc_slot *slot = pmc_pool_slot(pass->pool, probe->region.ticket);
		u64 ever = (unsigned int)READ_ONCE(probe->kretprobe.nmissed) +
			   READ_ONCE(probe->kretprobe.kp.nmissed);

		if (slot &&
		    (READ_ONCE(probe->has_thread) ||
		     (probe->spec.kind == PMC_PROBE_SYSCALL && READ_ONCE(attached->saw_32_bits))))
			slot->flags |= PMC_REGION_PARTLY_SEEN;
		if (!slot || probe->spec.kind != PMC_PROBE_FUNCTION)
			continue;
		atomic64_add(take_news(&probe->missed, ever), &slot->missed);
		if (off || probe->lost)
			slot->flags |= PMC_REGION_LOST;
		if (attached->nr_functions == 1)
			only = slot;
	}
	atomic64_add(take_news(&attached->missed, pmc_functions_missed(attached)),
		     only ? &only->missed : &pass->missed_calls);
}

static noinline void run_around_probe(void)
{
	struct pmc_mark outer PMC_UNINITIALIZED;

	pmc_region_begin(&pmc_outer_region, &outer);
	pmc_empty_function();
	pmc_region_end(&pmc_outer_region, &outer);
}

static const struct pmc_empty_calls empty_calls = {
	.kind = PMC_REGION_PROBE,
	.outer_kind = PMC_REGION_OUTER_OF_PROBE,
	.empty = pmc_empty_function,
	.outer = run_around_probe,
};

static int start_probes(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	if (!pass->probes_functions)
		return 0;
	pmc_overhead_measure(pass, &empty_calls, &attached->empty.region);
	/* What was missed between the passes goes with the restart that follows. */
	verify_probes(pass);
	return 0;
}

const struct pmc_source pmc_probe_source = {
	.has_regions = has_probes,
	.prepare = prepare_probes,
	.start = start_probes,
	.verify = verify_probes,
};
