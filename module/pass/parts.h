/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The parts of a CPU's counts: a row for each owner, and one for each owner's calls of a region.
 * Every count goes to one row, or else to PMC_OWNER_OTHER, so parts add up whatever happens. Rows
 * hold copies, and need no care when a task ends. They have one writer, and take no lock.
 */
#ifndef PMC_PARTS_H
#define PMC_PARTS_H

#include <linux/hash.h>
#include <linux/types.h>
#include <pmcctl/uapi.h>

struct pmc_pass_state;

struct pmc_row {
	u64 key[2];
	u32 at; /* its place in the index */
};

/* Rows in the order of their first use. The one at offset 0 is never used, and has a key of 0. */
struct pmc_rows {
	u32 *index; /* offsets of rows, by hash */
	void *rows;
	unsigned long shift; /* makes a place in the index of a hash */
	u32 size, length, capacity;
};

/* Who a task is, as far as the pass asks. */
struct pmc_identity {
	u64 key[2]; /* an id and a time of birth, or the name; never both 0 */
	u64 name[2];
};

struct pmc_owner_row {
	struct pmc_row head;
	u64 name[2];
	u64 named_ns;
	u64 counts[];
};

/*
 * Its key is an owner * 2^32 + a slot, and a CPU. An owner is the offset of its row, which is above
 * the fixed ones: PMC_OWNER_TARGET and the rest.
 */
struct pmc_calls_row {
	struct pmc_row head;
	u64 block[];
};

struct pmc_split {
	struct pmc_rows owners, calls;
	u32 flags; /* PMC_PARTS_* */
};

int pmc_split_add_owners(struct pmc_pass_state *pass, struct pmc_split *split);
int pmc_split_add_calls(struct pmc_pass_state *pass, struct pmc_split *split);
void pmc_split_clear(struct pmc_split *split);
void pmc_split_free(struct pmc_split *split);
/* These find or add a row, and give PMC_OWNER_OTHER or its block if there is no room. */
u32 pmc_split_owner(struct pmc_split *split, const struct pmc_identity *identity);
void *pmc_split_block(struct pmc_pass_state *pass, struct pmc_split *split, u64 owner, u32 slot,
		      unsigned int cpu);

/* The row that has a key with these words, unless that is new or has had a collision. */
static __always_inline void *pmc_rows_guess(const struct pmc_rows *rows, u64 mixed)
{
	return rows->rows + rows->index[mixed * GOLDEN_RATIO_64 >> rows->shift];
}

/* @n is from 0. */
static inline void *pmc_rows_at(const struct pmc_rows *rows, u32 n)
{
	return rows->rows + (n + 1) * rows->size;
}

#endif
