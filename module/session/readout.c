// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading a pass's results. Each armed CPU copies, and resets, its own in one interrupt. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "pass/cpu.h"
#include "pass/pool.h"
#include "region/source.h"
#include "session/arming.h"
#include "session/readout.h"
#include "task/owner.h"

struct collection {
	struct pmc_pass_state *pass;
	struct pmc_readout *readout; /* NULL to discard the results */
	u32 nr_regions;
	bool reset;
	struct pmc_detail_readout *details;
	struct pmc_part_readout *parts;
};

static u32 slot_number(const struct pmc_pool *pool, u32 region)
{
	return pool->order[region] - 1;
}

static void collect(const struct collection *collection, struct pmc_share *share)
{
	struct pmc_readout *readout = collection->readout;
	const struct pmc_pool *pool = collection->pass->pool;
	const struct pmc_layout *layout = &collection->pass->layout;
	size_t size = layout->block_size;

	pmc_parts_collect(collection->parts, collection->pass, share, collection->reset);
	for (u32 turn = 0; readout && turn < layout->nr_turns; turn++) {
		struct pmc_cpu_counts *to = &readout->cpus[turn * readout->nr_cpus + share->row];

		*to = share->result;
		if (to->program != PMC_NO_PROGRAM)
			to->program += turn * layout->nr_types;
		memcpy(to->counts, share->counts + turn * layout->most_counters,
		       layout->most_counters * sizeof(u64));
	}
	if (collection->reset)
		memset(share->counts, 0, layout->nr_turns * layout->most_counters * sizeof(u64));
	pmc_details_collect(collection->details, collection->pass, share, collection->reset);

	for (u32 i = 0; share->blocks && i < collection->nr_regions; i++) {
		u32 slot = slot_number(pool, i);
		void *block = share->blocks + slot * size;

		if (readout)
			memcpy(readout->blocks +
				       ((size_t)share->row * readout->nr_regions + i) * size,
			       block, size);
		if (collection->reset && !(pool->slots[slot].kind & PMC_REGION_EMPTY))
			memset(block, 0, size);
	}
}

static void collect_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	const struct collection *collection = data;

	pmc_cpu_settle(cpu);
	collect(collection, cpu->share);
	/* The running task's row has gone. */
	if (collection->reset && pmc_pass_has_owners(cpu->pass) && cpu->counting)
		pmc_owner_find(cpu, current);
}

static void collect_all(struct collection *collection)
{
	struct pmc_pass_state *pass = collection->pass;
	unsigned int n;

	pmc_parts_collect(collection->parts, pass, NULL, collection->reset);
	on_each_cpu_mask(pass->armed, collect_here, collection, true);
	for_each_cpu(n, pass->cpus) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (share->took_part && !cpumask_test_cpu(n, pass->armed))
			collect(collection, share);
	}
}

static u64 take_count(atomic64_t *count, bool reset)
{
	return reset ? atomic64_xchg(count, 0) : atomic64_read(count);
}

static void describe_regions(const struct collection *collection)
{
	struct pmc_pool *pool = collection->pass->pool;

	for (u32 i = 0; i < collection->nr_regions; i++) {
		struct pmc_slot *slot = &pool->slots[slot_number(pool, i)];
		struct pmc_region_info info = { .kind = slot->kind, .flags = slot->flags };

		memcpy(info.name, slot->name, strlen(slot->name));
		memcpy(info.source, slot->source, strlen(slot->source));
		info.dropped = take_count(&slot->dropped, collection->reset);
		info.missed = take_count(&slot->missed, collection->reset);
		if (take_count(&slot->unplaced, collection->reset))
			info.flags |= PMC_REGION_UNPLACED;
		if (collection->readout)
			collection->readout->regions[i] = info;
	}
}

static u32 count_regions(const struct pmc_pass_state *pass)
{
	return pass->has_regions ? pmc_pool_length(pass->pool) : 0;
}

