/* Makes up the address of a host: typed for SSH and Kubernetes, picked from squeue for Slurm.
 *
 * Signal "chosen" (const char *address): the address is a valid one. */
#pragma once

#include <adwaita.h>

#define STK_TYPE_HOST_FORM (stk_host_form_get_type ())
G_DECLARE_FINAL_TYPE (StkHostForm, stk_host_form, STK, HOST_FORM, AdwPreferencesGroup)
