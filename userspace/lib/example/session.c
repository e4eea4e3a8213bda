// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A program that counts its own loads.
 *
 *	cc -O2 session.c $(pkg-config --cflags --libs pmcctl) -o session
 *	sudo pmcctl load && sudo ./session
 */
#include <inttypes.h>
#include <stdio.h>

#include <pmcctl/pmcctl.h>

static int measure(struct pmc_session *session)
{
	static volatile int word;

	if (pmc_session_add(session, "l1_hit:u,l1_miss:u") || pmc_session_start(session, NULL))
		return -1;
	for (int i = 0; i < 1000000; i++)
		(void)word;
	return pmc_session_stop(session);
}

int main(void)
{
	struct pmc_session *session = pmc_session_new();
	const struct pmc_result *result;
	const char *warning;

	if (!session)
		return 1;
	if (measure(session)) {
		fprintf(stderr, "%s\n", pmc_session_error(session));
		pmc_session_free(session);
		return 1;
	}
	for (size_t i = 0; (result = pmc_session_result(session, i)); i++) {
		if (result->status == PMC_RESULT_COUNTED)
			printf("%" PRIu64 " %s %s\n", result->count, result->event,
			       result->core_type ? result->core_type : "");
	}
	for (size_t i = 0; (warning = pmc_session_warning(session, i)); i++)
		fprintf(stderr, "warning: %s\n", warning);
	pmc_session_free(session);
	return 0;
}
