// Stands in for the RandomX submodule.
#pragma once
#include <cstdint>
#include <cstring>
namespace randomx {
constexpr int CacheLineSize = 64, ConditionMask = 255, ConditionOffset = 8,
              RegisterCountFlt = 4, RegisterNeedsDisplacement = 5,
              StoreL3Condition = 14, dynamicExponentBits = 4,
              staticExponentBits = 4, exponentBias = 1023, mantissaSize = 52;
constexpr uint64_t DatasetExtraItems = 524287, constExponentBits = 0x300,
                   exponentMask = 2047, mantissaMask = (1ULL << 52) - 1,
                   dynamicMantissaMask = (1ULL << 56) - 1;
} // namespace randomx
