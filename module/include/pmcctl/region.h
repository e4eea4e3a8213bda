/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counting a region of kernel code with the events of whatever pmcctl session is running.
 * Define PMCCTL_DISABLE to compile regions out; the module then does not depend on pmcctl.
 */
#ifndef PMCCTL_REGION_H
#define PMCCTL_REGION_H

#include <linux/build_bug.h>
#include <linux/compiler.h>
#include <linux/jump_label.h>
#include <linux/types.h>

/* The members of both types are private to pmcctl. */
struct pmc_region {
	u64 ticket;
	const char *name;
	const char *source;
};

struct pmc_mark {
#ifndef PMCCTL_DISABLE
	u64 token;
	u64 began;
	u64 program;
	u64 values[32];
#endif
};

/**
 * DEFINE_PMC_REGION() - define a region, at file scope
 * @region: its C identifier and its name in reports. May be preceded by static.
 */
#define DEFINE_PMC_REGION(region)                                                                 \
	struct pmc_region region __maybe_unused = { .ticket = BUILD_BUG_ON_ZERO(sizeof(#region) > \
										128),             \
						    .name = #region,                              \
						    .source = KBUILD_MODNAME }

/**
 * DECLARE_PMC_REGION() - use a region that another file defines
 * @region: its identifier
 */
#define DECLARE_PMC_REGION(region) extern struct pmc_region region

#ifndef PMCCTL_DISABLE
DECLARE_STATIC_KEY_FALSE(pmc_regions_on);
void pmc_region_begin_v1(struct pmc_mark *mark);
void pmc_region_end_v1(struct pmc_region *region, struct pmc_mark *mark);
#endif

/**
 * pmc_region_begin() - start a call of a region
 * @region: the region
 * @mark: the call's own storage, usually on the stack. Nothing keeps a pointer to it, so it is
 *        harmless never to end the call.
 *
 * Context: Any. Takes no lock and does not sleep. The code that follows may sleep and migrate.
 */
static __always_inline void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark)
{
#ifndef PMCCTL_DISABLE
	mark->token = 0;
	if (static_branch_unlikely(&pmc_regions_on))
		pmc_region_begin_v1(mark);
#endif
}

/**
 * pmc_region_end() - end a call, and add its counts to the region's statistics
 * @region: the region
 * @mark: what the same task, or the same interrupt, gave to pmc_region_begin()
 *
 * Context: Any. Takes no lock and does not sleep. A call in an NMI is counted as dropped.
 */
static __always_inline void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark)
{
#ifndef PMCCTL_DISABLE
	if (static_branch_unlikely(&pmc_regions_on))
		pmc_region_end_v1(region, mark);
#endif
}

/* A mark needs no initial value, and kernels that zero the stack would spend time on one. */
#if __has_attribute(__uninitialized__)
#define PMC_UNINITIALIZED __attribute__((__uninitialized__))
#else
#define PMC_UNINITIALIZED
#endif

struct pmc_scope {
	struct pmc_region *region;
	struct pmc_mark *mark;
};

static __always_inline struct pmc_scope pmc_scope_enter(struct pmc_region *region,
							struct pmc_mark *mark)
{
	pmc_region_begin(region, mark);
	return (struct pmc_scope){ region, mark };
}

static __always_inline void pmc_scope_leave(struct pmc_scope *scope)
{
	pmc_region_end(scope->region, scope->mark);
}

/**
 * PMC_REGION_SCOPE() - count from here to wherever the enclosing block is left
 * @region: the region's identifier
 *
 * This is a declaration.
 *
 * Context: As pmc_region_begin().
 */
#define PMC_REGION_SCOPE(region)                                \
	struct pmc_mark pmc_mark_##region PMC_UNINITIALIZED;    \
	struct pmc_scope pmc_scope_##region __maybe_unused      \
		__attribute__((__cleanup__(pmc_scope_leave))) = \
			pmc_scope_enter(&(region), &pmc_mark_##region)

#endif
