//===- Codec.h - Plain data as bytes ----------------------------*- C++ -*-===//
//
// Every number is a signed LEB128, and a container begins with its size. A
// struct takes part through a function `fields` in its namespace, which ties
// its members and serves both directions.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_FACTS_CODEC_H
#define CUDATIDY_FACTS_CODEC_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"
#include <ranges>
#include <tuple>

namespace cudatidy {

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

namespace codec {

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Text = Is<T, std::string> || Is<T, llvm::StringRef>;
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };

template <class T> void write(llvm::raw_ostream &Out, const T &Item) {
  if constexpr (Is<T, uint32_t>) {
    // So a small difference is short, whatever its sign.
    write(Out, static_cast<int32_t>(Item));
  } else if constexpr (Number<T>) {
    llvm::encodeSLEB128(static_cast<int64_t>(Item), Out);
  } else if constexpr (Text<T>) {
    write(Out, Item.size());
    Out << Item;
  } else if constexpr (std::ranges::range<T>) {
    write(Out, Item.size());
    for (const auto &Element : Item)
      write(Out, Element);
  } else if constexpr (Tuple<T>) {
    std::apply([&](const auto &...Field) { (write(Out, Field), ...); }, Item);
  } else {
    write(Out, fields(Item));
  }
}

/// Past a fault, it reads only zeros.
struct Reader {
  llvm::StringRef Rest;
  const char *Error = nullptr;

  template <Number T> LLVM_ATTRIBUTE_ALWAYS_INLINE void read(T &Item) {
    // Nearly all numbers take one byte or two.
    const uint8_t *Bytes = Rest.bytes_begin();
    if (LLVM_LIKELY(!Rest.empty() && Bytes[0] < 0x80)) {
      Rest = {Rest.data() + 1, Rest.size() - 1};
      Item = static_cast<T>(llvm::SignExtend64<7>(Bytes[0]));
    } else if (Rest.size() >= 2 && Bytes[1] < 0x80) {
      Rest = {Rest.data() + 2, Rest.size() - 2};
      Item = static_cast<T>(
          llvm::SignExtend64<14>((Bytes[0] & 0x7f) | Bytes[1] << 7));
    } else {
      Item = static_cast<T>(readLong());
    }
  }

  template <class T> void read(T &Item) {
    if constexpr (Text<T>) {
      size_t Size = readCount();
      Item = Rest.take_front(Size);
      Rest = Rest.substr(Size);
    } else if constexpr (std::ranges::range<T>) {
      Item.clear();
      size_t Left = readCount();
      if constexpr (requires { Item.reserve(Left); })
        Item.reserve(std::min(Left, MostReserved));
      for (; Left != 0 && !Error; --Left)
        readElement(Item);
      if constexpr (requires { Item.shrink_to_fit(); })
        Item.shrink_to_fit();
    } else if constexpr (Tuple<T>) {
      std::apply([&](auto &...Field) { (read(Field), ...); }, Item);
    } else {
      auto Members = fields(Item);
      read(Members);
    }
  }

private:
  /// A damaged count must not exhaust the memory.
  static constexpr size_t MostReserved = 1 << 18;

  LLVM_ATTRIBUTE_NOINLINE int64_t readLong() {
    if (Error)
      return 0;
    unsigned Length = 0;
    // LLVM shifts out of range on a number that is padded beyond ten bytes.
    int64_t Value = llvm::decodeSLEB128(
        Rest.bytes_begin(), &Length, Rest.take_front(10).bytes_end(), &Error);
    Rest = Error ? "" : Rest.substr(Length);
    return Value;
  }

  size_t readCount() {
    size_t Count = 0;
    read(Count);
    if (Count <= Rest.size())
      return Count;
    Error = "a count runs past the end";
    Rest = "";
    return 0;
  }

  template <class T> void readElement(T &Items) {
    auto Insert = [&](auto Element) {
      read(Element);
      Items.insert(Items.end(), std::move(Element));
    };
    if constexpr (requires { typename T::mapped_type; })
      Insert(std::pair<typename T::key_type, typename T::mapped_type>());
    else if constexpr (requires { read(Items.emplace_back()); })
      read(Items.emplace_back());
    else
      Insert(typename T::value_type());
  }
};

} // namespace codec

std::string encode(const auto &...Items) {
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  (codec::write(Out, Items), ...);
  return Bytes;
}

/// Accepts any bytes, and fails unless they are all that encode() makes of such
/// items. A StringRef is left pointing into them.
[[nodiscard]] bool decode(llvm::StringRef Bytes, auto &...Items) {
  codec::Reader In{Bytes};
  (In.read(Items), ...);
  return !In.Error && In.Rest.empty();
}

} // namespace cudatidy

#endif // CUDATIDY_FACTS_CODEC_H
