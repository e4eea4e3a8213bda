/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Holding the PMU: a session of our own, and running a plan's passes in it. */
#ifndef PMC_LIB_DEVICE_PMU_H
#define PMC_LIB_DEVICE_PMU_H

#include <sys/types.h>

#include "lib/device/device.h"
#include "lib/plan/plan.h"

struct pmc_pmu {
	struct pmc_device device;
	const struct pmc_machine *machine;
	struct pmc_session_info session; /* its id is 0 unless we have to stop it */
	pid_t taker; /* the process that opened the session */
	bool force;
	bool in_use[PMC_MAX_TYPES]; /* the core types among the session's CPUs */
	uint64_t enabled, dead, crowded; /* as in struct pmc_open and struct pmc_crowded */

	/* For the passes to come. */
	struct pmc_details details;
	struct pmc_parts_wanted parts;
	uint32_t n_turns; /* above 1: so many passes, from the one given on, take turns */
	struct pmc_target_list targets; /* in place of a request's pid, unless it is empty */
	struct pmc_attachment of_each_pass; /* with a module that has no ATTACH */
};

/* Which core types are among @cpus. An empty list is every CPU, here and below. */
void pmc_types_in_use(const struct pmc_machine *machine, const struct pmc_cpu_list *cpus,
		      bool in_use[PMC_MAX_TYPES]);

/* Opens the session on @pmu->device, which must be open. */
int pmc_pmu_take(struct pmc_pmu *pmu, const struct pmc_machine *machine,
		 const struct pmc_cpu_list *cpus, bool force, struct pmc_error *error);
/*
 * Returns when the registers and the watchdog are as they were. Closes the device. In a forked
 * child it only closes, and the session goes on.
 */
void pmc_pmu_release(struct pmc_pmu *pmu);

/*
 * Before the first pass: lets programs find the session through the device, and use rdpmc. Those
 * that already run are told: @all of them, or else process @pid unless that is 0.
 */
int pmc_pmu_invite(struct pmc_pmu *pmu, bool all, pid_t pid, struct pmc_error *error);

/* Before the first pass: does a step of @attachment, whose probes must outlast the session. */
int pmc_pmu_attach(struct pmc_pmu *pmu, struct pmc_attachment *attachment, struct pmc_error *error);

/* Adds to @options the counters that a plan must avoid. */
void pmc_pmu_hold(const struct pmc_pmu *pmu, struct pmc_plan_options *options);
/* Adds what is unusual about the session: counters avoided, or taken over by @plan. */
int pmc_pmu_warnings(const struct pmc_pmu *pmu, const struct pmc_plan *plan,
		     struct pmc_notes *warnings);

/*
 * Starts @pass, with the target and the limits in @request. In a reading, a CPU's program is the
 * index of its core type, and the counts are those of the type's used placements, in order.
 */
int pmc_pmu_begin(struct pmc_pmu *pmu, const struct pmc_plan_pass *pass, bool no_prefetch,
		  struct pmc_pass_request request, struct pmc_error *error);

#endif