/* Starts the counts again from zero. */
void pmc_readout_restart(struct pmc_pass_state *pass)
{
	struct pmc_detail_readout details = { .nr_regions = count_regions(pass) };
	struct pmc_part_readout parts = {};
	struct collection collection = { pass, NULL, details.nr_regions, true, &details, &parts };

	atomic64_set(&pass->missed_calls, 0);
	describe_regions(&collection);
	cpus_read_lock();
	collect_all(&collection);
	cpus_read_unlock();
	pmc_details_finish(&details, pass, true);
	pass->started_ns = ktime_get_boottime_ns();
	pass->started_ticks = rdtsc();
}

static int make_room(struct pmc_readout *readout, struct pmc_pass_state *pass,
		     struct pmc_read *request)
{
	size_t blocks;
	unsigned int n;

	readout->layout = pass->layout;
	readout->nr_regions = count_regions(pass);
	for_each_cpu(n, pass->cpus) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (share->took_part)
			share->row = readout->nr_cpus++;
	}
	blocks = (size_t)readout->nr_cpus * readout->nr_regions;

	request->cpus.length = readout->nr_cpus * pass->layout.nr_turns;
	request->regions.length = readout->nr_regions;
	readout->parts.nr_regions = readout->nr_regions;
	pmc_parts_reserve(&readout->parts, pass, &readout->results);
	request->region_counts.length =
		(blocks + readout->parts.call_room) * pass->layout.nr_programs;
	if (pass->layout.nr_turns > 1)
		pmc_results_reserve(&readout->results, sizeof(struct pmc_turns));
	readout->has_probes = pass->nr_probes;
	if (readout->has_probes)
		pmc_results_reserve(&readout->results, sizeof(readout->missed_calls));
	if (request->flags & PMC_READ_UNITS)
		pmc_results_reserve(&readout->results, request->region_counts.length * sizeof(u64));
	readout->details.wanted = request->flags & PMC_READ_DETAILS;
	readout->details.nr_regions = readout->nr_regions;
	pmc_details_reserve(&readout->details, pass, readout->nr_cpus, &readout->results);
	if (!pmc_results_reserve(&readout->results,
				 request->region_counts.length * sizeof(struct pmc_inner_calls)) ||
	    request->cpus.length > request->cpus.capacity ||
	    request->regions.length > request->regions.capacity ||
	    request->region_counts.length > request->region_counts.capacity)
		return -ENOSPC;

	readout->cpus = pmc_alloc(request->cpus.length * sizeof(*readout->cpus));
	readout->regions = pmc_alloc(readout->nr_regions * sizeof(*readout->regions));
	readout->blocks = pmc_alloc(blocks * pass->layout.block_size);
	if (!readout->cpus || !readout->regions || !readout->blocks ||
	    pmc_parts_make_room(&readout->parts))
		return -ENOMEM;
	return pmc_details_make_room(&readout->details, pass, request->flags & PMC_READ_RESET);
}

/* The CPUs have copied only what is nobody's. */
static void add_owners(struct pmc_readout *readout, struct pmc_pass_state *pass)
{
	for (u32 n = 0; n < pmc_parts_nr_owners(&readout->parts); n++) {
		const struct pmc_owner_counts *owner = &readout->parts.owners[n];
		struct pmc_cpu_counts *cpu = readout->cpus + owner->turn * readout->nr_cpus;

		if (owner->cpu == U32_MAX)
			continue;
		cpu += per_cpu_ptr(pass->shares, owner->cpu)->row;
		for (u32 i = 0; i < pass->layout.most_counters; i++)
			cpu->counts[i] += owner->counts[i];
		cond_resched();
	}
}

/* Fills in @readout and the output fields of @request. Free @readout after a failure too. */
int pmc_readout_take(struct pmc_readout *readout, struct pmc_pass_state *pass,
		     struct pmc_read *request)
{
	bool reset = request->flags & PMC_READ_RESET;
	struct collection collection = {
		pass, readout, 0, reset, &readout->details, &readout->parts
	};
	u64 now, ticks;
	int error;

