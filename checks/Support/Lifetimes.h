//===- Lifetimes.h - One thread ends what another uses ----------*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_LIFETIMES_H
#define CUDATIDY_CHECKS_SUPPORT_LIFETIMES_H

#include "Support/Inquiry.h"

namespace cudatidy::analysis {

/// What may excuse a free or a destruction that is not ordered after another
/// thread's use, locks aside.
Truth mayBeOverBy(const Inquiry &Q, EventId Use, EventId End);

/// A stream, event, graph or library handle is destroyed, and another thread
/// may still pass it to a call.
struct EarlyDestruction {
  const HandleUse &End;
  EventId Use;
};

/// At most one for each handle.
std::vector<EarlyDestruction> findEarlyDestructions(Inquiry &Q);

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_LIFETIMES_H
