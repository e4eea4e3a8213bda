/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The syntax of one event, in the notations of perf, libpfm4, PCM, nanoBench and the manuals. */
#ifndef PMC_LIB_EVENT_SPEC_H
#define PMC_LIB_EVENT_SPEC_H

#include "lib/event/event.h"

#define PMC_SPEC_MAX 512

/* What the text says, before any core is considered. */
struct pmc_spec {
	const char *text;
	char name[PMC_EVENT_NAME_MAX]; /* empty for a raw code */
	char label[PMC_EVENT_NAME_MAX];
	bool wide; /* the selector is AMD's, whose event codes have 12 bits */
	char pfm[32]; /* from "hsw::NAME" */
	const char *core_type; /* from "cpu_atom/.../", or NULL */
	uint64_t config;
	uint64_t given; /* the fields of @config that the text sets, if only to zero */
	uint64_t offcore;
	bool has_offcore;
	uint64_t frontend;
	uint64_t rings_on, rings_off;
	bool rings_in_selector;
	bool sampling; /* it asks for a precision or a period */
};

/* Keeps a pointer to @text. Returns 0 or -EINVAL. */
int pmc_spec_parse(struct pmc_spec *spec, const char *text, bool wide, struct pmc_error *error);

/*
 * For PCM's "event=0xd1,umask=0x01": a bit that stands for the key that starts @text, whichever way
 * it is spelt; 0 if @text does not start with a term.
 */
uint32_t pmc_spec_key(const char *text);

/* Refuses the event; the cause starts with its text. Both yield -EINVAL. */
int pmc_spec_refuse(const struct pmc_spec *spec, struct pmc_error *error, const char *format, ...)
	PMC_PRINTF(3, 4);
#define pmc_spec_advise(error, ...) (pmc_error_fix(error, __VA_ARGS__), -EINVAL)

/* A key=value term or a flag. -ENOENT, with @error untouched, if @term is neither. */
int pmc_spec_term(struct pmc_spec *spec, const char *term, struct pmc_error *error);
/* A whole selector, as in perf's rNNN. */
int pmc_spec_selector(struct pmc_spec *spec, uint64_t selector, struct pmc_error *error);
int pmc_spec_code(struct pmc_spec *spec, uint64_t event, uint64_t umask, struct pmc_error *error);

/* The two ways to read a number. One that does not fit is UINT64_MAX. */
struct pmc_spec_number {
	uint64_t hex, decimal;
	bool marked; /* as hex, by "0x" or a final 'H' */
	bool letters; /* it has hex digits beyond 9 */
};

bool pmc_spec_number_parse(struct pmc_spec_number *number, const char *text);

#endif
