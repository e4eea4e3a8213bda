// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions made of stock kernel functions: a kretprobe whose instances each carry a mark. */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "compat.h"
#include "pass/thread.h"
#include "region/overhead.h"
#include "region/pool.h"
#include "region/region.h"
#include "region/source.h"

struct pmc_probe {
	struct kretprobe kretprobe;
	struct pmc_region region;
	u64 missed_at_reset;
	bool registered, lost;
	char name[PMC_NAME_SIZE];
};

static bool has_probes(const struct pmc_request *request)
{
	return request->head.nr_probes;
}

/* The kernel stops its own kprobe interfaces at the second level; we do at the first. */
static int permit_probes(struct pmc_request *request)
{
	if (has_probes(request) &&
	    (security_locked_down(LOCKDOWN_MSR) || security_locked_down(LOCKDOWN_KPROBES)))
		return pmc_fail(&request->head.failure, -EPERM, PMC_REASON_LOCKDOWN);
	return 0;
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	static struct pmc_region none;
	struct pmc_region *region = &none;

	if (static_branch_unlikely(&pmc_with_paths)) {
		struct kretprobe *kretprobe = get_kretprobe(instance);

		if (kretprobe)
			region = &container_of(kretprobe, struct pmc_probe, kretprobe)->region;
	}
	pmc_call_begin(region, (struct pmc_start *)instance->data);
	return 0;
}
NOKPROBE_SYMBOL(on_entry);

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	unsigned long flags;

	if (unlikely(!kretprobe))
		return 0;
	pmc_region_end_v1(&container_of(kretprobe, struct pmc_probe, kretprobe)->region,
			  (struct pmc_mark *)instance->data);
	flags = pmc_mask_interrupts();
	__this_cpu_inc(pmc_cpu.ended[PMC_REGION_PROBE]);
	if (unlikely(__this_cpu_read(pmc_cpu.page)))
		__this_cpu_read(pmc_cpu.page)->state.ended[PMC_REGION_PROBE]++;
	pmc_unmask_interrupts(flags);
	return 0;
}
NOKPROBE_SYMBOL(on_return);

/* Registers it disabled, so that the place can be checked before anything fires there. */
static int place(struct pmc_probe *probe, unsigned int max_calls)
{
	int error;

	probe->kretprobe.handler = on_return;
	probe->kretprobe.data_size = sizeof(struct pmc_start);
	probe->kretprobe.maxactive = max_calls;
	probe->kretprobe.kp.flags = KPROBE_FLAG_DISABLED;
	error = register_kretprobe(&probe->kretprobe);
	probe->registered = !error;
	return error;
}

/* The kernel kills a probe whose module is unloaded, and does not revive it at a reload. */
static bool is_lost(struct pmc_probe *probe)
{
	if (probe->registered && kprobe_gone(&probe->kretprobe.kp))
		probe->lost = true;
	return probe->lost;
}

static void withdraw(struct pmc_probe *probe)
{
	is_lost(probe);
	if (probe->registered)
		unregister_kretprobe(&probe->kretprobe);
	probe->registered = false;
}

/*
 * A kretprobe replaces the word on top of the stack. That is a return address only at the start
 * of a function that is called: not in a function's ".cold" part, in padding or in entry code.
 * The compiler's tracing call marks the safe places, and the kernel's kprobe events ask for it too.
 */
static bool is_called(struct kprobe *kprobe)
{
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		return kprobe_ftrace(kprobe);
	return !strstr(kprobe->symbol_name, ".cold");
}

static int start(struct pmc_pass_state *pass, struct pmc_probe *probe, struct pmc_failure *failure)
{
	struct kprobe *kprobe = &probe->kretprobe.kp;
	int error;

	kprobe->symbol_name = probe->name;
	probe->kretprobe.entry_handler = on_entry;
	error = place(probe, pass->max_calls);
	if (within_module((unsigned long)kprobe->addr, THIS_MODULE))
		return pmc_fail(failure, -EINVAL, PMC_REASON_PROBE_OWN);
	if (error == -ENOMEM)
		return error;
	if (error == -ENOENT)
		return pmc_fail(failure, error, PMC_REASON_PROBE_UNKNOWN);
	if (!error)
		error = is_called(kprobe) ? enable_kretprobe(&probe->kretprobe) : -EINVAL;
	return error ? pmc_fail(failure, error, PMC_REASON_PROBE_REFUSED) : 0;
}

