// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Mapping a thread's area, which is what lets its process use rdpmc. A grant is never taken back
 * from outside, since a thread can stop for any time between deciding on rdpmc and running it. So
 * there is one for each mapping, and it goes with the mapping.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "region/area.h"
#include "region/grant.h"
#include "task/threads.h"

/* In a mapping's private data, with its address space: a copy that has no area behind it. */
#define DEAD_COPY 1UL

static_assert(PAGE_SIZE == PMC_THREAD_PAGE_SIZE);
static_assert(sizeof(struct pmc_thread_page) == 880);
static_assert(sizeof(struct pmc_thread_row) == 608);

/* Taken under an address space's lock, and under the session lock. */
static DEFINE_SPINLOCK(pmc_areas_lock);
static LIST_HEAD(areas);
static LIST_HEAD(unused);

static void free_area(struct pmc_area *area)
{
	struct pmc_area_page *entry;
	unsigned long index;

	xa_for_each(&area->pages, index, entry)
	{
		put_page(entry->page);
		kfree(entry);
	}
	xa_destroy(&area->pages);
	pmc_thread_store_free(&area->store);
	kfree(area);
}

/* A work, since unmapping cannot wait for the session lock or for a grace period. */
static void free_unused(struct work_struct *work)
{
	struct pmc_area *area, *next;
	LIST_HEAD(taken);

	spin_lock(&pmc_areas_lock);
	list_splice_init(&unused, &taken);
	spin_unlock(&pmc_areas_lock);

	mutex_lock(&pmc_session_lock);
	list_for_each_entry(area, &taken, link)
		if (area->pass)
			pmc_rdpmc_remove(area);
	mutex_unlock(&pmc_session_lock);
	synchronize_rcu();
	list_for_each_entry_safe(area, next, &taken, link) {
		pmc_threads_wait_for(&area->thread);
		free_area(area);
		cond_resched();
	}
}

static DECLARE_WORK(freeing, free_unused);

static void free_if_unused(struct pmc_area *area)
{
	if (area->mm || area->held)
		return;
	list_move_tail(&area->link, &unused);
	queue_work(system_dfl_wq, &freeing);
}

/* The maker is done with it. */
void pmc_area_put(struct pmc_area *area)
{
	spin_lock(&pmc_areas_lock);
	area->held = false;
	free_if_unused(area);
	spin_unlock(&pmc_areas_lock);
}

bool pmc_area_is_unmapped(struct pmc_area *area)
{
	return !READ_ONCE(area->mm);
}

static struct page *new_page(void)
{
	return alloc_page(PMC_GFP_MAPPED | __GFP_ZERO);
}

static struct page *page_at(struct pmc_area *area, pgoff_t index)
{
	size_t rows = index >= PMC_THREAD_FIRST_ROW ? PMC_THREAD_ROWS_PER_PAGE : 0;
	struct pmc_area_page *entry = xa_load(&area->pages, index);

	if (index >= PMC_THREAD_PAGES)
		return vmalloc_to_page(area->store.memory + (index - PMC_THREAD_PAGES) * PAGE_SIZE);
	if (entry)
		return entry->page;
	entry = kzalloc(struct_size(entry, rows, rows), GFP_KERNEL_ACCOUNT);
	if (!entry)
		return NULL;
	entry->page = new_page();
	if (entry->page && !xa_insert(&area->pages, index, entry, GFP_KERNEL))
		return entry->page;
	if (entry->page)
		put_page(entry->page);
	kfree(entry);
	/* Another thread may have been first. */
	entry = xa_load(&area->pages, index);
	return entry ? entry->page : NULL;
}

static struct pmc_area *area_of(const struct vm_area_struct *vma)
{
	return (uintptr_t)vma->vm_private_data & DEAD_COPY ? NULL : vma->vm_private_data;
}

static vm_fault_t on_fault(struct vm_fault *fault)
{
	struct pmc_area *area = area_of(fault->vma);

	if (area && fault->pgoff >= PMC_THREAD_PAGES + area->store.size / PAGE_SIZE)
		return VM_FAULT_SIGBUS;
	fault->page = area ? page_at(area, fault->pgoff) : new_page();
	if (!fault->page)
		return VM_FAULT_OOM;
	if (area)
		get_page(fault->page);
	return 0;
}

/*
 * Called for a copy of a mapping: by fork, which copies no page of it, or when it is split or
 * moved. A child keeps rdpmc until it unmaps its copy, since a signal handler may have forked
 * between two counters.
 */
