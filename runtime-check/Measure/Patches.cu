//===- Patches.cu - Device code that runs before each access --------------===//
//
// The Sanitizer API inserts calls to these functions into the program's
// kernels. Their signatures are fixed by sanitizer_patching.h, and a result of
// zero lets the kernel go on.
//
//===----------------------------------------------------------------------===//

#include "Log.h"

using namespace cudatidy::rt::log;

namespace {

class Launch {
public:
  __device__ Launch(void *Data, uint32_t Way)
      : State(*reinterpret_cast<DeviceState *>(
            reinterpret_cast<uint64_t>(Data) >> TicketBits << 8)),
        Ticket(reinterpret_cast<uint64_t>(Data) % (1U << TicketBits)), Way(Way),
        Count(State.Counts[Ticket % (sizeof State.Counts /
                                     sizeof *State.Counts)][Way != Load]) {}

  __device__ bool hasRoom() const {
    const uint64_t Now = Count;
    return Now >> 32 != Ticket || static_cast<uint32_t>(Now) < Quota;
  }

  /// Records elements of 2^Shift bytes each, from the address First on.
  __device__ void append(uint64_t First, uint32_t Shift, uint32_t Elements) {
    const uint64_t Key = First << 8 | Shift << 2 | Way;
    uint64_t Hash = (Key ^ uint64_t{Ticket} << 40) * 0x9E3779B97F4A7C15U;
    Hash = (Hash ^ Hash >> 32 ^ Elements) * 0xD6E8FEB86659FD93U;
    constexpr uint64_t Slots = sizeof State.Recent / sizeof *State.Recent;
    if (atomicExch(&State.Recent[(Hash >> 40) % Slots], Hash) == Hash)
      return;
    // The counter may still be that of an old launch.
    if (const uint64_t Old = __ldcg(&Count); Old >> 32 != Ticket)
      atomicCAS(&Count, Old, uint64_t{Ticket} << 32);
    if (static_cast<uint32_t>(atomicAdd(&Count, 1)) >= Quota)
      return;
    const uint64_t Index = atomicAdd(&State.Appended, 1);
    const auto Lap = static_cast<uint32_t>(Index / RingSize) % Laps + 1;
    // One 16-byte store, so that the host never sees half a record.
    *reinterpret_cast<uint4 *>(&State.Ring[Index % RingSize]) = make_uint4(
        static_cast<uint32_t>(Key), Key >> 32, Elements, Ticket << 8 | Lap);
  }

private:
  DeviceState &State;
  uint32_t Ticket;
  uint32_t Way;
  unsigned long long &Count;
};

/// The threads of a warp that access the same 32 elements make one record.
__device__ void recordElement(void *Data, uint64_t Address, uint32_t Size,
                              uint32_t Way) {
  Launch L(Data, Way);
  if (!L.hasRoom())
    return;
  const uint32_t Shift = 31 - __clz(Size);
  const uint64_t First = Address >> (Shift + 5) << (Shift + 5);
  const uint32_t Index = (Address >> Shift) % 32;
  uint32_t Lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(Lane));
  // Threads that came from different instructions may have converged here.
  const uint32_t Group =
      __match_any_sync(__activemask(), First << 8 | Shift << 2 | Way);
  uint32_t Elements = 0;
  if (__match_any_sync(Group, Index - Lane) == Group) // A coalesced access.
    Elements =
        Index >= Lane ? Group << (Index - Lane) : Group >> (Lane - Index);
  else if (__match_any_sync(Group, Index) == Group) // A broadcast.
    Elements = 1U << Index;
  else
    for (uint32_t Rest = Group; Rest != 0; Rest &= Rest - 1)
      Elements |= 1U << __shfl_sync(Group, Index, __ffs(Rest) - 1);
  if (Lane == __ffs(Group) - 1)
    L.append(First, Shift, Elements);
}

/// A bulk copy moves blocks of 16 bytes.
__device__ void recordBlocks(void *Data, uint64_t Address, uint32_t Blocks,
                             uint32_t Way) {
  Launch L(Data, Way);
  for (uint32_t Done = 0; Done < Blocks && L.hasRoom(); Done += 32)
    L.append(Address + 16 * Done, 4, ~0U >> (32 - min(Blocks - Done, 32U)));
}

} // namespace

#define PATCH extern "C" __device__ __noinline__ int

PATCH cudaTidyAccess(void *Data, uint64_t, void *Address, uint32_t Size,
                     uint32_t Flags, const void *) {
  constexpr uint32_t Prefetch = 8;
  if (Data && (Flags & Atomic) != 0 && (Flags & Prefetch) == 0)
    recordElement(Data, reinterpret_cast<uint64_t>(Address), Size,
                  Flags & Atomic);
  return 0;
}

PATCH cudaTidyAsyncLoad(void *Data, uint64_t, void *Source, uint32_t,
                        uint32_t Size) {
  if (Data && Source && Size != 0)
    recordElement(Data, reinterpret_cast<uint64_t>(Source), Size, Load);
  return 0;
}

PATCH cudaTidyBulkLoad(void *Data, uint64_t, uint64_t Source, uint32_t,
                       uint32_t, uint32_t BlocksAndMask, uint32_t) {
  if (Data)
    recordBlocks(Data, Source, BlocksAndMask & 0xFFFF, Load);
  return 0;
}

PATCH cudaTidyBulkStore(void *Data, uint64_t, uint64_t Target, uint32_t,
                        uint32_t Blocks) {
  if (Data)
    recordBlocks(Data, Target, Blocks, Store);
  return 0;
}

PATCH cudaTidyBulkReduce(void *Data, uint64_t, uint64_t Target, uint32_t,
                         uint32_t Blocks) {
  if (Data)
    recordBlocks(Data, Target, Blocks, Atomic);
  return 0;
}
