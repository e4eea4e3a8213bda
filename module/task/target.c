// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The set of tasks that a pass counts. It holds addresses and no references: a task leaves at
 * its last switch, before its address can be reused.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "task/target.h"

int pmc_target_prepare(struct pmc_pass_state *pass)
{
	void *memory = pmc_pass_alloc(pass, pmc_table_size(pass->max_tasks, 0));

	if (!memory)
		return -ENOMEM;
	pmc_table_init(&pass->counted, memory, pass->max_tasks, 0);
	pass->by_task = true;
	return 0;
}

/* Returns whether @task is new to the set. */
static bool add(struct pmc_pass_state *pass, const struct task_struct *task)
{
	unsigned long flags;
	bool added = false;

	raw_spin_lock_irqsave(&pass->counted_lock, flags);
	if (!pmc_target_has(pass, task)) {
		added = pass->nr_counted < pass->max_tasks &&
			pmc_table_add(&pass->counted, task) >= 0;
		if (added)
			pass->nr_counted++;
		else
			pass->tasks_lost++;
	}
	raw_spin_unlock_irqrestore(&pass->counted_lock, flags);
	return added;
}

void pmc_target_remove(struct pmc_pass_state *pass, const struct task_struct *task)
{
	unsigned long flags;
	int slot;

	if (!pmc_target_has(pass, task))
		return;
	raw_spin_lock_irqsave(&pass->counted_lock, flags);
	slot = pmc_table_find(&pass->counted, task);
	if (slot >= 0) {
		pmc_table_remove(&pass->counted, slot);
		pass->nr_counted--;
	}
	raw_spin_unlock_irqrestore(&pass->counted_lock, flags);
}

/* Runs in the parent, before the child's first instruction. */
void pmc_target_forked(struct pmc_pass_state *pass, struct task_struct *child)
{
	/* Either we see the parent in the set, or add_threads() sees the child in its list. */
	smp_mb();
	if (pmc_target_has(pass, current))
		add(pass, child);
}

/* The CPU is still to be told. */
void pmc_target_executed(struct pmc_pass_state *pass)
{
	if (task_pid(current) == READ_ONCE(pass->awaited))
		add(pass, current);
}

/* Whether a pass that does not count whole CPUs counts any thread of the caller's process. */
bool pmc_target_has_process(const struct pmc_pass_state *pass)
{
	struct task_struct *thread;
	bool found = false;

	rcu_read_lock();
	for_each_thread(current, thread)
		found = found || pmc_target_counts(pass, thread);
	rcu_read_unlock();
	return found;
}

static bool add_unless_exiting(struct pmc_pass_state *pass, struct task_struct *thread)
{
	if (thread->flags & PF_EXITING || !add(pass, thread))
		return false;
	/*
	 * Either its last switch, which follows the run queue lock's barrier, sees the entry, or we
	 * see that it is exiting.
	 */
	smp_mb();
	if (READ_ONCE(thread->flags) & PF_EXITING)
		pmc_target_remove(pass, thread);
	return true;
}

static bool add_threads(struct pmc_pass_state *pass, struct task_struct *process)
{
	struct task_struct *thread;
	bool added = false;

	for_each_thread(process, thread)
		added |= add_unless_exiting(pass, thread);
	return added;
}

static bool same_user(const struct cred *theirs)
{
	const struct cred *ours = current_cred();

	return uid_eq(ours->uid, theirs->uid) && uid_eq(ours->uid, theirs->euid) &&
	       uid_eq(ours->uid, theirs->suid) && gid_eq(ours->gid, theirs->gid) &&
	       gid_eq(ours->gid, theirs->egid) && gid_eq(ours->gid, theirs->sgid);
}

/*
 * ptrace_may_access() is not exported, but opening a process's auxv calls it, which adds the
 * dumpable flag and the security modules. The caller chooses what is mounted there, so the
 * identities are compared here as well.
 */
static int may_trace(struct pid *pid)
{
	struct task_struct *task;
	struct file *auxv;
	char path[32];
	int error = -ESRCH;

	rcu_read_lock();
	task = pid_task(pid, PIDTYPE_PID);
	if (task)
		error = same_user(__task_cred(task)) ? 0 : -EACCES;
	rcu_read_unlock();
	if (error == -ESRCH)
		return error;
	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE))
		return 0;
	if (error)
		return error;

	snprintf(path, sizeof(path), "/proc/%d/auxv", pid_vnr(pid));
	auxv = filp_open(path, O_RDONLY | O_NONBLOCK, 0);
	if (IS_ERR(auxv))
		return -EACCES;
	fput(auxv);
	return 0;
}

static bool attach_task(struct pmc_pass_state *pass, struct pid *pid)
{
	struct task_struct *task;
	bool found = false;

	rcu_read_lock();
	task = pid_task(pid, PIDTYPE_PID);
	if (task && pass->target == PMC_TARGET_THREADS) {
		found = add_unless_exiting(pass, task);
	} else {
		/* A walk that stands on an exiting thread can miss new ones, so walk until none is new. */
		while (task && add_threads(pass, task))
			found = true;
	}
	rcu_read_unlock();
	return found;
}

static int find_cgroup(struct pmc_request *request)
{
	struct cgroup *cgroup = pmc_cgroup_get(request->targets[0]);

	if (IS_ERR(cgroup))
		return pmc_fail(&request->head.failure, -EBADF, PMC_REASON_CGROUP);
	request->cgroup = cgroup;
	return 0;
}

/*
 * Looks the request's targets up; the caller puts them. No lock may be held, as the caller's own
 * mounts can make this wait for ever.
 */
int pmc_target_find(struct pmc_request *request)
{
	struct pmc_failure *failure = &request->head.failure;
	bool found = !request->nr_targets;

	if (request->head.target == PMC_TARGET_CGROUP)
		return find_cgroup(request);
	for (u32 i = 0; i < request->nr_targets; i++) {
		int error;

		request->tasks[i] = find_get_pid(request->targets[i]);
		error = may_trace(request->tasks[i]);
		if (error == -ESRCH) {
			/* The number must not come to mean a task that was not checked. */
			put_pid(request->tasks[i]);
			request->tasks[i] = NULL;
		} else if (error) {
			failure->index = i;
			return pmc_fail(failure, error, PMC_REASON_TARGET);
		}
		found |= !error;
	}
	return found ? 0 : pmc_fail(failure, -ESRCH, PMC_REASON_TARGET);
}

void pmc_target_put(struct pmc_request *request)
{
	for (u32 i = 0; i < request->nr_targets; i++)
		put_pid(request->tasks[i]);
	if (request->cgroup)
		pmc_cgroup_put(request->cgroup);
}

/* The hooks must be in place, or a task could leave unseen. */
int pmc_target_attach(struct pmc_pass_state *pass, struct pmc_request *request)
{
	bool found = false;

	if (pass->target == PMC_TARGET_EXEC) {
		WRITE_ONCE(pass->awaited, get_pid(request->tasks[0]));
		return 0;
	}
	for (u32 i = 0; i < request->nr_targets; i++)
		found |= attach_task(pass, request->tasks[i]);
	if (!found && !READ_ONCE(pass->nr_counted))
		return pmc_fail(&request->head.failure, -ESRCH, PMC_REASON_TARGET);
	return 0;
}