	pmc_sources_collect(pass);
	cpus_read_lock();
	error = make_room(readout, pass, request);
	collection.nr_regions = readout->nr_regions;
	/* Paths and rows are reset as a whole, so a region that has come meanwhile would lose its own. */
	if (!error && reset && readout->details.wanted && count_regions(pass) > readout->nr_regions)
		error = -ENOSPC;
	ticks = rdtsc();
	if (!error)
		collect_all(&collection);
	request->memory_bytes = pass->memory;
	cpus_read_unlock();
	if (error)
		return error;

	add_owners(readout, pass);
	if (reset)
		pmc_sources_reset(pass);
	pmc_sources_verify(pass);
	now = pass->stopped ? pass->stopped_ns : ktime_get_boottime_ns();
	error = pmc_details_finish(&readout->details, pass, reset);
	if (error)
		return error;
	describe_regions(&collection);
	request->elapsed_ns = now - pass->started_ns;
	request->calls_without_region =
		pass->has_regions ? take_count(&pass->pool->calls_without_slot, reset) : 0;
	request->calls_without_task = take_count(&pass->calls_without_task, reset);
	readout->missed_calls = take_count(&pass->missed_calls, reset);
	request->tasks_lost = READ_ONCE(pass->tasks_lost);
	request->tasks = READ_ONCE(pass->nr_counted);
	request->suspends = pass->suspends;
	if (reset) {
		pass->started_ns = now;
		pass->started_ticks = ticks;
		/* The sleep may be still to come. */
		pass->suspends = pmc_suspended && !pass->stopped;
	}
	return 0;
}

static bool is_writable(const struct pmc_array *array, size_t size)
{
	return !clear_user(u64_to_user_ptr(array->address), array->capacity * size);
}

/* Before a reset: results that could not be delivered afterwards would be lost. */
int pmc_readout_check_room(const struct pmc_readout *readout, const struct pmc_read *request)
{
	if (!is_writable(&request->cpus, sizeof(struct pmc_cpu_counts)) ||
	    !is_writable(&request->regions, sizeof(struct pmc_region_info)) ||
	    !is_writable(&request->region_counts, sizeof(struct pmc_region_counts)))
		return -EFAULT;
	return pmc_results_check_writable(&readout->results);
}

static int deliver_inner(const struct pmc_part *part, const struct pmc_results *results, u32 row)
{
	struct pmc_inner_calls __user *rows = pmc_results_next(results);
	u64 probes = part->inner[PMC_REGION_PROBE], users = part->inner[PMC_REGION_USER];
	u64 all = max(part->inner[PMC_REGION_KERNEL], probes + users);
	struct pmc_inner_calls inner = { { all - probes - users, probes, users } };

	return rows && copy_to_user(rows + row, &inner, sizeof(inner)) ? -EFAULT : 0;
}

static size_t nr_blocks(const struct pmc_readout *readout)
{
	return (size_t)readout->nr_regions * readout->nr_cpus + pmc_parts_nr_calls(&readout->parts);
}

/* The @n-th in the order of delivery, and whose it is. */
static void *find_block(const struct pmc_readout *readout, size_t n, struct pmc_taken_calls *whose)
{
	size_t unsplit = (size_t)readout->nr_regions * readout->nr_cpus;
	struct pmc_taken_calls *taken;

	if (n < unsplit) {
		*whose = (struct pmc_taken_calls){ n / readout->nr_cpus, PMC_OWNER_OTHER,
						   n % readout->nr_cpus };
		return readout->blocks +
		       ((size_t)whose->row * readout->nr_regions + whose->region) *
			       readout->layout.block_size;
	}
	taken = pmc_parts_calls(&readout->parts, n - unsplit);
	*whose = *taken;
	return taken->block;
}

