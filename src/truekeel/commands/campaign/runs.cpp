#include "truekeel/commands/campaign/runs.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {

study::Task refusal_task() {
  return {"refusal", [](const Value& reason, std::uint64_t /*seed*/, bool /*traced*/) -> Run {
            throw InputError(reason.as_text());
          }};
}

CampaignRuns::CampaignRuns(const Value& source, const Context& context)
    : campaign_(files::load<study::Campaign>(source)),
      folder_(files::layered(source).at("scenario").origin.folder),
      seeds_(parse_seeds(campaign_.seeds)) {
  if (size() > 100'000'000) throw InputError("a campaign is limited to 100 million runs");
  // Spread over the grid, since its first cases share most of their values.
  const std::size_t tries = std::min<std::size_t>(campaign_.cases(), 50);
  std::string first_refusal;
  for (std::size_t i = 0; i < tries; ++i) {
    try {
      sample_ = resolve(i * campaign_.cases() / tries, context);
      return;
    } catch (const InputError& error) {
      if (i == 0) first_refusal = error.what();
    }
  }
  throw InputError(first_refusal);
}

Value CampaignRuns::resolve(std::size_t case_index, const Context& context) const {
  Value scenario = campaign_.scenario;
  std::string with = campaign_.with;
  Value set = campaign_.set;
  const std::vector<Value> values = campaign_.values(case_index);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& key = campaign_.vary[i].key;
    if (key == "scenario") {
      scenario = values[i];
    } else if (key == "with") {
      with = values[i].as_text();
    } else {
      set.set(key, values[i]);
    }
  }
  if (files::names_file(with)) with = files::Path(folder_) / with;
  const Choice choice = choose(scenario, set, with, campaign_.guard);
  return simulator_for(choice.scenario).resolve(choice, context);
}

study::Job CampaignRuns::job(std::size_t run) {
  if (const std::size_t case_index = run / seeds_.size(); case_index != last_case_) {
    try {
      const Value settings = resolve(case_index, {});
      last_job_ = {simulator_for(settings).task, settings};
    } catch (const InputError& error) {
      last_job_ = {refusal_task(), error.what()};
    }
    last_case_ = case_index;
  }
  last_job_.seed = seed(run);
  return last_job_;
}

}  // namespace truekeel::commands