/* Under the session lock. */
static bool empty_probe_fired;

static int on_empty_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	empty_probe_fired = true;
	return on_entry(instance, regs);
}
NOKPROBE_SYMBOL(on_empty_entry);

/* Probes silently see nothing while kprobes or ftrace are switched off. The empty one shows it. */
static void verify_probes(struct pmc_pass_state *pass)
{
	if (!pass->probes || !pass->probes[pass->nr_probes].registered)
		return;
	WRITE_ONCE(empty_probe_fired, false);
	pmc_empty_function();
	for (u32 i = 0; !READ_ONCE(empty_probe_fired) && i < pass->nr_probes; i++)
		pass->probes[i].lost = true;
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

static int measure_overhead(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	struct pmc_probe *probe = &pass->probes[pass->nr_probes];
	int error;

	probe->kretprobe.kp.addr = (kprobe_opcode_t *)pmc_empty_function;
	probe->kretprobe.entry_handler = on_empty_entry;
	empty_probe_fired = false;
	error = place(probe, 1) ?: enable_kretprobe(&probe->kretprobe);
	if (!error)
		pmc_overhead_measure(pass, &empty_calls, &probe->region);
	if (error == -ENOMEM || empty_probe_fired)
		return error;
	return pmc_fail(failure, -EOPNOTSUPP, PMC_REASON_PROBES_OFF);
}

static int start_probes(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	int error = pass->probes ? measure_overhead(pass, failure) : 0;

	for (u32 i = 0; !error && i < pass->nr_probes; i++) {
		error = start(pass, &pass->probes[i], failure);
		if (error)
			failure->index = i;
	}
	return error;
}

/* Gives each probe its slot, before other regions can fill the pool. */
static int prepare_probes(struct pmc_pass_state *pass, const struct pmc_request *request)
{
	/* One more, of an empty function. */
	pass->probes = pmc_pass_alloc(pass, (pass->nr_probes + 1) * sizeof(*pass->probes));
	if (!pass->probes)
		return -ENOMEM;
	for (u32 i = 0; i < pass->nr_probes; i++) {
		struct pmc_probe *probe = &pass->probes[i];

		strscpy(probe->name, request->probes[i], sizeof(probe->name));
		probe->region.ticket =
			pmc_pool_claim(pass->pool, PMC_REGION_PROBE, "probe", probe->name);
	}
	return 0;
}

static void stop_probes(struct pmc_pass_state *pass)
{
	verify_probes(pass);
	for (u32 i = 0; pass->probes && i <= pass->nr_probes; i++)
		withdraw(&pass->probes[i]);
}

/* A call is missed if it finds no free instance, or comes while another kprobe is running. */
static void describe_probe(struct pmc_pass_state *pass, u64 ticket, bool reset,
			   struct pmc_region_info *info)
{
	for (u32 i = 0; i < pass->nr_probes; i++) {
		struct pmc_probe *probe = &pass->probes[i];
		u64 ever;

		if (probe->region.ticket != ticket)
			continue;
		ever = (unsigned int)READ_ONCE(probe->kretprobe.nmissed) +
		       READ_ONCE(probe->kretprobe.kp.nmissed);
		info->missed = ever - probe->missed_at_reset;
		info->flags = is_lost(probe) ? PMC_REGION_LOST : 0;
		if (reset)
			probe->missed_at_reset = ever;
	}
}

static void free_probes(struct pmc_pass_state *pass)
{
	kvfree(pass->probes);
}

const struct pmc_source pmc_probe_source = {
	.has_regions = has_probes,
	.permit = permit_probes,
	.prepare = prepare_probes,
	.start = start_probes,
	.verify = verify_probes,
	.describe = describe_probe,
	.stop = stop_probes,
	.free = free_probes,
};
