#include "truekeel/live/recorder.hpp"

#include <fcntl.h>

#include <array>
#include <charconv>
#include <cstring>
#include <ctime>
#include <fstream>

#include "truekeel/core/error.hpp"

namespace truekeel::live {
namespace {

constexpr std::string_view signature = "# truekeel recording 1 ";

template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

template <class Number, class... Base>
bool read_number(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

std::string_view without_return(std::string_view line) {
  return line.substr(0, line.size() - line.ends_with('\r'));
}

bool parse(std::string_view line, Record& record) {
  if (!read_number(take_word(line), record.time)) return false;
  record.kind = take_word(line);
  record.bytes.clear();
  for (std::size_t i = 0; i < line.size(); ++i) {
    auto byte = static_cast<unsigned char>(line[i]);
    if (byte == '%') {
      if (i + 2 >= line.size() || !read_number(line.substr(i + 1, 2), byte, 16)) return false;
      i += 2;
    }
    record.bytes += static_cast<char>(byte);
  }
  return !record.kind.empty();
}

}  // namespace

Recorder::Recorder(const files::Path& path, std::string_view program) : name_(path.string()) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(path.parent_path(), reported_by_open);
  file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666));
  if (!file_.is_open())
    throw InputError(name_ + ": a recording cannot be started there: " + std::strerror(errno));
  unwritten_.append(signature).append(program) += '\n';
  flush();
}

void Recorder::begin(std::string_view kind, Nanos time) {
  append_number(unwritten_, time);
  (unwritten_ += ' ').append(kind);
}

void Recorder::write(std::string_view kind, Nanos time, std::span<const double> numbers) {
  begin(kind, time);
  for (const double number : numbers) append_number(unwritten_ += ' ', number);
  unwritten_ += '\n';
}

void Recorder::write(std::string_view kind, Nanos time, std::string_view bytes) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  begin(kind, time);
  if (!bytes.empty()) unwritten_ += ' ';
  for (const unsigned char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '%')
      unwritten_ += static_cast<char>(byte);
    else
      unwritten_ += {'%', hex[byte >> 4], hex[byte & 15]};
  }
  unwritten_ += '\n';
}

void Recorder::flush() {
  while (!unwritten_.empty()) {
    const ssize_t written = ::write(file_.number(), unwritten_.data(), unwritten_.size());
    if (written < 0)
      throw std::runtime_error(name_ + ": the recording cannot go on: " + std::strerror(errno));
    unwritten_.erase(0, written);
  }
}

std::string new_recording_path(const std::string& stem) {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "-%Y%m%d-%H%M%S-", std::gmtime(&now));
  return "out/" + stem + date.data() + std::to_string(getpid()) + ".calls";
}

std::vector<double> Record::numbers() const {
  std::vector<double> numbers;
  for (std::string_view rest = bytes; !rest.empty();)
    if (!read_number(take_word(rest), numbers.emplace_back()))
      throw InputError(place + ": a record of kind " + kind + " must hold numbers");
  return numbers;
}

std::string recorded_by(const files::Path& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  std::array<char, 80> line{};
  std::ifstream(path).getline(line.data(), line.size());
  const std::string_view first = without_return(line.data());
  return first.starts_with(signature) ? std::string(first.substr(signature.size())) : "";
}

void read_recording(const files::Path& path, const std::function<void(const Record&)>& consume) {
  if (recorded_by(path).empty()) throw InputError(path.string() + ": this is not a recording");
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  Record record;
  for (std::size_t number = 2; std::getline(file, line) && !file.eof(); ++number) {
    record.place.assign(path.native()) += ':';
    append_number(record.place, number);
    if (!parse(without_return(line), record))
      throw InputError(record.place + ": a record must be a time, a kind and its content");
    consume(record);
  }
}

}  // namespace truekeel::live
