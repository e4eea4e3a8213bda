// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions in user programs that read the counters themselves: a thread's way into a pass, and out. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "region/area.h"
#include "region/region.h"
#include "region/source.h"
#include "task/threads.h"

static_assert(PMC_THREAD_FIXED == PMC_KEYED_FIXED);
static_assert(ARRAY_SIZE(pmc_keys_v2.counters) == PMC_THREAD_POSITIONS);
static_assert(PMC_MAX_CORE_TYPES < PMC_STAMP_OUTSIDE);

/* Under the session lock: those of the running pass, and how often counts have been reset. */
static LIST_HEAD(live_areas);
static u32 epoch = 1;

static struct pmc_pass_state *pass_of(u64 session_id)
{
	struct pmc_pass_state *pass =
		rcu_dereference_protected(pmc_region_pass, lockdep_is_held(&pmc_session_lock));

	return pass && pass->session_id == session_id ? pass : NULL;
}

/* Also gives the shape of a thread's store. */
static int check_pass(const struct pmc_pass_state *pass, struct pmc_store_shape *shape)
{
	bool dirty;

	if (!pass)
		return -EAGAIN;
	cpus_read_lock();
	dirty = cpumask_intersects(pass->dirty, pass->armed);
	cpus_read_unlock();
	if (!pass->allows_rdpmc || !pass->layout.keyed || dirty ||
	    pass->layout.nr_columns > PMC_THREAD_COLUMNS)
		return -EOPNOTSUPP;
	/* One for a core type that the machine lacks has not been checked, and may repeat counters. */
	for (u32 n = 0; n < pass->layout.nr_programs; n++)
		if (pass->layout.parts[n].nr_counters > PMC_THREAD_POSITIONS)
			return -EOPNOTSUPP;
	/* The thread has given up rdtsc, which would kill it. */
	if (pass->details.flags && test_thread_flag(TIF_NOTSC))
		return -EOPNOTSUPP;
	*shape = pmc_thread_store_shape(pass);
	return 0;
}

static void describe_pass(struct pmc_area *area, const struct pmc_pass_state *pass)
{
	struct pmc_thread_page *page = area->thread.page;
	const struct pmc_layout *layout = &pass->layout;

	page->size_bits = area->size_bits;
	page->details = area->store.parts.shape;
	page->place.epoch = epoch;
	page->mask = pass->mask;
	page->positions = layout->keyed;
	page->nr_columns = layout->nr_columns;
	page->nr_programs = layout->nr_programs;
	for (u32 n = 0; n < layout->nr_programs; n++) {
		page->programs[n].first_column = layout->parts[n].first_column;
		page->programs[n].first_count = layout->parts[n].first_count;
		page->programs[n].end_count =
			layout->parts[n].first_count + layout->parts[n].nr_counts;
		memcpy(page->programs[n].positions, layout->parts[n].positions,
		       PMC_THREAD_POSITIONS);
	}
}

void pmc_rdpmc_remove(struct pmc_area *area)
{
	pmc_rows_collect(area);
	pmc_threads_remove(area->pass, &area->thread);
	list_del(&area->in_pass);
	area->pass = NULL;
}

/* A thread comes again after an exec, or with a second copy of the library. */
static int replace_earlier(struct pmc_pass_state *pass)
{
	struct pmc_thread *thread;
	struct pmc_area *earlier;

	rcu_read_lock();
	thread = pmc_threads_find(pass, current);
	rcu_read_unlock();
	if (!thread)
		return 0;
	earlier = container_of(thread, struct pmc_area, thread);
	if (!pmc_area_is_unmapped(earlier))
		return -EBUSY;
	pmc_rdpmc_remove(earlier);
	return 0;
}

static int add(struct pmc_pass_state *pass, struct pmc_area *area)
{
	struct pmc_store_shape shape;
	int error = check_pass(pass, &shape) ?: replace_earlier(pass);

	if (error)
		return error;
	/* Another pass has begun since the store was made. */
	if ((shape.flags || area->store.size) &&
	    memcmp(&shape, &area->store.parts.shape, sizeof(shape)))
		return -EAGAIN;
	describe_pass(area, pass);
	error = pmc_threads_add_current(pass, &area->thread);
	if (error)
		return error;
	area->pass = pass;
	list_add_tail(&area->in_pass, &live_areas);
	return 0;
}

int pmc_rdpmc_map(u64 session_id, u64 __user *argument)
{
	struct pmc_store_shape shape;
	struct pmc_area *area;
	unsigned long address, size;
	int error = put_user(0, argument);

	mutex_lock(&pmc_session_lock);
	error = error ?: check_pass(pass_of(session_id), &shape);
	mutex_unlock(&pmc_session_lock);
	error = error ?: pmc_area_map(&area, &shape, &address);
	if (error)
		return error;

	mutex_lock(&pmc_session_lock);
	error = add(pass_of(session_id), area);
	mutex_unlock(&pmc_session_lock);
	size = BIT(area->size_bits);
	pmc_area_put(area);
	error = error ?: put_user(address, argument);
	if (error)
		vm_munmap(address, size);
	return error;
}

static bool has_handles(const struct pmc_request *request)
{
	return request->has_user_regions;
}

static void collect_rows(struct pmc_pass_state *pass)
{
	struct pmc_area *area;

	list_for_each_entry(area, &live_areas, in_pass)
		if (area->pass == pass)
			pmc_rows_collect(area);
}

/* Sums and calls go by what was collected. Only a thread can start its own ranges again. */
static void reset_ranges(struct pmc_pass_state *pass)
{
	struct pmc_area *area;

	if (pass->stopped)
		return;
	epoch = epoch + 1 ?: 1;
	list_for_each_entry(area, &live_areas, in_pass)
		WRITE_ONCE(area->thread.page->place.epoch, epoch);
}

/* No hook runs any more, so nothing overwrites this stamp. Each thread unmaps at its next call. */
static void kill_areas(struct pmc_pass_state *pass)
{
	struct pmc_area *area, *next;

	list_for_each_entry_safe(area, next, &live_areas, in_pass) {
		WRITE_ONCE(area->thread.page->state.stamp, 0);
		area->thread.task = NULL;
		area->pass = NULL;
		list_del(&area->in_pass);
	}
}

/* A program makes its own empty calls, and its file outlives every pass. */
const struct pmc_source pmc_user_source = {
	.has_regions = has_handles,
	.collect = collect_rows,
	.reset = reset_ranges,
	.stop = kill_areas,
};
