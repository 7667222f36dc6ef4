#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/report/series.hpp"
#include "truekeel/study/forecast_errors.hpp"

namespace truekeel::commands {

struct Stop {
  Nanos time = 0;
  guard::Reason reason = guard::Reason::none;
  double margin = guard::not_known;
};

struct Stops {
  std::string detector;
  std::vector<Stop> stops;
  guard::Rearming rearming;
};

/// One log's way through a guard, with every other detector scored alongside, in bounded memory.
class Playback {
 public:
  Playback(std::shared_ptr<const guard::Model> model, const std::string& with,
           study::ForecastErrors& errors);
  Playback(const Playback&) = delete;
  Playback& operator=(const Playback&) = delete;

  guard::Guard& guard() { return guard_; }
  const guard::Guard& guard() const { return guard_; }

  /// Replays the next part of a run. Nobody is there to reset the guard, so it re-arms by itself.
  void play(const Trace& part);
  /// For calls made on `guard()` from outside, resets among them: notes a stop as it begins.
  void note_verdict();

  /// The chosen detector's first.
  const std::vector<Stops>& stops() const { return stops_; }
  double duration() const { return duration_; }
  /// Whether a stamp lies within the log, or at most a few seconds after its end.
  bool covers(Nanos stamp) const;
  double slowed() const { return slowed_; }

  /// Where a stamp lies on the plots' axis.
  double plot_time(Nanos stamp) const { return to_seconds(stamp - origin_.value_or(0)); }
  void draw(report::Page& page, const std::vector<report::Mark>& events) const;

 private:
  struct Curve {
    std::size_t watch = 0;
    report::PeakKeeper score{4000};
    report::PeakKeeper level{500};
  };

  void record_tick();

  guard::Guard guard_;
  study::ForecastErrors& errors_;
  std::vector<Stops> stops_;
  std::vector<std::size_t> alongside_;  ///< The watch of each of `stops_` after the first.
  std::optional<std::size_t> forecast_;
  std::vector<Curve> curves_;
  report::PeakKeeper roll_{3000}, pitch_{3000}, measured_{8000}, expected_{8000};
  std::optional<Nanos> origin_;
  Nanos earliest_ = std::numeric_limits<Nanos>::max();
  Nanos latest_ = std::numeric_limits<Nanos>::min();
  std::int64_t gaps_ = 0;
  double duration_ = 0;
  double slowed_ = 0;
  bool was_stopped_ = false;
};

}  // namespace truekeel::commands
