// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The cause and the fix for each reason that the module gives for refusing a request. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/device/device.h"
#include "lib/common/sysfs.h"
#include "lib/common/text.h"

#define PASS_PMU "in a virtual machine, turn on the virtual PMU (with KVM: -cpu host,pmu=on)"
#define SEND_INFO "report this, with the output of 'pmcctl info'"
#define WATCHDOG_STAYS "the NMI watchdog holds a counter and cannot be paused: "
#define WATCHDOG_OFF "'sysctl kernel.nmi_watchdog=0'"

/* A NULL cause or fix is one that has details, and is written by detailed_cause(). */
static const struct {
	const char *cause, *fix;
} reasons[] = {
	[PMC_REASON_NOT_INTEL] = { "the loaded module does not know this maker's or this family's counters",
				   "on AMD's Zen, run 'pmcctl unload' as root, so that the installed module is loaded next; elsewhere use perf" },
	[PMC_REASON_NO_PMU] = { "this machine has no performance counters (PMU) of version 2 or later",
				PASS_PMU },
	[PMC_REASON_NOT_COUNTING] = { NULL, PASS_PMU },
	[PMC_REASON_SESSION] = { NULL, NULL },
	[PMC_REASON_PERF] = { NULL,
			      "wait for it to end, or stop it; the two cannot count together" },
	[PMC_REASON_WATCHDOG] = { NULL, NULL },
	[PMC_REASON_ENABLED] = { NULL,
				 "stop the tool that uses it; if none does, --force takes it over" },
	[PMC_REASON_SUSPENDING] = { "the machine is being suspended",
				    "try again after it resumes" },
	[PMC_REASON_CPU] = { NULL, "leave it out of -C, or bring it online" },
	[PMC_REASON_CORE_TYPE] = { NULL, "try again, or leave that CPU out with -C" },
	[PMC_REASON_COUNTER] = { NULL, SEND_INFO },
	[PMC_REASON_BITS] = { NULL, "leave out the modifier that sets them" },
	[PMC_REASON_MSR_FAULT] = { NULL, "a hypervisor may hide it; otherwise " SEND_INFO },
	[PMC_REASON_MSR_IGNORED] = { NULL, "a hypervisor may hide it; otherwise " SEND_INFO },
	[PMC_REASON_PRIVILEGE] = { NULL, NULL },
	[PMC_REASON_LOCKDOWN] = { "probes are refused while the kernel is in lockdown=confidentiality",
				  "use a region in a signed module, or boot with lockdown=integrity" },
	[PMC_REASON_PROBE_UNKNOWN] = { NULL,
				       "load the module that has it; /proc/kallsyms has all names" },
	[PMC_REASON_PROBE_OWN] = { NULL, "probe its caller" },
	[PMC_REASON_PROBE_REFUSED] = { NULL, "probe its caller, or a function that it calls" },
	[PMC_REASON_TARGET] = { NULL, NULL },
	[PMC_REASON_PROBES_OFF] = { "this kernel's probes are missing, or switched off",
				    "write 1 to /proc/sys/kernel/ftrace_enabled and /sys/kernel/debug/kprobes/enabled" },
	[PMC_REASON_OPTION_UNKNOWN] = { "the loaded module lacks an option that this pmcctl needs",
					"as root, run 'pmcctl unload', so that the installed module is loaded next" },
	[PMC_REASON_OPTION_MALFORMED] = { "the module found an option malformed", SEND_INFO },
	[PMC_REASON_MEMORY] = { NULL,
				"lower --max-rows, --max-regions or --max-paths, or count on fewer CPUs with -C" },
	[PMC_REASON_NO_CLOCK] = { "the kernel does not know the rate of the time-stamp counter",
				  "leave out duration_time and --calls" },
	[PMC_REASON_TRACEPOINT] = { NULL, "probe a function that it calls" },
	[PMC_REASON_CGROUP] = { "the target is not a cgroup of version 2", "use -p" },
};

static void session_cause(struct pmc_device *device, struct pmc_error *error)
{
	bool live = !pmc_device_refresh(device, NULL) && device->live.id;
	char owner[256] = "it has just ended";

	if (live)
		pmc_describe_owner(&device->live, owner, sizeof(owner));
	pmc_error_set(error, "a session is already running: %s", owner);
	pmc_error_fix(error, "%s", live ? pmc_stop_advice(&device->live) : "try again");
}

static const char *become_root(void)
{
	return geteuid() ? "run as root (sudo)" : "run on the host, where root has that capability";
}

static void target_cause(int code, struct pmc_error *error)
{
	if (code == -ESRCH) {
		pmc_error_set(error, "the process to count has ended");
		pmc_error_fix(error, "give a running process");
	} else {
		pmc_error_set(error,
			      "you may not trace the process to count without CAP_SYS_PTRACE");
		pmc_error_fix(error, "give a running process of your own, or %s", become_root());
	}
}

static void perf_cause(struct pmc_error *error)
{
	char user[64];

	if (pmc_find_perf_user(user, sizeof(user)))
		pmc_error_set(error, "perf holds the counters, probably for %s", user);
	else
		pmc_error_set(error,
			      "perf holds the counters, for another user or a virtual machine");
}

