// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Telling running programs that a session wants their regions. They hold nothing of ours until then,
 * and may be older than the module, so we look for their beacons (struct pmc_beacon).
 */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/seccomp.h>
#include <pmcctl/uapi.h>

#include "compat.h"
#include "session/beacon.h"

/* A process can forge one, but only to be written to itself. */
static bool is_beacon(const struct vm_area_struct *vma)
{
	const struct file *file = vma->vm_file;

	return file && (vma->vm_flags & (VM_WRITE | VM_SHARED)) == VM_WRITE &&
	       file_inode(file)->i_sb->s_magic == TMPFS_MAGIC && !file_inode(file)->i_nlink &&
	       IS_ROOT(file->f_path.dentry) &&
	       !strcmp(file->f_path.dentry->d_name.name, "memfd:" PMC_BEACON_NAME);
}

/* Its first thread may have exited. */
static struct task_struct *get_living_thread(struct task_struct *process, bool *under_seccomp)
{
	struct task_struct *thread, *living = NULL;

	*under_seccomp = false;
	rcu_read_lock();
	if (pid_alive(process)) {
		for_each_thread(process, thread) {
			if (seccomp_mode(&thread->seccomp))
				*under_seccomp = true;
			if (!living && READ_ONCE(thread->mm))
				living = get_task_struct(thread);
		}
	}
	rcu_read_unlock();
	return living;
}

static bool light_one(struct mm_struct *mm, unsigned long address, bool under_seccomp,
		      u64 session_id)
{
	struct pmc_beacon *beacon;
	struct page *page;
	bool may;

	if (pmc_get_user_page(mm, address, FOLL_WRITE, &page) != 1)
		return false;
	beacon = page_address(page);
	may = !under_seccomp || READ_ONCE(beacon->began_under_seccomp);
	if (may)
		WRITE_ONCE(beacon->session, session_id);
	set_page_dirty_lock(page);
	put_page(page);
	return may;
}

/* A process has one for each copy of the library. */
static bool light_all(struct task_struct *task, bool under_seccomp, u64 session_id)
{
	struct mm_struct *mm = get_task_mm(task);
	struct vm_area_struct *vma;
	bool found = false;

	if (!mm)
		return false;
	if (!mmap_read_lock_killable(mm)) {
		for (vma = find_vma(mm, 0); vma; vma = find_vma(mm, vma->vm_end))
			if (is_beacon(vma))
				found |= light_one(mm, vma->vm_start, under_seccomp, session_id);
		mmap_read_unlock(mm);
	}
	mmput(mm);
	return found;
}

static int light(struct task_struct *process, u64 session_id)
{
	bool under_seccomp;
	struct task_struct *thread = get_living_thread(process, &under_seccomp);
	int found;

	if (!thread)
		return 0;
	found = light_all(thread, under_seccomp, session_id);
	put_task_struct(thread);
	return found;
}

/* Puts @process. One that has left the list leads nowhere, so the walk then starts again. */
static struct task_struct *get_next(struct task_struct *process)
{
	struct task_struct *next;

	rcu_read_lock();
	next = pid_alive(process) && thread_group_leader(process) ? process : &init_task;
	next = get_task_struct(next_task(next));
	rcu_read_unlock();
	put_task_struct(process);
	return next;
}

/* New processes join the end of the list, so one that forks meanwhile is not missed. */
static int light_everywhere(u64 session_id)
{
	struct task_struct *process = get_task_struct(&init_task);
	int found = 0;

	while ((process = get_next(process)) != &init_task && !fatal_signal_pending(current)) {
		if (!same_thread_group(process, current))
			found += light(process, session_id);
		cond_resched();
	}
	put_task_struct(process);
	return found;
}

int pmc_beacons_light(struct pid *process, u64 session_id)
{
	struct task_struct *task;
	int found;

	if (!process)
		return light_everywhere(session_id);
	task = get_pid_task(process, PIDTYPE_PID);
	if (!task)
		return 0;
	found = light(task, session_id);
	put_task_struct(task);
	return found;
}
