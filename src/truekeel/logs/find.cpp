#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/logs/text/columns.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  Log log;
  std::set<std::string> offers;
};

/// Without ".zstd" from compression, or ".active" from a ROS 1 recorder that was killed.
Path plain_name(const Path& path) {
  const Path suffix = path.extension();
  return suffix == ".zstd" || suffix == ".zst" || suffix == ".active" ? path.stem()
                                                                      : path.filename();
}

std::string extension_of(const Path& path) {
  return join(words(plain_name(path).extension().string()), "");
}

bool is_bag(const Path& path) { return is_listed(extension_of(path), " mcap db3 bag "); }

/// "drive_12.mcap" is part 12 of "drive.mcap".
std::pair<std::string, std::optional<std::size_t>> split_part(const Path& path) {
  const std::string stem = plain_name(path).stem().string();
  const std::size_t mark = stem.rfind('_');
  std::size_t part = 0;
  const char* end = stem.data() + stem.size();
  const auto parsed = std::from_chars(stem.data() + (mark + 1), end, part);
  if (mark == std::string::npos || parsed.ec != std::errc() || parsed.ptr != end) {
    return {path.filename().string(), std::nullopt};
  }
  return {stem.substr(0, mark) + "." + extension_of(path), part};
}

std::vector<Log> recordings(const Path& folder, std::vector<Path> bags) {
  std::ranges::sort(bags, {}, split_part);
  const bool described = exists(folder / "metadata.yaml");
  std::vector<Log> logs;
  for (const Path& bag : bags) {
    const auto [name, part] = split_part(bag);
    const auto follows = [&](const Log& log) {
      const auto [first_name, first_part] = split_part(log.files[0]);
      return first_name == name && (described || (first_part == 0 && part == log.files.size()));
    };
    if (!logs.empty() && follows(logs.back())) {
      logs.back().files.push_back(bag);
      logs.back().name = (folder / plain_name(name).stem()).string() + "_*." + extension_of(bag);
    } else {
      logs.push_back({bag.string(), {bag}});
    }
  }
  return logs;
}

std::set<std::string> offers_of(const Log& log, const Options& options) {
  std::set<std::string> offers;
  for (const Path& path : log.files) {
    for (std::string& name : format_of(path).offers(path, options)) offers.insert(std::move(name));
  }
  return offers;
}

/// Files named for different sensors of the same run join it, if no two hold the same stream.
void add_file(const Path& path, const Options& options, std::vector<Candidate>& found) {
  Candidate file{{path.string(), {path}}};
  file.offers = offers_of(file.log, options);
  const auto name = format_of(path).name == "text" ? text::sensor_file(path) : std::nullopt;
  for (Candidate& other : found) {
    if (!name || file.offers.size() < 2) break;
    const auto other_name = text::sensor_file(other.log.files[0]);
    const bool overlap = std::ranges::any_of(file.offers, [&](const std::string& stream) {
      return stream != "table" && other.offers.contains(stream);
    });
    if (!other_name || other_name->run != name->run || overlap || !other.offers.contains("table")) {
      continue;
    }
    other.log.files.push_back(path);
    other.log.name += " + " + path.filename().string();
    other.offers.merge(file.offers);
    return;
  }
  found.push_back(std::move(file));
}

bool satisfies(const std::set<std::string>& offers, const Wanted& wanted) {
  const auto offered = [&](const std::string& stream) {
    return offers.contains(stream) ||
           (stream == "imu" && offers.contains("gyro") && offers.contains("accel"));
  };
  return wanted.needed.empty() ? std::ranges::any_of(wanted.optional, offered)
                               : std::ranges::all_of(wanted.needed, offered);
}

void search(const Path& folder, const Options& options, std::vector<Candidate>& all) {
  std::error_code error;
  std::vector<Path> entries(fs::directory_iterator(folder, error), {});
  if (error) throw InputError(folder.string() + ": cannot be read: " + error.message());
  std::erase_if(entries, [](const Path& path) { return path.filename().string()[0] == '.'; });
  // The other files of a simulated run repeat its trace.
  if (exists(folder / "settings.toml") && exists(folder / "trace.csv")) {
    entries = {folder / "trace.csv"};
  }
  std::ranges::sort(entries);
  std::vector<Path> bags;
  std::vector<Candidate> found;
  for (const Path& path : entries) {
    const auto has_extension = [&](const Format& format) {
      return is_listed(extension_of(path), format.extensions);
    };
    if (!is_regular_file(path, error) || std::ranges::none_of(formats(), has_extension)) continue;
    is_bag(path) ? bags.push_back(path) : add_file(path, options, found);
  }
  for (const Log& log : recordings(folder, bags)) found.push_back({log, offers_of(log, options)});
  std::ranges::sort(found, {}, [](const Candidate& c) { return c.log.files[0]; });
  if (found.size() == 1 && found[0].log.files.size() > 1) found[0].log.name = folder.string();
  all.insert(all.end(), found.begin(), found.end());

  for (const Path& path : entries) {
    if (!is_directory(path, error)) continue;
    // A link back up the tree would never end.
    if (!is_symlink(path) || !canonical(folder).string().starts_with(canonical(path).string())) {
      search(path, options, all);
    }
  }
}

std::vector<Log> logs_in(const Path& path, const Options& options, const Wanted& wanted) {
  std::error_code error;
  if (path.filename() == "metadata.yaml" && exists(path, error)) {
    return logs_in(path.has_parent_path() ? path.parent_path() : ".", options, wanted);
  }
  if (!is_directory(path, error)) {
    format_of(path);  // Refuses what cannot be read.
    return {{path.string(), {path}}};
  }
  std::vector<Candidate> found;
  search(path, options, found);
  std::vector<Log> logs;
  for (const Candidate& candidate : found) {
    if (satisfies(candidate.offers, wanted)) logs.push_back(candidate.log);
  }
  if (!logs.empty()) return logs;
  if (found.size() == 1) return {found[0].log};  // Reading it says what it lacks.
  throw InputError(
      path.string() + ": holds no log" +
      (wanted.needed.empty() ? "" : " with " + join(wanted.needed, " and ") + " data") +
      (found.empty() ? ""
                     : "; name one of its files, such as " + found[0].log.files[0].string() +
                           ", to learn why"));
}

}  // namespace

std::vector<Log> find_logs(std::span<const std::string> paths, const Options& options,
                           const Wanted& wanted) {
  std::vector<Log> logs;
  std::set<Path> seen;
  for (const std::string& path : paths) {
    for (Log& log : logs_in(path, options, wanted)) {
      // A run named twice would be both trained on and held out.
      if (seen.insert(canonical(log.files[0])).second) logs.push_back(std::move(log));
    }
  }
  return logs;
}

Log find_log(const std::string& path, const Options& options, const Wanted& wanted) {
  const std::vector<Log> logs = find_logs({&path, 1}, options, wanted);
  if (logs.size() == 1) return logs[0];
  throw InputError(path + ": holds " + std::to_string(logs.size()) +
                   " runs; name one of them, such as " + logs[0].name);
}

}  // namespace truekeel::logs
