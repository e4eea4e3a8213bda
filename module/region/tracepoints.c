// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Probes that are pairs of the kernel's own tracepoints. A hook may run with preemption on. */
#include <linux/compat.h>
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "pass/pool.h"
#include "region/hooked.h"
#include "region/probe.h"
#include "region/region.h"
#include "task/hook.h"

/* The functions of work items whose names are kept. Any others are looked up each time. */
#define KNOWN_WORKS 1024
#define UNWANTED U64_MAX

/* Of a probe. A mark's is just the kind, where calls of that kind do not nest. */
static __always_inline unsigned long key_of(enum pmc_probe_kind kind, u32 number)
{
	return (unsigned long)kind << 32 | number;
}

static __always_inline void begin(struct pmc_probes *probes, enum pmc_probe_kind kind, u32 number)
{
	struct pmc_probe *probe;

	if (pmc_probe_find(probes, key_of(kind, number), &probe))
		pmc_tracepoint_begin(READ_ONCE(probe->region.ticket), kind);
}

/* 32-bit programs have other numbers. */
static void on_syscall(void *probes, struct pt_regs *regs, long number)
{
	if (likely(!in_ia32_syscall()))
		begin(probes, PMC_PROBE_SYSCALL, number);
	else
		WRITE_ONCE(((struct pmc_probes *)probes)->saw_32_bits, true);
}

static void after_syscall(void *probes, struct pt_regs *regs, long result)
{
	pmc_tracepoint_end(PMC_PROBE_SYSCALL);
}

/* Handlers can share a line, and one can run those of other lines inside itself. */
static void on_irq(void *data, int irq, struct irqaction *action)
{
	struct pmc_probes *probes = data;
	unsigned long key = key_of(PMC_PROBE_IRQ, irq);

	for (u32 at = pmc_probe_key_home(key); probes->keys[at] && action->name;
	     at = pmc_probe_key_next(at)) {
		struct pmc_probe *probe = probes->of_keys[at];

		if (probes->keys[at] != key || strcmp(probe->spec.name, action->name))
			continue;
		if (action->thread_fn)
			WRITE_ONCE(probe->has_thread, true);
		pmc_tracepoint_begin(READ_ONCE(probe->region.ticket), key);
		return;
	}
}

static void after_irq(void *probes, int irq, struct irqaction *action, int result)
{
	pmc_tracepoint_end(key_of(PMC_PROBE_IRQ, irq));
}

static void on_vector(void *probe, int vector)
{
	pmc_tracepoint_begin(READ_ONCE(((struct pmc_probe *)probe)->region.ticket),
			     PMC_PROBE_VECTOR);
}

static void after_vector(void *probe, int vector)
{
	pmc_tracepoint_end(PMC_PROBE_VECTOR);
}

static void on_softirq(void *probes, unsigned int number)
{
	begin(probes, PMC_PROBE_SOFTIRQ, number);
}

static void after_softirq(void *probes, unsigned int number)
{
	pmc_tracepoint_end(PMC_PROBE_SOFTIRQ);
}

static noinline u64 claim_work(struct pmc_probes *probes, struct pmc_pool *pool, void *function)
{
	char name[PMC_NAME_SIZE];

	snprintf(name, sizeof(name), "%ps", function);
	/* Any module's name follows. */
	strreplace(name, ' ', '\0');
	for (u32 i = 0; i < probes->count; i++) {
		const struct pmc_probe_spec *spec = &probes->all[i].spec;

		if (spec->kind == PMC_PROBE_WORK &&
		    (!strcmp(spec->name, "*") || !strcmp(spec->name, name)))
			return pmc_pool_claim(pool, PMC_REGION_KERNEL,
					      pmc_probe_source_name(PMC_PROBE_WORK), name);
	}
	return UNWANTED;
}

/* Two CPUs may add one function at once, which only wastes an entry. */
static u64 ticket_of_work(struct pmc_probes *probes, struct pmc_pool *pool, void *function)
{
	int slot = pmc_table_find(&probes->works, function);
	u64 *known, ticket;

	if (slot < 0)
		slot = pmc_table_add(&probes->works, function);
	if (slot < 0)
		return claim_work(probes, pool, function);
	known = pmc_table_value(&probes->works, slot);
	ticket = READ_ONCE(*known);
	if (ticket != UNWANTED && !pmc_pool_issued(pool, ticket)) {
		ticket = claim_work(probes, pool, function);
		WRITE_ONCE(*known, ticket);
	}
	return ticket;
}

/* A work item in a softirq can interrupt another. It may have been freed by its end. */
static unsigned long key_of_work(const struct work_struct *work)
{
	return (uintptr_t)work & LONG_MAX;
}

