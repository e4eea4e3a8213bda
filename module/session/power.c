// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Following CPUs that come and go, and a machine that suspends or reboots. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/sched/mm.h>
#include <linux/suspend.h>

#include "region/area.h"
#include "region/grant.h"
#include "session/arming.h"
#include "session/power.h"
#include "session/session.h"

static int hotplug_state;

/* Marks CPU @n if the running pass must follow it. Around a suspend, on_power() does it all. */
static bool follow(unsigned int n)
{
	if (!pmc_running || pmc_suspended || !cpumask_test_cpu(n, pmc_running->cpus))
		return false;
	per_cpu_ptr(pmc_running->shares, n)->result.flags |= PMC_CPU_HOTPLUGGED;
	return true;
}

/*
 * For a CPU that was offline when the session opened. With no process that has rdpmc to help, it
 * stays dirty, and none is given rdpmc while it counts.
 */
static void clean(struct cpumask *dirty, unsigned int n)
{
	struct mm_struct *granted = cpumask_test_cpu(n, dirty) ? pmc_areas_any_mm() : NULL;

	if (!granted)
		return;
	pmc_grant_prepare_here(granted);
	cpumask_clear_cpu(n, dirty);
	mmput_async(granted);
}

/* A CPU that cannot be programmed is flagged; that is no reason to keep it offline. */
static int on_online(unsigned int n)
{
	if (!follow(n))
		return 0;
	clean(pmc_running->dirty, n);
	pmc_cpus_arm(pmc_running, cpumask_of(n), NULL);
	return 0;
}

static int on_offline(unsigned int n)
{
	unsigned long flags;
	bool leaving;

	/* It is still armed, and its timer changes the same flags. */
	local_irq_save(flags);
	leaving = follow(n);
	local_irq_restore(flags);
	if (leaving)
		pmc_cpus_disarm(pmc_running, cpumask_of(n));
	return 0;
}

/* No callback has told us of the CPUs that came or went meanwhile. */
static void resume(struct pmc_pass_state *pass)
{
	unsigned int n;

	for_each_cpu(n, pass->cpus) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (share->took_part != cpu_online(n))
			share->result.flags |= PMC_CPU_HOTPLUGGED;
	}
	pmc_cpus_arm(pass, pass->cpus, NULL);
}

static void set_suspended(bool suspended)
{
	mutex_lock(&pmc_session_lock);
	cpus_read_lock();
	if (pmc_running && suspended && !pmc_suspended) {
		pmc_cpus_disarm(pmc_running, pmc_running->cpus);
		pmc_running->suspends++;
	} else if (pmc_running && !suspended && pmc_suspended) {
		resume(pmc_running);
	}
	pmc_suspended = suspended;
	cpus_read_unlock();
	mutex_unlock(&pmc_session_lock);
}

/* The kernel saves no counters, and only this notifier runs for every kind of sleep. */
static int on_power(struct notifier_block *block, unsigned long event, void *data)
{
	set_suspended(event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		      event == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

/* After a kexec, the next kernel would take our counters for the firmware's. */
static int on_reboot(struct notifier_block *block, unsigned long event, void *data)
{
	set_suspended(true);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int pmc_power_init(void)
{
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pmcctl:online", on_online,
						  on_offline);
	if (hotplug_state < 0)
		return hotplug_state;
	/* Adding a block that is on no list cannot fail. */
	register_pm_notifier(&power_notifier);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void pmc_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&power_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}
