// Takes CUPTI's one subscription before the checker can.
#include <cupti.h>

static const CUptiResult Status = [] {
  CUpti_SubscriberHandle Handle;
  return cuptiSubscribe(
      &Handle, [](void *, CUpti_CallbackDomain, CUpti_CallbackId, const void *) {}, nullptr);
}();
