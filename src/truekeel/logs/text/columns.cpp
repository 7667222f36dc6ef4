#include "truekeel/logs/text/columns.hpp"

#include <algorithm>
#include <set>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/collector.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs::text {
namespace {

using Text = std::string_view;

/// A channel's column: `role` is its name in clean CSV and in --columns.
struct Meaning {
  std::string role;
  std::string names;
};

struct Kind {
  Text name;
  std::size_t required;
  std::vector<Meaning> meanings;
};

std::vector<Meaning> three_axes(char letter, Text stems) {
  std::vector<Meaning> meanings;
  for (const char axis : {'x', 'y', 'z'}) {
    Meaning& meaning = meanings.emplace_back(Meaning{{letter, axis}, {' ', letter, axis, ' '}});
    for (const std::string& stem : split(stems, ' ')) {
      meaning.names += stem + axis + " ";
      if (stem.size() > 1) meaning.names += axis + stem + " ";  // In "acc_x_g", the g is a unit.
    }
  }
  return meanings;
}

std::vector<Meaning> numbered(const std::string& role, const std::string& alias, int first) {
  std::vector<Meaning> meanings;
  for (int i = first; i < first + 16; ++i) {
    const std::string n = std::to_string(i);
    meanings.push_back({role + n, " " + role + n + " " + alias + n + " "});
  }
  return meanings;
}

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> all{
      {"gyro", 3,
       three_axes('w',
                  "g gyr gyro gyros gyroscope angvel angularvelocity angularrate omega wrss "
                  "rotationrate")},
      {"accel", 3,
       three_axes('a', "acc accel accl accelerometer acceleration linacc linearacceleration arss")},
      {"range", 0, numbered("range", "beam", 0)},
      {"command", 2, {{"forward", " forward "}, {"turn", " turn "}}},
      {"joints", 0, numbered("joint", "axis", 0)},
      {"dvl",
       3,
       {{"u", " u dvlu dvlvx "},
        {"v", " v dvlv dvlvy "},
        {"w", " w dvlw dvlvz "},
        {"fom", " fom dvlsigma "},
        {"altitude", " altitude dvlaltitude "}}},
      {"water",
       3,
       {{"water_u", " wateru "},
        {"water_v", " waterv "},
        {"water_w", " waterw "},
        {"water_sigma", " watersigma "},
        {"water_altitude", " wateraltitude "}}},
      {"attitude", 3, {{"roll", " roll "}, {"pitch", " pitch "}, {"yaw", " yaw heading "}}},
      {"rates", 3, {{"p", " p rollspeed "}, {"q", " q pitchspeed "}, {"r", " r yawspeed "}}},
      {"velocity", 3, {{"vn", " vn "}, {"ve", " ve "}, {"vd", " vd "}}},
      {"depth", 1, {{"depth", " depth "}}},
      {"fix",
       2,
       {{"fix_north", " fixx fixnorth north "},
        {"fix_east", " fixy fixeast east "},
        {"fix_sigma", " fixsigma "}}},
      {"pwm", 0, numbered("pwm", "servo", 1)},
  };
  return all;
}

std::vector<Channel> channels_of(const Kind& kind) {
  if (kind.name == "range") return numbered_channels("range", 0, kind.meanings.size(), "m");
  if (kind.name == "joints") return numbered_channels("joint", 0, kind.meanings.size(), "rad");
  if (kind.name == "pwm") return numbered_channels("pwm", 1, kind.meanings.size(), "us");
  std::vector<Channel> channels = standard_channels(stream_of(kind.name));
  if (kind.name == "gyro") channels.resize(3);
  if (kind.name == "accel") channels.erase(channels.begin(), channels.begin() + 3);
  return channels;
}

std::vector<std::string> all_roles() {
  std::vector<std::string> roles{"time"};
  for (const Kind& kind : kinds()) {
    for (const Meaning& meaning : kind.meanings) roles.push_back(meaning.role);
  }
  return roles;
}

std::string squashed(Text text) { return join(words(text), ""); }

}  // namespace

std::vector<std::string> group_names() { return names_of(kinds()); }

std::string stream_of(Text group) {
  return std::string(group == "gyro" || group == "accel" ? "imu" : group);
}

