// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions in soft interrupts, hard interrupts and NMIs. The amount is the loads of a call. */
#include <linux/completion.h>
#include <linux/hardirq.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/timer.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "test.h"

static DEFINE_PMC_REGION(softirq);
static DEFINE_PMC_REGION(hardirq);
static DEFINE_PMC_REGION(nmi);
static DEFINE_PMC_REGION(interrupted);

static DEFINE_MUTEX(one_at_a_time);
static DECLARE_COMPLETION(finished);
static unsigned long loads;
static bool in_right_context;
static atomic_t nmi_expected;
static struct irq_work hard_work;

static void count(struct pmc_region *region, bool right_context)
{
	struct pmc_mark mark;

	pmc_region_begin(region, &mark);
	pmc_test_load(loads);
	pmc_region_end(region, &mark);
	WRITE_ONCE(in_right_context, right_context);
}

static void on_timer(struct timer_list *timer)
{
	count(&softirq, in_serving_softirq());
	complete(&finished);
}

static DEFINE_TIMER(soft_timer, on_timer);

static void on_hard_work(struct irq_work *work)
{
	count(&hardirq, hardirq_count());
	complete(&finished);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (atomic_cmpxchg(&nmi_expected, raw_smp_processor_id() + 1, -1) !=
	    raw_smp_processor_id() + 1)
		return NMI_DONE;
	count(&nmi, in_nmi());
	atomic_set_release(&nmi_expected, 0);
	return NMI_HANDLED;
}

static void raise_soft(void)
{
	mod_timer(&soft_timer, jiffies);
	wait_for_completion(&finished);
}

static void raise_hard(void)
{
	irq_work_queue(&hard_work);
	wait_for_completion(&finished);
	irq_work_sync(&hard_work);
}

/* The interrupt comes to this CPU at once, and so lands inside the outer region. */
static void raise_inside_region(void)
{
	PMC_REGION_SCOPE(interrupted);

	pmc_test_load(loads);
	raise_hard();
}

static void raise_nmi(void)
{
	int cpu = get_cpu();

	atomic_set(&nmi_expected, cpu + 1);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	while (atomic_read_acquire(&nmi_expected))
		cpu_relax();
	put_cpu();
}

static int run(void (*raise)(void), unsigned long amount)
{
	int error;

	mutex_lock(&one_at_a_time);
	loads = amount;
	in_right_context = false;
	raise();
	error = READ_ONCE(in_right_context) ? 0 : -EIO;
	mutex_unlock(&one_at_a_time);
	return error;
}

static int run_softirq(unsigned long amount)
{
	return run(raise_soft, amount);
}

static int run_hardirq(unsigned long amount)
{
	return run(raise_hard, amount);
}

static int run_interrupted(unsigned long amount)
{
	return run(raise_inside_region, amount);
}

static int run_nmi(unsigned long amount)
{
	return run(raise_nmi, amount);
}

const struct scenario pmc_test_contexts[] = {
	{ "softirq", run_softirq },
	{ "hardirq", run_hardirq },
	{ "interrupted", run_interrupted },
	{ "nmi", run_nmi },
	{},
};

int pmc_test_contexts_init(void)
{
#ifdef IRQ_WORK_INIT_HARD
	hard_work = IRQ_WORK_INIT_HARD(on_hard_work);
#else
	init_irq_work(&hard_work, on_hard_work);
#endif
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "pmcctl_test");
}

void pmc_test_contexts_exit(void)
{
	/* Its grace period also lets the timer's function return. */
	unregister_nmi_handler(NMI_LOCAL, "pmcctl_test");
}
