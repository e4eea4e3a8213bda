/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The probes of the live session. They stay attached from one pass to the next, and do nothing on a
 * CPU that is not counting. Unless it says otherwise, everything here needs the session lock.
 */
#ifndef PMC_PROBE_H
#define PMC_PROBE_H

#include <pmcctl/region.h>

#include "compat.h"
#include "pass/pass.h"

struct pmc_probe {
	struct pmc_region region; /* only its ticket, in the running pass */
	struct pmc_probe_spec spec;
	struct kretprobe kretprobe;
	u64 missed; /* what the kernel had counted when we last looked */
	bool skipped, lost, has_thread;
};

/* Room for two keys of each function and one of each other probe, at most a third full. */
#define PMC_PROBE_KEY_BITS 14

struct pmc_probes {
#ifdef PMC_USES_FPROBE
	struct fprobe fprobe;
#endif
	u64 missed; /* as above, of that */
	bool by_fprobe, fprobe_registered;
	struct kretprobe *kretprobes[PMC_MAX_FUNCTIONS + 1]; /* that are registered */
	u32 nr_kretprobes;
	struct pmc_table works; /* tickets, by function */

	bool saw_32_bits;

	unsigned long keys[1 << PMC_PROBE_KEY_BITS];
	struct pmc_probe *of_keys[1 << PMC_PROBE_KEY_BITS];

	u32 count, nr_functions, max_calls, done, skipped;
	bool for_one_pass;
	struct pmc_probe empty; /* of a function that does nothing */
	struct pmc_probe all[];
};

/* Any context. A search goes from here through pmc_probe_key_next(), up to a key of 0. */
static __always_inline unsigned long pmc_probe_key_home(unsigned long key)
{
	return key * GOLDEN_RATIO_64 >> (BITS_PER_LONG - PMC_PROBE_KEY_BITS);
}

static __always_inline unsigned long pmc_probe_key_next(unsigned long at)
{
	return (at + 1) % (1 << PMC_PROBE_KEY_BITS);
}

/* Returns whether there is one. */
static __always_inline bool pmc_probe_find(const struct pmc_probes *probes, unsigned long key,
					   struct pmc_probe **probe)
{
	unsigned long at = pmc_probe_key_home(key);

	for (; unlikely(probes->keys[at] != key); at = pmc_probe_key_next(at))
		if (!probes->keys[at])
			return false;
	*probe = probes->of_keys[at];
	return true;
}

/* Before any hook that looks for such a key is attached. */
void pmc_probe_add_key(struct pmc_probes *probes, unsigned long key, struct pmc_probe *probe);

/* Checks @specs, and that the caller may probe. This needs no lock. */
int pmc_probes_permit(const struct pmc_probe_spec *specs, u32 count, struct pmc_failure *failure);
/* Does a step of @attachment. */
int pmc_probes_attach(struct pmc_attachment *attachment, const struct pmc_probe_spec *specs);
/* Between two passes: attaches the request's own, and tells it what there is. */
int pmc_probes_for_pass(struct pmc_request *request);
/* While no pass runs. With @only_of_a_pass, those of the session stay. */
void pmc_probes_detach(bool only_of_a_pass);
/* Needs no lock. */
bool pmc_probes_are_attached(void);
void pmc_probes_module_going(struct module *module);

/* functions.c. What is added is probed once pmc_functions_finish() has returned, if not before. */
int pmc_functions_start(struct pmc_probes *probes, struct pmc_failure *failure);
int pmc_function_add(struct pmc_probes *probes, struct pmc_probe *probe,
		     struct pmc_failure *failure);
int pmc_functions_finish(struct pmc_probes *probes, struct pmc_failure *failure);
u64 pmc_functions_missed(struct pmc_probes *probes);
void pmc_functions_detach(struct pmc_probes *probes);

/* tracepoints.c. */
const char *pmc_probe_source_name(enum pmc_probe_kind kind);
int pmc_tracepoints_start(struct pmc_probes *probes);
int pmc_tracepoint_add(struct pmc_probes *probes, struct pmc_probe *probe,
		       struct pmc_failure *failure);
void pmc_tracepoints_forget_functions(struct pmc_probes *probes);
void pmc_tracepoints_detach(struct pmc_probes *probes);

#endif
