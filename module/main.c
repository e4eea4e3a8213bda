// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loading and unloading. Neither touches the PMU. */
#include <linux/module.h>

#include "pass/cpu.h"
#include "region/area.h"
#include "region/keys.h"
#include "session/device.h"
#include "session/power.h"
#include "session/session.h"
#include "task/turns.h"

static int on_module(struct notifier_block *block, unsigned long event, void *module)
{
	/* Refusing the module is better than reporting that its regions never ran. */
	if (event == MODULE_STATE_COMING)
		return notifier_from_errno(pmc_session_module_coming());
	if (event == MODULE_STATE_GOING)
		pmc_session_module_going(module);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

static int __init pmc_init(void)
{
	int error;

	pmc_cpus_init();
	pmc_turns_init();
	error = pmc_power_init();
	if (error)
		return error;
	error = register_module_notifier(&module_notifier);
	if (error)
		goto no_notifier;
	pmc_keys_init();
	error = misc_register(&pmc_device);
	if (error)
		goto no_device;
	return 0;

no_device:
	pmc_keys_exit();
	unregister_module_notifier(&module_notifier);
no_notifier:
	pmc_power_exit();
	return error;
}

static void __exit pmc_exit(void)
{
	misc_deregister(&pmc_device);
	unregister_module_notifier(&module_notifier);
	pmc_power_exit();
	pmc_sessions_exit();
	pmc_areas_exit();
	pmc_keys_exit();
}

module_init(pmc_init);
module_exit(pmc_exit);

MODULE_DESCRIPTION("Direct access to Intel's and AMD's performance counters");
MODULE_LICENSE("Dual MIT/GPL");
MODULE_VERSION(PMC_VERSION);
