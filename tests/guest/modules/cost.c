// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What regions cost in the kernel, by the emulator's ground truth. Each file under
 * /proc/pmcctl_cost measures one operation, and holds its instructions, loads and lines.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <pmcctl/region.h>

#include "built_in.h"
#include "truth.h"

#define EVENTS 4

static DEFINE_PMC_REGION(empty);

static struct perf_event *events[EVENTS];
static u64 readings[EVENTS];

static noinline void pmc_cost_probed(void)
{
	barrier();
}

#define SHOW(file, operation) SHOW_COSTS(operation, seq_printf, file)

static __always_inline void empty_region(struct pmc_mark *mark)
{
	pmc_region_begin(&empty, mark);
	pmc_region_end(&empty, mark);
}

static int show_region(struct seq_file *file, void *data)
{
	struct pmc_mark mark PMC_UNINITIALIZED;

	SHOW(file, empty_region(&mark));
	return 0;
}

static int show_two_places(struct seq_file *file, void *data)
{
	struct pmc_mark marks[2] PMC_UNINITIALIZED;

	SHOW(file, empty_region(&marks[0]); empty_region(&marks[1]));
	return 0;
}

static int show_units(struct seq_file *file, void *data)
{
	struct pmc_mark mark PMC_UNINITIALIZED;

	SHOW(file, pmc_region_begin(&empty, &mark); pmc_region_end_units(&empty, &mark, 1));
	return 0;
}

static void copy_key(struct static_key_false *to, struct static_key_false *from)
{
	if (static_key_enabled(from))
		static_branch_enable(to);
	else
		static_branch_disable(to);
}

static int show_built_in(struct seq_file *file, void *data)
{
	struct pmc_built_in *built_in = pmc_cost_built_in();

	/* What pmcctl does for the kernel's own. */
	built_in->begin = pmc_region_begin_v2;
	built_in->end = pmc_region_end_v2;
	for (unsigned int i = 0; i < ARRAY_SIZE(pmc_keys_v2.counters); i++)
		copy_key(&built_in->keys.counters[i], &pmc_keys_v2.counters[i]);
	copy_key(&built_in->keys.on, &pmc_keys_v2.on);
	pmc_cost_show_built_in(file);
	static_branch_disable(&built_in->keys.on);
	return 0;
}

static int show_call(struct seq_file *file, void *data)
{
	SHOW(file, pmc_cost_probed());
	return 0;
}

static __always_inline void read_bare(void)
{
	/* clang-format off */
	asm volatile("lfence\n"
		     ".irp n, 0, 1, 2, 3\n"
		     "movl $\\n, %%ecx\n"
		     "rdpmc\n"
		     "shlq $32, %%rdx\n"
		     "orq %%rdx, %%rax\n"
		     "movq %%rax, 8 * \\n(%0)\n"
		     ".endr\n"
		     "lfence"
		     : : "r" (readings) : "rax", "rcx", "rdx", "memory");
	/* clang-format on */
}

static int show_bare(struct seq_file *file, void *data)
{
	SHOW(file, read_bare(); read_bare());
	return 0;
}

static void read_perf(void)
{
	u64 enabled, running;

	for (int i = 0; i < EVENTS; i++)
		readings[i] = perf_event_read_value(events[i], &enabled, &running);
}

/* The reader must be pinned. */
static int show_perf(struct seq_file *file, void *data)
{
	static const u64 of_vendor[][EVENTS] = { { 0x01d1, 0x08d1, 0x40d1, 0x81d0 },
						 { 0x0729, 0x0143, 0x0243, 0x0529 } };
	const u64 *configs = of_vendor[boot_cpu_data.x86_vendor == X86_VENDOR_AMD];
	int count, error = 0;

	for (count = 0; count < EVENTS; count++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_RAW,
			.size = sizeof(attr),
			.config = configs[count],
			.pinned = 1,
		};

		events[count] = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(),
								 NULL, NULL, NULL);
		error = PTR_ERR_OR_ZERO(events[count]);
		if (error)
			break;
	}
	if (!error)
		SHOW(file, read_perf(); read_perf());
	while (count--)
		perf_event_release_kernel(events[count]);
	return error;
}

static int __init cost_init(void)
{
	struct proc_dir_entry *directory = proc_mkdir("pmcctl_cost", NULL);

	if (!directory)
		return -ENOMEM;
	proc_create_single("region", 0400, directory, show_region);
	proc_create_single("two-places", 0400, directory, show_two_places);
	proc_create_single("units", 0400, directory, show_units);
	proc_create_single("built-in", 0400, directory, show_built_in);
	proc_create_single("call", 0400, directory, show_call);
	proc_create_single("bare", 0400, directory, show_bare);
	proc_create_single("perf", 0400, directory, show_perf);
	return 0;
}

static void __exit cost_exit(void)
{
	remove_proc_subtree("pmcctl_cost", NULL);
}

module_init(cost_init);
module_exit(cost_exit);

MODULE_DESCRIPTION("The cost of pmcctl's regions, for its benchmark");
MODULE_LICENSE("Dual MIT/GPL");
