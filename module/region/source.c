// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table of the sources of regions. */
#include "region/source.h"

/* By kind. Kernel regions start first, since the overhead of probes is measured with one. */
static const struct pmc_source *const sources[] = {
	[PMC_REGION_KERNEL] = &pmc_kernel_source,
	[PMC_REGION_PROBE] = &pmc_probe_source,
	[PMC_REGION_USER] = &pmc_user_source,
};

bool pmc_sources_have_regions(const struct pmc_request *request)
{
	for (u32 kind = 0; kind < ARRAY_SIZE(sources); kind++)
		if (sources[kind]->has_regions(request))
			return true;
	return false;
}

int pmc_sources_prepare(struct pmc_pass_state *pass, const struct pmc_request *request)
{
	int error = 0;

	for (u32 kind = 0; !error && kind < ARRAY_SIZE(sources); kind++)
		if (sources[kind]->prepare && sources[kind]->has_regions(request))
			error = sources[kind]->prepare(pass, request);
	return error;
}

int pmc_sources_start(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	int error = 0;

	for (u32 kind = 0; !error && kind < ARRAY_SIZE(sources); kind++)
		if (sources[kind]->start)
			error = sources[kind]->start(pass, failure);
	return error;
}

#define DEFINE_FOR_ALL(operation)                                      \
	void pmc_sources_##operation(struct pmc_pass_state *pass)      \
	{                                                              \
		for (u32 kind = 0; kind < ARRAY_SIZE(sources); kind++) \
			if (sources[kind]->operation)                  \
				sources[kind]->operation(pass);        \
	}

DEFINE_FOR_ALL(collect)
DEFINE_FOR_ALL(reset)
DEFINE_FOR_ALL(verify)
DEFINE_FOR_ALL(stop)
