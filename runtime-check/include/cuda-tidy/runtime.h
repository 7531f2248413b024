/*===- runtime.h - The runtime checker's interface ----------------*- C -*-===*\
|*
|* Link with libcudatidy_rt.so. Every function is thread-safe.
|*
\*===----------------------------------------------------------------------===*/

#ifndef CUDA_TIDY_RUNTIME_H
#define CUDA_TIDY_RUNTIME_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Non-zero once CUDA has started and its calls are being checked. */
int cuda_tidy_is_checking(void);

/* The number of this process's findings since they were last cleared or kept.
 */
size_t cuda_tidy_finding_count(void);

/* A finding's report, or null if there is none with this index. The text is
 * valid until the findings are cleared or kept. */
const char *cuda_tidy_finding_text(size_t Index);

/* Both set the count to zero, and let the same faults be reported again.
 * Cleared findings are withdrawn. Kept ones stay in the exit status and in
 * --output, and a later clear leaves them there. */
void cuda_tidy_clear_findings(void);
void cuda_tidy_keep_findings(void);

/* Between these two, the calling thread's CUDA calls still order work, but take
 * part in no finding. Regions may nest. */
void cuda_tidy_ignore_begin(void);
void cuda_tidy_ignore_end(void);

/* Declare synchronisation that the checker cannot see, such as an atomic flag.
 * What a thread did before a release comes before what another does after a
 * later acquire of the same address. */
void cuda_tidy_release(const volatile void *Object);
void cuda_tidy_acquire(const volatile void *Object);

/* Declare a lock of your own: call the first after taking it, and the second
 * before giving it up. */
void cuda_tidy_lock_acquired(const volatile void *Lock);
void cuda_tidy_lock_releasing(const volatile void *Lock);

#ifdef __cplusplus
}
#endif

#endif /* CUDA_TIDY_RUNTIME_H */
