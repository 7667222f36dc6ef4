#include "truekeel/commands/campaign/runs.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::commands {

study::Task refusal_task() {
  return {"refusal", [](const Value& reason, std::uint64_t /*seed*/, bool /*traced*/) -> Run {
            throw InputError(reason.as_text());
          }};
}

}  // namespace truekeel::commands
