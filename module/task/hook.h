/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A function of ours on one of the kernel's tracepoints. Everything here needs the session lock. */
#ifndef PMC_HOOK_H
#define PMC_HOOK_H

#include <linux/tracepoint.h>

struct pmc_hook {
	const char *name;
	void *function;
	struct tracepoint *tracepoint; /* once it has been found */
	void *data; /* NULL unless it is attached */
};

/* Does nothing if it is attached. -EOPNOTSUPP: the kernel has no such tracepoint. */
int pmc_hook_attach(struct pmc_hook *hook, void *data);
/* On return none of them runs, and an RCU grace period has passed if any was attached. */
void pmc_hooks_detach(struct pmc_hook *hooks, size_t count);

#endif
