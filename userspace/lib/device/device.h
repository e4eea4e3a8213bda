/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/pmcctl: opening it, reading a session's results, and explaining its refusals. */
#ifndef PMC_LIB_DEVICE_DEVICE_H
#define PMC_LIB_DEVICE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/common/error.h"
#include "lib/device/sections.h"

#define PMC_DEVICE_PATH "/dev/pmcctl"

struct pmc_device {
	int fd;
	char version[32]; /* the module's */
	uint64_t abi_revision;
	unsigned int cpu_limit; /* every CPU number is below this */
	struct pmc_session_info live, stopped; /* when it was opened or last refreshed */
};

/* -ENOENT if the module is not loaded, -EACCES, or -EPROTO if it is of another version. */
int pmc_device_open(struct pmc_device *device, struct pmc_error *error);
int pmc_device_refresh(struct pmc_device *device, struct pmc_error *error);
/* Ends this file's session, unless that is detached. Harmless after a failed open. */
void pmc_device_close(struct pmc_device *device);
int pmc_device_stop(struct pmc_device *device, const struct pmc_session_info *session,
		    struct pmc_error *error);

/* Starts zeroed, and keeps its memory from one read to the next. Lengths are in @head. */
struct pmc_reading {
	struct pmc_read head;
	struct pmc_cpu_counts *cpus;
	struct pmc_region_info *regions;
	struct pmc_region_counts *region_counts;
	/* One of each for each of those, within @results. NULL from an older module. */
	const struct pmc_inner_calls *inner_calls;
	const uint64_t *units;
	/* Also within it. NULL and empty unless the pass keeps details. */
	const struct pmc_details_summary *details;
	struct pmc_content bins, paths, rows;
	/* Likewise, unless it has parts. */
	const struct pmc_parts_summary *parts;
	const struct pmc_owner_counts *owners;
	size_t n_owners;
	const struct pmc_turns *turns; /* NULL unless its programs take turns */
	uint64_t missed_calls; /* whose function is not known */
	struct pmc_sections *results;
	bool without_details; /* set it to leave them unread */
};

int pmc_device_read(struct pmc_device *device, uint64_t session, bool reset,
		    struct pmc_reading *reading, struct pmc_error *error);
void pmc_reading_free(struct pmc_reading *reading);
/* Why the counts of a CPU with these flags are invalid, as a clause; NULL if they are valid. */
const char *pmc_cpu_trouble(uint32_t flags);

/* "root (pmcctl stat, process 71), since 2025-03-01 10:15:00 UTC" */
void pmc_describe_owner(const struct pmc_session_info *session, char *text, size_t size);
/* How this user can get @session out of the way. */
const char *pmc_stop_advice(const struct pmc_session_info *session);
/* Whether we have a CAP_ constant over the whole machine, which root in a container may not. */
bool pmc_capable(unsigned int capability);
/* "sleep (process 71), tail (process 80)": the visible ones that keep the module loaded. */
size_t pmc_find_module_users(char *text, size_t size);
/* "perf (process 71)" for the first visible process with a perf event open; false if none has. */
bool pmc_find_perf_user(char *text, size_t size);
/*
 * Gives cause and fix for a failed OPEN, ATTACH or PASS. Returns @code, or -ENODATA for a PMU that
 * counts nothing. @probes may be NULL.
 */
int pmc_explain_refusal(struct pmc_device *device, int code, const struct pmc_failure *failure,
			const struct pmc_probe_spec *probes, struct pmc_error *error);

#endif
