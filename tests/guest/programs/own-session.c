// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Takes the public session through its states. Prints the first expectation that fails. */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmcctl/pmcctl.h>
#include <pmcctl/region.h>

#define LOADS 1000000UL
#define EXPECT(condition) expect(condition, #condition, __LINE__)

static struct pmc_session *session;

static void expect(int holds, const char *text, int line)
{
	if (!holds)
		errx(1, "line %d: %s; last error: %s", line, text, pmc_session_error(session));
}

static void make_hits(void)
{
	static volatile int word;

	for (unsigned long i = 0; i < LOADS; i++)
		(void)word;
}

static int counted(uint64_t least, uint64_t most)
{
	const struct pmc_result *result = pmc_session_result(session, 0);

	return result->status == PMC_RESULT_COUNTED && result->count >= least &&
	       result->count <= most;
}

static DEFINE_PMC_REGION(hits);

static void count_regions(const char *cpus)
{
	const struct pmc_region_result *row;

	EXPECT(!pmc_session_start(session, cpus));
	for (int i = 0; i < 3; i++) {
		PMC_REGION_SCOPE(hits);

		make_hits();
	}
	EXPECT(!pmc_session_stop(session));
	row = pmc_session_region(session, 0);
	EXPECT(row && !strcmp(row->region, "hits") && row->calls == 3 && !row->dropped);
	EXPECT(row->result->status == PMC_RESULT_COUNTED && row->result->count >= 3 * row->min);
	EXPECT(row->min >= LOADS * 99 / 100 && row->max <= LOADS * 101 / 100);
	row = pmc_session_region(session, 1);
	EXPECT(row && !strcmp(row->result->event, "instructions:u") && row->min >= LOADS);
	EXPECT(!pmc_session_region(session, 2));
}

static void count_self(void)
{
	struct pmc_session *second = pmc_session_new();

	EXPECT(!pmc_session_start(session, NULL));
	EXPECT(pmc_session_result(session, 0)->status == PMC_RESULT_NOT_MEASURED);
	make_hits();
	EXPECT(!pmc_session_read(session));
	EXPECT(counted(LOADS * 99 / 100, LOADS * 101 / 100));
	make_hits();
	EXPECT(pmc_session_add(session, "cycles") == -EBUSY);
	EXPECT(pmc_session_start(session, NULL) == -EBUSY);
	EXPECT(!pmc_session_stop(session));
	EXPECT(counted(LOADS * 198 / 100, LOADS * 202 / 100));
	EXPECT(!strcmp(pmc_session_result(session, 1)->event, "instructions:u"));
	EXPECT(!pmc_session_result(session, 2));
	EXPECT(!!strstr(pmc_session_warning(session, 0), "emulated"));

	EXPECT(!pmc_session_add(second, "cycles") && !pmc_session_start(second, NULL));
	EXPECT(pmc_session_start(session, NULL) == -EBUSY);
	EXPECT(!!strstr(pmc_session_error(session), "own-session"));
	pmc_session_free(second);
}

static void count_cpus(void)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(1, &set);
	EXPECT(!sched_setaffinity(0, sizeof(set), &set));
	EXPECT(pmc_session_start(session, "0-9999") == -EINVAL);
	EXPECT(!pmc_session_start(session, "0"));
	make_hits();
	EXPECT(!pmc_session_stop(session) && counted(0, LOADS / 2));
	EXPECT(!pmc_session_start(session, "1"));
	make_hits();
	EXPECT(!pmc_session_stop(session) && counted(LOADS * 99 / 100, LOADS * 3 / 2));
}

static void free_in_child(void)
{
	int status = -1;
	pid_t child;

	EXPECT(!pmc_session_start(session, NULL));
	child = fork();
	if (!child) {
		pmc_session_free(session);
		_exit(0);
	}
	EXPECT(child > 0 && waitpid(child, &status, 0) == child && !status);
	make_hits();
	EXPECT(!pmc_session_stop(session) && counted(LOADS * 99 / 100, LOADS * 3 / 2));
}

int main(void)
{
	session = pmc_session_new();
	EXPECT(pmc_session_start(session, NULL) == -EINVAL);
	EXPECT(pmc_session_read(session) == -EINVAL);
	EXPECT(pmc_session_add(session, "no_such_event") == -EINVAL);
	EXPECT(!pmc_session_add(session, "l1_hit:u,instructions:u"));
	count_self();
	count_regions(NULL);
	count_regions("0-1");
	free_in_child();
	count_cpus();
	EXPECT(!pmc_session_add(session, "l1_miss,l2_hit,l2_miss,l3_hit"));
	EXPECT(pmc_session_start(session, NULL) == -E2BIG);
	EXPECT(!!strstr(pmc_session_error(session), "count fewer"));
	pmc_session_free(session);
	return 0;
}
