#include "truekeel/core/trace.hpp"

#include <algorithm>
#include <stdexcept>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel {

void Stream::append(Nanos stamp, std::span<const double> row) {
  if (row.size() != width()) throw std::logic_error("a row of '" + name + "' has the wrong width");
  stamps.push_back(stamp);
  values.insert(values.end(), row.begin(), row.end());
}

void Stream::append(Nanos stamp, std::initializer_list<double> row) {
  append(stamp, std::span(row.begin(), row.size()));
}

void Stream::clear() {
  stamps.clear();
  values.clear();
}

bool Stream::has(std::string_view channel) const {
  return std::ranges::find(channels, channel, &Channel::name) != channels.end();
}

std::size_t Stream::index(std::string_view channel) const {
  const auto found = std::ranges::find(channels, channel, &Channel::name);
  if (found != channels.end()) return found - channels.begin();
  throw InputError("'" + name + "' has no channel '" + std::string(channel) + "'; it has " +
                   join(names_of(channels)));
}

std::vector<double> Stream::column(std::string_view channel) const {
  const std::size_t j = index(channel);
  std::vector<double> result(size());
  for (std::size_t i = 0; i < size(); ++i) result[i] = at(i, j);
  return result;
}

std::vector<double> Stream::seconds(Nanos since) const {
  std::vector<double> result(size());
  for (std::size_t i = 0; i < size(); ++i) result[i] = to_seconds(stamps[i] - since);
  return result;
}

Stream& Trace::add(std::string name, std::vector<Channel> channels) {
  return streams.emplace_back(Stream{std::move(name), std::move(channels), {}, {}});
}

const Stream* Trace::find(std::string_view name) const {
  const auto found = std::ranges::find(streams, name, &Stream::name);
  return found == streams.end() ? nullptr : &*found;
}

Stream* Trace::find(std::string_view name) {
  const auto found = std::ranges::find(streams, name, &Stream::name);
  return found == streams.end() ? nullptr : &*found;
}

const Stream& Trace::at(std::string_view name) const {
  if (const Stream* found = find(name)) return *found;
  throw InputError("there is no stream '" + std::string(name) + "', only " +
                   join(names_of(streams)));
}

}  // namespace truekeel
