//===- Json.h - Findings in the checker's own files -------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_JSON_H
#define CUDATIDY_RUNTIME_CORE_JSON_H

#include "Report/Finding.h"
#include "Report/Json.h"

namespace nlohmann {

template <> struct adl_serializer<cudatidy::Location> {
  static void to_json(cudatidy::Json &J, const cudatidy::Location &L) {
    J = {L.File, L.Line, L.Function};
  }
  static void from_json(const cudatidy::Json &J, cudatidy::Location &L) {
    L = {J.at(0), J.at(1), 0, J.at(2)};
  }
};

template <> struct adl_serializer<cudatidy::Frame> {
  static void to_json(cudatidy::Json &J, const cudatidy::Frame &F) {
    J = {F.Where, F.Module, F.Offset};
  }
  static void from_json(const cudatidy::Json &J, cudatidy::Frame &F) {
    F = {J.at(0), J.at(1), J.at(2)};
  }
};

} // namespace nlohmann

namespace cudatidy::rt {

inline std::string jsonLine(const Json &Record) {
  return Record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_JSON_H
