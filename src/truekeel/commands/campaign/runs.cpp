#include "truekeel/commands/campaign/runs.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/files/checksum.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {
namespace {

bool may_name_file(const Value& value) {
  if (value.is(Value::Kind::text)) return files::names_file(value.as_text());
  return std::ranges::any_of(value.items(), may_name_file);
}

/// A guard counts by what it holds, not by where it is.
void add_settings(Value settings, files::Checksum& sum) {
  const Value* guard = settings.find("guard");
  if (guard != nullptr && !guard->as_text().empty()) sum.add(files::read_file(guard->as_text()));
  settings.erase("guard");
  sum.add(files::toml_text(settings));
}

}  // namespace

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
      sample_values_ = campaign_.values(i * campaign_.cases() / tries);
      sample_ = resolve(sample_values_, context);
      return;
    } catch (const InputError& error) {
      if (i == 0) first_refusal = error.what();
    }
  }
  throw InputError(first_refusal);
}

Value CampaignRuns::resolve(const std::vector<Value>& values, const Context& context) const {
  Value scenario = campaign_.scenario;
  std::string with = campaign_.with;
  Value set = campaign_.set;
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

std::string CampaignRuns::checksum(const Context& context) const {
  files::Checksum sum;
  add_settings(sample_, sum);
  for (std::size_t i = 0; i < campaign_.vary.size(); ++i) {
    std::vector<Value> values = sample_values_;
    for (const Value& level : campaign_.vary[i].values.items()) {
      if (!may_name_file(level) || level == sample_values_[i]) continue;
      values[i] = level;
      try {
        add_settings(resolve(values, context), sum);
      } catch (const InputError&) {
        sum.add("refused");
      }
    }
  }
  return sum.text();
}

study::Job CampaignRuns::job(std::size_t run) {
  if (const std::size_t case_index = run / seeds_.size(); case_index != last_case_) {
    try {
      const Value settings = resolve(campaign_.values(case_index), {});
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
