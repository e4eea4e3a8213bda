// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Attaching to the kernel's tracepoints. They are not exported, so they are found by name. */
#include <linux/string.h>

#include "task/hook.h"

static void find(struct tracepoint *tracepoint, void *data)
{
	struct pmc_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

int pmc_hook_attach(struct pmc_hook *hook, void *data)
{
	int error;

	if (hook->data)
		return 0;
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(find, hook);
	if (!hook->tracepoint)
		return -EOPNOTSUPP;
	error = tracepoint_probe_register(hook->tracepoint, hook->function, data);
	if (!error)
		hook->data = data;
	return error;
}

/* The last goes first. */
void pmc_hooks_detach(struct pmc_hook *hooks, size_t count)
{
	bool any = false;

	while (count--) {
		struct pmc_hook *hook = &hooks[count];

		if (hook->data)
			tracepoint_probe_unregister(hook->tracepoint, hook->function, hook->data);
		any |= !!hook->data;
		hook->data = NULL;
	}
	if (!any)
		return;
	tracepoint_synchronize_unregister();
	/* Newer kernels wait above for their own kind of reader only. */
	synchronize_rcu();
}
