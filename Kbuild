# SPDX-License-Identifier: GPL-2.0-only OR MIT

obj-m := pmcctl.o

# A folder includes only those below it here.
pmcctl-y := module/main.o
pmcctl-y += $(addprefix module/session/, arming.o beacon.o claim.o details.o device.o lifecycle.o \
	parts.o power.o readout.o sections.o session.o watchdog.o)
pmcctl-y += $(addprefix module/region/, area.o details.o functions.o grant.o hooked.o kernel.o \
	keys.o overhead.o probe.o rdpmc.o region.o rows.o source.o store.o tracepoints.o user.o)
pmcctl-y += $(addprefix module/task/, hook.o owner.o target.o task.o threads.o tracing.o turns.o)
pmcctl-y += $(addprefix module/pass/, cpu.o details.o marks.o parts.o pass.o pool.o table.o \
	thread.o)
pmcctl-y += $(addprefix module/pmu/, amd.o intel.o pmu.o reservation.o trial.o)

pmcctl_version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y := -std=gnu11 -I$(src)/module -I$(src)/module/include -I$(obj) \
	-DPMC_VERSION='"$(pmcctl_version)"'

# These run in every call or every switch: keep out the tracer's call, and a region's stack canary.
pmcctl_ends := region functions hooked tracepoints
$(foreach file,$(addprefix region/,$(pmcctl_ends)) task/tracing pass/cpu,\
	$(eval CFLAGS_REMOVE_module/$(file).o := $(CC_FLAGS_FTRACE)))
CFLAGS_module/region/region.o := -fno-stack-protector
# Some distributions check every index and shift, which would add 30 instructions to a call with
# details. A debug kernel keeps those checks. Older kernels go by the first name.
ifndef CONFIG_KASAN
$(foreach file,$(pmcctl_ends) $(addprefix module/region/,$(pmcctl_ends)) tracing module/task/tracing,\
	$(eval UBSAN_SANITIZE_$(file).o := n))
endif

# Distributions backport, so a kernel's version does not say which interfaces it has. Each name
# is defined in compat-features.h if its section of module/compat-probes.c compiles.
pmcctl_features := $(shell sed -n 's/^.ifdef PROBE_//p' $(src)/module/compat-probes.c)

quiet_cmd_pmcctl_features = PROBE   $@
      cmd_pmcctl_features = for feature in $(pmcctl_features); do \
		if $(CC) $(c_flags) -Wno-error -Werror=implicit-function-declaration \
			-Werror=incompatible-pointer-types -DPROBE_$$feature -fsyntax-only $< \
			2>/dev/null; then echo "$(pound)define PMC_HAVE_$$feature"; fi; \
	done >$@

$(obj)/compat-features.h: $(src)/module/compat-probes.c FORCE
	$(call if_changed,pmcctl_features)

$(addprefix $(obj)/,$(pmcctl-y)): $(obj)/compat-features.h
targets += compat-features.h
clean-files += compat-features.h
