//===- Traits.h - What a CUDA function's name tells -------------*- C++ -*-===//

#ifndef CUDATIDY_CUDAMODEL_TRAITS_H
#define CUDATIDY_CUDAMODEL_TRAITS_H

#include "CudaModel/Api.h"
#include <algorithm>

namespace cudatidy::api {

/// Whether the qualified name belongs to Thrust or CUB.
constexpr bool isTemplateLibraryFunction(std::string_view Name) {
  return Name.starts_with("thrust::") || Name.starts_with("cub::");
}

/// Whether a Thrust or CUB function only builds an iterator or a pointer.
constexpr bool onlyWrapsPointers(std::string_view Name) {
  return Name.find("::make_") != std::string_view::npos ||
         Name.find("::operator") != std::string_view::npos ||
         Name.ends_with("_cast") || Name.ends_with("::device_ptr");
}

/// Whether a library function takes its argument to be in device memory, as
/// thrust::device_ptr and thrust::device_pointer_cast do.
constexpr bool declaresDevicePointer(std::string_view Name) {
  return Name.find("device_p") != std::string_view::npos;
}

/// Whether a function that isCudaFunction() belongs to the runtime API.
constexpr bool isRuntimeFunction(std::string_view Name) {
  return Name.starts_with("cuda");
}

/// Whether a CUDA function without a row may give a device pointer.
constexpr bool mayAllocate(std::string_view Name) {
  return std::ranges::any_of(
      std::array{"alloc", "Alloc", "Map", "Pointer", "Open"},
      [&](const char *Word) {
        return Name.find(Word) != std::string_view::npos;
      });
}

/// Whether the count of a copy or memset is only that of its first row.
constexpr bool countsOneRow(const Function &Row) {
  return Row.Name.find("2D") != std::string_view::npos;
}

/// Whether an allocator stores the pitch through a further argument.
constexpr bool storesPitch(const Function &Row) {
  return Row.Name.ends_with("Pitch");
}

/// Whether an allocator's result is a struct that begins with the pointer.
constexpr bool storesPitchedPointer(const Function &Row) {
  return Row.Name.ends_with("3D");
}

/// Whether a copy is serialised with all work on the two devices.
constexpr bool waitsForBothDevices(const Function &Row) {
  return Row.Name.ends_with("Peer");
}

/// The bytes of the handle that a function makes. A cuFFT plan is an int.
constexpr int64_t sizeOfHandle(const Function &Row) {
  return Row.Name.starts_with("cufft") ? sizeof(int) : sizeof(void *);
}

/// Whether a function without a row leaves the graph that it is given as it is.
constexpr bool onlyInspectsGraph(std::string_view Name) {
  return Name.find("Get") != std::string_view::npos || Name.ends_with("Print");
}

/// Whether a function without a row gives another answer on each device.
constexpr bool describesCurrentDevice(std::string_view Name) {
  return Name.find("MemGetInfo") != std::string_view::npos;
}

/// Whether a library function only takes note of the memory that it is given,
/// or manages a descriptor.
constexpr bool onlyDescribesMemory(std::string_view Name) {
  return Name.starts_with("cusparseCreate") ||
         std::ranges::any_of(
             std::array{"egister", "Create", "Destroy", "Attribute",
                        "Descriptor", "Heuristic"},
             [&](const char *End) { return Name.ends_with(End); });
}

/// Whether a Thrust or CUB function overwrites the first memory that it is
/// given. The others read it.
constexpr bool writesFirstRange(std::string_view Name) {
  return Name.starts_with("cub::Device") || Name.starts_with("thrust::fill") ||
         Name.starts_with("thrust::generate") || Name == "thrust::sequence" ||
         Name == "thrust::tabulate" || Name.starts_with("thrust::sort") ||
         Name.starts_with("thrust::stable_sort");
}

/// Whether a Thrust function may do its work by cudaMemcpy, from any device.
constexpr bool mayOnlyCopy(std::string_view Name) {
  return Name == "thrust::copy" || Name == "thrust::copy_n" ||
         Name.starts_with("thrust::uninitialized_copy");
}

/// Whether a library function does nothing if its first argument is null, but
/// say how much scratch memory it needs.
constexpr bool mayOnlyQuerySize(std::string_view Name) {
  return Name.starts_with("cub::Device");
}

/// Whether a library function works on the devices of its handle, whichever is
/// current.
constexpr bool spansDevices(std::string_view Name) {
  return Name.starts_with("nccl") || Name.starts_with("cufftXt") ||
         Name.starts_with("cusolverMg");
}

/// Whether a function that is given a stream, event, graph or library handle
/// ends its life. With a second argument, it ends that one's.
constexpr bool destroysHandle(std::string_view Name, size_t Arguments) {
  return Arguments == 1 && Name.find("Destroy") != std::string_view::npos;
}

/// Whether the kernels that a function launches may wait for each other.
constexpr bool launchesCooperatively(std::string_view Name) {
  return Name.ends_with("LaunchCooperativeKernel");
}

/// Whether a function tells if one device can reach another's memory.
constexpr bool asksForPeerAccess(std::string_view Name) {
  return Name.ends_with("DeviceCanAccessPeer");
}

/// Whether a function tells in which kind of memory a pointer lies.
constexpr bool asksWherePointerLies(std::string_view Name) {
  return Name.find("PointerGetAttribute") != std::string_view::npos;
}

/// Whether a call that counts as a wait only asks if the work is done.
constexpr bool onlyQueries(const Function &Row) {
  return Row.Name.ends_with("Query");
}

/// Whether a call is a copy, memset, launch or free: a use of device memory.
constexpr bool isUse(const Function &Row) {
  using enum Action;
  return Row.Does == Copy || Row.Does == CopyToSymbol ||
         Row.Does == CopyFromSymbol || Row.Does == Set || Row.Does == Free ||
         Row.Does == Launch || Row.Does == LaunchGraph ||
         Row.Does == BindTexture;
}

} // namespace cudatidy::api

#endif // CUDATIDY_CUDAMODEL_TRAITS_H