static int deliver_block(const struct pmc_readout *readout, size_t n, struct pmc_read *request)
{
	struct pmc_array *array = &request->region_counts;
	struct pmc_region_counts __user *rows = u64_to_user_ptr(array->address);
	const struct pmc_layout *layout = &readout->layout;
	struct pmc_taken_calls whose;
	void *block = find_block(readout, n, &whose);
	const struct pmc_cpu_counts *cpu = &readout->cpus[whose.row];

	for (u32 program = 0; program < layout->nr_programs; program++) {
		const struct pmc_part *part = pmc_part_at(layout, block, 0, program);
		struct pmc_region_counts counts;

		if (!part->calls)
			continue;
		counts = (struct pmc_region_counts){
			.region = whose.region,
			.cpu = cpu->cpu,
			.program = program,
			.owner = whose.owner,
			.calls = part->calls,
			.ended = program % layout->nr_types == cpu->program ?
					 part->calls - part->passed :
					 0,
		};
		for (u32 i = 0; i < layout->parts[program].nr_counts; i++) {
			const struct pmc_tally *tally = &part->counts[i];

			counts.counts[i] =
				(struct pmc_statistics){ tally->sum, tally->min,
							 tally->min + (tally->span ?: 1) - 1 };
		}
		if (copy_to_user(rows + array->length, &counts, sizeof(counts)) ||
		    deliver_inner(part, &readout->results, array->length))
			return -EFAULT;
		array->length++;
	}
	return 0;
}

/* In the order of the rows. */
static int deliver_units(struct pmc_readout *readout)
{
	u64 __user *units = pmc_results_next(&readout->results);
	const struct pmc_layout *layout = &readout->layout;
	u32 length = 0;

	for (size_t n = 0; units && n < nr_blocks(readout); n++) {
		struct pmc_taken_calls whose;
		void *block = find_block(readout, n, &whose);

		for (u32 program = 0; program < layout->nr_programs; program++) {
			const struct pmc_part *part = pmc_part_at(layout, block, 0, program);

			if (part->calls && put_user(part->units, units + length++))
				return -EFAULT;
		}
		cond_resched();
	}
	return pmc_results_commit(&readout->results, PMC_RESULT_UNITS, length * sizeof(u64));
}

int pmc_readout_deliver(struct pmc_readout *readout, struct pmc_read *request)
{
	struct pmc_turns turns = { readout->layout.nr_turns, readout->layout.nr_types };
	int error = 0;

	if (copy_to_user(u64_to_user_ptr(request->cpus.address), readout->cpus,
			 request->cpus.length * sizeof(*readout->cpus)) ||
	    copy_to_user(u64_to_user_ptr(request->regions.address), readout->regions,
			 readout->nr_regions * sizeof(*readout->regions)))
		return -EFAULT;

	request->region_counts.length = 0;
	for (size_t n = 0; !error && n < nr_blocks(readout); n++) {
		error = deliver_block(readout, n, request);
		cond_resched();
	}
	if (!error)
		error = pmc_results_commit(&readout->results, PMC_RESULT_INNER_CALLS,
					   request->region_counts.length *
						   sizeof(struct pmc_inner_calls));
	if (!error && request->flags & PMC_READ_UNITS)
		error = deliver_units(readout);
	if (!error && readout->has_probes)
		error = pmc_results_add(&readout->results, PMC_RESULT_MISSED,
					&readout->missed_calls, sizeof(readout->missed_calls));
	if (!error && turns.nr_turns > 1)
		error = pmc_results_add(&readout->results, PMC_RESULT_TURNS, &turns, sizeof(turns));
	error = error ?: pmc_parts_deliver(&readout->parts, &readout->results);
	return error ?: pmc_details_deliver(&readout->details, &readout->results);
}

void pmc_readout_free(struct pmc_readout *readout)
{
	kvfree(readout->cpus);
	kvfree(readout->regions);
	kvfree(readout->blocks);
	pmc_detail_readout_free(&readout->details);
	pmc_part_readout_free(&readout->parts);
}
