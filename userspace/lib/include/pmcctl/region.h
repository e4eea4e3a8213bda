/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counting a region of a user program, with the events of the pmcctl session that counts it. With
 * no such session its regions do nothing. Define PMCCTL_DISABLE to compile them out; the program
 * then does not need libpmcctl.
 */
#ifndef PMCCTL_REGION_H
#define PMCCTL_REGION_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The members of these types are private to libpmcctl. */
struct pmc_region {
	uint64_t ticket;
	const char *name;
	uint32_t flags;
};

struct pmc_mark {
	uint64_t words[48];
};

struct pmc_region_guard {
	struct pmc_region *region;
	struct pmc_mark *mark;
};

/**
 * DEFINE_PMC_REGION() - define a region, at file scope
 * @region: its identifier and its name in reports, of at most 127 characters. The definition may
 *          be preceded by static.
 */
#define DEFINE_PMC_REGION(region)                                                              \
	struct pmc_region region                                                               \
		__attribute__((unused)) = { 0 * sizeof(char[sizeof(#region) <= 128 ? 1 : -1]), \
					    #region, 0 }

/**
 * DECLARE_PMC_REGION() - use a region that another file defines
 * @region: its identifier
 */
#define DECLARE_PMC_REGION(region) extern struct pmc_region region

#ifndef PMCCTL_DISABLE

/* With lazy binding, the first call of a region would count the dynamic linker's work. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CHECKER__)
#define PMC_BIND_NOW __attribute__((noplt))
#else
#define PMC_BIND_NOW
#endif

/**
 * pmc_region_begin() - start a call of a region
 * @region: the region
 * @mark: the call's own storage, usually on the stack. Nothing keeps a pointer to it, so it is
 *        harmless never to end the call.
 *
 * Calls may nest and recurse. Only the calling thread is counted.
 *
 * Context: Any thread, or a signal handler. Takes no lock and leaves errno alone.
 */
PMC_BIND_NOW void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark);

/**
 * pmc_region_end() - end a call, and add its counts to the region's statistics
 * @region: the region
 * @mark: what the same thread gave to pmc_region_begin()
 *
 * Context: As pmc_region_begin().
 */
PMC_BIND_NOW void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark);

/**
 * pmc_region_end_units() - end a call that did some units of work, to get counts per unit
 * @region: the region
 * @mark: as for pmc_region_end()
 * @units: how many packets, rows or bytes it dealt with. A negative number counts as 0.
 *
 * Context: As pmc_region_begin().
 */
PMC_BIND_NOW void pmc_region_end_units(struct pmc_region *region, struct pmc_mark *mark,
				       uint64_t units);

/**
 * pmc_region_named() - find or make the region of a name
 * @name: any text, which is copied. One of over 127 bytes is cut, and ends with a hash of the whole.
 *
 * Context: Any thread, but not a signal handler. Leaves errno alone.
 *
 * Return: The region, which lives as long as the process. With no name, or no memory, it is the one
 * called "(unnamed)".
 */
struct pmc_region *pmc_region_named(const char *name);

#else

static inline struct pmc_region *pmc_region_named(const char *name)
{
	static struct pmc_region none;

	(void)name;
	return &none;
}

static inline void pmc_region_end_units(struct pmc_region *region, struct pmc_mark *mark,
					uint64_t units)
{
	(void)region;
	(void)mark;
	(void)units;
}

static inline void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark)
{
	(void)region;
	(void)mark;
}

static inline void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark)
{
	(void)region;
	(void)mark;
}

#endif

static inline void pmc_region_guard_leave(struct pmc_region_guard *guard)
{
	pmc_region_end(guard->region, guard->mark);
}

/**
 * PMC_REGION_SCOPE() - count from here to wherever the enclosing block is left
 * @region: the region's identifier
 *
 * This is a declaration. In C++ an exception also ends the call.
 */
#define PMC_REGION_SCOPE(region)                                                              \
	struct pmc_mark pmc_mark_##region;                                                    \
	struct pmc_region_guard pmc_guard_##region                                            \
		__attribute__((unused, cleanup(pmc_region_guard_leave))) = {                  \
			&(region),                                                            \
			(pmc_region_begin(&(region), &pmc_mark_##region), &pmc_mark_##region) \
		}

#ifdef __cplusplus
}
#endif

#endif
