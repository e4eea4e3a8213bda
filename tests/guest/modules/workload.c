// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Work whose counts are known in advance, and a neighbour whose counts must stay out of it. */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "test.h"

#define LINE 64
#define THRASHED_BYTES SZ_1M
#define CHASE_LOADS 200000

struct line {
	void *next;
} __aligned(LINE);

static DEFINE_PMC_REGION(chase);

static struct task_struct *thrasher;
static DECLARE_COMPLETION(thrash);
static DECLARE_COMPLETION(thrashed);
static char *thrashed_buffer;

void pmc_test_load(unsigned long count)
{
	static const long word;
	unsigned long flags;

	if (!count)
		return;
	local_irq_save(flags);
	asm volatile("1: mov (%1), %%rax; dec %0; jnz 1b" : "+r"(count) : "r"(&word) : "rax", "cc");
	local_irq_restore(flags);
}

static int thrash_on_request(void *data)
{
	while (!kthread_should_stop()) {
		if (wait_for_completion_interruptible_timeout(&thrash, HZ / 10) <= 0)
			continue;
		for (unsigned long i = 0; i < THRASHER_LOADS; i++)
			READ_ONCE(thrashed_buffer[i * 3 * LINE % THRASHED_BYTES]);
		complete(&thrashed);
	}
	return 0;
}

/* Puts the thrasher on the caller's CPU. The caller is pinned. */
int pmc_test_thrasher_prepare(void)
{
	return set_cpus_allowed_ptr(thrasher, cpumask_of(raw_smp_processor_id()));
}

void pmc_test_thrasher_wake(void)
{
	complete(&thrash);
}

void pmc_test_thrasher_wait(void)
{
	wait_for_completion(&thrashed);
}

static void *follow(void *line, unsigned long count)
{
	unsigned long flags;

	local_irq_save(flags);
	asm volatile("1: mov (%0), %0; dec %1; jnz 1b"
		     : "+r"(line), "+r"(count)
		     :
		     : "cc", "memory");
	local_irq_restore(flags);
	return line;
}

/* CHASE_LOADS dependent loads around one random cycle through @bytes, after a lap to warm up. */
int pmc_test_chase(unsigned long bytes)
{
	unsigned long count = bytes / LINE;
	struct line *lines;
	struct pmc_mark mark;
	void *at;

	/* Contiguous where it can be: scattered pages can overfill some sets of a cache. */
	lines = count ? kvmalloc(bytes, GFP_KERNEL) : NULL;
	if (!lines)
		return -ENOMEM;
	for (unsigned long i = 0; i < count; i++)
		lines[i].next = &lines[i];
	for (unsigned long i = count - 1; i; i--) {
		unsigned long other = get_random_u32() % i;

		swap(lines[i].next, lines[other].next);
	}
	at = follow(lines, count);
	pmc_region_begin(&chase, &mark);
	follow(at, CHASE_LOADS);
	pmc_region_end(&chase, &mark);
	kvfree(lines);
	return 0;
}

int pmc_test_workload_init(void)
{
	thrashed_buffer = vzalloc(THRASHED_BYTES);
	if (!thrashed_buffer)
		return -ENOMEM;
	thrasher = kthread_run(thrash_on_request, NULL, "pmcctl_thrash");
	if (IS_ERR(thrasher)) {
		vfree(thrashed_buffer);
		return PTR_ERR(thrasher);
	}
	sched_set_fifo(thrasher);
	return 0;
}

void pmc_test_workload_exit(void)
{
	kthread_stop(thrasher);
	vfree(thrashed_buffer);
}
