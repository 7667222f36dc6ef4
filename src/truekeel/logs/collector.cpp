#include "truekeel/logs/collector.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/guard/conditioner.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace {

constexpr std::size_t values_per_block = 16384;  // Of its fullest stream.
constexpr std::size_t most_warnings = 40;
constexpr std::size_t most_listed = 60;

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string listing(std::vector<std::string> names) {
  if (names.size() > most_listed) {
    names.resize(most_listed);
    names.emplace_back("...");
  }
  return names.empty() ? "nothing" : join(names);
}

// Many sums at once, since one would wait for each addition.
bool all_possible(std::span<const double> values) {
  using Lanes = Eigen::Array<double, 16, 1>;
  Lanes squares = Lanes::Zero();
  for (; values.size() >= Lanes::SizeAtCompileTime; values = values.subspan(squares.size())) {
    squares += Lanes::Map(values.data()).square();
  }
  return is_possible(squares.sqrt().matrix()) &&
         is_possible(Eigen::VectorXd::Map(values.data(), std::ssize(values)));
}

}  // namespace

Nanos longest_step(Nanos usual_step) {
  return std::max(to_nanos(guard::Conditioner::Settings{}.longest_hole),
                  5 * std::min(usual_step, latest_stamp / 5));
}

std::vector<Channel> standard_channels(std::string_view stream) {
  if (stream == "imu") {
    return {{"wx", "rad/s"}, {"wy", "rad/s"}, {"wz", "rad/s"},
            {"ax", "m/s^2"}, {"ay", "m/s^2"}, {"az", "m/s^2"}};
  }
  if (stream == "dvl" || stream == "water") {
    return {{"u", "m/s"}, {"v", "m/s"}, {"w", "m/s"}, {"sigma", "m/s"}, {"altitude", "m"}};
  }
  if (stream == "attitude") return {{"roll", "rad"}, {"pitch", "rad"}, {"yaw", "rad"}};
  if (stream == "rates") return {{"p", "rad/s"}, {"q", "rad/s"}, {"r", "rad/s"}};
  if (stream == "velocity") return {{"vn", "m/s"}, {"ve", "m/s"}, {"vd", "m/s"}};
  if (stream == "command") return {{"forward", "m/s"}, {"turn", "rad/s"}};
  if (stream == "depth") return {{"depth", "m"}};
  if (stream == "fix") return {{"north", "m"}, {"east", "m"}, {"sigma", "m"}};
  return {};
}

std::vector<Channel> numbered_channels(const std::string& name, std::size_t first,
                                       std::size_t count, const std::string& unit) {
  std::vector<Channel> channels(count);
  for (std::size_t i = 0; i < count; ++i) channels[i] = {name + std::to_string(first + i), unit};
  return channels;
}

std::vector<std::string> chosen_topics(const Options& options, std::string_view stream) {
  std::vector<std::string> names;
  for (const std::string& item : options.topic) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos || item.substr(0, equals) == stream) {
      names.push_back(item.substr(equals + 1));
    }
  }
  return names;
}

Outlet::Outlet(Collector& collector, Stream& stream, std::string source)
    : collector_(collector), stream_(stream), summary_{stream.name, std::move(source)} {}

void Outlet::make_room() {
  if (rows_ * stream_.width() >= values_per_block) collector_.flush();
  if (rows_ == room_) resize(rows_ + rows_ / 8 + 16);
}

void Outlet::resize(std::size_t rows) {
  room_ = rows;
  stream_.stamps.resize(rows);
  stream_.values.resize(rows * stream_.width());
}