std::optional<SensorFile> sensor_file(const Path& path) {
  std::string stem = join(words(path.stem().string()), " ");
  for (const Text word :
       {"gyroscope", "gyro", "gyr", "accelerometer", "acceleration", "accel", "acc", "imu", "dvl",
        "attitude", "depth", "fixes", "fix", "ranges", "range"}) {
    const std::size_t at = stem.find(word);
    if (at == std::string::npos) continue;
    const Text sensor = word[0] == 'g' ? "gyro" : word.starts_with("acc") ? "accel" : word;
    return SensorFile{std::string(sensor), squashed(stem.erase(at, word.size()))};
  }
  return std::nullopt;
}

Header::Header(const Layout& layout, const Options& options) : layout_(layout), options_(options) {
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    const Text name = layout.names[i];
    const std::size_t open = name.find_last_of("([");
    const bool has_unit = open != Text::npos && (name.ends_with(')') || name.ends_with(']')) &&
                          name.find_first_not_of("0123456789])", open + 1) != Text::npos;
    names_.push_back(
        {words(has_unit ? name.substr(0, open) : name),
         has_unit ? std::string(name.substr(open + 1, name.size() - open - 2)) : layout.units[i]});
  }
  for (std::size_t i = 0; i < options.columns.size(); ++i) {
    const std::string& item = options.columns[i];
    const std::size_t equals = item.find('=');
    if (equals != std::string::npos) {
      assign(item.substr(0, equals), item.substr(equals + 1));
    } else if (!words(item).empty()) {
      assign(item, std::to_string(i + 1));
    }
  }
}

void Header::assign(const std::string& role, const std::string& column) {
  const std::vector<std::string> roles = all_roles();
  const auto known = std::ranges::find(roles, squashed(role == "t" ? "time" : role), squashed);
  if (known == roles.end()) {
    throw InputError("--columns: '" + role + "' has no meaning; the nearest that has is '" +
                     nearest(role, roles) + "'");
  }
  if (assigned(*known)) throw InputError("--columns: '" + role + "' is given twice");
  if (column == "_") return void(assigned_.emplace_back(*known, std::nullopt));
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (column != std::to_string(i + 1) && squashed(column) != squashed(layout_.names[i]) &&
        squashed(column) != join(names_[i].words, "")) {
      continue;
    }
    if (std::ranges::any_of(assigned_, [&](const auto& other) { return other.second == i; })) {
      throw InputError("--columns: column '" + column + "' is given two meanings");
    }
    return void(assigned_.emplace_back(*known, i));
  }
  throw InputError(
      layout_.place() + ": has no column '" + column + "' for --columns; it has " +
      (layout_.header_line > 0 ? join(layout_.names) : "1 to " + std::to_string(names_.size())));
}

bool Header::assigned(Text role) const {
  return std::ranges::any_of(assigned_, [&](const auto& entry) { return entry.first == role; });
}

std::optional<Column> Header::match(std::size_t index, Text names, Text si) const {
  const std::span<const std::string> all = names_[index].words;
  const std::size_t longest_unit = std::min<std::size_t>(4, all.size());
  for (std::size_t end = all.size(); end + longest_unit > all.size(); --end) {
    for (std::size_t start = end - std::min<std::size_t>(end, 5); start < end; ++start) {
      if (!is_listed(join(all.subspan(start, end - start), ""), names)) continue;
      const std::string unit = join(all.subspan(end), " ");
      if (!unit.empty() && find_unit(unit, si) == nullptr) continue;
      return Column{index, join(all.first(start), " "), unit.empty() ? names_[index].unit : unit};
    }
  }
  return std::nullopt;
}

std::vector<Column> Header::find(Text role, Text names, Text si) const {
  std::vector<Column> found;
  for (const auto& [given, index] : assigned_) {
    if (given != role) continue;
    if (!index) return {};
    const Name& name = names_[*index];
    const bool ends_in_unit = name.words.size() > 1 && find_unit(name.words.back(), si) != nullptr;
    const auto matched = match(*index, names, si);
    return {{*index, "", matched ? matched->unit : ends_in_unit ? name.words.back() : name.unit}};
  }
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (std::ranges::any_of(assigned_, [&](const auto& entry) { return entry.second == i; })) {
      continue;
    }
    if (auto column = match(i, names, si)) found.push_back(std::move(*column));
  }
  return found;
}

