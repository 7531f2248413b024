// Stands in for CLI11 1.x, whose interface Debian's version no longer has.
#pragma once
#pragma GCC system_header
#include <set>
#include <stdexcept>
#include <string>
namespace CLI {
struct Range {
  Range(double);
  Range(double, double);
};
struct ValidationError : std::runtime_error {
  using runtime_error::runtime_error;
  ValidationError(std::string, std::string);
};
struct Option {
  template <class T> Option *check(T);
  size_t count() const;
};
struct App {
  App(std::string);
  void set_help_flag();
  template <class T> Option *add_flag(std::string, T &, std::string);
  template <class T> Option *add_option(std::string, T &, std::string = "", bool = false);
  template <class T> Option *add_set(std::string, T &, std::set<T>, std::string = "", bool = false);
  void parse(int, char **);
};
}
