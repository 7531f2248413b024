// Stands in for the clipp submodule, a parser of command lines.
#pragma once
#include <ostream>
namespace clipp {
struct group {
  template <class T> group set(T &target, T value);
  group prepend_section(const char *title, const char *text);
};
group operator,(group, group);
group operator|(group, group);
group operator&(group, group);
group operator%(group, const char *);
std::ostream &operator<<(std::ostream &, group);
group command(const char *name);
group option(const char *name, const char *other = nullptr);
template <class T> group value(const char *name, T &target);
bool parse(int argc, char **argv, group);
group make_man_page(group, const char *program);
group usage_lines(group, const char *program);
} // namespace clipp