static void on_work(void *probes, struct work_struct *work)
{
	struct pmc_pass_state *pass;
	u64 ticket = UNWANTED;

	rcu_read_lock_sched();
	pass = rcu_dereference_sched(pmc_region_pass);
	if (pass)
		ticket = ticket_of_work(probes, pass->pool, work->func);
	rcu_read_unlock_sched();
	if (ticket != UNWANTED)
		pmc_tracepoint_begin(ticket, key_of_work(work));
}

static void after_work(void *probes, struct work_struct *work, work_func_t function)
{
	pmc_tracepoint_end(key_of_work(work));
}

/* clang-format off */
/* In pairs, of which the end is attached first. One for each kind, and then the other vectors. */
static struct pmc_hook hooks[] = {
	[2 * PMC_PROBE_SYSCALL] = { "sys_exit", after_syscall }, { "sys_enter", on_syscall },
	[2 * PMC_PROBE_IRQ] = { "irq_handler_exit", after_irq }, { "irq_handler_entry", on_irq },
	[2 * PMC_PROBE_VECTOR] = { "local_timer_exit", after_vector },
				 { "local_timer_entry", on_vector },
	[2 * PMC_PROBE_SOFTIRQ] = { "softirq_exit", after_softirq }, { "softirq_entry", on_softirq },
	[2 * PMC_PROBE_WORK] = { "workqueue_execute_end", after_work },
			       { "workqueue_execute_start", on_work },
	{ "reschedule_exit", after_vector }, { "reschedule_entry", on_vector },
	{ "call_function_exit", after_vector }, { "call_function_entry", on_vector },
	{ "call_function_single_exit", after_vector }, { "call_function_single_entry", on_vector },
	{ "irq_work_exit", after_vector }, { "irq_work_entry", on_vector },
};
/* clang-format on */

const char *pmc_probe_source_name(enum pmc_probe_kind kind)
{
	static const char *const names[] = {
		[PMC_PROBE_FUNCTION] = "probe",	 [PMC_PROBE_SYSCALL] = "syscall",
		[PMC_PROBE_IRQ] = "irq",	 [PMC_PROBE_VECTOR] = "irq",
		[PMC_PROBE_SOFTIRQ] = "softirq", [PMC_PROBE_WORK] = "work",
	};

	return names[kind];
}

int pmc_tracepoints_start(struct pmc_probes *probes)
{
	void *memory = pmc_alloc(pmc_table_size(KNOWN_WORKS, sizeof(u64)));

	if (!memory)
		return -ENOMEM;
	pmc_table_init(&probes->works, memory, KNOWN_WORKS, sizeof(u64));
	for (struct pmc_probe *probe = probes->all; probe < probes->all + probes->count; probe++) {
		enum pmc_probe_kind kind = probe->spec.kind;

		if (kind == PMC_PROBE_SYSCALL || kind == PMC_PROBE_IRQ || kind == PMC_PROBE_SOFTIRQ)
			pmc_probe_add_key(probes, key_of(kind, probe->spec.key), probe);
	}
	return 0;
}

static struct pmc_hook *pair_of_vector(const char *name)
{
	for (struct pmc_hook *pair = hooks; pair < hooks + ARRAY_SIZE(hooks); pair += 2) {
		if (pair->function == after_vector && !strncmp(pair->name, name, strlen(name)) &&
		    !strcmp(pair->name + strlen(name), "_exit"))
			return pair;
	}
	return NULL;
}

int pmc_tracepoint_add(struct pmc_probes *probes, struct pmc_probe *probe,
		       struct pmc_failure *failure)
{
	bool is_vector = probe->spec.kind == PMC_PROBE_VECTOR;
	struct pmc_hook *pair =
		is_vector ? pair_of_vector(probe->spec.name) : &hooks[2 * probe->spec.kind];
	void *data = is_vector ? (void *)probe : probes;
	int error = -EOPNOTSUPP;

	if (pair)
		error = pmc_hook_attach(&pair[0], data) ?: pmc_hook_attach(&pair[1], data);
	return error == -EOPNOTSUPP ? pmc_fail(failure, error, PMC_REASON_TRACEPOINT) : error;
}

/* Another function may come to have the address of one that has gone. */
void pmc_tracepoints_forget_functions(struct pmc_probes *probes)
{
	for (u64 *known = probes->works.values; known && known < (u64 *)probes->works.reach;
	     known++)
		WRITE_ONCE(*known, 0);
}

void pmc_tracepoints_detach(struct pmc_probes *probes)
{
	pmc_hooks_detach(hooks, ARRAY_SIZE(hooks));
	kvfree(probes->works.keys);
}
