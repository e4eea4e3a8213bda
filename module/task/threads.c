// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The set of a pass's threads that use rdpmc. A thread leaves it at its last switch, if not before. */
#include <linux/smp.h>

#include "task/owner.h"
#include "task/threads.h"

struct pmc_thread *pmc_threads_find(struct pmc_pass_state *pass, const struct task_struct *task)
{
	struct pmc_thread *thread;
	int slot;

	/* Pairs with pmc_threads_add_current(), which made the table. */
	if (!smp_load_acquire(&pass->nr_threads))
		return NULL;
	slot = pmc_table_find(&pass->threads, task);
	if (slot < 0)
		return NULL;
	/* The entry may have been removed, and given to another, since it was found. */
	thread = READ_ONCE(*(struct pmc_thread **)pmc_table_value(&pass->threads, slot));
	return READ_ONCE(thread->task) == task ? thread : NULL;
}

static int make_table(struct pmc_pass_state *pass)
{
	void *memory = pmc_pass_alloc(pass, pmc_table_size(pass->max_tasks, sizeof(void *)));

	if (!memory)
		return -ENOMEM;
	pmc_table_init(&pass->threads, memory, pass->max_tasks, sizeof(void *));
	return 0;
}

/* The caller must not be in the set. */
int pmc_threads_add_current(struct pmc_pass_state *pass, struct pmc_thread *thread)
{
	int slot = -ENOSPC;

	if (!pass->threads.keys && make_table(pass))
		return -ENOMEM;
	raw_spin_lock_irq(&pass->threads_lock);
	if (pass->nr_threads < pass->max_tasks)
		slot = pmc_table_add(&pass->threads, current);
	if (slot >= 0) {
		WRITE_ONCE(thread->task, current);
		thread->mm = current->mm;
		pmc_owner_of_thread(pass, thread, current);
		thread->moved = false;
		/* Pairs with the dependent load in pmc_threads_find(). */
		smp_store_release((struct pmc_thread **)pmc_table_value(&pass->threads, slot),
				  thread);
		/* Pairs with pmc_threads_find(). */
		smp_store_release(&pass->nr_threads, pass->nr_threads + 1);
		pmc_thread_enter(this_cpu_ptr(&pmc_cpu), thread);
	}
	raw_spin_unlock_irq(&pass->threads_lock);
	return min(slot, 0);
}

/* The hook may call this too. A CPU can go on using @thread: see pmc_threads_wait_for(). */
void pmc_threads_remove(struct pmc_pass_state *pass, struct pmc_thread *thread)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pass->threads_lock, flags);
	if (thread->task) {
		pmc_table_remove(&pass->threads, pmc_table_find(&pass->threads, thread->task));
		WRITE_ONCE(thread->task, NULL);
		WRITE_ONCE(pass->nr_threads, pass->nr_threads - 1);
	}
	raw_spin_unlock_irqrestore(&pass->threads_lock, flags);
}

static void lose_here(void *thread)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);

	if (cpu->thread == thread)
		pmc_thread_lose(cpu, thread);
}

/* Call it a grace period after @thread was removed. On return no CPU uses it. */
void pmc_threads_wait_for(struct pmc_thread *thread)
{
	unsigned int n;

	for_each_possible_cpu(n) {
		/* Pairs with pmc_thread_leave(). A CPU that is offline has none. */
		if (smp_load_acquire(&per_cpu_ptr(&pmc_cpu, n)->thread) == thread)
			smp_call_function_single(n, lose_here, thread, true);
	}
}

void pmc_threads_switch(struct pmc_pass_state *pass, struct pmc_cpu *cpu, struct task_struct *prev,
			struct task_struct *next)
{
	struct pmc_thread *thread = pmc_task_is_dead(prev) ? pmc_threads_find(pass, prev) : NULL;

	if (cpu->thread)
		pmc_thread_leave(cpu);
	if (thread)
		pmc_threads_remove(pass, thread);
	thread = pmc_threads_find(pass, next);
	if (!thread)
		return;
	if (pass->by)
		pmc_owner_of_thread(pass, thread, next);
	pmc_thread_enter(cpu, thread);
}
