/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How much memory this process's control groups allow it. */
#ifndef PMC_BENCH_CGROUP_LIMIT_H
#define PMC_BENCH_CGROUP_LIMIT_H

#include <stddef.h>

/*
 * The lowest limit, in bytes, of a process's cgroup and of those above it, or SIZE_MAX. @cgroups
 * and @mounts are the paths of its "cgroup" and "mounts" files in /proc.
 */
size_t pmc_cgroup_memory_limit(const char *cgroups, const char *mounts);

#endif