static void on_copy(struct vm_area_struct *vma)
{
	struct pmc_area *area = area_of(vma);
	struct mm_struct *from = area ? area->mm : vma->vm_private_data - DEAD_COPY;

	/* Fork copied the count too, but before it locked the parent's mappings. */
	if (from != vma->vm_mm)
		atomic_set(pmc_grants_of(vma->vm_mm), atomic_read(pmc_grants_of(from)));
	else
		atomic_inc(pmc_grants_of(from));
	vma->vm_private_data = (void *)vma->vm_mm + DEAD_COPY;
}

static void on_unmap(struct vm_area_struct *vma)
{
	struct pmc_area *area = area_of(vma);

	if (area) {
		spin_lock(&pmc_areas_lock);
		WRITE_ONCE(area->mm, NULL);
		free_if_unused(area);
		spin_unlock(&pmc_areas_lock);
	}
	atomic_dec(pmc_grants_of(vma->vm_mm));
}

static const struct vm_operations_struct area_operations = {
	.open = on_copy,
	.close = on_unmap,
	.fault = on_fault,
};

/* Nobody has a descriptor of this file, so this runs once. */
static int on_map(struct file *file, struct vm_area_struct *vma)
{
	struct pmc_area *area = xchg(&file->private_data, NULL);

	if (!area)
		return -EINVAL;
	/* VM_IO, so that mlockall() does not allocate it all. */
	vm_flags_set(vma, VM_IO | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = &area_operations;
	vma->vm_private_data = area;
	atomic_inc(pmc_grants_of(vma->vm_mm));
	spin_lock(&pmc_areas_lock);
	WRITE_ONCE(area->mm, vma->vm_mm);
	spin_unlock(&pmc_areas_lock);
	return 0;
}

static const struct file_operations file_operations = {
	.owner = THIS_MODULE,
	.mmap = on_map,
};

/* Whether the process has had a grant, known to every CPU, since before it was given its last. */
static bool is_refreshed(void)
{
	const struct pmc_area *area;
	bool found = false;

	spin_lock(&pmc_areas_lock);
	list_for_each_entry(area, &areas, link) {
		found = area->mm == current->mm && area->refreshed;
		if (found)
			break;
	}
	spin_unlock(&pmc_areas_lock);
	return found;
}

static int map(struct pmc_area *area, unsigned long *address)
{
	struct page *first = page_at(area, 0);
	size_t size = BIT(area->size_bits);
	struct file *file;
	int error;

	if (!first)
		return -ENOMEM;
	area->thread.page = page_address(first);
	file = anon_inode_getfile("[pmcctl]", &file_operations, area, O_RDWR);
	if (IS_ERR(file))
		return PTR_ERR(file);
	*address = vm_mmap(file, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, 0);
	fput(file);
	/* That is for too much locked memory, and would be taken for "no pass yet". */
	if (IS_ERR_VALUE(*address))
		return *address == -EAGAIN ? -ENOMEM : *address;
	error = is_refreshed() ? 0 : pmc_grant_refresh();
	/* The machine's setting overrides a grant. */
	if (!error && !(__read_cr4() & X86_CR4_PCE))
		error = -EOPNOTSUPP;
	if (error)
		vm_munmap(*address, size);
	return error;
}

/* Gives the caller an area, which is dead until it is in a pass. Put it afterwards. Hold no lock. */
int pmc_area_map(struct pmc_area **result, const struct pmc_store_shape *shape,
		 unsigned long *address)
{
	struct pmc_area *area = kzalloc(sizeof(*area), GFP_KERNEL_ACCOUNT);
	int error;

	if (!area)
		return -ENOMEM;
	xa_init_flags(&area->pages, XA_FLAGS_ACCOUNT);
	area->held = true;
	spin_lock(&pmc_areas_lock);
	list_add(&area->link, &areas);
	spin_unlock(&pmc_areas_lock);

	error = pmc_thread_store_make(&area->store, shape);
	area->size_bits = order_base_2(PMC_THREAD_PAGES * PAGE_SIZE + area->store.size);
	error = error ?: map(area, address);
	if (error) {
		pmc_area_put(area);
		return error;
	}
	spin_lock(&pmc_areas_lock);
	area->refreshed = true;
	spin_unlock(&pmc_areas_lock);
	*result = area;
	return 0;
}

/* Returns an address space that has a grant, to mmput(), or NULL. */
struct mm_struct *pmc_areas_any_mm(void)
{
	struct mm_struct *mm = NULL;
	const struct pmc_area *area;

	spin_lock(&pmc_areas_lock);
	list_for_each_entry(area, &areas, link) {
		if (area->mm && mmget_not_zero(area->mm)) {
			mm = area->mm;
			break;
		}
	}
	spin_unlock(&pmc_areas_lock);
	return mm;
}

void pmc_areas_exit(void)
{
	flush_work(&freeing);
}
