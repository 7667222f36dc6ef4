#pragma once

#include "truekeel/commands/guard/playback.hpp"

namespace truekeel::commands {

/// A labelled tip-over.
struct Tip {
  std::string file;  ///< Empty if the sheet does not say.
  Nanos time = 0;    ///< When the rover was lost.
  std::optional<Nanos> onset;
  std::optional<Nanos> last_save;
  std::string place;  ///< "file:line"
};

/// Reads a sheet with a column `time` (or `t_tip` or `t_impact`) in seconds on the log's clock, and
/// optionally `onset` (or `t_onset`), `last_save` and `file`.
std::vector<Tip> read_tips(const files::Path& path);

/// Those that name this log, by the end of its path, or no log at all.
std::vector<Tip> tips_of(const std::vector<Tip>& tips, const files::Path& log);

/// Scores detectors against labelled tips, each stop on its own: none is adjusted or merged.
class TipScores {
 public:
  void add(const std::string& log, const std::vector<Tip>& tips, const Playback& playback);
  void report(Result& result, report::Page& page) const;

 private:
  struct Tally {
    std::string detector;
    int tips = 0;
    int late = 0;
    int false_stops = 0;
    std::vector<double> leads;  ///< Of the stops that came in time.
  };

  std::vector<Tally> tallies_;
  Table events_{"Labelled tips",
                {"Log", "Tip (s)", "Detector", "Stop (s)", "Warning (s)", "Outcome"}};
  Value json_ = Value::list();
};

}  // namespace truekeel::commands
