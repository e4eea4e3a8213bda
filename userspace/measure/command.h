/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The measured command, and waiting for it, for a process, for a time or for a signal. */
#ifndef PMC_MEASURE_COMMAND_H
#define PMC_MEASURE_COMMAND_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "measure/targets.h"

#define PMC_NEVER INT64_MAX

struct pmc_watch {
	int signals; /* a signalfd */
	sigset_t mask; /* as we found it, for the command */
	struct sigaction on_child; /* likewise */
	struct pmc_targets *targets;
	int input; /* set it to be woken when that can be read; otherwise -1 */
	int interrupt; /* the first signal that asked us to end, or 0 */
	pid_t child; /* 0 once it has ended */
	int64_t next_look; /* for stopped processes; PMC_NEVER until the child is asked to end */
	bool continued; /* the last look found some */
	int gate; /* holds the child before exec, and brings back the errno of a failed one */
	bool adopts; /* the orphans of our children become ours */
	int status; /* the ended child's, from waitpid() */
};

enum pmc_wake {
	PMC_WAKE_TIME,
	PMC_WAKE_CHILD, /* it has ended */
	PMC_WAKE_TARGETS, /* all have ended */
	PMC_WAKE_INPUT,
	PMC_WAKE_INTERRUPT, /* never while there is a child: that gets the signal, and decides */
};

/* Takes over the signals that would end us. Opens @targets, and watches them too. */
int pmc_watch_open(struct pmc_watch *watch, struct pmc_targets *targets, struct pmc_error *error);
/* Call it before forking a child that pmc_child_end_descendants() may have to end. */
void pmc_watch_adopt(struct pmc_watch *watch);
/* A signal that came too late to matter is dropped, and the next one has its usual effect. */
void pmc_watch_close(struct pmc_watch *watch);
/* Nanoseconds, on the clock of deadlines. */
int64_t pmc_now(void);
enum pmc_wake pmc_watch_wait(struct pmc_watch *watch, int64_t deadline);

/* Forks a child that waits for its release. It inherits @handle for its regions, unless -1. */
int pmc_child_fork(struct pmc_watch *watch, char **command, int handle, struct pmc_error *error);
void pmc_child_release(struct pmc_watch *watch);
/* Ends the living child and its descendants, and waits. Returns false if some may be left. */
bool pmc_child_end_descendants(struct pmc_watch *watch);
/* Ends the child, if it lives, and waits for that. Returns the errno of a failed exec, or 0. */
int pmc_child_finish(struct pmc_watch *watch);

#endif
