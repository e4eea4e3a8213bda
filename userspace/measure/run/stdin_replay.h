/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The standard input of a command that runs several times. */
#ifndef PMC_MEASURE_STDIN_REPLAY_H
#define PMC_MEASURE_STDIN_REPLAY_H

#include <stdbool.h>
#include <sys/types.h>

struct pmc_stdin_replay {
	off_t start; /* of a file, or -1 */
	int runs;
	bool had_data, had_writer; /* a pipe, before the first run */
	int traffic; /* an inotify file that is readable once data has entered or left it, or -1 */
};

/* Unless the command is @repeated, the others do nothing. */
void pmc_stdin_replay_open(struct pmc_stdin_replay *input, bool repeated);
/* Call it before each run. */
void pmc_stdin_replay_rewind(struct pmc_stdin_replay *input);
/* Whether several runs have had to share what came through a pipe. */
bool pmc_stdin_replay_shared(const struct pmc_stdin_replay *input);
void pmc_stdin_replay_close(struct pmc_stdin_replay *input);

#endif