static void watchdog_cause(int code, struct pmc_error *error)
{
	if (code == -EACCES && pmc_file_says("/sys/fs/selinux/enforce", "1")) {
		pmc_error_set(error, WATCHDOG_STAYS "SELinux denies the write to its sysctl");
		pmc_error_fix(error, geteuid() ?
					     "run as root (sudo), or have root run " WATCHDOG_OFF :
					     "run " WATCHDOG_OFF " from an unconfined root shell");
	} else if (code == -EROFS) {
		pmc_error_set(error, WATCHDOG_STAYS "/proc/sys is read-only here");
		pmc_error_fix(error, "outside the container, as root, run " WATCHDOG_OFF);
	} else if (code == -ENOENT) {
		pmc_error_set(error,
			      WATCHDOG_STAYS "/proc/sys/kernel/nmi_watchdog is missing here");
		pmc_error_fix(error, "mount proc on /proc, or have root run " WATCHDOG_OFF
				     " where it is mounted");
	} else {
		pmc_error_set(error, WATCHDOG_STAYS "%s", strerror(-code));
		pmc_error_fix(error, "as root, run " WATCHDOG_OFF);
	}
}

static const char *probe_name(const struct pmc_probe_spec *probes,
			      const struct pmc_failure *failure)
{
	return probes ? probes[failure->index].name : "";
}

static void detailed_cause(struct pmc_device *device, int code, const struct pmc_failure *failure,
			   const struct pmc_probe_spec *probes, struct pmc_error *error)
{
	unsigned long long value = failure->value;
	unsigned int cpu = failure->cpu, msr = failure->msr;

	switch (failure->reason) {
	case PMC_REASON_NOT_COUNTING:
		pmc_error_set(error, "the counters of CPU %u accept writes but count nothing", cpu);
		break;
	case PMC_REASON_SESSION:
		session_cause(device, error);
		break;
	case PMC_REASON_PERF:
		perf_cause(error);
		break;
	case PMC_REASON_WATCHDOG:
		watchdog_cause(code, error);
		break;
	case PMC_REASON_ENABLED:
		pmc_error_set(error, "something else enabled a counter of CPU %u: MSR %#x is %#llx",
			      cpu, msr, value);
		break;
	case PMC_REASON_CPU:
		pmc_error_set(error, "CPU %u is not online", cpu);
		break;
	case PMC_REASON_CORE_TYPE:
		pmc_error_set(error, "CPU %u is of a core type (%#llx) that was not planned for",
			      cpu, value);
		break;
	case PMC_REASON_COUNTER:
		pmc_error_set(error, "CPU %u lacks the counter chosen for event %u of this pass",
			      cpu, failure->index + 1);
		break;
	case PMC_REASON_BITS:
		pmc_error_set(error, "CPU %u does not allow bits %#llx in event %u of this pass",
			      cpu, value, failure->index + 1);
		break;
	case PMC_REASON_MSR_FAULT:
		pmc_error_set(error,
			      "MSR %#x faulted on CPU %u (value %#llx); all CPUs were restored",
			      msr, cpu, value);
		break;
	case PMC_REASON_MSR_IGNORED:
		pmc_error_set(error, "MSR %#x of CPU %u did not keep %#llx; all CPUs were restored",
			      msr, cpu, value);
		break;
	case PMC_REASON_PROBE_UNKNOWN:
		pmc_error_set(error, "the kernel has no function '%s'",
			      probe_name(probes, failure));
		break;
	case PMC_REASON_PROBE_OWN:
		pmc_error_set(error, "cannot probe '%s': it is one of pmcctl's own functions",
			      probe_name(probes, failure));
		break;
	case PMC_REASON_PROBE_REFUSED:
		pmc_error_set(error, "the kernel does not allow a probe on '%s': %s",
			      probe_name(probes, failure), strerror(-code));
		break;
	case PMC_REASON_TRACEPOINT:
		pmc_error_set(error, "this kernel lacks the tracepoints that a probe of '%s' needs",
			      probe_name(probes, failure));
		break;
	case PMC_REASON_MEMORY:
		pmc_error_set(
			error,
			"the details of calls need %llu MiB, and the machine can spare %u MiB",
			(value + (1 << 20) - 1) >> 20, failure->index);
		break;
	case PMC_REASON_PRIVILEGE:
		pmc_error_set(error, "--probe, --no-prefetch, --force, -G, %s need CAP_SYS_ADMIN",
			      "--by on whole CPUs, and --max-regions or --max-parts above 4096");
		pmc_error_fix(error, "%s, or leave the option out", become_root());
		break;
	default:
		target_cause(code, error);
	}
}

int pmc_explain_refusal(struct pmc_device *device, int code, const struct pmc_failure *failure,
			const struct pmc_probe_spec *probes, struct pmc_error *error)
{
	uint32_t reason = failure->reason;

	if (code == -ESHUTDOWN)
		return pmc_fail(error, code, "the session was ended by 'pmcctl stop'");
	if (reason == PMC_REASON_NONE || reason >= PMC_COUNT_OF(reasons)) {
		pmc_error_set(error, "the module refused to count: %s", strerror(-code));
		if (code == -ENOMEM)
			pmc_error_fix(
				error,
				"lower --max-regions, --max-tasks, --max-calls or --max-parts");
		return code;
	}
	if (reasons[reason].cause)
		pmc_error_set(error, "%s", reasons[reason].cause);
	else
		detailed_cause(device, code, failure, probes, error);
	if (reasons[reason].fix)
		pmc_error_fix(error, "%s", reasons[reason].fix);
	return reason == PMC_REASON_NOT_COUNTING ? -ENODATA : code;
}
