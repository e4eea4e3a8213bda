// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Compile probes for compat.h. Kbuild tries each section alone; none is part of the module. */

#ifdef PROBE_MSRQ
#include <asm/msr.h>
int (*const pmc_try)(u32 msr, u64 value) = wrmsrq_safe;
#endif

#ifdef PROBE_CPUID_API
#include <asm/processor.h>
#include <asm/cpuid/api.h>
#endif

#ifdef PROBE_HRTIMER_SETUP
#include <linux/hrtimer.h>
typeof(hrtimer_setup) *const pmc_try = hrtimer_setup;
#endif

#ifdef PROBE_GET_KRETPROBE
#include <linux/kprobes.h>
typeof(get_kretprobe) *const pmc_try = get_kretprobe;
#endif

#ifdef PROBE_TASK_STATE_RENAMED
#include <linux/sched.h>
const size_t pmc_try = offsetof(struct task_struct, __state);
#endif

#ifdef PROBE_SWITCH_PREV_STATE
#include <linux/mm.h>
#include <trace/events/sched.h>
void (*const pmc_try)(bool, struct task_struct *, struct task_struct *,
		      unsigned int) = trace_sched_switch;
#endif

#ifdef PROBE_NEWTASK_U64
#include <linux/mm.h>
#include <trace/events/task.h>
void (*const pmc_try)(struct task_struct *, u64) = trace_task_newtask;
#endif

#ifdef PROBE_VM_FLAGS_SET
#include <linux/mm.h>
void pmc_try(struct vm_area_struct *vma);
void pmc_try(struct vm_area_struct *vma)
{
	vm_flags_set(vma, VM_IO);
}
#endif

#ifdef PROBE_GUP_VMAS
#include <linux/mm.h>
long (*const pmc_try)(struct mm_struct *, unsigned long, unsigned long, unsigned int,
		      struct page **, struct vm_area_struct **, int *) = get_user_pages_remote;
#endif

#ifdef PROBE_KMEMCG_PAGE_TYPE
#include <linux/mm.h>
typeof(PageKmemcg) *const pmc_try = PageKmemcg;
#endif

#ifdef PROBE_LEAVE_MM_CPU
#include <linux/mm.h>
void (*const pmc_try)(int cpu) = leave_mm;
#endif

#ifdef PROBE_FPROBE_FTRACE_REGS
#include <linux/fprobe.h>
int pmc_entry(struct fprobe *fprobe, unsigned long ip, unsigned long return_ip,
	      struct ftrace_regs *regs, void *data);
const struct fprobe pmc_try = { .entry_handler = pmc_entry };
#endif

#ifdef PROBE_FPROBE_RETHOOK
#include <linux/fprobe.h>
int pmc_entry(struct fprobe *fprobe, unsigned long ip, unsigned long return_ip,
	      struct pt_regs *regs, void *data);
const struct fprobe pmc_try = { .entry_handler = pmc_entry, .nr_maxactive = 1 };
#endif

#ifdef PROBE_DFL_WQ
#include <linux/workqueue.h>
struct workqueue_struct **const pmc_try = &system_dfl_wq;
#endif
