/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A store holds the details of calls (struct pmc_details): histograms, calling paths and single
 * calls. Each CPU has one, as has each thread that uses rdpmc, so both the module and libpmcctl
 * compile this. A store has one writer, which is never entered twice.
 */
#ifndef PMCCTL_STORE_H
#define PMCCTL_STORE_H

#include <pmcctl/uapi.h>

#define PMC_SELDOM(condition) __builtin_expect(!!(condition), 0)

/* No two marks that are in use are closer than this. */
#define PMC_LEAST_MARK 256
/* How far below the stack pointer a mark is still taken to be on that stack. */
#define PMC_STACK_REACH 16384
#define PMC_MOST_PROBINGS 64
#define PMC_TICK_SHIFT 28

struct pmc_store_shape {
	__u32 flags; /* PMC_DETAIL_* */
	__u32 width; /* counts of a call: those of each program in turn */
	__u32 nr_keys; /* a key stands for a region */
	__u32 path_bits; /* paths are numbered from 1 to 2^this */
	__u32 max_rows;
	__u32 ns_per_tick; /* of the time-stamp counter, times 2^PMC_TICK_SHIFT */
};

/* Rows are a ring. Whoever takes some out raises @limit. */
struct pmc_ring {
	__aligned_u64 written, limit;
	__aligned_u64 missing;
};

union pmc_path_and_key {
	struct {
		__u32 path, key;
	};
	__aligned_u64 both;
};

/* Where the latest call of a region began. One that begins there again has the same path. */
struct pmc_latest_call {
	__aligned_u64 mark, outer_mark;
	union pmc_path_and_key on;
	__u32 outer_path;
	__s32 context;
};

/* An open call. A task's frames follow one that stands for no call. */
struct pmc_frame {
	__aligned_u64 mark; /* its address, which is only compared */
	__aligned_u64 children;
	union pmc_path_and_key on;
	__s32 context; /* an interrupt has a higher one than what it interrupts */
	__u32 padding;
	__aligned_u64 inner[]; /* what the children counted; 0 in a free frame */
};

/* Where the parts of a store are. It is the writer's own, and never shared. */
struct pmc_store {
	struct pmc_store_shape shape;
	struct pmc_frame *top, *bottom, *last;
	unsigned long frame_size, path_size, row_size, bins_per_key;
	unsigned long path_mask;
	__u64 *path_keys; /* by number: the parent's number * 2^32 + the key + 1, or 0 */
	char *paths;
	struct pmc_latest_call *latest; /* by key */
	__u64 *bins;
	struct pmc_ring *ring;
	char *next_row, *rows, *rows_end;
};

/* Returns the size of the memory, which must be zeroed. Bins and paths come first. */
static inline __u64 pmc_store_lay_out(struct pmc_store *store, const struct pmc_store_shape *shape,
				      void *memory)
{
	__u64 nr_paths = shape->flags & PMC_DETAIL_TREE ? (1ULL << shape->path_bits) + 1 : 0;
	__u64 counts = shape->width * sizeof(__u64), at = (unsigned long)memory;

	store->shape = *shape;
	store->frame_size = sizeof(struct pmc_frame) + counts;
	store->path_size = sizeof(struct pmc_path_counts) + 2 * counts;
	store->row_size = sizeof(struct pmc_call_row) + counts;
	store->bins_per_key = shape->flags & PMC_DETAIL_HISTOGRAM ? shape->width * PMC_BINS : 0;
	store->path_mask = (1UL << shape->path_bits) - 1;
#define PMC_TAKE(size) (at += (size), (void *)(unsigned long)(at - (size)))
	store->bins = PMC_TAKE((__u64)shape->nr_keys * store->bins_per_key * sizeof(__u64));
	store->paths = PMC_TAKE(nr_paths * store->path_size);
	store->path_keys = PMC_TAKE(nr_paths * sizeof(__u64));
	store->latest = PMC_TAKE(shape->nr_keys * sizeof(struct pmc_latest_call));
	store->bottom = PMC_TAKE(PMC_MAX_DEPTH * store->frame_size);
	store->last = PMC_TAKE(store->frame_size);
	store->ring = PMC_TAKE(sizeof(struct pmc_ring));
	store->rows = PMC_TAKE((__u64)shape->max_rows * store->row_size);
#undef PMC_TAKE
	store->top = store->bottom;
	store->next_row = store->rows;
	store->rows_end = (char *)(unsigned long)at;
	return at - (unsigned long)memory;
}

static __always_inline __u64 pmc_ticks(void)
{
	unsigned long low, high;

	__asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
	return (__u64)high << 32 | low;
}

