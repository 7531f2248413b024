//===- Json.h - What the users of JSON share --------------------*- C++ -*-===//

#ifndef CUDATIDY_REPORT_JSON_H
#define CUDATIDY_REPORT_JSON_H

#include <nlohmann/json.hpp>

namespace cudatidy {

using Json = nlohmann::ordered_json;

/// Indents a document. Bytes that are not UTF-8 become U+FFFD.
inline std::string dumpJson(const Json &Document) {
  return Document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace cudatidy

#endif // CUDATIDY_REPORT_JSON_H
