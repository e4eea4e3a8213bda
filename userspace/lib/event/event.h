/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Events: from what a user typed to what each core type must be told. */
#ifndef PMC_LIB_EVENT_EVENT_H
#define PMC_LIB_EVENT_EVENT_H

#include "lib/common/notes.h"
#include "lib/event/software.h"
#include "lib/vendor/encoding.h"

#define PMC_MAX_LISTED_EVENTS 1024
#define PMC_PASS_EVENTS 16

struct pmc_event {
	char *text; /* as it was typed, without its group's braces */
	char *label; /* from name=, or NULL */
	bool user, kernel; /* the rings that count; at least one */
	unsigned int group; /* events with the same number, unless 0, share a pass */
	bool for_metric; /* nobody typed it, so a core type that lacks it need not say so */
	bool for_cache; /* appended by pmc_plan_cache() */
	/*
	 * By index into the machine's types, and present on at least one unless it is one of perf's
	 * generic names. A raw code can have another name and role on each, so counts of different
	 * core types are never added.
	 */
	struct pmc_encoding on[PMC_MAX_TYPES];
};

/* Events that are counted together, as ascending indexes into their list. */
struct pmc_event_set {
	size_t count;
	size_t events[PMC_PASS_EVENTS];
};

/* Starts zeroed, and keeps the order in which events were given. */
struct pmc_event_list {
	struct pmc_event *events;
	size_t count;
	unsigned int groups; /* the highest group number in use */
	bool for_metrics; /* formulas are being read, so the events of top-down need no table */
	struct pmc_event_set *wishes; /* each gets one pass, if it fits; the largest first */
	size_t wish_count;
	/* These need no counter, so they are not among @events. Each text is here once. */
	bool takes_software;
	struct pmc_software_event software[PMC_MAX_SOFTWARE_EVENTS];
	size_t n_software;
	bool timed; /* PMC_DURATION_TIME is one of them */
	struct pmc_notes notes; /* how the text was read: worth showing, nothing to worry about */
	struct pmc_notes warnings; /* belong in the record too */
};

/*
 * Appends the events of one argument: "a,b", "{a,b}:u,c" or "@FILE". Text that is refused gives
 * -EINVAL, a file that cannot be read its own errno, and an event table -EBADMSG; the list then
 * has no more events than before.
 */
int pmc_events_parse(struct pmc_event_list *list, const struct pmc_machine *machine,
		     const char *text, struct pmc_error *error);

/*
 * Appends the machine's event for @role, whose text is the role's id. @rings is "" for both
 * modes, "u" or "k". Returns its index in the list, or -ENOENT if no core type has one.
 */
int pmc_events_add_role(struct pmc_event_list *list, const struct pmc_machine *machine,
			enum pmc_role role, const char *rings, struct pmc_error *error);
/* Adds to the wishes. 0 or -ENOMEM. */
int pmc_events_wish(struct pmc_event_list *list, const struct pmc_event_set *set);
/* Keeps only the first @count events. */
void pmc_events_truncate(struct pmc_event_list *list, size_t count);
void pmc_events_free(struct pmc_event_list *list);

#endif
