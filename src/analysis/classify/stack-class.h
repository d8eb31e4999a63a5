/* What a whole stack means, from the meanings of its frames. */
#pragma once

#include "analysis/classify/meanings.h"

/* It fits into one register: there is one for each node, and every rule passes them around. */
typedef struct
{
  guint32 own_frame; /* the node of the innermost frame of the user's own; STK_NONE without one */
  guint leaf : 6;    /* the StkMeaning of the innermost frame */
  guint context : 3; /* what the callers are about: a meaning up to FETCH */
  guint wait : 6;    /* what it waits for: LOADER, a meaning from IDLE on, or NONE */
  guint own : 1;     /* the innermost Python frame is the user's own */
  guint in_own_file : 1;
  guint in_thread : 1;     /* not the process's first thread */
  guint in_task : 1;       /* run by an event loop */
  guint in_background : 1; /* library code under a BACKGROUND or LISTEN frame */
  guint in_pool : 1;       /* any work that it waits for comes from the job itself */
  guint in_worker : 1;     /* run by a loader's worker */
  guint in_pipeline : 1;
  guint in_request : 1; /* library code under a REQUEST frame */
  guint in_acquire : 1; /* likewise under an ACQUIRE or CONNECTION frame */
  guint in_connection_pool : 1;
  guint in_result : 1;
  guint in_debugger : 1;

  /* Only a trace tells these. */
  guint computes : 1; /* it runs Python code, so it waits for nothing */
  guint native : 1;   /* it runs without the GIL: it computes, or spins while it waits */
  guint foreign : 1;  /* what it waits for is known to be no process of the job */
} StkStackClass;

G_STATIC_ASSERT (STK_N_MEANINGS <= 1 << 6 && STK_MEANING_FETCH < 1 << 3);

#define STK_STACK_CLASS_INIT ((StkStackClass){ .own_frame = STK_NONE })

/* One class for each node of the profile. */
StkStackClass *stk_stack_classes_new (const StkProfile *profile);

/* The class of `node`, whose frame is `function`, from that of its caller. */
StkStackClass stk_stack_class_step (StkStackClass caller, guint32 node, const StkFunction *function,
                                    StkMeaning meaning);

StkCategory stk_stack_class_category (StkStackClass stack_class);

static inline gboolean
stk_stack_class_meets_peers (StkStackClass stack_class)
{
  return stack_class.context == STK_MEANING_COLLECTIVE || stack_class.context == STK_MEANING_SYNC
         || stack_class.context == STK_MEANING_DEVICE;
}

/* Whether it counts as work, because neither a frame nor a status says that it waits. */
static inline gboolean
stk_stack_class_looks_busy (StkStackClass stack_class)
{
  return stack_class.wait == STK_MEANING_NONE && !stk_stack_class_meets_peers (stack_class);
}

/* Whether it waits for other threads or processes to finish, or to take what it hands over. */
gboolean stk_stack_class_depends_on_others (StkStackClass stack_class);
/* Whether it is a wait that a thread with nothing to do would be in. */
gboolean stk_stack_class_rests (StkStackClass stack_class);

/* The next frame of the user's own among the callers of `node`; STK_NONE without one. */
static inline guint32
stk_stack_classes_get_own_caller (const StkStackClass *classes, const StkProfile *profile,
                                  guint32 node)
{
  return classes[stk_profile_parent (profile, node)].own_frame;
}

/* The frame of `node`'s stack that made the call in which it waits; else `node`. */
guint32 stk_stack_classes_find_wait_frame (const StkStackClass *classes, const StkProfile *profile,
                                           guint32 node);

/* The frame that best names what the stack does: its collective or loader, else the innermost frame
 * of the user's own, else its wait frame. */
guint32 stk_stack_classes_find_title_frame (const StkStackClass *classes, const StkProfile *profile,
                                            guint32 node);
