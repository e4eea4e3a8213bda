/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A session that outlives the process that started it. */
#ifndef PMC_MEASURE_SAVED_SESSION_H
#define PMC_MEASURE_SAVED_SESSION_H

#include "measure/measurement.h"

/* Leaves the running pass to the module, with a description of its record. */
int pmc_saved_session_detach(struct pmc_measurement *m, struct pmc_error *error);
/* Reads @session, and with @reset zeroes it. Free *@record after a failure too. */
int pmc_saved_session_read(struct pmc_record **record, struct pmc_device *device,
			   const struct pmc_session_info *session, bool reset,
			   struct pmc_error *error);

/* The end of an error's cause, if a reset has lost counts. */
#define PMC_RESET_ANYWAY "; the counts were reset all the same"

#endif
