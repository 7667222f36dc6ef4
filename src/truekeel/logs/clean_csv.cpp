#include "truekeel/logs/clean_csv.hpp"

namespace truekeel::logs {
namespace {

std::string column_name(const std::string& stream, const std::string& channel) {
  const bool shared = stream == "water" || stream == "fix" || channel == "sigma";
  return shared ? stream + "_" + channel : channel;
}

}  // namespace

void CleanCsv::survey(const Trace& block) {
  for (const Stream& stream : block.streams) {
    Part& part =
        parts_.try_emplace(stream.name, Part{stream.channels, std::vector<bool>(stream.width())})
            .first->second;
    for (std::size_t j = 0; j < stream.width(); ++j) {
      const std::string& name = stream.channels[j].name;
      bool written = part.written[j] || (name != "sigma" && name != "altitude");
      for (std::size_t i = 0; !written && i < stream.size(); ++i)
        written = !std::isnan(stream.at(i, j));
      part.written[j] = written;
    }
  }
}

void CleanCsv::open(const files::Path& path, const Settings& settings) {
  for (const std::string& name : settings.streams) {
    Part& part = parts_.at(name);
    part.first_column = merged_.width();
    for (std::size_t j = 0; j < part.channels.size(); ++j) {
      if (part.written[j]) merged_.channels.push_back({column_name(name, part.channels[j].name)});
    }
  }
  R_BS_ = settings.R_BS;
  if (settings.imu_rate) {
    conditioner_.emplace(
        guard::Conditioner::Settings{.rate = *settings.imu_rate, .drop_wild = false});
  }
  writer_.emplace(path, merged_.channels);
}

const Stream& CleanCsv::prepared_imu(const Stream& raw) {
  imu_ = {raw.name, raw.channels};
  const Mat3 R_BS = R_BS_.value_or(Mat3::Identity());
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const guard::ImuSample sample{raw.stamps[i], R_BS * Vec3(&raw.row(i)[0]),
                                  R_BS * Vec3(&raw.row(i)[3])};
    if (!conditioner_) {
      imu_.append(sample.stamp, sample.row());
      continue;
    }
    conditioner_->push(sample);
    while (const auto tick = conditioner_->pop())
      imu_.append(tick->sample.stamp, tick->sample.row());
  }
  return imu_;
}

void CleanCsv::write(const Trace& block) {
  struct Source {
    const Stream* stream;
    const Part* part;
    std::size_t next = 0;
    Nanos stamp() const { return stream->stamps[next]; }
  };
  const bool prepares_imu = R_BS_ || conditioner_;
  std::vector<Source> sources;
  sources.reserve(block.streams.size());
  for (const Stream& stream : block.streams) {
    sources.push_back({stream.name == "imu" && prepares_imu ? &prepared_imu(stream) : &stream,
                       &parts_.at(stream.name)});
  }
  merged_.clear();
  while (true) {
    std::erase_if(sources,
                  [](const Source& source) { return source.next == source.stream->size(); });
    if (sources.empty()) break;
    const Nanos stamp = std::ranges::min(sources, {}, &Source::stamp).stamp();
    const std::size_t row_start = merged_.values.size();
    merged_.stamps.push_back(stamp);
    merged_.values.resize(row_start + merged_.width(), NAN);
    for (Source& source : sources) {
      if (source.stamp() != stamp) continue;
      const std::span<const double> row = source.stream->row(source.next++);
      std::size_t at = row_start + source.part->first_column;
      for (std::size_t j = 0; j < row.size(); ++j) {
        if (source.part->written[j]) merged_.values[at++] = row[j];
      }
    }
  }
  writer_->write(merged_);
  rows_ += merged_.size();
}

}  // namespace truekeel::logs
