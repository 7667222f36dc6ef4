#include "truekeel/report/page.hpp"

namespace truekeel::report {

void Page::add(Block block) { blocks.push_back(std::move(block)); }

}  // namespace truekeel::report