Nanos Outlet::usual_step() {
  constexpr std::size_t remembered = 63;
  const std::size_t stride = 1 + stream_.size() / remembered;
  for (std::size_t i = summary_.samples == 0 ? 1 : 0; i < stream_.size(); i += stride) {
    const Nanos step = stream_.stamps[i] - (i > 0 ? stream_.stamps[i - 1] : summary_.last_stamp);
    if (step > 0) recent_steps_.push_back(step);
    if (recent_steps_.size() > remembered) recent_steps_.pop_front();
  }
  if (recent_steps_.empty()) return 0;
  std::vector<Nanos> steps(recent_steps_.begin(), recent_steps_.end());
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

bool Outlet::take_if_regular(Nanos longest) {
  const std::vector<Nanos>& stamps = stream_.stamps;
  if (stamps.empty() || summary_.samples == 0) return stamps.empty();
  // Any step outside 1 to `longest` sets the sign bit. With no early way out, this is vectorised.
  const auto signs = [&](Nanos step) { return (step - 1) | (longest - (step & INT64_MAX)); };
  Nanos any = signs(stamps[0] - summary_.last_stamp);
  for (std::size_t i = 1; i < stamps.size(); ++i) any |= signs(stamps[i] - stamps[i - 1]);
  if (any < 0 || !all_possible(stream_.values)) return false;
  unbroken_s_ += to_seconds(stamps.back() - std::exchange(summary_.last_stamp, stamps.back()));
  summary_.samples += stamps.size();
  return true;
}

void Outlet::screen(std::vector<Event>& events) {
  resize(std::exchange(rows_, 0));
  // Beams that take turns share no rhythm, and two of them may share a stamp.
  const bool sparse =
      stream_.name == "range" || stream_.name == "joints" || stream_.name == "table";
  const bool must_be_finite = stream_.name == "imu" && !collector_.wanted_.keep_faults;
  const Nanos longest = longest_step(usual_step());
  if (take_if_regular(longest)) return;
  const std::size_t width = stream_.width();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < stream_.size(); ++i) {
    const Nanos stamp = stream_.stamps[i];
    const double* row = &stream_.values[i * width];
    if (must_be_finite && !is_possible(Eigen::Map<const Vec6>(row))) {
      ++invalid_;
      continue;
    }
    const Nanos step = stamp - summary_.last_stamp;
    if (summary_.samples == 0) {
      summary_.first_stamp = stamp;
    } else if (step == 0) {
      bool adds = false;
      for (std::size_t j = 0; sparse && kept > 0 && j < width; ++j) {
        double& earlier = stream_.values[(kept - 1) * width + j];
        if (!std::isnan(earlier) || std::isnan(row[j])) continue;
        earlier = row[j];
        adds = true;
      }
      summary_.duplicates += adds ? 0 : 1;
      continue;
    } else if (step < 0 || step > longest) {
      ++summary_.gaps;
      events.push_back({stamp, step < 0 ? "jump" : "gap",
                        stream_.name + (step < 0 ? ": the clock steps back " : ": nothing for ") +
                            rounded_text(std::abs(to_seconds(step))) + " s"});
    } else {
      unbroken_s_ += static_cast<double>(step) * 1e-9;
    }
    summary_.last_stamp = stamp;
    ++summary_.samples;
    if (kept != i) {
      stream_.stamps[kept] = stamp;
      std::copy_n(row, width, &stream_.values[kept * width]);
    }
    ++kept;
  }
  resize(kept);
}

Collector::Collector(const Log& log, const Options& options, const Wanted& wanted,
                     std::function<void(const Trace&)> consume)
    : log_(log), options_(options), wanted_(wanted), consume_(std::move(consume)) {}

bool Collector::needs(std::string_view stream) const { return has(wanted_.needed, stream); }

bool Collector::wants(std::string_view stream) const {
  return needs(stream) || has(wanted_.optional, stream);
}

Outlet* Collector::open(const std::string& stream, const std::string& source,
                        std::vector<Channel> channels) {
  if (!wants(stream)) return nullptr;
  if (channels.empty()) channels = standard_channels(stream);
  for (Outlet& outlet : outlets_) {
    if (outlet.stream_.name != stream) continue;
    if (outlet.stream_.width() == channels.size()) return &outlet;
    throw InputError(log_.name + ": its parts differ in the channels of '" + stream + "'");
  }
  return &outlets_.emplace_back(*this, block_.add(stream, std::move(channels)), source);
}

