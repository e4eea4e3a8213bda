// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Stand-ins for the kernel's unlock functions, which sometimes wait after unlocking. A module that
 * is linked to delayed_NAME in place of NAME gives other tasks the time to change or free whatever
 * it still uses without the lock. A kprobe could not do this: its handler may not sleep.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/random.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

#define SLEEP_ONE_IN 8
#define SHORTEST_SLEEP_US 100
#define SLEEP_DOUBLINGS 12
#define SPIN_ONE_IN 16
#define LONGEST_SPIN_US 200

static atomic_t delays;
module_param_named(delays, delays.counter, int, 0444);

static u32 below(u32 limit)
{
	return get_random_u32() % limit;
}

/* Each order of magnitude is as likely, since the other side of a race may take any time. */
static void maybe_sleep(void)
{
	if (below(SLEEP_ONE_IN))
		return;
	atomic_inc(&delays);
	fsleep(SHORTEST_SLEEP_US << below(SLEEP_DOUBLINGS));
}

static void maybe_spin(void)
{
	if (below(SPIN_ONE_IN))
		return;
	atomic_inc(&delays);
	udelay(below(LONGEST_SPIN_US));
}

#define DELAYED(name, wait, parameters, ...) \
	void delayed_##name parameters;      \
	void delayed_##name parameters       \
	{                                    \
		name(__VA_ARGS__);           \
		wait();                      \
	}                                    \
	EXPORT_SYMBOL_GPL(delayed_##name)

/* clang-format off */
DELAYED(mutex_unlock, maybe_sleep, (struct mutex *lock), lock);
DELAYED(cpus_read_unlock, maybe_sleep, (void));
DELAYED(up_read, maybe_sleep, (struct rw_semaphore *lock), lock);
DELAYED(__rcu_read_unlock, maybe_spin, (void));
/* Only the debug kernel is sure to have these as functions. */
#ifdef CONFIG_DEBUG_SPINLOCK
DELAYED(_raw_spin_unlock, maybe_spin, (raw_spinlock_t *lock), lock);
DELAYED(_raw_spin_unlock_irq, maybe_spin, (raw_spinlock_t *lock), lock);
DELAYED(_raw_spin_unlock_irqrestore, maybe_spin, (raw_spinlock_t *lock, unsigned long flags),
	lock, flags);
#endif
/* clang-format on */

MODULE_DESCRIPTION("Widens races in pmcctl, for its tests");
MODULE_LICENSE("Dual MIT/GPL");
