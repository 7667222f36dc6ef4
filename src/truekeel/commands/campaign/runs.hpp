#pragma once

#include "truekeel/commands/simulator.hpp"
#include "truekeel/study/campaign.hpp"
#include "truekeel/study/result_store.hpp"

namespace truekeel::commands {

/// A campaign's runs, numbered with the seed varying fastest.
class CampaignRuns {
 public:
  /// Throws InputError unless one of the first cases has valid settings.
  CampaignRuns(const Value& source, const Context& context);

  const study::Campaign& campaign() const { return campaign_; }
  const Simulator& simulator() const { return simulator_for(sample_); }
  /// The settings of the first valid case.
  const Value& sample() const { return sample_; }
  std::size_t size() const { return campaign_.cases() * seeds_.size(); }
  std::size_t seeds() const { return seeds_.size(); }
  std::uint64_t seed(std::size_t run) const { return seeds_[run % seeds_.size()]; }

  /// Changes when the scenario does, or a guard or any other file that the campaign names.
  std::string checksum(const Context& context) const;

  /// A case whose settings are refused gives a job that fails with the reason.
  study::Job job(std::size_t run);

 private:
  /// `values` holds one for each factor.
  Value resolve(const std::vector<Value>& values, const Context& context) const;

  study::Campaign campaign_;
  std::string folder_;
  std::vector<std::uint64_t> seeds_;
  std::vector<Value> sample_values_;
  Value sample_;
  std::size_t last_case_ = -1;
  study::Job last_job_;
};

/// Fails with the reason that its settings hold.
study::Task refusal_task();

/// Writes runs.csv, the worst run's settings and report.html, once `store` has every run.
Result report_campaign(CampaignRuns& runs, study::ResultStore& store, const files::Path& folder);

}  // namespace truekeel::commands
