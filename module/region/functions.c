// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Probes of functions. One fprobe takes them all in one update of the kernel's text. Without it,
 * or without addresses, each gets a kretprobe, and an update of its own.
 */
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "region/hooked.h"
#include "region/overhead.h"
#include "region/probe.h"

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);

	if (unlikely(!kretprobe))
		return 1;
	return pmc_hooked_begin(
		READ_ONCE(container_of(kretprobe, struct pmc_probe, kretprobe)->region.ticket),
		(uintptr_t)instance);
}
NOKPROBE_SYMBOL(on_entry);

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	pmc_hooked_end((uintptr_t)instance, true);
	return 0;
}
NOKPROBE_SYMBOL(on_return);

/*
 * A kretprobe replaces the word on top of the stack. That is a return address only at the start
 * of a function that is called: not in a function's ".cold" part, in padding or in entry code.
 * The compiler's tracing call marks the safe places, and the kernel's kprobe events ask for it too.
 */
static bool is_called(struct pmc_probe *probe)
{
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		return kprobe_ftrace(&probe->kretprobe.kp);
	return !strstr(probe->spec.name, ".cold");
}

/* Registers it disabled, so that the place can be checked before anything fires there. */
static int place(struct pmc_probes *probes, struct pmc_probe *probe, u32 max_calls)
{
	struct kretprobe *kretprobe = &probe->kretprobe;
	int error;

	kretprobe->kp.addr = (kprobe_opcode_t *)(uintptr_t)probe->spec.key;
	kretprobe->kp.symbol_name = probe->spec.key ? NULL : probe->spec.name;
	kretprobe->kp.flags = KPROBE_FLAG_DISABLED;
	kretprobe->entry_handler = on_entry;
	kretprobe->handler = on_return;
	kretprobe->maxactive = max_calls;
	error = register_kretprobe(kretprobe);
	if (!error)
		probes->kretprobes[probes->nr_kretprobes++] = kretprobe;
	probe->spec.key = (uintptr_t)kretprobe->kp.addr;
	return error;
}

#ifdef PMC_USES_FPROBE
/* The tracer's call comes after any endbr64. */
#define ENDBR_SIZE 4
/* Of all functions together, unless one may have more. */
#define MOST_IN_FLIGHT 16384U

static int on_fprobe_entry(struct fprobe *fprobe, unsigned long ip, unsigned long return_ip,
			   struct PMC_FPROBE_REGS *regs, void *data)
{
	struct pmc_probe *probe;

	if (!pmc_probe_find(container_of(fprobe, struct pmc_probes, fprobe), ip, &probe))
		return 1;
	return pmc_hooked_begin(READ_ONCE(probe->region.ticket), ip);
}
NOKPROBE_SYMBOL(on_fprobe_entry);

static void on_fprobe_exit(struct fprobe *fprobe, unsigned long ip, unsigned long return_ip,
			   struct PMC_FPROBE_REGS *regs, void *data)
{
	pmc_hooked_end(ip, true);
}
NOKPROBE_SYMBOL(on_fprobe_exit);

/* One address that ftrace does not know would fail them all, so each is tried alone first. */
static int try_fprobe(unsigned long address)
{
	struct ftrace_ops *unused = kzalloc(sizeof(*unused), GFP_KERNEL);
	int error = unused ? ftrace_set_filter_ip(unused, address, 0, 0) : -ENOMEM;

	if (unused)
		ftrace_free_filter(unused);
	kfree(unused);
	return error == -ENODEV || error == -ENOENT ? -EINVAL : error;
}

static unsigned long add_keys(struct pmc_probes *probes, struct pmc_probe *probe)
{
	pmc_probe_add_key(probes, probe->spec.key + ENDBR_SIZE, probe);
	pmc_probe_add_key(probes, probe->spec.key, probe);
	return probe->spec.key;
}

