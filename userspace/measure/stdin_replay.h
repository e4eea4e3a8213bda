/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The standard input of a command that runs several times. */
#ifndef PMC_MEASURE_STDIN_REPLAY_H
#define PMC_MEASURE_STDIN_REPLAY_H

#include <stdbool.h>
#include <sys/types.h>

struct pmc_input {
	off_t start; /* of a file, or -1 */
	int runs;
	bool had_data, had_writer; /* a pipe, before the first run */
	int traffic; /* an inotify file that is readable once data has entered or left it, or -1 */
};

/* Unless the command is @repeated, the others do nothing. */
void pmc_input_open(struct pmc_input *input, bool repeated);
/* Call it before each run. */
void pmc_input_rewind(struct pmc_input *input);
/* Whether several runs have had to share what came through a pipe. */
bool pmc_input_shared(const struct pmc_input *input);
void pmc_input_close(struct pmc_input *input);

#endif
