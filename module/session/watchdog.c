// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The watchdog has no interface for modules, so this writes its sysctl. The file is opened when
 * the session starts and kept, because a dying task has no root directory to find it from. A
 * worker does the writing, because the sysctl checks the writer's own credentials. So does SELinux,
 * whose policy may refuse kernel threads what it allows root: for root, the worker acts as root.
 *
 * The write takes the CPU hotplug lock: callers must not hold it.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/namei.h>
#include <linux/workqueue.h>

#include "session/watchdog.h"

struct change {
	struct work_struct work;
	const struct pmc_watchdog *watchdog;
	char from, to;
	int result; /* 1 if it was changed */
};

static int change_setting(const struct pmc_watchdog *watchdog, char from, char to)
{
	char setting[16] = "";
	loff_t position = 0;
	int result = kernel_read(watchdog->sysctl, setting, sizeof(setting) - 1, &position);

	if (result < 0 || setting[0] != from)
		return min(result, 0);
	position = 0;
	return watchdog->error ?: kernel_write(watchdog->sysctl, &to, 1, &position);
}

static void change_in_worker(struct work_struct *work)
{
	struct change *change = container_of(work, struct change, work);
	const struct cred *opener = change->watchdog->sysctl->f_cred, *own = NULL;

	if (uid_eq(opener->euid, GLOBAL_ROOT_UID))
		own = override_creds(opener);
	change->result = change_setting(change->watchdog, change->from, change->to);
	if (own)
		revert_creds(own);
}

static int set_watchdog(const struct pmc_watchdog *watchdog, char from, char to)
{
	struct change change = { .watchdog = watchdog, .from = from, .to = to };

	if (!watchdog->sysctl)
		return watchdog->error;
	INIT_WORK_ONSTACK(&change.work, change_in_worker);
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
 * A failure is kept until it matters: a watchdog that is off need only be read. No lock may be
 * held, as the caller's own mounts can make this wait for ever.
 */
void pmc_watchdog_open(struct pmc_watchdog *watchdog)
{
	struct file *sysctl = ERR_PTR(-ENOENT);
	struct path path;

	if (!IS_ENABLED(CONFIG_LOCKUP_DETECTOR))
		return;
	watchdog->error = kern_path("/proc/sys/kernel/nmi_watchdog", 0, &path);
	if (watchdog->error)
		return;
	if (is_the_sysctl(path.dentry))
		sysctl = dentry_open(&path, O_RDWR, current_cred());
	watchdog->error = PTR_ERR_OR_ZERO(sysctl);
	if (watchdog->error && is_the_sysctl(path.dentry))
		sysctl = dentry_open(&path, O_RDONLY, current_cred());
	watchdog->sysctl = IS_ERR(sysctl) ? NULL : sysctl;
	path_put(&path);
}

void pmc_watchdog_close(struct pmc_watchdog *watchdog)
{
	if (watchdog->sysctl)
		fput(watchdog->sysctl);
	watchdog->sysctl = NULL;
}

/* Returns 1 if it was running, 0 if not, or an error. */
int pmc_watchdog_pause(const struct pmc_watchdog *watchdog)
{
	return set_watchdog(watchdog, '1', '0');
}

/*
 * Call it with the counters released: a watchdog that finds them taken stays off, silently. So one
 * that was switched on during the session has to be switched off and on again.
 */
void pmc_watchdog_resume(const struct pmc_watchdog *watchdog, bool paused)
{
	int result = pmc_watchdog_pause(watchdog);

	if (!paused && result <= 0)
		return;
	result = set_watchdog(watchdog, '0', '1');
	if (result < 0)
		pr_err("pmcctl: error %d restarting the NMI watchdog; set kernel.nmi_watchdog=1\n",
		       result);
}