void Collector::warn(const std::string& text) {
  if (summary.warnings.size() > most_warnings || has(summary.warnings, text)) return;
  summary.warnings.push_back(
      summary.warnings.size() < most_warnings ? text : log_.name + ": more warnings are left out");
}

void Collector::flush() {
  for (Outlet& outlet : outlets_) {
    const bool first_block = outlet.summary_.samples == 0;
    outlet.screen(block_.events);
    if (outlet.stream_.name == "imu") imu_.add(outlet.stream_);
    if (outlet.stream_.name == "attitude" && stated_unit(options_.units, "rad") == nullptr) {
      auto found = check_attitude(outlet.stream_, first_block);
      // An IMU's export often has angles in degrees beside the readings that are wanted.
      if (found && block_.find("imu") != nullptr && block_.find("dvl") == nullptr)
        found->fixable = needs("attitude");
      object(found);
    }
  }
  consume_(block_);
  block_.events.clear();
}

void Collector::object(const std::optional<Contradiction>& contradiction) {
  if (!contradiction) return;
  const std::string text = log_.name + ": " + contradiction->text;
  if (contradiction->fixable || !wanted_.only_looking) throw InputError(text);
  warn(text);
}

void Collector::check_units() {
  imu_.finish();
  summary.mean_accel = imu_.mean_accel();
  std::optional<Contradiction> found = imu_.accelerometer();
  const auto gyro = stated_unit(options_.units, "rad/s") == nullptr ? imu_.gyro() : std::nullopt;
  if (found && found->fixable && gyro) found->text += ". Also, " + gyro->text;
  object(found ? found : gyro);
}

void Collector::check_needed() const {
  const std::vector<std::string> found = names_of(summary.streams);
  std::vector<std::string> missing;
  for (const std::string& name : wanted_.needed) {
    if (has(found, name)) continue;
    std::vector<std::string> channels = names_of(standard_channels(name));
    std::erase_if(channels, [](const auto& c) { return c == "sigma" || c == "altitude"; });
    missing.push_back((name == "imu" ? "IMU" : name) + " data" +
                      (channels.empty() ? "" : " (" + join(channels) + ")"));
  }
  if (missing.empty() && !found.empty()) return;
  std::string text = log_.name + ": has no " +
                     (missing.empty() ? "IMU or navigation data" : join(missing, " and no ")) +
                     "; it holds " + listing(summary.contents);
  if (summary.format == "text") text += ". --columns says which column is which";
  for (const std::string& warning : summary.warnings) text += ". " + warning;
  throw InputError(text);
}

Summary Collector::finish() {
  if (std::ranges::any_of(outlets_, [](const Outlet& each) { return each.rows_ > 0; })) flush();
  for (Outlet& outlet : outlets_) {
    StreamSummary& stream = outlet.summary_;
    const auto report = [&](std::size_t count, const std::string& what) {
      if (count > 0) warn(log_.name + ": " + stream.name + ": " + what + std::to_string(count));
    };
    report(outlet.invalid_, "rows left out for an impossible value or stamp: ");
    report(stream.duplicates, "rows left out for repeating a stamp: ");
    report(stream.gaps, "gaps or clock jumps that split the run: ");
    if (stream.samples == 0) continue;
    if (outlet.unbroken_s_ > 0) {
      stream.rate_hz = static_cast<double>(stream.samples - stream.gaps - 1) / outlet.unbroken_s_;
    }
    summary.streams.push_back(stream);
  }
  const auto rank = [&](const StreamSummary& stream) {
    const auto place = [&](const auto& names) {
      return std::ranges::find(names, stream.name) - names.begin();
    };
    return std::tuple(stream.name != "imu", place(wanted_.needed), place(wanted_.optional));
  };
  std::ranges::sort(summary.streams, {}, rank);
  check_needed();
  check_units();
  return std::move(summary);
}

}  // namespace truekeel::logs
