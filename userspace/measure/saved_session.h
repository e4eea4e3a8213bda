/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A session that outlives the process that started it. */
#ifndef PMC_MEASURE_SAVED_SESSION_H
#define PMC_MEASURE_SAVED_SESSION_H

#include "measure/measurement.h"

/*
 * Leaves the running pass to the module, with a description of its record, and the files of --calls
 * and --folded, which may be NULL.
 */
int pmc_saved_session_detach(struct pmc_measurement *m, const char *calls, const char *folded,
			     struct pmc_error *error);

/* What is known of a session without reading its counts. All of it is the caller's, or NULL. */
struct pmc_saved_session {
	struct pmc_record *record; /* without values */
	char *calls, *folded; /* only of our own user's session */
	bool files_withheld; /* another user's has some */
};

/* Gives nothing if the description cannot be read, which reading the session then explains. */
struct pmc_saved_session pmc_saved_session_peek(struct pmc_device *device,
						const struct pmc_session_info *session);
void pmc_saved_session_clear(struct pmc_saved_session *saved);

/* Reads @session, and with @reset zeroes it. Free *@record after a failure too. */
int pmc_saved_session_read(struct pmc_record **record, struct pmc_device *device,
			   const struct pmc_session_info *session, bool reset,
			   struct pmc_error *error);

/* The end of an error's cause, if a reset has lost counts. */
#define PMC_RESET_ANYWAY "; the counts were reset all the same"

#endif
