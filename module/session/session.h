/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The one session that holds the PMU, and the results that stay after it. */
#ifndef PMC_SESSION_H
#define PMC_SESSION_H

#include "pass/pass.h"
#include "session/readout.h"

/* An open /dev/pmcctl. */
struct pmc_client {
	struct pmc_session *session;
};

/* All of these take the session lock. */
void pmc_session_status(struct pmc_device_status *status);
int pmc_session_open(struct pmc_client *client, const struct cpumask *cpus, struct pmc_open *open,
		     struct pmc_crowded *crowded);
int pmc_session_pass(struct pmc_client *client, struct pmc_request *request);
int pmc_session_attach(struct pmc_client *client, struct pmc_attachment *attachment,
		       const struct pmc_probe_spec *specs);
int pmc_session_read(struct pmc_client *client, struct pmc_read *read, struct pmc_readout *readout);
int pmc_session_stop(struct pmc_client *client, u64 id);
int pmc_session_detach(struct pmc_client *client, u64 id, void *note, u32 size);
int pmc_session_copy_note(u64 id, void *note, u32 size);
int pmc_session_expect_user_regions(struct pmc_client *client, u64 *id);
int pmc_session_invite(struct pmc_client *client, bool all, struct pid *process, u64 *id);
bool pmc_session_wants_caller(void);
int pmc_session_join(u64 *id);
int pmc_session_module_coming(void);
void pmc_session_module_going(struct module *module);
void pmc_session_close(struct pmc_client *client);
void pmc_sessions_exit(void);

#endif
