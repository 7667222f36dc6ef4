// tpe_probe AXES AT_ONCE SEED: prints AT_ONCE points of the unit cube, one to a line, reads their
// costs, and repeats until its input ends.

#include <iostream>
#include <limits>
#include <string>

#include "truekeel/core/text.hpp"
#include "truekeel/study/tpe.hpp"

int main(int, char** arguments) {
  using namespace truekeel;
  const std::vector<int> choices(std::stoi(arguments[1]));
  const int at_once = std::stoi(arguments[2]);
  Random random(std::stoi(arguments[3]));
  std::vector<study::Observation> seen;
  while (std::cin) {
    for (int i = 0; i < at_once; ++i) {
      seen.push_back(
          {study::propose_tpe(choices, seen, random), std::numeric_limits<double>::infinity()});
      for (const double x : seen.back().point) std::cout << exact_text(x) << ' ';
      std::cout << '\n';
    }
    for (auto each = seen.end() - at_once; each != seen.end(); ++each) std::cin >> each->cost;
  }
}
