// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling a pass that overran from the ordinary lateness of a busy machine. */
#include <sys/param.h>

#include "measure/run/timing.h"

/* 5%, by which the analysis too lets passes differ. */
#define TOLERATED_PART 20
/* Waiting for a time slice, and for every CPU to be read, seldom takes longer. */
#define ORDINARY_NS 100000000
/* Beyond this, something held pmcctl up. */
#define HELD_UP_NS 500000000
#define MOST_TRIES_IF_ORDINARY 4
#define MOST_TRIES 8

static bool differ(int64_t a, int64_t b)
{
	return MAX(a, b) - MIN(a, b) > MIN(a, b) / TOLERATED_PART;
}

static int64_t lateness(const struct pmc_pass_time *time)
{
	if (!time->due || time->elapsed < time->due || !differ(time->elapsed, time->due))
		return 0;
	return time->elapsed - time->due;
}

static void widen(struct pmc_time_range *range, int64_t length)
{
	if (!range->least || length < range->least)
		range->least = length;
	range->most = MAX(range->most, length);
}

/* Lateness that is the same in every pass, as that of reading many CPUs is, distorts nothing. */
static bool stands_out(const struct pmc_timing *timing, const struct pmc_pass_time *time)
{
	return timing->compared && differ(time->elapsed, timing->tried.least);
}

bool pmc_timing_try_again(struct pmc_timing *timing, const struct pmc_pass_time *time, int tries)
{
	int64_t late = lateness(time);

	if (!late || late > HELD_UP_NS || time->suspended || !stands_out(timing, time) ||
	    tries >= (late > ORDINARY_NS ? MOST_TRIES : MOST_TRIES_IF_ORDINARY))
		return false;
	widen(&timing->tried, time->elapsed);
	return true;
}

const char *pmc_timing_judge(struct pmc_timing *timing, const struct pmc_pass_time *time,
			     struct pmc_record *record)
{
	/* Otherwise its counts are those of the command's whole work, however long that took. */
	bool length_counts = time->timed || !timing->command_alone;
	int64_t allowed = stands_out(timing, time) ? ORDINARY_NS : HELD_UP_NS;

	if (time->suspended && (time->timed || (timing->compared && length_counts)))
		return "was under way when the machine was suspended";
	if (lateness(time) > allowed && (timing->compared || length_counts))
		return pmc_record_textf(record, "lasted %.3f s instead of %g s",
					(double)time->elapsed / 1e9, (double)time->due / 1e9);
	if (time->paused && timing->compared && length_counts)
		return "was paused while the command ran";
	if (time->timed) {
		widen(&timing->tried, time->elapsed);
		widen(&timing->run, time->elapsed);
	}
	return NULL;
}

void pmc_timing_end_run(struct pmc_timing *timing, bool valid)
{
	if (valid && timing->run.least) {
		widen(&timing->kept, timing->run.least);
		widen(&timing->kept, timing->run.most);
	}
	timing->run = (struct pmc_time_range){ 0 };
}

void pmc_timing_warn(const struct pmc_timing *timing, struct pmc_record *record)
{
	double least = (double)timing->kept.least, most = (double)timing->kept.most;

	if (differ(timing->kept.least, timing->kept.most))
		pmc_record_warn(
			record,
			"the passes lasted from %.2f to %.2f ms, so means and figures that mix passes may be off by up to %.0f%%; use a longer --duration",
			least / 1e6, most / 1e6, 100 * (most - least) / least);
}
