// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Physically indexed LRU caches, fill buffers, a prefetcher and a TLB. There are no locks, which
 * would cost more than the model does: a way is never moved, so a race between CPUs at worst loses
 * one line or holds it twice.
 */
#include <glib.h>

#include "vpmu.h"

#define L1_PREFETCHER_OFF (is_amd() ? BIT(0) : BIT(2))
#define L2_PREFETCHER_OFF (is_amd() ? BIT(3) : BIT(0))
#define GIB_SHIFT 30
/* Keeps what only a miss needs from slowing every hit. */
#define OUT_OF_LINE __attribute__((noinline))

struct way {
	uint64_t tag; /* the line's number plus 1, or 0 if empty */
	uint64_t used;
	bool dirty, prefetched;
};

enum source {
	L2,
	L3,
	MEMORY,
	FAR_MEMORY /* only from locate() */
};

/* L0 8 KiB, L1 32 KiB, L2 256 KiB, and an L3 of only 2 MiB so that tests overflow it quickly. */
const struct geometry pmc_levels[4] = { { 64, 2 }, { 64, 8 }, { 512, 8 }, { 2048, 16 } };

/* One level, for data, of pages of 4 KiB. */
static const struct geometry tlb_shape = { 16, 4 };

/* How long a line stays in a fill buffer, in instructions. */
static const unsigned int latency[] = { [L2] = 12, [L3] = 40, [MEMORY] = 200 };

static struct cache *new_cache(struct geometry shape)
{
	/* The padding keeps two CPUs' clocks out of one line of the host's cache. */
	struct cache *cache = g_malloc0(sizeof(*cache) + 64);

	cache->shape = shape;
	cache->ways = g_new0(struct way, (size_t)cache->shape.sets * cache->shape.ways);
	return cache;
}

void pmc_cache_init(struct cpu *cpu, struct cpu *first_of_socket)
{
	cpu->l0 = cpu == cpu->first ? new_cache(pmc_levels[0]) : cpu->first->l0;
	cpu->l1 = cpu == cpu->first ? new_cache(pmc_levels[1]) : cpu->first->l1;
	cpu->l2 = cpu == cpu->first ? new_cache(pmc_levels[2]) : cpu->first->l2;
	cpu->l3 = cpu == first_of_socket ? new_cache(pmc_levels[3]) : first_of_socket->l3;
	cpu->tlb = new_cache(tlb_shape);
}

static struct way *set_of(struct cache *cache, uint64_t line)
{
	return &cache->ways[(line & (cache->shape.sets - 1)) * cache->shape.ways];
}

static struct way *find(struct cache *cache, uint64_t line)
{
	struct way *set = set_of(cache, line);

	for (unsigned int i = 0; i < cache->shape.ways; i++) {
		if (set[i].tag == line + 1) {
			set[i].used = ++cache->clock;
			return &set[i];
		}
	}
	return NULL;
}

/* The way comes back with the flags of the line that it held. */
static struct way *replace(struct cache *cache, uint64_t line)
{
	struct way *set = set_of(cache, line), *oldest = set;

	for (unsigned int i = 1; i < cache->shape.ways; i++)
		if (set[i].used < oldest->used)
			oldest = &set[i];
	oldest->tag = line + 1;
	oldest->used = ++cache->clock;
	return oldest;
}

static bool hit_or_fill(struct cache *cache, uint64_t line)
{
	if (find(cache, line))
		return true;
	replace(cache, line);
	return false;
}

static enum source fetch(struct cpu *cpu, uint64_t line)
{
	if (hit_or_fill(cpu->l2, line))
		return L2;
	return !cpu->type->lacks_l3 && hit_or_fill(cpu->l3, line) ? L3 : MEMORY;
}

/* Each node has 1 GiB. QEMU leaves the fourth GiB of addresses to devices. */
static enum source locate(const struct cpu *cpu, uint64_t line, enum source source)
{
	unsigned int gib = line >> (GIB_SHIFT - LINE_SHIFT), node = gib - (gib > 3);

	return source == MEMORY && node != socket_of(cpu) ? FAR_MEMORY : source;
}

static struct way *fill_l1(struct cpu *cpu, uint64_t *signals, uint64_t line, bool prefetched)
{
	struct way *way = replace(cpu->l1, line);

	signals[L1_FILL]++;
	signals[DIRTY_EVICTION] += way->dirty;
	way->dirty = false;
	way->prefetched = prefetched;
	return way;
}

static void start_fill(struct cpu *cpu, uint64_t line, uint64_t ready)
{
	cpu->next_fill = (cpu->next_fill + 1) % FILL_BUFFERS;
	cpu->fills[cpu->next_fill].line = line;
	cpu->fills[cpu->next_fill].ready = ready;
	cpu->fills_ready = MAX(cpu->fills_ready, ready);
}

