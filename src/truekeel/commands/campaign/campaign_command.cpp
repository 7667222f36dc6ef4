#include "truekeel/commands/campaign/runs.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  Value file;
  std::string out;

  void declare(Fields& f) {
    f.required({"file", "out"});
    f.source("file", file, "The campaign's file");
    f.path("out", out, "Folder for the results; a campaign that was stopped resumes from it");
  }
};

/// What decides the runs. The metric to rank by may change without repeating them.
Value plan_of(const study::Campaign& campaign) {
  Value plan = to_value(campaign);
  for (const char* key : {"metric", "worst", "guard"}) plan.erase(key);
  return plan;
}

Result campaign(const Options& options, const Context& context) {
  CampaignRuns runs(options.file, context);
  const files::Path store_path = files::Path(options.out) / "results.jsonl";
  study::ResultStore store(store_path, plan_of(runs.campaign()), runs.sample(),
                           runs.checksum(context), runs.size());
  std::vector<std::size_t> missing;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!store.has(run)) missing.push_back(run);
  }
  // Results of an earlier version, whose defaults differ, can be reported but not added to.
  if (store.settings() != runs.sample()) {
    const std::string changed =
        store_path.string() + ": the scenario's settings have changed since these results";
    if (!missing.empty())
      throw InputError(changed + ", so they cannot be continued; choose another --out");
    context.warn(changed + ", which are reported as they were");
  }
  try {
    study::run_jobs(
        missing.size(), [&](std::size_t i) { return runs.job(missing[i]); },
        [&](std::size_t i, const study::Outcome& outcome) { store.add(missing[i], outcome); },
        context, "campaign");
  } catch (const Cancelled&) {
    context.warn("finished runs are kept; the same command goes on from here");
    throw;
  }
  Result result = report_campaign(runs, store, options.out);
  result.json["resumed"] = runs.size() - missing.size();
  return result;
}

}  // namespace

Command campaign_command() {
  return make_command<Options, campaign>("campaign", "file",
                                         "Run many simulations over varied settings");
}

}  // namespace truekeel::commands
