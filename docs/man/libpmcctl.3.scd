libpmcctl(3)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

libpmcctl - count hardware events in a C or C++ program

# SYNOPSIS

```
#include <pmcctl/region.h>

DEFINE_PMC_REGION(name);
DECLARE_PMC_REGION(name);
PMC_REGION_SCOPE(name);
void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark);
void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark);
void pmc_region_end_units(struct pmc_region *region, struct pmc_mark *mark,
                          uint64_t units);
struct pmc_region *pmc_region_named(const char *name);

#include <pmcctl/pmcctl.h>

struct pmc_session *pmc_session_new(void);
int pmc_session_add(struct pmc_session *s, const char *events);
int pmc_session_start(struct pmc_session *s, const char *cpus);
int pmc_session_read(struct pmc_session *s);
int pmc_session_stop(struct pmc_session *s);
const struct pmc_result *pmc_session_result(const struct pmc_session *s,
                                            size_t index);
const struct pmc_region_result *pmc_session_region(const struct pmc_session *s,
                                                   size_t index);
const char *pmc_session_warning(const struct pmc_session *s, size_t index);
const char *pmc_session_error(const struct pmc_session *s);
void pmc_session_free(struct pmc_session *s);
```

Build with *$(pkg-config --cflags --libs pmcctl)*.

# DESCRIPTION

The headers give each function's errors, and where it may be called.

## Regions

*DEFINE_PMC_REGION* names a region, at file scope. What a thread does between
*pmc_region_begin* and *pmc_region_end* is one call of it. *PMC_REGION_SCOPE*
makes a call of the rest of its block. Calls may nest, and a missing end is
harmless. *pmc_region_end_units* ends a call that did so many units of work,
which gives counts per unit. *pmc_region_named* gives the region of a name that
is made at run time; it copies the name, and the region is never freed.

The events are those of the session that counts the program: *pmcctl stat* or
*cache* with it as the command or with *-p*, *pmcctl start*, or its own. Unless
it is the command, it must be able to open _/dev/pmcctl_. With no session,
regions do nothing. With *PMCCTL_DISABLE* defined, they are compiled out.

A counted process may use the *rdpmc* instruction, and keeps the module loaded,
until each of its threads has made another call after the session.

## Sessions

A program that may open _/dev/pmcctl_ can count by itself, once the module is
loaded. It adds events, spelt as for *pmcctl*(1), and starts the session. A list
of _cpus_ counts everything on them; NULL counts this process and its children.

A read or a stop brings the results up to date. Use a result's _count_ only if
its _status_ is *PMC_RESULT_COUNTED*, and show the warnings with it.
*pmc_session_region* gives the same for the program's regions.

In a forked child, *pmc_session_free* frees only the child's copy, and the
parent goes on counting.

# RETURN VALUE

Functions that return int give 0 or a negative errno. *pmc_session_error* then
has the cause and the fix. The library prints nothing.

# SEE ALSO

*pmcctl*(1), and the programs in _share/pmcctl/example/program_ under the
installation's prefix.
