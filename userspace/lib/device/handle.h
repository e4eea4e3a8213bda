/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How the file through which user regions count gets to them. */
#ifndef PMC_LIB_DEVICE_HANDLE_H
#define PMC_LIB_DEVICE_HANDLE_H

#include <stddef.h>

#define PMC_HANDLE_VARIABLE "PMCCTL_HANDLE"
#define PMC_HANDLE_TEXT_SIZE 64

/* Marks @fd as a handle, and writes the variable's value for a program that inherits it. */
int pmc_handle_publish(int fd, char text[PMC_HANDLE_TEXT_SIZE]);
/* Makes this process's regions count through @fd; -1 ends that. */
void pmc_handle_use(int fd);

#endif
