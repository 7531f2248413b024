// usage: scenarios [NAME faulty|fixed [crash]]
#include "Scenario.cuh"
#include <map>
#include <string>

static auto &scenarios() {
  static std::map<std::string, std::pair<const char *, void (*)(bool)>> All;
  return All;
}

bool addScenario(const char *Name, const char *Expected, void (*Run)(bool)) {
  return scenarios().insert({Name, {Expected, Run}}).second;
}

int main(int Count, char **Words) {
  if (Count < 3) {
    for (const auto &[Name, Scenario] : scenarios())
      std::printf("%s %s\n", Name.c_str(), Scenario.first);
    return 0;
  }
  scenarios().at(Words[1]).second(std::string(Words[2]) == "faulty");
  std::printf("last error: %s\n", cudaGetErrorName(cudaGetLastError()));
  std::fflush(stdout);
  if (Count > 3)
    std::abort();
}