std::optional<std::string> Header::choose_topic(Text stream,
                                                const std::vector<Column>& candidates) const {
  std::set<std::string> topics;
  for (const Column& column : candidates) topics.insert(column.topic);
  const std::vector<std::string> chosen = chosen_topics(options_, stream);
  for (const std::string& name : chosen) {
    if (std::string topic = join(words(name), " "); topics.contains(topic)) return topic;
  }
  if (topics.contains("")) return "";
  // Elsewhere a prefix changes the meaning: "desired_yaw" is no measurement.
  if (stream != "imu" || topics.empty()) return std::nullopt;
  if (topics.size() == 1 && (chosen.empty() || topics.contains("field"))) return *topics.begin();
  std::vector<std::string> paths;
  paths.reserve(topics.size());
  for (const std::string& topic : topics) paths.push_back("/" + join(words(topic), "/"));
  throw InputError(layout_.place() + ": choose its IMU with --topic: " + join(paths));
}

std::optional<Group> Header::group(Text name) const {
  const Kind& kind = *std::ranges::find(kinds(), name, &Kind::name);
  Group result{std::string(name), channels_of(kind), {}, kind.required};
  const auto file = sensor_file(layout_.path);
  std::vector<std::vector<Column>> found;
  for (std::size_t i = 0; i < kind.meanings.size(); ++i) {
    const Meaning& meaning = kind.meanings[i];
    found.push_back(find(meaning.role, meaning.names, result.channels[i].unit));
    if (found[i].empty() && file && file->sensor == name && stream_of(name) == "imu") {
      found[i] = find(meaning.role, std::string{' ', "xyz"[i], ' '}, result.channels[i].unit);
      std::erase_if(found[i], [](const Column& column) { return !column.topic.empty(); });
    }
  }
  std::vector<Column> deciding;
  for (std::size_t i = 0; i < (kind.required > 0 ? kind.required : found.size()); ++i) {
    deciding.insert(deciding.end(), found[i].begin(), found[i].end());
  }
  const auto topic = choose_topic(stream_of(name), deciding);
  if (!topic) return std::nullopt;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!assigned(kind.meanings[i].role)) {
      std::erase_if(found[i], [&](const Column& column) { return column.topic != *topic; });
    }
    if (found[i].size() > 1) {
      throw InputError(layout_.place() + ": both " + label(found[i][0].index) + " and " +
                       label(found[i][1].index) + " could be " + kind.meanings[i].role +
                       "; choose with --columns " + kind.meanings[i].role + "=" +
                       std::to_string(found[i][0].index + 1));
    }
    result.columns.push_back(found[i].empty() ? std::nullopt : std::optional(found[i][0]));
  }
  if (name == "range" || name == "joints") std::erase(result.columns, std::nullopt);
  while (kind.required == 0 && !result.columns.back()) result.columns.pop_back();
  result.channels.resize(result.columns.size());
  for (std::size_t i = 0; name == "joints" && i < result.columns.size(); ++i)
    result.channels[i].name = layout_.names[result.columns[i]->index];
  return result;
}

Group Header::table(std::size_t time) const {
  Group result{"table"};
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const auto labels = std::ranges::count_if(layout_.sample, [&](const auto& row) {
      return !parse_number(row[i], layout_.decimal_mark);
    });
    if (i == time || 2 * labels > std::ssize(layout_.sample)) continue;
    result.channels.push_back(
        {layout_.names[i].empty() ? "column" + std::to_string(i + 1) : layout_.names[i], ""});
    result.columns.emplace_back(Column{i});
  }
  return result;
}

double Header::scale(const Column& column, Text si) const {
  if (si.empty()) return 1;
  if (const Unit* stated = stated_unit(options_.units, si)) return stated->scale;
  if (words(column.unit).empty() || squashed(column.unit) == squashed(si)) return 1;
  if (const Unit* written = find_unit(column.unit, si)) return written->scale;
  throw InputError(layout_.place() + ": " + label(column.index) + " is in " +
                   quoted_cell(column.unit) + ", which does not convert to " + std::string(si) +
                   "; give its unit with --units");
}

std::string Header::label(std::size_t column) const {
  const std::string& name = layout_.names[column];
  return "column " + (name.empty() ? std::to_string(column + 1) : quoted_cell(name));
}

}  // namespace truekeel::logs::text
