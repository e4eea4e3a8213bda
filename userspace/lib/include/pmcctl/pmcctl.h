/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Running a counting session from a program. The module must be loaded, and the caller able to
 * open /dev/pmcctl. Functions that return int give 0 or a negative errno, and print nothing.
 */
#ifndef PMCCTL_PMCCTL_H
#define PMCCTL_PMCCTL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pmc_session;

enum pmc_result_status {
	PMC_RESULT_NOT_MEASURED, /* nothing was read yet, or this core type lacks the event */
	PMC_RESULT_COUNTED,
	PMC_RESULT_INVALID /* something disturbed the counters; a warning says what */
};

/**
 * struct pmc_result - the count of one event on one core type; later versions may add members
 * @event: the event as it was given
 * @name: this core's name for it, or NULL
 * @core_type: "core", "atom" or "lowpower" on a hybrid CPU, otherwise NULL
 * @count: meaningless unless @status is PMC_RESULT_COUNTED
 * @status: whether there is a count
 */
struct pmc_result {
	const char *event;
	const char *name;
	const char *core_type;
	uint64_t count;
	enum pmc_result_status status;
};

/**
 * struct pmc_region_result - one event in one of the program's regions; later versions may add members
 * @region: the region's name
 * @result: the event and core type, with the sum over the calls as its count. That includes what
 *          the markers count between their two readings, about six loads.
 * @calls: the calls that ran on that core type
 * @dropped: the region's calls that could not be counted
 * @min: the least that one call counted
 * @max: the most
 */
struct pmc_region_result {
	const char *region;
	const struct pmc_result *result;
	uint64_t calls;
	uint64_t dropped;
	uint64_t min;
	uint64_t max;
};

/**
 * pmc_session_new() - make a session that has no events and is not counting
 *
 * Context: Any thread. One thread at a time may use a session, in the process that made it.
 * Return: The session, or NULL if memory ran out.
 */
struct pmc_session *pmc_session_new(void);

/**
 * pmc_session_add() - add events to a session that is not counting, and forget its results
 * @session: the session
 * @events: events as for "pmcctl stat -e", such as "l1_hit:u,0xd1:0x08:u"
 *
 * Context: As pmc_session_new().
 * Return: 0; -EINVAL for bad text; -ENODEV if this machine cannot count; -EBUSY while counting.
 */
int pmc_session_add(struct pmc_session *session, const char *events);

/**
 * pmc_session_start() - take the counters, and count from zero
 * @session: the session
 * @cpus: a list such as "0,2-3", to count everything on those CPUs; or NULL, to count the threads
 *        of this process and the threads and children that they start
 *
 * Context: As pmc_session_new().
 * Return: 0; -E2BIG if the events do not fit the counters together; -EBUSY if another session or
 * perf has them; -ENOENT if the module is not loaded; -EACCES; or another negative errno.
 */
int pmc_session_start(struct pmc_session *session, const char *cpus);

/**
 * pmc_session_read() - bring the results up to date, and go on counting
 * @session: the session
 *
 * Context: As pmc_session_new().
 * Return: 0; -EINVAL if it is not counting; -ESHUTDOWN, with invalid results, if "pmcctl stop"
 * ended it; or another negative errno.
 */
int pmc_session_read(struct pmc_session *session);

/**
 * pmc_session_stop() - read the final results, and give the counters back
 * @session: the session, which may be started again
 *
 * Context: As pmc_session_new().
 * Return: As pmc_session_read(). The counters are given back in any case.
 */
int pmc_session_stop(struct pmc_session *session);

/**
 * pmc_session_result() - get a result of the last read or stop
 * @session: the session
 * @index: from 0. Results follow the order of the events, with one for each core type counted.
 *
 * Context: As pmc_session_new().
 * Return: A result that lasts until the next add, start or free; NULL after the last one.
 */
const struct pmc_result *pmc_session_result(const struct pmc_session *session, size_t index);

/**
 * pmc_session_region() - get what a region of <pmcctl/region.h> counted, as of the last read or stop
 * @session: the session
 * @index: from 0. Each region that has had a call has one for each of pmc_session_result()'s.
 *
 * Context: As pmc_session_new().
 * Return: A result that lasts until the next call that changes @session; NULL after the last one.
 */
const struct pmc_region_result *pmc_session_region(const struct pmc_session *session, size_t index);

/**
 * pmc_session_warning() - get a reason to distrust the results, such as an erratum
 * @session: the session
 * @index: from 0
 *
 * Context: As pmc_session_new().
 * Return: A line that lasts as long as the results; NULL after the last one.
 */
const char *pmc_session_warning(const struct pmc_session *session, size_t index);

/**
 * pmc_session_error() - explain the last failure
 * @session: the session
 *
 * Context: As pmc_session_new().
 * Return: One line with the cause and any fix, which lasts until the next call with @session.
 */
const char *pmc_session_error(const struct pmc_session *session);

/**
 * pmc_session_free() - stop a session if it is counting, and free it
 * @session: the session, or NULL
 *
 * Context: As pmc_session_new(), or in a forked child. There it frees only the child's copy, and
 * the parent's session goes on counting.
 */
void pmc_session_free(struct pmc_session *session);

#ifdef __cplusplus
}
#endif

#endif
