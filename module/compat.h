/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Every difference between the kernels that the module builds for. See compat-probes.c. */
#ifndef PMC_COMPAT_H
#define PMC_COMPAT_H

#include <linux/version.h>

#if KERNEL_VERSION(5, 10, 0) > LINUX_VERSION_CODE
#error "pmcctl needs Linux 5.10 or later"
#endif

#include <linux/cgroup.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/sched.h>
#include <asm/mmu.h>
#include <asm/msr.h>
#include <asm/processor.h>

#include "compat-features.h"

#ifdef PMC_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef PMC_HAVE_MSRQ
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#ifndef PMC_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef PMC_HAVE_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef PMC_HAVE_GET_KRETPROBE
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#endif

#ifndef PMC_HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#ifdef PMC_HAVE_GUP_VMAS
#define pmc_get_user_page(mm, address, flags, page) \
	get_user_pages_remote(mm, address, 1, flags, page, NULL, NULL)
#else
#define pmc_get_user_page(mm, address, flags, page) \
	get_user_pages_remote(mm, address, 1, flags, page, NULL)
#endif

/* For pages that a program maps. Some kernels mark a charged page where its mappings are counted. */
#ifdef PMC_HAVE_KMEMCG_PAGE_TYPE
#define PMC_GFP_MAPPED GFP_KERNEL
#else
#define PMC_GFP_MAPPED GFP_KERNEL_ACCOUNT
#endif

#ifdef PMC_HAVE_LEAVE_MM_CPU
#define pmc_leave_mm() leave_mm(smp_processor_id())
#else
#define pmc_leave_mm() leave_mm()
#endif

/* The first fprobes could not decline a call's return, and are not used. */
#if defined(CONFIG_FPROBE) && \
	(defined(PMC_HAVE_FPROBE_FTRACE_REGS) || defined(PMC_HAVE_FPROBE_RETHOOK))
#define PMC_USES_FPROBE
#include <linux/fprobe.h>
#endif

#ifdef PMC_HAVE_FPROBE_RETHOOK
#define PMC_FPROBE_REGS pt_regs
#define pmc_fprobe_set_calls(fprobe, calls) ((fprobe)->nr_maxactive = (calls))
#else
/* Each task has a stack of its own for them. */
#define PMC_FPROBE_REGS ftrace_regs
#define pmc_fprobe_set_calls(fprobe, calls) ((void)(fprobe), (void)(calls))
#endif

/* Of version 2. Those that take a task need interrupts off. */
#ifdef CONFIG_CGROUPS
#define pmc_cgroup_of(task) (rcu_dereference_raw((task)->cgroups)->dfl_cgrp)
#define pmc_cgroup_id_of(task) cgroup_id(pmc_cgroup_of(task))
#define pmc_cgroup_has(cgroup, task) cgroup_is_descendant(pmc_cgroup_of(task), cgroup)
#define pmc_cgroup_get(fd) cgroup_get_from_fd(fd)
#define pmc_cgroup_put(cgroup) cgroup_put(cgroup)
#else
#define pmc_cgroup_id_of(task) ((void)(task), 1)
#define pmc_cgroup_has(cgroup, task) ((void)(cgroup), (void)(task), false)
#define pmc_cgroup_get(fd) ((void)(fd), ERR_PTR(-EBADF))
#define pmc_cgroup_put(cgroup) ((void)(cgroup))
#endif

/* True only during a task's last switch. */
static inline bool pmc_task_is_dead(const struct task_struct *task)
{
#ifdef PMC_HAVE_TASK_STATE_RENAMED
	return READ_ONCE(task->__state) == TASK_DEAD;
#else
	return READ_ONCE(task->state) == TASK_DEAD;
#endif
}

#ifdef PMC_HAVE_SWITCH_PREV_STATE
#define PMC_SWITCH_ARGS \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#else
#define PMC_SWITCH_ARGS bool preempt, struct task_struct *prev, struct task_struct *next
#endif

#ifdef PMC_HAVE_NEWTASK_U64
#define PMC_NEWTASK_ARGS struct task_struct *child, u64 flags
#else
#define PMC_NEWTASK_ARGS struct task_struct *child, unsigned long flags
#endif

#endif