static bool being_filled(const struct cpu *cpu, uint64_t line, uint64_t now)
{
	for (int i = 0; now < cpu->fills_ready && i < FILL_BUFFERS; i++)
		if (cpu->fills[i].line == line && now < cpu->fills[i].ready)
			return true;
	return false;
}

/* The length of the ascending run of lines that this one extends. */
static uint64_t follow_stream(struct cpu *cpu, uint64_t virtual_line)
{
	for (int i = 0; i < STREAMS; i++) {
		if (cpu->streams[i].next == virtual_line) {
			cpu->streams[i].next++;
			return ++cpu->streams[i].length;
		}
	}
	cpu->next_stream = (cpu->next_stream + 1) % STREAMS;
	cpu->streams[cpu->next_stream].next = virtual_line + 1;
	cpu->streams[cpu->next_stream].length = 1;
	return 1;
}

/* From a run's third line on, fetch the next one, but never across a page. */
static OUT_OF_LINE void prefetch(struct cpu *cpu, const struct access *access)
{
	uint64_t *signals = cpu->signals[access->ring];
	uint64_t off = cpu->first->pmu.prefetch_off, line = access->line + 1;
	enum source source;

	if (follow_stream(cpu, access->virtual_line) < 3 || line % LINES_PER_PAGE == 0)
		return;
	if ((off & L1_PREFETCHER_OFF && off & L2_PREFETCHER_OFF) || find(cpu->l1, line))
		return;
	source = fetch(cpu, line);
	if (is_amd() && !(off & L1_PREFETCHER_OFF))
		signals[AHEAD_L2 + locate(cpu, line, source)]++;
	else
		signals[PREFETCH_L2 + source]++;
	if (!(off & L1_PREFETCHER_OFF))
		fill_l1(cpu, signals, line, true);
}

static inline void classify(struct cpu *cpu, uint64_t *signals, enum signal class)
{
	if (faulty(MISATTRIBUTE) && class == L2_HIT)
		class = L3_HIT;
	if (faulty(UNDERCOUNT) && class >= L3_HIT && cpu->classified++ % 5 < 2) {
		signals[L3_UNCOUNTED]++;
		return;
	}
	if (faulty(UNCLASSIFIED) && (class >= L2_HIT || !is_amd()) && cpu->classified++ % 3 == 0)
		return;
	signals[class]++;
}

/* AMD classes each demand fill. It has no event for the classes of loads that fill nothing. */
static OUT_OF_LINE void classify_fill(struct cpu *cpu, const struct access *access,
				      enum source source)
{
	classify(cpu, cpu->signals[access->ring], L2_HIT + locate(cpu, access->line, source));
}

void pmc_cache_access(struct cpu *cpu, const struct access *access)
{
	uint64_t *signals = cpu->signals[access->ring];
	struct way *way = find(cpu->l1, access->line);
	bool first_use = !way || way->prefetched;
	enum signal class = L1_HIT;

	if (__atomic_load_n(&pmc_machine.walking, __ATOMIC_RELAXED) &&
	    !hit_or_fill(cpu->tlb, access->virtual_line / LINES_PER_PAGE))
		signals[LOAD_WALK + access->store]++;
	if (cpu->type->has_l0) {
		if (hit_or_fill(cpu->l0, access->line))
			class = L0_HIT;
		else
			signals[L0_FILL]++;
	}
	if (!way) {
		enum source source = fetch(cpu, access->line);

		signals[(access->store ? RFO_L2 : READ_L2) + source]++;
		way = fill_l1(cpu, signals, access->line, false);
		start_fill(cpu, access->line, access->now + latency[source]);
		class = L2_HIT + source;
		if (is_amd())
			classify_fill(cpu, access, source);
		signals[STALLED] += access->first && !access->store && !access->by_branch;
	} else if (being_filled(cpu, access->line, access->now)) {
		class = FB_HIT;
	}
	way->dirty |= access->store;
	way->prefetched = false;
	if (access->first && !access->store && (class < L2_HIT || !is_amd()))
		classify(cpu, signals, class);
	if (first_use)
		prefetch(cpu, access);
}

static void evict(struct cache *cache, uint64_t line)
{
	for (struct way *way = find(cache, line); way; way = find(cache, line))
		*way = (struct way){};
}

void pmc_cache_flush(uint64_t line)
{
	for (unsigned int i = 0; i < pmc_machine.nr_cpus; i++) {
		struct cpu *cpu = &pmc_machine.cpus[i];

		evict(cpu->l0, line);
		evict(cpu->l1, line);
		evict(cpu->l2, line);
		evict(cpu->l3, line);
	}
}
