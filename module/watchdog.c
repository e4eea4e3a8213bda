// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The watchdog has no interface for modules, so this writes its sysctl. The file is opened when
 * the session starts and kept, because a dying task has no root directory to find it from. A
 * worker does the writing, because the sysctl checks the writer's own credentials.
 *
 * The write takes the CPU hotplug lock: callers must not hold it.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/namei.h>
#include <linux/workqueue.h>

#include "watchdog.h"

struct change {
	struct work_struct work;
	struct file *sysctl;
	char from, to;
	int result; /* 1 if it was changed */
};

static void change_setting(struct work_struct *work)
{
	struct change *change = container_of(work, struct change, work);
	char setting[16] = "";
	loff_t position = 0;

	change->result = kernel_read(change->sysctl, setting, sizeof(setting) - 1, &position);
	if (change->result < 0)
		return;
	position = 0;
	change->result = 0;
	if (setting[0] == change->from)
		change->result = kernel_write(change->sysctl, &change->to, 1, &position);
}

static int set_watchdog(struct file *sysctl, char from, char to)
{
	struct change change = { .sysctl = sysctl, .from = from, .to = to };

	INIT_WORK_ONSTACK(&change.work, change_setting);
	queue_work(system_long_wq, &change.work);
	flush_work(&change.work);
	destroy_work_on_stack(&change.work);
	return change.result;
}

/* The caller controls its own mounts, and the write is made as root: trust no path. */
static bool is_the_sysctl(const struct dentry *dentry)
{
	return dentry->d_sb->s_magic == PROC_SUPER_MAGIC &&
	       !strcmp(dentry->d_name.name, "nmi_watchdog") &&
	       !strcmp(dentry->d_parent->d_name.name, "kernel");
}

/*
 * Returns the sysctl, NULL if the kernel has no watchdog, or an ERR_PTR. No lock may be held, as
 * the caller's own mounts can make this wait for ever.
 */
struct file *pmc_watchdog_open(void)
{
	struct file *sysctl = ERR_PTR(-ENOENT);
	struct path path;
	int error;

	if (!IS_ENABLED(CONFIG_LOCKUP_DETECTOR))
		return NULL;
	error = kern_path("/proc/sys/kernel/nmi_watchdog", 0, &path);
	if (error)
		return ERR_PTR(error);
	if (is_the_sysctl(path.dentry))
		sysctl = dentry_open(&path, O_RDWR, current_cred());
	path_put(&path);
	return sysctl;
}

void pmc_watchdog_close(struct file *sysctl)
{
	if (!IS_ERR_OR_NULL(sysctl))
		fput(sysctl);
}

/* Returns 1 if it was running, 0 if not, or an error. */
int pmc_watchdog_pause(struct file *sysctl)
{
	return IS_ERR_OR_NULL(sysctl) ? PTR_ERR(sysctl) : set_watchdog(sysctl, '1', '0');
}

/*
 * Call it with the counters released: a watchdog that finds them taken stays off, silently. So one
 * that was switched on during the session has to be switched off and on again.
 */
void pmc_watchdog_resume(struct file *sysctl, bool paused)
{
	int result = pmc_watchdog_pause(sysctl);

	if (!paused && result <= 0)
		return;
	result = set_watchdog(sysctl, '0', '1');
	if (result < 0)
		pr_err("pmcctl: error %d restarting the NMI watchdog; set kernel.nmi_watchdog=1\n",
		       result);
}