static int attach_fprobe(struct pmc_probes *probes)
{
	unsigned long *addresses = pmc_alloc((probes->nr_functions + 1) * sizeof(*addresses));
	int count = 0, error;

	if (!addresses)
		return -ENOMEM;
	for (struct pmc_probe *probe = probes->all; probe < probes->all + probes->count; probe++)
		if (probe->spec.kind == PMC_PROBE_FUNCTION && !probe->skipped)
			addresses[count++] = add_keys(probes, probe);
	addresses[count++] = add_keys(probes, &probes->empty);
	probes->fprobe.entry_handler = on_fprobe_entry;
	probes->fprobe.exit_handler = on_fprobe_exit;
	pmc_fprobe_set_calls(&probes->fprobe, min(probes->nr_functions * probes->max_calls,
						  max(probes->max_calls, MOST_IN_FLIGHT)));
	error = register_fprobe_ips(&probes->fprobe, addresses, count);
	probes->fprobe_registered = !error;
	kvfree(addresses);
	return error;
}

static void detach_fprobe(struct pmc_probes *probes)
{
	unregister_fprobe(&probes->fprobe);
	/* Some kernels do not wait for the handlers of returns. */
	synchronize_rcu();
}

u64 pmc_functions_missed(struct pmc_probes *probes)
{
	return READ_ONCE(probes->fprobe.nmissed);
}

static bool can_use_fprobe(const struct pmc_probes *probes)
{
	for (u32 i = 0; i < probes->count; i++)
		if (probes->all[i].spec.kind == PMC_PROBE_FUNCTION && !probes->all[i].spec.key)
			return false;
	return true;
}
#else
static int try_fprobe(unsigned long address)
{
	return -EOPNOTSUPP;
}

static int attach_fprobe(struct pmc_probes *probes)
{
	return -EOPNOTSUPP;
}

static void detach_fprobe(struct pmc_probes *probes)
{
}

static bool can_use_fprobe(const struct pmc_probes *probes)
{
	return false;
}

u64 pmc_functions_missed(struct pmc_probes *probes)
{
	return 0;
}
#endif

static int check_firing(int error, struct pmc_failure *failure)
{
	if (error == -ENOMEM || (!error && pmc_hooked_fires(pmc_empty_function)))
		return error;
	return pmc_fail(failure, -EOPNOTSUPP, PMC_REASON_PROBES_OFF);
}

int pmc_functions_start(struct pmc_probes *probes, struct pmc_failure *failure)
{
	struct pmc_probe *empty = &probes->empty;

	if (!probes->nr_functions)
		return 0;
	empty->spec.key = (uintptr_t)pmc_empty_function;
	probes->by_fprobe = can_use_fprobe(probes);
	if (probes->by_fprobe)
		return 0;
	return check_firing(place(probes, empty, 1) ?: enable_kretprobe(&empty->kretprobe),
			    failure);
}

int pmc_function_add(struct pmc_probes *probes, struct pmc_probe *probe,
		     struct pmc_failure *failure)
{
	int error = probes->by_fprobe ? try_fprobe(probe->spec.key) :
					place(probes, probe, probes->max_calls);

	if (within_module(probe->spec.key, THIS_MODULE))
		return pmc_fail(failure, -EINVAL, PMC_REASON_PROBE_OWN);
	if (error == -ENOMEM)
		return error;
	if (error == -ENOENT)
		return pmc_fail(failure, error, PMC_REASON_PROBE_UNKNOWN);
	if (!error && !probes->by_fprobe)
		error = is_called(probe) ? enable_kretprobe(&probe->kretprobe) : -EINVAL;
	return error ? pmc_fail(failure, error, PMC_REASON_PROBE_REFUSED) : 0;
}

int pmc_functions_finish(struct pmc_probes *probes, struct pmc_failure *failure)
{
	return probes->by_fprobe ? check_firing(attach_fprobe(probes), failure) : 0;
}

/* On return no handler runs. Kretprobes share one grace period. */
void pmc_functions_detach(struct pmc_probes *probes)
{
	if (probes->fprobe_registered)
		detach_fprobe(probes);
	unregister_kretprobes(probes->kretprobes, probes->nr_kretprobes);
}