/* Of the ticks from @start to @end. The counters of two CPUs may be out of step. */
static __always_inline __u64 pmc_ticks_to_ns(const struct pmc_store_shape *shape, __u64 start,
					     __u64 end)
{
	__u64 ticks = (__s64)(end - start) > 0 ? end - start : 0;

	return ((ticks >> 32) * shape->ns_per_tick << (32 - PMC_TICK_SHIFT)) +
	       ((__u64)(__u32)ticks * shape->ns_per_tick >> PMC_TICK_SHIFT);
}

static __always_inline struct pmc_path_counts *pmc_store_path(const struct pmc_store *store,
							      __u32 path)
{
	return (struct pmc_path_counts *)(store->paths + path * store->path_size);
}

/* Finds or adds a path. Gives its number, or 0 if there is no room. CPUs share their keys. */
static __always_inline __u32 pmc_store_find_path(struct pmc_store *store, __u32 parent, __u32 key)
{
	__u64 wanted = ((__u64)parent << 32) + key + 1;
	unsigned long path = (wanted * 0x9e3779b97f4a7c15ULL >> 40 & store->path_mask) + 1;

	for (int tries = 0; tries < PMC_MOST_PROBINGS; tries++) {
		__u64 found = __atomic_load_n(&store->path_keys[path], __ATOMIC_RELAXED);

		found = found ?: __sync_val_compare_and_swap(&store->path_keys[path], 0, wanted);
		if (!found || found == wanted)
			return path;
		path = (path & store->path_mask) + 1;
	}
	return 0;
}

static __always_inline struct pmc_frame *pmc_frame_below(const struct pmc_store *store,
							 const struct pmc_frame *frame)
{
	return (struct pmc_frame *)((char *)frame - store->frame_size);
}

/* The top call will not be recorded, so its children become those of the call around it. */
static inline void pmc_store_abandon(struct pmc_store *store)
{
	struct pmc_frame *frame = store->top, *parent = pmc_frame_below(store, frame);

	for (unsigned long i = 0; i < store->shape.width; i++) {
		parent->inner[i] += frame->inner[i];
		frame->inner[i] = 0;
	}
	parent->children += frame->children;
	frame->children = 0;
	store->top = parent;
}

/* Where a call begins. */
struct pmc_origin {
	__u64 key, mark, stack_pointer;
	__s32 context;
};

/* A call lacks its end if its interrupt is over, its function has returned, or its mark is reused. */
static __always_inline int pmc_frame_is_stale(const struct pmc_frame *frame,
					      struct pmc_origin origin)
{
	return PMC_SELDOM(frame->context > origin.context) ||
	       PMC_SELDOM(origin.stack_pointer - frame->mark < PMC_STACK_REACH) ||
	       PMC_SELDOM(frame->mark + PMC_LEAST_MARK - origin.mark < 2 * PMC_LEAST_MARK);
}

static __always_inline void pmc_store_push(struct pmc_store *store, struct pmc_origin origin,
					   __u64 on, int has_contexts)
{
	struct pmc_frame *frame = (struct pmc_frame *)((char *)store->top + store->frame_size);

	store->top = frame;
	frame->mark = origin.mark;
	frame->on.both = on;
	if (has_contexts)
		frame->context = origin.context;
}

/* Puts a call on its path, if there is room. */
static __always_inline void pmc_store_open(struct pmc_store *store, struct pmc_origin origin)
{
	union pmc_path_and_key on = { .key = origin.key };
	const struct pmc_frame *top;

	while (pmc_frame_is_stale(store->top, origin) && store->top != store->bottom)
		pmc_store_abandon(store);
	top = store->top;
	if (top == store->last)
		return;
	on.path = pmc_store_find_path(store, top->context == origin.context ? top->on.path : 0,
				      on.key);
	if (!on.path)
		return;
	if (origin.key < store->shape.nr_keys)
		store->latest[origin.key] =
			(struct pmc_latest_call){ origin.mark, top->mark, on, top->on.path,
						  origin.context };
	pmc_store_push(store, origin, on.both, 1);
}

/*
 * The same, if it begins where its region's latest call did. Otherwise this returns 0. A thread's
 * calls all have context 0.
 */
static __always_inline int pmc_store_open_again(struct pmc_store *store, struct pmc_origin origin,
						int has_contexts)
{
	const struct pmc_latest_call *latest = &store->latest[origin.key];
	const struct pmc_frame *top = store->top;

	if (PMC_SELDOM(top == store->last || latest->mark != origin.mark ||
		       latest->outer_mark != top->mark || latest->outer_path != top->on.path ||
		       (has_contexts && latest->context != origin.context)))
		return 0;
	pmc_store_push(store, origin, latest->on.both, has_contexts);
	return 1;
}

