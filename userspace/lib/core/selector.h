/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The fields of IA32_PERFEVTSELx (Intel's SDM vol. 3, "Architectural Performance Monitoring") and of
 * PerfEvtSeln (AMD's APM vol. 2, "Performance Monitoring Counters"), which differ from bit 32 on.
 */
#ifndef PMC_LIB_CORE_SELECTOR_H
#define PMC_LIB_CORE_SELECTOR_H

#define PMC_SEL_EVENT 0xffULL
#define PMC_SEL_UMASK (0xffULL << 8)
#define PMC_SEL_USER (1ULL << 16)
#define PMC_SEL_KERNEL (1ULL << 17)
#define PMC_SEL_EDGE (1ULL << 18)
#define PMC_SEL_PIN (1ULL << 19)
#define PMC_SEL_INTERRUPT (1ULL << 20)
#define PMC_SEL_ANY_THREAD (1ULL << 21)
#define PMC_SEL_ENABLE (1ULL << 22)
#define PMC_SEL_INVERT (1ULL << 23)
#define PMC_SEL_CMASK (0xffULL << 24)
#define PMC_SEL_IN_TX (1ULL << 32)
#define PMC_SEL_IN_TX_CP (1ULL << 33)
#define PMC_SEL_EQUAL (1ULL << 36)
#define PMC_SEL_UMASK2 (0xffULL << 40)
/* AMD's event codes have 12 bits. */
#define PMC_SEL_EVENT_HIGH (0xfULL << 32)
#define PMC_SEL_WIDE_EVENT (PMC_SEL_EVENT | PMC_SEL_EVENT_HIGH)
#define PMC_WIDEST_EVENT 0xfff

/* Intel's: what is counted, as against how it is counted. */
#define PMC_SEL_CODE (PMC_SEL_EVENT | PMC_SEL_UMASK | PMC_SEL_UMASK2)
#define PMC_SEL_MODIFIERS                                                                   \
	(PMC_SEL_EDGE | PMC_SEL_INVERT | PMC_SEL_CMASK | PMC_SEL_IN_TX | PMC_SEL_IN_TX_CP | \
	 PMC_SEL_EQUAL)
/* Bits that other tools print with a selector, and that are no part of its event. */
#define PMC_SEL_CONTROL (PMC_SEL_USER | PMC_SEL_KERNEL | PMC_SEL_INTERRUPT | PMC_SEL_ENABLE)

#define PMC_CODE(event, umask) ((event) | (umask) << 8)
#define PMC_WIDE_CODE(event, umask) (PMC_CODE((event) & 0xff, umask) | ((event) & 0xf00ULL) << 24)
#define PMC_WIDE_EVENT(config) ((unsigned int)(((config) & 0xff) | ((config) >> 24 & 0xf00)))
/* AMD's event that lends its counter's adder to the even counter before it. */
#define PMC_MERGE_CODE PMC_WIDE_CODE(0xfff, 0x00)
#define PMC_UMASK2(umask) ((umask##ULL) << 40)
/* Intel's tables and perf write the event of fixed counter n as event 0, umask n + 1. */
#define PMC_FIXED_CODE(n) PMC_CODE(0, (n) + 1)

#endif
