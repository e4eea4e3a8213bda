// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Functions to probe, from pmc_many_1000() to pmc_many_2099(). A write to the parameter calls each. */
#include <linux/module.h>

/* clang-format off */
#define TEN(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4) \
	       ONE(n##5) ONE(n##6) ONE(n##7) ONE(n##8) ONE(n##9)
#define HUNDRED(n) TEN(n##0) TEN(n##1) TEN(n##2) TEN(n##3) TEN(n##4) \
		   TEN(n##5) TEN(n##6) TEN(n##7) TEN(n##8) TEN(n##9)
#define ALL HUNDRED(10) HUNDRED(11) HUNDRED(12) HUNDRED(13) HUNDRED(14) HUNDRED(15) \
	    HUNDRED(16) HUNDRED(17) HUNDRED(18) HUNDRED(19) HUNDRED(20)

#define ONE(n) static __attribute__((__noipa__)) int pmc_many_##n(void) { return n; }
ALL
#undef ONE

#define ONE(n) + pmc_many_##n()
	/* clang-format on */

	static int
	call_all(const char *text, const struct kernel_param *parameter)
{
	return (0 ALL) ? 0 : -EIO;
}

module_param_call(call, call_all, NULL, NULL, 0200);

MODULE_DESCRIPTION("Many functions, for pmcctl's tests");
MODULE_LICENSE("Dual MIT/GPL");