/* Makes the call with @mark the top one, if it has a frame. Those above it lack their ends. */
static inline int pmc_store_unwind(struct pmc_store *store, __u64 mark)
{
	struct pmc_frame *frame = store->top;

	while (frame != store->bottom && frame->mark != mark)
		frame = pmc_frame_below(store, frame);
	if (frame == store->bottom)
		return 0;
	while (store->top != frame)
		pmc_store_abandon(store);
	return 1;
}

/* Before recording the top call, which ran under @program but ended under another. */
static inline void pmc_store_add_move(struct pmc_store *store, __u32 program)
{
	pmc_store_path(store, store->top->on.path)->passed[program]++;
}

/* A call's time is among the counts of the program that it ended under, so its children's must be. */
static inline void pmc_store_move_time(struct pmc_store *store, __u32 from, __u32 to)
{
	store->top->inner[to] += store->top->inner[from];
	store->top->inner[from] = 0;
}

static __always_inline int pmc_store_has_room(const struct pmc_store *store)
{
	return store->ring->written != store->ring->limit;
}

/* Once the row at @next_row is whole. */
static __always_inline void pmc_store_commit_row(struct pmc_store *store)
{
	char *next = store->next_row + store->row_size;

	store->next_row = next;
	/* x86 keeps stores in order. */
	__asm__ volatile("" : : : "memory");
	if (PMC_SELDOM(next == store->rows_end))
		store->next_row = store->rows;
	store->ring->written++;
}

/*
 * Where the counts of a call that is ending go. Each function takes the PMC_DETAIL_* flags that apply
 * to that call, and costs nothing for the others if they are constant.
 */
struct pmc_entry {
	__u64 *bins, *row, *outer, *inner;
	struct pmc_path_count *path;
};

/* A further such flag: calls have ended inside this one. It comes only with PMC_DETAIL_TREE. */
#define PMC_WITH_CHILDREN (1U << 8)

/*
 * For a call that ended under @program, and its counts from place @first in the store's width. With
 * PMC_DETAIL_TREE it must be the top one; with PMC_DETAIL_CALLS there must be room.
 */
static __always_inline struct pmc_entry pmc_store_enter(struct pmc_store *store, __u32 flags,
							unsigned long key, unsigned long program,
							unsigned long first)
{
	struct pmc_entry entry = {};

	if (flags & PMC_DETAIL_HISTOGRAM)
		entry.bins = store->bins + key * store->bins_per_key + first * PMC_BINS;
	if (flags & PMC_DETAIL_CALLS)
		entry.row = ((struct pmc_call_row *)store->next_row)->counts + first;
	if (flags & PMC_DETAIL_TREE) {
		struct pmc_frame *frame = store->top, *parent = pmc_frame_below(store, frame);
		struct pmc_path_counts *path = pmc_store_path(store, frame->on.path);

		store->top = parent;
		parent->children++;
		path->ended[program]++;
		if (flags & PMC_WITH_CHILDREN) {
			path->children += frame->children;
			frame->children = 0;
		}
		entry.path = path->counts + first;
		entry.outer = parent->inner + first;
		entry.inner = frame->inner + first;
		/* Or the compiler works each count's address out from its parts. */
		__asm__("" : "+r"(entry.path), "+r"(entry.outer));
	}
	return entry;
}

/* Adds the call's @i-th count from there, which is below 2^48. Returns its self count. */
static __always_inline __u64 pmc_entry_add(const struct pmc_entry *entry, __u32 flags,
					   unsigned long i, __u64 count)
{
	__u64 inner = 0;

	if (flags & PMC_DETAIL_CALLS)
		entry->row[i] = count;
	if (flags & PMC_DETAIL_TREE) {
		entry->path[i].sum += count;
		entry->outer[i] += count;
	}
	if (flags & PMC_DETAIL_TREE && flags & PMC_WITH_CHILDREN) {
		/* An interrupt's call can come between a snapshot and this. */
		inner = entry->inner[i] < count ? entry->inner[i] : count;
		entry->inner[i] = 0;
		entry->path[i].inner += inner;
	}
	if (flags & PMC_DETAIL_HISTOGRAM)
		entry->bins[i * PMC_BINS + pmc_bin_of(count)]++;
	return count - inner;
}

/* Programs may pass on an error's negative number for their units. */
static __always_inline __u64 pmc_units(__u64 given)
{
	return (__s64)given < 0 ? 0 : given;
}

#endif
