//===- Bytes.h - Numbers and strings in a row -------------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_BYTES_H
#define CUDATIDY_DRIVER_BYTES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"

namespace cudatidy::driver {

class ByteWriter {
public:
  void number(uint64_t Value) { llvm::encodeULEB128(Value, OS); }
  void text(llvm::StringRef Value) {
    number(Value.size());
    OS << Value;
  }
  /// Writes the size of Items, then calls Write on each.
  void list(const auto &Items, auto Write) {
    number(Items.size());
    for (const auto &Item : Items)
      Write(Item);
  }
  void texts(const auto &Items) {
    list(Items, [&](llvm::StringRef Item) { text(Item); });
  }
  std::string take() { return std::move(Bytes); }

private:
  std::string Bytes;
  llvm::raw_string_ostream OS{Bytes};
};

/// Reads what ByteWriter wrote. Past a fault it reads zeros and empty strings.
class ByteReader {
public:
  explicit ByteReader(llvm::StringRef Bytes)
      : Data(Bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8) {}
  ~ByteReader() { llvm::consumeError(At.takeError()); }

  uint64_t number() { return Data.getULEB128(At); }
  llvm::StringRef text() { return Data.getBytes(At, number()); }
  /// Calls Read once for each item. It must read something.
  void list(auto Read) {
    for (uint64_t Left = number(); Left > 0 && At; --Left)
      Read();
  }
  /// Whether everything was read, and without a fault.
  bool finished() { return At && Data.eof(At); }

private:
  llvm::DataExtractor Data;
  llvm::DataExtractor::Cursor At{0};
};

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_BYTES_H
